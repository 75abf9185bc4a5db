"""An HTML tree as blocks of text."""

import re
from typing import TypeAlias

from lxml import etree

from fsr_local.library.readers.tables import sheet
from fsr_local.library.readers.writing import fenced, heading, item, joined, paragraph, table

Element: TypeAlias = etree._Element

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    [
        "address",
        "article",
        "aside",
        "blockquote",
        "body",
        "caption",
        "center",
        "dd",
        "details",
        "div",
        "dl",
        "dt",
        "fieldset",
        "figcaption",
        "figure",
        "footer",
        "form",
        "header",
        "hr",
        "html",
        "li",
        "main",
        "ol",
        "p",
        "pre",
        "section",
        "summary",
        "table",
        "tbody",
        "td",
        "tfoot",
        "th",
        "thead",
        "tr",
        "ul",
    ]
).union(_HEADINGS)
_MAX_SPAN = 100


def render(root: Element) -> str:
    """The tree's text. The tree is used up."""
    for element in root.iter("br"):
        element.text = "\u2028"
    etree.strip_tags(root, *{element.tag for element in root.iter(etree.Element)} - _BLOCKS)
    parts: list[str] = []
    in_item = False
    walk = etree.iterwalk(root, ("start", "end"))
    for event, element in walk:
        tag = element.tag
        if event == "end":
            text = None if element is root else element.tail
            in_item = in_item and tag != "li"
        elif whole := _whole(element, tag):
            parts.append(whole)
            walk.skip_subtree()
            continue
        else:
            text = element.text
            in_item = in_item or tag == "li"
        if text and not text.isspace():
            for piece in re.split(r"\u2028\s*\u2028", text):
                parts.append(
                    item(piece) if in_item else "\n".join(filter(None, map(paragraph, piece.split("\u2028"))))
                )
                in_item = False
    return joined(parts)


def words(element: Element, separator: str = "") -> str:
    return separator.join(element.itertext())


def _whole(element: Element, tag: str) -> str:
    """The block for an element that is written in one piece."""
    if tag in _HEADINGS:
        return heading(_HEADINGS[tag], words(element, " "))
    if tag == "pre":
        return fenced(words(element).replace("\u2028", "\n"))
    if tag == "table" and not element.xpath(".//table | .//h1 | .//h2 | .//h3 | .//pre"):
        return _table(element)
    return ""


def _table(element: Element) -> str:
    """Empty where the table only lays the page out."""
    lines = list(element.iter("tr"))
    for entry in element.iter("li"):
        entry.tail = "; " if entry.getnext() is not None else None
    heads = next((at for at, line in enumerate(lines) if line.find("td") is not None), 0)
    rows: list[list[str]] = []
    hanging: dict[tuple[int, int], str] = {}
    for at, line in enumerate(lines):
        row: list[str] = []
        rows.append(row)
        for cell in line.iterchildren("td", "th"):
            while (at, len(row)) in hanging:
                row.append(hanging.pop((at, len(row))))
            text = words(cell, " ").strip().replace(" ; ", "; ")
            for column in range(_span(cell, "colspan")):
                shown = text if column == 0 or at < heads else ""
                hanging.update({(at + below, len(row)): shown for below in range(1, _span(cell, "rowspan"))})
                row.append(shown)
    if len(rows) < 2 or all(sum(map(bool, row)) < 2 for row in rows):
        return ""
    caption = element.find("caption")
    names = [" ".join(dict.fromkeys(column)) for column in zip(*rows[:heads], strict=False)]
    # Names down the left side, or two columns of keys and values, are no heads of columns.
    keyed = element.find(".//th") is not None or max(map(len, rows)) == 2
    body = table(names, rows[heads:]) if heads or keyed else sheet(rows)
    return joined(["" if caption is None else paragraph(words(caption, " ")), body])


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "")
    return max(1, min(int(value[:4]), _MAX_SPAN)) if value.isdecimal() else 1
