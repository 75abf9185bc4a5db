"""A statement of a source, with its place."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from functools import lru_cache

from fsr_local.library import Source
from fsr_local.text.blocks import Block, blocks
from fsr_local.text.sentences import sentences
from fsr_local.text.statements import Statement, points, statements, tidy, unnamed
from fsr_local.text.terms import terms

# How far back the sentence before a statement, or the lead of its list, is looked for.
_BEFORE = 600
_NEAR = 3000
_IDENTIFIER = re.compile(r"^\S*(?:\w[._]\w|[a-z][A-Z])\S*$|^[a-z]\w*$")
_NUMBERING = re.compile(r"^(?:\d+(?:\.\d+){2,}|\d[\d.]*[A-Z]?[.)])\s+")
# Headings that any document might have. They say nothing of what stands under them.
_STOCK = re.compile(
    r"overview|introduction|summary|background|description|synopsis|notes?|details|examples?|usage|abstract"
    r"|conclusions?|discussion|results|methods|general|miscellaneous|frequently asked questions|faq|options",
    re.I,
)


@dataclass(frozen=True)
class Span:
    source: Source
    place: Statement

    @property
    def text(self) -> str:
        return tidy(self.source.text, self.place)


@dataclass(frozen=True)
class Evidence:
    """`text` is the words of the first span. Any other spans say the same elsewhere."""

    text: str
    spans: tuple[Span, ...]

    @property
    def subject(self) -> str:
        """What the words are about: the lead of their list, or else their nearest heading that tells."""
        place = self.spans[0].place
        headings = (_NUMBERING.sub("", heading) for heading in reversed(place.headings))
        heading = next((heading for heading in headings if not _STOCK.fullmatch(heading)), "")
        return (place.lead or heading).rstrip(":：")[:160]

    @property
    def needs_subject(self) -> bool:
        """Whether a reader who saw only the words would wonder what they are about."""
        span = self.spans[0]
        if _IDENTIFIER.search(self.subject):
            return self.subject.rpartition(".")[2].lower() not in self.text.lower()
        named = set(terms(self.subject, span.source.language))
        said = set(terms(self.text, span.source.language))
        if 2 * len(named - said) <= len(named):
            return False
        if span.place.lead or span.place.kind in ("row", "code") or re.search(r"\d\.\d", self.subject):
            return True
        # Words that share a term with any heading above them name their own subject.
        placed = said & set(terms(" ".join([span.source.title, *span.place.headings]), span.source.language))
        return unnamed(self.text) or (
            not placed and (span.place.kind == "item" or points(self.text) or len(self.text) < 70)
        )

    @property
    def context(self) -> str:
        """What a reader of the source knows on reaching the words."""
        source, place = self.spans[0].source, self.spans[0].place
        earlier = source.text[max(0, place.start - _BEFORE) : place.start].rpartition("\n\n")[2]
        parts = [source.title, *place.headings, place.lead, *sentences(earlier, source.language)[-1:]]
        return "\n".join(dict.fromkeys(filter(None, parts)))

    def stands_with(self, other: "Evidence") -> bool:
        """Whether both stand close together in one source, under one subject."""
        mine, theirs = self.spans[0], other.spans[0]
        near = abs(mine.place.start - theirs.place.start) < _NEAR
        return near and (mine.source.hash, self.subject) == (theirs.source.hash, other.subject)

    def overlaps(self, other: "Evidence") -> bool:
        return any(
            a.source.hash == b.source.hash and a.place.start < b.place.end and b.place.start < a.place.end
            for a in self.spans
            for b in other.spans
        )


@lru_cache(maxsize=256)
def blocks_of(source: Source) -> list[Block]:
    return list(blocks(source.text))


def evidence_in(source: Source, start: int, end: int) -> list[Evidence]:
    """The statements between two offsets."""
    every = blocks_of(source)
    inside = every[
        bisect_right(every, start, key=lambda b: b.end) : bisect_left(every, end, key=lambda b: b.start)
    ]
    cut = [replace(block, start=max(block.start, start), end=min(block.end, end)) for block in inside]
    spans = (Span(source, place) for place in statements(source.text, cut, source.language))
    return [Evidence(span.text, (span,)) for span in spans]


def span_at(source: Source, start: int, end: int) -> Span | None:
    """The words between two offsets, with the heading, page and lead that they stand under."""
    every = blocks_of(source)
    index = bisect_right(every, start, key=lambda block: block.end)
    if index == len(every) or not start < end <= len(source.text):
        return None
    block = every[index]
    near = evidence_in(source, max(0, start - _BEFORE), end) if block.kind == "item" else []
    lead = near[-1].spans[0].place.lead if near else ""
    return Span(source, Statement(block.kind, start, end, block.headings, block.page, lead))
