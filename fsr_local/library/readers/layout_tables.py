"""Lines on a page, and the columns and tables that gaps in them form."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median

from fsr_local.library.readers.tables import are_names

# A list's bullet or number stands apart from its text, like a cell.
_MARKER = re.compile(r"\W|[(\[]?\w{1,3}[.)\]]")


@dataclass(frozen=True)
class Cell:
    """Words that stand together, and how far they reach across the page."""

    text: str
    left: float
    right: float


@dataclass(frozen=True)
class Line:
    """`depth` grows down the page. `size` is the font's, in the same unit."""

    cells: tuple[Cell, ...]
    depth: float
    size: float
    bold: bool = False
    fixed: bool = False

    @cached_property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    @property
    def left(self) -> float:
        return self.cells[0].left

    @property
    def right(self) -> float:
        return self.cells[-1].right


@dataclass(frozen=True)
class Table:
    names: list[str]
    rows: list[list[str]]


def arrange(lines: Sequence[Line]) -> Iterator[Line | Table]:
    """The page in reading order: tables gathered, and columns that were stored line by line untangled."""
    at = 0
    while at < len(lines):
        run = lines[at : _run_end(lines, at)]
        split = [line for line in run if len(line.cells) > 1]
        columns = _columns(split) if len(split) >= 3 else []
        if len(columns) < 2 or all(
            _MARKER.fullmatch(line.cells[0].text) and len(line.cells) == 2 for line in split
        ):
            yield from run
        elif _is_prose(split, columns):
            for column in range(len(columns)):
                for line in run:
                    if cells := tuple(cell for cell in line.cells if _column(cell, columns) == column):
                        yield replace(line, cells=cells)
        else:
            yield _table(run, columns)
        at += len(run)


def _run_end(lines: Sequence[Line], start: int) -> int:
    """Where a run of lines with gaps in them ends. Up to two whole lines within it are wrapped cells."""
    end = at = start + 1
    if len(lines[start].cells) < 2 or lines[start].fixed:
        return end
    width = lines[start].right - lines[start].left
    while at < min(len(lines), end + 3):
        line = lines[at]
        step = line.depth - lines[at - 1].depth
        if abs(step) > 3 * line.size:
            break
        at += 1
        inset = line.left - lines[start].left > 3 * line.size
        if len(line.cells) > 1 or (inset and at == end + 1 and step < 1.5 * line.size):
            end = at
        elif line.right - line.left > 0.7 * width:
            break
    return end


def _columns(lines: Sequence[Line]) -> list[tuple[float, float]]:
    """The stretches that cells cover. Lines with unusually few cells may span columns, and are left out."""
    usual = median(len(line.cells) for line in lines)
    columns: list[tuple[float, float]] = []
    cells = [cell for line in lines if len(line.cells) >= usual for cell in line.cells]
    for cell in sorted(cells, key=lambda cell: cell.left):
        if columns and cell.left < columns[-1][1]:
            columns[-1] = (columns[-1][0], max(columns[-1][1], cell.right))
        else:
            columns.append((cell.left, cell.right))
    # Gaps that do not line up are the stretched spaces of justified text.
    return columns if len(columns) >= usual else []


def _column(cell: Cell, columns: list[tuple[float, float]]) -> int:
    overlaps = [min(right, cell.right) - max(left, cell.left) for left, right in columns]
    return overlaps.index(max(overlaps))


def _is_prose(lines: Sequence[Line], columns: list[tuple[float, float]]) -> bool:
    """Columns of prose are equally wide, and most of their lines are full."""
    widths = [right - left for left, right in columns]
    cells = [cell for line in lines for cell in line.cells]
    return min(widths) > max(0.8 * max(widths), 10 * lines[0].size) and median(
        cell.right - cell.left for cell in cells
    ) > 0.75 * max(widths)


def _table(lines: Sequence[Line], columns: list[tuple[float, float]]) -> Table:
    rows: list[list[str]] = []
    for above, line in zip([lines[0], *lines], lines, strict=False):
        wrapped = line.depth - above.depth < 1.35 * line.size and (
            len(line.cells) == 1 or (_column(line.cells[0], columns) > 0 and line.text[0].islower())
        )
        if not (rows and wrapped):
            rows.append([""] * len(columns))
        for cell in line.cells:
            rows[-1][_column(cell, columns)] += f" {cell.text}"
    first = [cell.strip() for cell in rows[0]]
    # A wrong name misleads more than none, and two columns are more often a list of terms than a table.
    named = are_names(first) and all(first[1:]) and (len(columns) > 2 or lines[0].bold > lines[-1].bold)
    return Table(first, rows[1:]) if named else Table([], rows)
