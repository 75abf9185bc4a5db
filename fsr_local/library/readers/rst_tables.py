"""The cells of reStructuredText's kinds of table. Each function gives the column names, then the rows."""

import re
from itertools import zip_longest

Cells = tuple[list[str], list[list[str]]]


def grid(text: str) -> Cells:
    names: list[str] = []
    rows: list[list[str]] = []
    lines: list[list[str]] = []
    for line in map(str.strip, text.split("\n")):
        if not line.startswith("+"):
            lines.append(re.split(r"(?<= )\||\|(?= )|\+-++(?=\+)", line.strip("|")))
            continue
        if lines:
            rows.append(
                _stacked([[cell if cell.strip("+-") != "" else "" for cell in cells] for cells in lines])
            )
            lines = []
        if line.startswith("+=") and not names:
            names, rows = _stacked(rows), []
    return names, rows


def simple(text: str) -> Cells:
    border, *lines = text.split("\n")
    starts = [column.start() for column in re.finditer("=+", border)]
    spans = list(zip_longest(starts, starts[1:]))
    sections: list[list[list[list[str]]]] = [[]]
    for line in lines:
        if set(line) - {" "} == {"="}:
            sections.append([])
        elif line.strip(" -"):
            cells = [line[start:end] for start, end in spans]
            if cells[0].strip() or not sections[-1]:
                sections[-1].append([])
            sections[-1][-1].append(cells)
    parts = [[_stacked(row) for row in section] for section in sections if section]
    names = _stacked(parts.pop(0)) if len(parts) > 1 else []
    return names, [row for part in parts for row in part]


def listed(text: str, has_names: bool) -> Cells:
    """A `list-table`: a list of rows, each a list of cells."""
    rows = [_items(row) for row in _items(text)]
    return (rows[0], rows[1:]) if has_names and rows else ([], rows)


def _items(text: str) -> list[str]:
    first = re.search(r"^ *[-*+](?= |$)", text, re.M)
    if not first:
        return []
    # The bullet becomes a space, which keeps a nested list's bullets in one column.
    return [" " * len(first[0]) + item for item in re.split(rf"(?m)^{re.escape(first[0])}(?= |$)", text)[1:]]


def _stacked(lines: list[list[str]]) -> list[str]:
    return [" ".join(column) for column in zip_longest(*lines, fillvalue="")]
