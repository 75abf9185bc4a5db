"""Grids of cells that do not say where their column names are: sheets and CSV files."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

from fsr_local.library.readers.document import Document
from fsr_local.library.readers.writing import joined, paragraph, table

_QUANTITY = re.compile(r"(?!(?:19|20)\d\d$)[-+−($€£ ]*\d[\d.,:/ -]*[%)€ ]*")


def read_csv(text: str) -> Document:
    csv.field_size_limit(2**31 - 1)
    if declared := re.match(r"sep=([^\n\"])\n", text):
        delimiter, text = declared[1], text[declared.end() :]
    else:
        # The delimiter is on every line, whereas a decimal comma is missing from the names.
        lines = [line for line in re.sub(r'"[^"]*"', "", text[:20_000]).split("\n")[:20] if line]
        delimiter = max("\t;,|", key=lambda mark: sum(mark in line for line in lines))
    return Document(sheet(list(csv.reader(io.StringIO(text), delimiter=delimiter))))


def are_names(row: Sequence[str]) -> bool:
    """Whether these cells could head columns: none is a quantity, though years may be."""
    return not any(_QUANTITY.fullmatch(cell) for cell in row)


def sheet(rows: Sequence[Sequence[str]]) -> str:
    """Captions become paragraphs, and each of the tables that follow one another gets its own names."""
    return joined(_parts(rows))


def _parts(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    filled = [sum(map(bool, row)) for row in rows]
    widest = max(filled, default=0)
    wide = [at for at, count in enumerate(filled) if count >= max(2, widest / 2)]
    if wide and filled[0] > 2 and wide[0] > 0:
        wide.insert(0, 0)
    heads = [
        at
        for above, at, below in zip([-1, *wide], wide, [*wide[1:], None], strict=False)
        if are_names(rows[at])
        and (above < 0 or (0 in filled[above:at] and below is not None and not are_names(rows[below])))
    ]
    start = 0
    names: Sequence[str] = ()
    for head in heads:
        captions = head
        while captions > start and filled[captions - 1] < max(2, widest / 2):
            captions -= 1
        if start and 0 in filled[captions:head]:
            captions = filled.index(0, captions)
        yield table(names, rows[start:captions])
        yield from (paragraph(" ".join(row)) for row in rows[captions:head])
        start, names = head + 1, rows[head]
    yield table(names, rows[start:])
