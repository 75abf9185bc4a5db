"""Write the blocks that `text.blocks` reads."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from fsr_local.text.sentences import one_line

_STRUCTURE = re.compile(r"\n(?=#{1,6} |```|~~~|\||<!-- )")


def plain(text: str) -> str:
    """Text with its lines kept. One that would be taken for a heading, fence, row or mark is indented."""
    return _STRUCTURE.sub("\n ", "\n" + text)[1:]


def paragraph(text: str) -> str:
    return plain(one_line(text))


def heading(level: int, text: str) -> str:
    text = one_line(text)
    return text and f"{'#' * min(level, 6)} {text}"


def fenced(code: str, language: str = "") -> str:
    if not code.strip():
        return ""
    fence = "`" * (1 + max(map(len, re.findall("```+", code)), default=2))
    code = code.lstrip("\n").rstrip()
    return f"{fence}{language}\n{code}\n{fence}"


def table(names: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """One line a row, in which each value follows its column's name. Empty cells are left out."""
    labels = [f"{name.rstrip(':')}: " if name else "" for name in map(one_line, names)]
    lines = (
        " ".join(
            f"| {label}{value}"
            for label, cell in zip_longest(labels, row, fillvalue="")
            if (value := one_line(cell))
        )
        for row in rows
    )
    # Names with nothing beneath them are the table's only content.
    return "\n".join(filter(None, lines)) or (table((), [names]) if any(labels) else "")


def joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))
