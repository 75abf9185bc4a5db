"""The structure of report.md, as fsr wrote it or as a person left it."""

import re
from dataclasses import dataclass
from typing import Literal

from fsr_local.report.labels import LABELS
from fsr_local.report.layout import REFERENCE
from fsr_local.workspace.files import SOURCES

Kind = Literal["title", "heading", "paragraph", "item", "head", "row", "remark", "question", "reference"]

_ARCHIVED = re.compile(rf"(?<!\\)\]\(({SOURCES}/[^)\s]+)\)\)$")
_ITEM = re.compile(r"(?:[-*+]|\d+\.) +")
_TABLE_RULE = re.compile(r"\|[-:| ]+")
_OPEN = {labels.open_questions for labels in LABELS.values()}
_NOT_FOUND = {labels.not_found for labels in LABELS.values()}


@dataclass
class Line:
    """A paragraph, a row or the like, which begins on line `number`. Only a table's have several `cells`.

    A reference has its `mark`, and the `path` of its archived source if it names one.
    """

    kind: Kind
    number: int
    cells: list[str]
    mark: int = 0
    path: str = ""

    @property
    def claiming(self) -> list[str]:
        """The cells that make claims."""
        return self.cells if self.kind in ("paragraph", "item") else self.cells[1:] * (self.kind == "row")


def lines_of(report: str) -> list[Line]:
    found: list[Line] = []
    texts = [text.strip() for text in report.split("\n")]
    heading, running = "", False
    for number, (text, following) in enumerate(zip(texts, [*texts[1:], ""], strict=True), 1):
        if not text or _TABLE_RULE.fullmatch(text) or re.fullmatch(r"[-*_=]{3,}", text):
            running = False
            continue
        if text.startswith("#"):
            heading = text.lstrip("# ")
            found.append(Line("heading" if found or text.startswith("##") else "title", number, [heading]))
        elif text.startswith("|"):
            cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", re.sub(r"(?<!\\)\|$", "", text[1:]))]
            found.append(Line("head" if _TABLE_RULE.fullmatch(following) else "row", number, cells))
        elif (reference := REFERENCE.match(text)) and ((archived := _ARCHIVED.search(text)) or not running):
            found.append(
                Line("reference", number, [reference[2]], int(reference[1]), archived[1] if archived else "")
            )
        elif text in _NOT_FOUND:
            found.append(Line("remark", number, [text]))
        elif item := _ITEM.match(text):
            found.append(Line("question" if heading in _OPEN else "item", number, [text[item.end() :]]))
        elif running:
            found[-1].cells[0] += f" {text}"
        else:
            found.append(Line("paragraph", number, [text]))
        running = found[-1].kind in ("paragraph", "item", "question")
    return found
