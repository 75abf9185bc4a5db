"""Write the blocks that `text.blocks` reads."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from fsr_local.library.readers.document import Document
from fsr_local.text.blocks import blocks
from fsr_local.text.sentences import one_line

_STRUCTURE = re.compile(r"\n(?=#{1,6} |```|~~~|\||<!-- )")
_UNSPACED_BREAK = re.compile(r"\n(?<=[\u3000-\u9fff\uff00-\uff65]\n) *(?=[\u3000-\u9fff\uff00-\uff65])")
# What programs fill in when nobody gave a title or an author.
_PLACEHOLDER = re.compile(
    r"(?i)untitled.*|unknown|none|title|author|user|admin(?:istrator)?|owner|slide ?\d*|"
    r"(?:word )?document ?\d*|(?:powerpoint )?presentation ?\d*|microsoft (?:word|powerpoint) - .*|"
    r"(?:windows|microsoft office) user|python-\w+|openpyxl|"
    r".*\.(?:docx?|pdf|dvi|tex|indd|qxd|rtf|pptx?|xlsx?|odt|jpg|png)|\(?anonymous\)?"
)


def plain(text: str) -> str:
    """Text with its lines kept. One that would be taken for a heading, fence, row or mark is indented."""
    return _STRUCTURE.sub("\n ", "\n" + text)[1:]


def paragraph(text: str) -> str:
    return plain(one_line(text))


def item(text: str, number: int | None = None) -> str:
    text = one_line(text)
    return text and (f"{number}. {text}" if number is not None and 0 <= number < 1000 else f"- {text}")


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


def first_heading(text: str) -> str:
    """The heading that the first content stands under, or else the first one further down."""
    return next((block.headings[0] for block in blocks(text) if block.headings), "")


def stated(title: str, author: str, date: str) -> Document:
    """A file's metadata without placeholders, and with the date as YYYY-MM-DD or the start of that."""
    title, author = (
        "" if _PLACEHOLDER.fullmatch(value) else value for value in map(one_line, (title, author))
    )
    found = re.match(r"(?:D:)?([12]\d{3})(?:[-/]?(0[1-9]|1[0-2])(?:[-/]?([0-3]\d))?)?", date.strip())
    return Document("", title, author, "-".join(filter(None, found.groups())) if found else "")


def unwrapped(text: str) -> str:
    """Wrapped lines as one. Chinese and Japanese have no space where a line was broken."""
    return one_line(text if text.isascii() else _UNSPACED_BREAK.sub("", text))
