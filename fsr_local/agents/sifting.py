"""Which statements can be evidence at all."""

import re
from functools import lru_cache

from fsr_local.library import Source
from fsr_local.text.sentences import sentences
from fsr_local.text.statements import points, unnamed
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
    |\\[a-z]{3,}\{                                                                  # raw TeX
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
# Signs of a finite verb. A line with none is mostly the title of a paper or a page.
_VERB = re.compile(
    r"\b(?:is|are|was|were|ha[sd]|have|do|does|can|cannot|could|may|might|must|should|will|would|that|which"
    r"|(?:use|need|help|make|take|give|get|show|find|include|provide|offer|allow|enable|require|say)s?"
    r"|[a-z]+ed|[a-z]+(?:ates|izes|ifies|uces)|[a-z]+s (?:a|an|the|to|its|their))\b|n't"
)
# How a study was done says less than what it found.
_PROCEDURE = re.compile(
    r"\b(?:[Ww]e|were|was) (?:examined|conducted|investigated|calculated|measured|assessed|analy[sz]ed"
    r"|recruited|collected|documented)\b"
)
_ADDRESSED = re.compile(r"\b(?:[Ww]e|[Oo]ur|[Yy]ou)\b|!")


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
    place, language = evidence.spans[0].place, evidence.spans[0].source.language
    said = set(terms(text, language))
    new = len(said - asked) / (len(said) or 1)
    named = min(2, len(set(terms(" ".join(_NAMED.findall(text)))) - asked))
    first, *more = sentences(text, language)
    alone = 1 if not points(first) else 0.6 if evidence.subject else 0.3
    alone *= 0.75 if more else 1
    alone *= 0.4 if _PROCEDURE.search(first) else 1
    if language == "en" and place.kind == "paragraph" and not _VERB.search(text):
        alone *= 0.4
    return float(
        alone
        * new
        * (1 + 0.1 * named)
        * 0.7 ** len(_PRAISE.findall(text))
        * (0.8 if _ADDRESSED.search(text) else 1)
    )
