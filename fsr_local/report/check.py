"""Tests a sentence against the evidence that it cites.

Rules judge what code can be sure of; the entailment model judges the English that is left.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fsr_local.llm.encoders import Entailer
from fsr_local.report import drift, facts
from fsr_local.report.alignment import Alignment, phrase
from fsr_local.report.lexicon import HAN, LANGUAGES
from fsr_local.report.wording import CITATION_MARK, plain, read, tidy
from fsr_local.text.terms import terms

_QUOTED = re.compile(r'"([^"]+)"|(?<!\w)\'(\w[^\']*)\'(?!\w)')
_SUBSCRIPT = re.compile(r"\w\[\d+\]")
_EDGE = " .,;:!?。…"
_IN_WORD = rf"[^\W{HAN}]"

_FACT_RULES = (facts.numbers, facts.names, facts.negation, facts.direction, facts.roles, drift.qualifiers)
_RESTATEMENT_RULES = (drift.conditions, drift.causes, drift.absolutes, drift.additions)

# The rules compare words pairwise, so their input is bounded.
_LONGEST_SENTENCE = 2_000
_LONGEST_EVIDENCE = 20_000
_PREMISE_PIECES = 3

_ENTAILED = 0.5
_CONTRADICTED = 0.8
_UNAIDED_COVERAGE = 0.75
_CONCLUSION_COVERAGE = 0.5


@dataclass(frozen=True, slots=True)
class Verdict:
    """Whether a sentence may ship, why not, and how well the evidence backs it, from 0 to 1."""

    ok: bool
    reason: str
    support: float


def can_judge(language: str) -> bool:
    """Whether anything but a quotation can pass in this language."""
    return language in LANGUAGES


class Checker:
    def __init__(self, entailer: Entailer | None, language: str) -> None:
        self._entailer = entailer if language == "en" else None
        self._language = language

    def check(
        self, sentence: str, evidence: Sequence[str], *, context: str = "", conclusion: bool = False
    ) -> Verdict:
        """Judges a sentence, given without citation marks.

        `context` is the titles, headings and sentences before the evidence: it may lend a subject, but no
        claim. A `conclusion` may generalise, but brings in no new fact.
        """
        text, source = plain(sentence), plain(" ".join(evidence))
        if not source:
            return Verdict(False, "it cites no evidence", 0.0)
        whole = re.fullmatch(r'"(.+)"[.。]?', text)
        if whole and _stands_in(whole[1], source):
            return Verdict(True, "", 1.0)
        if not can_judge(self._language):
            return Verdict(False, f"only an exact quotation can be checked in {self._language}", 0.0)
        bare = tidy(text).strip(_EDGE)
        if any(bare == tidy(piece).strip(_EDGE) for piece in evidence) and _stands_in(text, source):
            return Verdict(True, "", 1.0)
        if len(text) > _LONGEST_SENTENCE:
            return Verdict(False, "it is too long to be one sentence", 0.0)

        pieces = [piece[:_LONGEST_EVIDENCE] for piece in evidence]
        pair = Alignment(*(read(texts, self._language) for texts in ([text], pieces, [context])))
        if not pair.origin:
            return Verdict(False, "it shares no words with the source", 0.0)
        rules = _FACT_RULES if conclusion else _FACT_RULES + _RESTATEMENT_RULES
        faults = (fault for rule in rules for fault in rule(pair))
        if fault := next(_misquoted(text, source), "") or next(faults, ""):
            return Verdict(False, fault, pair.coverage / 2)
        if conclusion:
            return self._conclusion(text, pieces, pair)
        if _stands_in(text, source):
            return Verdict(True, "", 1.0)
        return self._restatement(text, pieces, context, pair)

    def _restatement(self, text: str, evidence: list[str], context: str, pair: Alignment) -> Verdict:
        if self._entailer is None:
            ok = pair.coverage >= _UNAIDED_COVERAGE
            return Verdict(ok, "" if ok else _unbacked(pair), pair.coverage)
        premise = " ".join(map(tidy, [context] * bool(pair.borrowed) + _closest(text, evidence)))
        entailed = float(self._entailer.judge([(premise, tidy(text))])[0, 0])
        ok = entailed >= _ENTAILED
        return Verdict(ok, "" if ok else _unbacked(pair), (pair.coverage + entailed) / 2)

    def _conclusion(self, text: str, evidence: list[str], pair: Alignment) -> Verdict:
        new = [at for at in pair.new if not pair.said[at].has("reasoning")]
        support = 1 - len(new) / (len(new) + len(pair.origin) + len(pair.borrowed))
        if support < _CONCLUSION_COVERAGE:
            return Verdict(False, _unbacked(pair), support)
        if self._entailer is not None:
            premise = " ".join(map(tidy, _closest(text, evidence)))
            if self._entailer.judge([(premise, tidy(text))])[0, 2] > _CONTRADICTED:
                return Verdict(False, "it contradicts the source", support / 2)
        return Verdict(True, "", support)


def _stands_in(words: str, source: str) -> bool:
    """Whether the source has these whole words, apart from a first capital and its own citation marks."""
    words = words.strip(_EDGE).replace("'", '"')
    if not words:
        return False
    start, end = (bool(re.match(_IN_WORD, edge)) for edge in (words[0], words[-1]))
    pattern = f"(?<!{_IN_WORD})" * start + f"(?i:{re.escape(words[0])}){re.escape(words[1:])}"
    pattern += rf"(?!{_IN_WORD}|(?<=\d)[.,]\d)" * end
    source = source.replace("'", '"')
    return any(re.search(pattern, text) for text in (source, CITATION_MARK.sub("", source)))


def _misquoted(text: str, source: str) -> Iterator[str]:
    for found in _QUOTED.finditer(text):
        if not _stands_in(found[1] or found[2], source):
            yield f"the quotation {found[0]} is not in the source"
    for subscript in _SUBSCRIPT.findall(text):
        if subscript not in source:
            yield f"the index {subscript[1:]} is not in the source"


def _closest(text: str, evidence: list[str]) -> list[str]:
    """The few pieces of evidence that together hold most of the sentence's terms, in their order."""
    missing = set(terms(text))
    held = [set(terms(piece)) for piece in evidence]
    chosen: set[int] = set()
    while len(chosen) < min(_PREMISE_PIECES, len(evidence)):
        best = max(
            (at for at in range(len(held)) if at not in chosen), key=lambda at: len(held[at] & missing)
        )
        if chosen and not held[best] & missing:
            break
        chosen.add(best)
        missing -= held[best]
    return [evidence[at] for at in sorted(chosen)]


def _unbacked(pair: Alignment) -> str:
    if not pair.new:
        return "it does not follow from the source"
    return f'the source does not say "{phrase(pair.said[pair.new[0] : pair.new[-1] + 1][:10])}"'
