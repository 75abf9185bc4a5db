"""From lines placed on pages to paragraphs, headings and tables."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median_low

from fsr_local.library.readers.layout_tables import Cell, Line, Table, arrange
from fsr_local.library.readers.writing import fenced, heading, item, joined, paragraph, table, unwrapped
from fsr_local.text.blocks import page_mark

__all__ = ["Cell", "Line", "compose"]

_CLOSED = re.compile(r"[.!?:。！？][\"”’')\]）」]*\d{0,2}$")
_SENTENCE_END = re.compile(r"[.!?][\"”’')\]]*(?= [^a-z\d]|$)")
_BULLET = re.compile(r"[•◦▪■●○‣∙·\uf0a7\uf0b7]\s*|[-–*]\s+")
_NUMBERED = re.compile(r"(?:\d{1,3}[.)]|\(\w{1,3}\)|\[\d{1,3}\])\s")
_CAPTION = re.compile(r"(?:Table|Figure|Fig\.) \d")
_LABELLED = re.compile(r"[A-Z][\w ]{1,25}: ")
_PAGE_NUMBER = re.compile(r"(?i)[-– ]*(?:page )?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:/|of) ?\d+)?[-– ]*")
# Radicals in place of Chinese characters, vertical punctuation, ligatures, and Arabic's positional forms.
_GLYPHS = re.compile("[\u2f00-\u2fdf\ufe10-\ufe48\ufb00-\ufdff\ufe70-\ufefc]+")
_UNPRINTED = re.compile("[\0-\x08\x0e-\x1f\xad\uffff]")
_BROKEN_WORD = re.compile(r"(?<![\w-])([\w-]*)\ufffe ?(\w*)")

Part = list[Line] | Table


def compose(pages: Sequence[Sequence[Line]], marked: bool = True) -> str:
    sizes: Counter[float] = Counter()
    for page in pages:
        for line in page:
            sizes[line.size] += len(line.text)
    if not sizes:
        return ""
    body = sizes.most_common(1)[0][0]
    larger = sorted((size for size in sizes if size >= 1.15 * body), reverse=True)
    levels = {size: min(level, 4) for level, size in enumerate(larger, 1)}
    parts: list[str] = []
    # The paragraph that broke off in mid-sentence: its place in `parts`, and its lines.
    broken: tuple[int, list[Line]] | None = None
    for number, lines in enumerate(_without_margins(pages), 1):
        if lines and marked:
            parts.append(page_mark(f"page {number}"))
        for part in _parts(lines):
            text = _written(part, body, levels)
            if text.startswith(("#", "`", "- ")):
                broken = None
            elif isinstance(part, list) and abs(part[0].size - body) < 0.5 and not _CAPTION.match(text):
                if broken and _resumes(part[0], broken[1]) and (end := _SENTENCE_END.search(text)):
                    # A sentence stays whole, on the page where it starts.
                    parts[broken[0]] += f" {text[: end.end()]}"
                    text = paragraph(text[end.end() :])
                broken = (len(parts), part) if len(text) > 40 and not _CLOSED.search(text) else None
            parts.append(text)
    return _mended(joined(parts))


def _resumes(line: Line, broken: list[Line]) -> bool:
    """Whether a line higher up, in the next column or page, carries on a paragraph that ran out of room."""
    justified = len(broken) > 2 and abs(broken[-1].right - broken[-2].right) < 0.2 * line.size
    return line.depth < broken[-1].depth and (line.text[0].islower() or justified)


def _without_margins(pages: Sequence[Sequence[Line]]) -> Iterator[list[Line]]:
    """Each page without its number, and without the headers and footers that other pages repeat."""
    margins = [{line: _keys(line, number) for line in _outermost(page)} for number, page in enumerate(pages)]
    seen = Counter(key for margin in margins for key in set().union(*margin.values()))
    often = 2 if len(pages) < 5 else 3
    for page, margin in zip(pages, margins, strict=True):
        dropped = {
            id(line)
            for line, keys in margin.items()
            if _PAGE_NUMBER.fullmatch(line.text) or any(seen[key] >= often for key in keys)
        }
        yield [line for line in page if id(line) not in dropped]


def _outermost(page: Sequence[Line]) -> list[Line]:
    """The lines, three at most, that a blank stretch parts from the top or the bottom of the text."""
    ordered = sorted(page, key=lambda line: line.depth)
    found = []
    for lines in (ordered[:4], ordered[:-5:-1]):
        for count, (outer, inner) in enumerate(pairwise(lines), 1):
            if abs(inner.depth - outer.depth) > 1.8 * outer.size:
                found += [line for line in lines[:count] if line.size < 1.3 * ordered[len(ordered) // 2].size]
                break
    return found


def _keys(line: Line, page: int) -> set[tuple[int, str]]:
    """The line's place and text, also with each number in turn counted from the page's own."""
    texts = [line.text] if len(line.cells) < 4 else []
    for found in re.finditer(r"\d{1,5}", line.text[:200]):
        texts.append(f"{line.text[: found.start()]}<{int(found[0]) - page}>{line.text[found.end() :]}")
        if not line.text[: found.start()] or not line.text[found.end() :]:
            # Running heads change with the section, but keep the page's number in a corner of its own.
            texts += [f"<{int(found[0]) - page}>" for cell in line.cells if cell.text == found[0]]
    return {(round(line.depth / 4), text) for text in texts}


def _parts(lines: Sequence[Line]) -> Iterator[Part]:
    arranged = list(arrange(lines))
    prose = [line for line in arranged if isinstance(line, Line)]
    steps = [(below.depth - above.depth) / above.size for above, below in pairwise(prose)]
    pitch = median_low([step for step in steps if 0.8 < step < 2.6] or [1.2])
    usual_size = median_low([line.size for line in prose] or [0.0])
    group: list[Line] = []
    for part in arranged:
        if group and (isinstance(part, Table) or _starts_block(part, group, pitch, usual_size)):
            yield group
            group = []
        if isinstance(part, Table):
            yield part
        else:
            group.append(part)
    if group:
        yield group


def _starts_block(line: Line, group: list[Line], pitch: float, usual_size: float) -> bool:
    above = group[-1]
    size = max(above.size, line.size)
    step = (line.depth - above.depth) / size
    closed = bool(_CLOSED.search(above.text))
    if above.fixed and line.fixed:
        return abs(step) > 2.2 * pitch and closed
    if _BULLET.match(line.text) or (
        _NUMBERED.match(line.text) and (closed or _NUMBERED.match(group[0].text))
    ):
        return True
    if above.text.endswith("\ufffe") and line.text[0].islower():
        return False
    resized = abs(line.size - above.size) > 0.1 * size
    if not closed and line.text[0].islower() and not line.fixed and step < (1.3 if resized else 1.7) * pitch:
        return resized and step < 0
    restyled = line.bold != above.bold and size < 1.15 * usual_size
    if resized or restyled or step > 1.2 * pitch or step < -0.5:
        return True
    if _LABELLED.match(line.text) and _LABELLED.match(above.text):
        return True
    # The next word would have fitted on the line above.
    room = max(line.right, group[0].right) - above.right
    short = room > size * (2 + 0.6 * len(line.text.partition(" ")[0][:15]))
    return short or (closed and line.left - above.left > 0.8 * size and len(group) > 1)


def _written(part: Part, body: float, levels: dict[float, int]) -> str:
    if isinstance(part, Table):
        return table(part.names, part.rows)
    first = part[0]
    text = unwrapped("\n".join(line.text for line in part))
    if all(line.fixed for line in part) and not text.endswith(".") and re.search(r"[{}=;$<>]", text):
        margin = min(line.left for line in part)
        return fenced(
            "\n".join(
                " " * round(min(80, (line.left - margin) / line.size / 0.6)) + line.text for line in part
            )
        )
    if bullet := _BULLET.match(text):
        return item(text[bullet.end() :])
    if len(part) <= 3 and len(text) < 160 and re.search(r"[^\W\d]{2}", text) and text[-1] not in ".,;。":
        if first.size in levels and not text[0].islower():
            return heading(levels[first.size], text)
        if first.bold and first.size > 0.95 * body and len(text) < 80 and len(first.cells) <= 2:
            return heading(min(len(levels), 4) + 1, text)
    return paragraph(text)


def _mended(text: str) -> str:
    """Letters for glyphs, and hyphenated words whole. A compound keeps the hyphen that it has elsewhere."""
    text = _GLYPHS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _UNPRINTED.sub("", text))
    if "\ufffe" not in text:
        return text
    compounds = set(re.findall(r"\b(?=(\w++-\w+))", text.lower()))

    def whole(found: re.Match[str]) -> str:
        head, tail = found.groups()
        kept = "-" in head or f"{head}-{tail}".lower() in compounds or not (tail.islower() or head.isupper())
        return f"{head}-{tail}" if kept else head + tail

    return _BROKEN_WORD.sub(whole, text)
