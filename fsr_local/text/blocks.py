"""The structure of a document's text, as every reader writes it.

The text is plain Markdown: `#` headings, paragraphs parted by blank lines, `- ` items and fenced code. A
table row is one line, `| column: value | column: value`. A line such as `<!-- page 4 -->` starts a page;
`slide 2` and `sheet Costs` work likewise.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, cast

Kind = Literal["paragraph", "item", "row", "code"]

_ITEM = r"[ ]*(?:[-*+•]|\d{1,3}[.)])[ ]+"
_BLOCK = re.compile(
    rf"""^(?:<!--[ ](?P<page>(?:page|slide|sheet)[ ][^\n]*)[ ]-->$
    |(?P<level>\#{{1,6}})[ ]+(?P<heading>[^\n]+)
    |(?P<fence>`{{3,}}|~{{3,}})[^\n`]*\n(?P<code>(?s:.*?))(?:^(?P=fence)[`~ ]*$|\Z)
    |\|[ ]?(?P<row>[^\n]+)
    |(?:(?P<bullet>{_ITEM})|[^\S\n]*)
     (?P<prose>\S[^\n]*(?:\n(?!\#{{1,6}}[ ]|```|~~~|\||<!--[ ]|{_ITEM})[^\S\n]*\S[^\n]*)*))""",
    re.M | re.X,
)


@dataclass(frozen=True, slots=True)
class Block:
    """A stretch of content, without its bullet or fence, and where it stands."""

    kind: Kind
    start: int
    end: int
    headings: tuple[str, ...]
    page: str


def page_mark(label: str) -> str:
    """The line that starts `page 4`, `slide 2` or `sheet Costs`."""
    return f"<!-- {label} -->"


def blocks(text: str) -> Iterator[Block]:
    above: dict[int, str] = {}
    headings: tuple[str, ...] = ()
    page = ""
    for found in _BLOCK.finditer(text):
        group = found.lastgroup or ""
        if group == "page":
            page = found["page"]
        elif group == "heading":
            level = len(found["level"])
            above = {k: v for k, v in above.items() if k < level} | {level: found["heading"].strip()}
            headings = tuple(above.values())
        else:
            kind = group if group != "prose" else "item" if found["bullet"] else "paragraph"
            yield Block(cast(Kind, kind), *found.span(group), headings, page)
