"""Which statements can be evidence at all."""

import re
from functools import lru_cache

from fsr_local.library import Source
from fsr_local.text.statements import unnamed
from fsr_local.text.terms import terms
from fsr_local.workspace.evidence import Evidence, blocks_of

_FEWEST_TERMS, _MOST_CHARACTERS = 5, 480
_CLOSED = re.compile(r"""[.!。！؟।;；`]["”’'')\]]*$""")
_REFERENCE = re.compile(
    r"references|bibliography|works cited|(?:table of )?contents|see also|литература|参考文献", re.I
)
_APPARATUS = re.compile(
    r"""\.{4}|(?:\.\ ){4}                                                           # a table of contents
    |://|\bwww\.|\bdoi:|\bISBN\b|\barXiv:|\bpp\.\ ?\d|\b\d+\(\d+\)[:,]\ ?\d+[-–]\d  # a reference
    |^\W*(?:\d+\W+)?[A-Z][^\W\d]+,\ [A-Z]\.|^\[\d+\]|^"[^"]{0,90}"$
    |\\[a-z]{3,}\{|\*\*[A-Z]|\#\#\#|…$                                              # raw markup, or cut off
    |^[A-Z]{4,}\ (?:[A-Z]{2,}\ )+[A-Z][a-z]                                         # a field of a form
    |©|(?i:all\ rights\ reserved|click\ here|sign\ up|subscribe|privacy\ policy|read\ more|contact\ us)""",
    re.X,
)
# A source that talks about its own pages says nothing about the subject.
_SIGNPOST = re.compile(
    r"""\b(?:sec(?:tion|t?\.)|chapter|appendix)\ [\dIVX]+\b|\b(?:organi[sz]ed|structured)\ as\ follows
    |^\W*(?:fig(?:ure|\.)?|table)\ ?\d
    |^\W*(?:see|read|learn|links?\ to|please\ see|find\ out|discover|here\ (?:is|are)|below|let's)\b
    |\b(?:this|next|following)\ (?:section|chapter|page|post|guide|document|example|table)s?\b
    |\b(?:as\ follows|the\ following|below|above)\W*$|^\(|:\ ?\d\.$
    |\b(?:explained|described|discussed|shown|listed)\b[^.]{0,30}\b(?:below|above|later|earlier|separately)\b
    |\bthis\ \w+\ (?:explains|describes|discusses|covers|lists|will)\b|\bwe\ (?:discuss|will)\b
    |\b(?:our|the)\ (?:aim|objective|purpose)\ (?:of\ this\ \w+\ )?was\ to\b
    |^To\ (?:determine|study|investigate|assess|evaluate|examine|compare|explore|describe|estimate)\b
     (?![^.]*,\ (?:use|run|one|you)\b)
    |(?:,\ see|\brefer\ to|\bconsider\ reading|\b(?:described|discussed|explained|documented)\ (?:at|in))
     \ [^.]{0,60}\.$
    |\w\.rst\b|\b(?:our|the\ (?:above|previous))\ example\b|\bthe\ (?:diagram|figure)\b|\bstep\ \(\w\)
    |^the\ following\b(?![^:]*:\ \S)|\bthis\ (?:review|manual)\b|\bfrom\ this\ article\b
    |\b(?:is|are)\ (?:discussed|reviewed)\.$|^(?:future|further)\ (?:studies|research|work)\b
    |\b(?:preceding|previous)\ (?:section|chapter)|^\S+:\ `
    |\b(?:for|get)\ (?:(?:more|further|detailed|the)\ )?(?:details|information)\b""",
    re.X | re.I,
)
_PERSONAL = re.compile(r"(?:^|[a-z,.] )I(?:'\w+)? [a-z]|\b(?:[Mm]y|me|for us)\b")
_NAMED = re.compile(r"(?<=[a-z,] )[A-Z]\w+|\b\w+[A-Z]\w*|\d[\d.,]*")
_PRAISE = re.compile(
    r"\b(?:emerged|promising|crucial|powerful|gained|pivotal|exciting|amazing|great|most advanced|proven"
    r"|revolutionary|various|numerous|recent years|ha(?:s|ve) been (?:proposed|developed|explored)"
    r"|plays? an? \w+ role)\b",
    re.I,
)


@lru_cache(maxsize=256)
def _is_program(source: Source) -> bool:
    return 2 * sum(block.end - block.start for block in blocks_of(source) if block.kind == "code") > len(
        source.text
    )


def informative(evidence: Evidence, asked: frozenset[str]) -> bool:
    """Whether it says something, beyond the terms that were asked. Menus and reference lists do not."""
    text, span = evidence.text, evidence.spans[0]
    said = set(terms(text, span.source.language))
    if len(text) > _MOST_CHARACTERS or any(
        _REFERENCE.fullmatch(h.strip("0123456789. ")) for h in span.place.headings
    ):
        return False
    if span.place.kind == "row":
        return len(said - asked) >= 2 and "...." not in text
    if span.place.kind == "code":
        # In a manual, code counts with the sentence that introduces it. Alone it must bear on the question.
        return len(said) >= _FEWEST_TERMS and len(said & asked) >= 2 and _is_program(span.source)
    if len(said) < _FEWEST_TERMS - 2 * bool(span.place.lead) or len(said - asked) < min(4, len(said) - 1):
        return False
    if (
        _APPARATUS.search(text)
        or _SIGNPOST.search(text)
        or _PERSONAL.search(text)
        or re.search("[?？]", text)
    ):
        return False
    words = text.split()
    # In a report this would seem to be about whatever stands before it.
    if unnamed(text) and not evidence.subject:
        return False
    if text.isascii() and len(words) < 5:
        return False
    capitals = sum(word[0].isupper() for word in words) / len(words)
    if capitals > 0.6 and len(words) > 4:
        return False
    # Lists and excerpts often lack the last full stop. A menu or a heading is short, or in capitals.
    open_ended = span.place.kind == "item" or (len(words) >= 14 and capitals < 0.3)
    whole = _CLOSED.search(text) or (open_ended and text[-1] not in ":,：")
    return bool(whole) and not (words[0].isalpha() and words[0].islower() and not span.place.lead)


def specificity(evidence: Evidence, asked: frozenset[str]) -> float:
    """Near 1 for a plain statement. More if it names or counts things, less if it echoes or praises."""
    text = evidence.text
    said = set(terms(text, evidence.spans[0].source.language))
    new = len(said - asked) / (len(said) or 1)
    named = min(2, len(set(terms(" ".join(_NAMED.findall(text)))) - asked))
    return float(new * (1 + 0.1 * named) * 0.7 ** len(_PRAISE.findall(text)))
