"""Cuts a document into the stretches that search ranks."""

import math
from collections.abc import Iterator

from fsr_local.text.blocks import Block, blocks
from fsr_local.text.sentences import sentence_spans

# About 160 words, which with a title fills the encoder's 256 tokens. Characters are far quicker to count.
LONGEST = 1000
_LONGEST_IN = {"zh": 350, "ja": 450, "ko": 500}


def passages(text: str, language: str) -> Iterator[Block]:
    """Runs of neighbouring blocks. None crosses a heading or a page, so each has one place to cite."""
    longest = _LONGEST_IN.get(language, LONGEST)
    first: Block | None = None
    start = end = 0
    for block in blocks(text):
        pieces = [(block.start, block.end)]
        if block.end - block.start > longest:
            pieces = list(_pieces(text, block, language, longest))
        for left, right in pieces:
            if (
                not first
                or right - start > longest
                or block.headings != first.headings
                or block.page != first.page
            ):
                if first:
                    yield Block(first.kind, start, end, first.headings, first.page)
                first, start = block, left
            end = right
    if first:
        yield Block(first.kind, start, end, first.headings, first.page)
    else:  # Nothing but headings.
        for left, right in _pieces(text, Block("code", 0, len(text), (), ""), language, longest):
            yield Block("paragraph", left, right, (), "")


def _pieces(text: str, block: Block, language: str, longest: int) -> Iterator[tuple[int, int]]:
    """Even parts of a block, cut after a sentence, or else a line, or else a word."""
    start = block.start
    while start < block.end:
        rest = block.end - start
        window = text[start : start + min(rest, longest)]
        if rest > longest:
            even = rest / math.ceil(rest / longest)
            ends = [] if block.kind == "code" else [end for _, end in sentence_spans(window, language)[:-1]]
            ends = ends or [at for at in (window.rfind("\n", 0, int(even)),) if at > even / 2]
            ends = ends or [at for at in (window.rfind(" ", 0, int(even)),) if at > even / 2]
            window = window[: min(ends, key=lambda end: abs(end - even), default=longest)]
        if window.strip():
            yield start + len(window) - len(window.lstrip()), start + len(window.rstrip())
        start += len(window)
