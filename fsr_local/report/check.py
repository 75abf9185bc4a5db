"""Tests a sentence against the evidence that it cites.

Rules judge what code can be sure of; the entailment model judges the English that is left.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fsr_local.llm.encoders import Entailer
from fsr_local.report import drift, entailment, facts, polarity
from fsr_local.report.alignment import Alignment, phrase
from fsr_local.report.lexicon import HAN, LANGUAGES
from fsr_local.report.wording import CITATION_MARK, plain, read, tidy

_QUOTED = re.compile(r'"([^"]+)"|(?<!\w)\'(\w[^\']*)\'(?!\w)')
_SUBSCRIPT = re.compile(r"\w\[\d+\]")
_EDGE = " .,;:!?。…"
_IN_WORD = rf"[^\W{HAN}]"

_FACT_RULES = (
    facts.numbers,
    facts.names,
    polarity.negation,
    polarity.prefixes,
    polarity.direction,
    facts.roles,
    facts.places,
    drift.qualifiers,
)
_RESTATEMENT_RULES = (
    drift.conditions,
    drift.groups,
    drift.subjects,
    drift.causes,
    drift.absolutes,
    drift.additions,
    drift.borrowings,
)

# The rules compare words pairwise, so their input is bounded.
_LONGEST_SENTENCE = 1_000
_LONGEST_EVIDENCE = 5_000

# With these four, the check passes 97% of the paraphrases in tests/report/sentences/en-tuning.txt and
# 1% of its errors. A conclusion is seldom entailed, so the model only vetoes one that it is sure is wrong.
_ENTAILED = 0.5
_CONTRADICTED = 0.8
_UNAIDED_COVERAGE = 0.75
_CONCLUSION_NEW_WORDS = 3
_UNDECIDED = (0.5, 0.0)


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
        self.language = language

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
        if not can_judge(self.language):
            return Verdict(False, f"only an exact quotation can be checked in {self.language}", 0.0)
        bare = tidy(text).strip(_EDGE)
        if any(bare == tidy(piece).strip(_EDGE) for piece in evidence) and _stands_in(text, source):
            return Verdict(True, "", 1.0)
        if len(text) > _LONGEST_SENTENCE:
            return Verdict(False, "it is too long to be one sentence", 0.0)

        pieces = [piece[:_LONGEST_EVIDENCE] for piece in evidence]
        pair = Alignment(*(read(texts, self.language) for texts in ([text], pieces, [context])))
        if not pair.origin:
            return Verdict(False, "it shares no words with the source", 0.0)
        rules = _FACT_RULES if conclusion else _FACT_RULES + _RESTATEMENT_RULES
        faults = (fault for rule in rules for fault in rule(pair))
        fault = next(_misquoted(text, source), "") or next(faults, "")
        if conclusion:
            return self._conclusion(text, pieces, pair, fault)
        return self._restatement(text, pieces, context, pair, fault)

    def entails(self, sentence: str, evidence: Sequence[str]) -> bool:
        """Whether the entailment model finds that the sentence follows, which a conclusion need not."""
        return bool(self._entailer and entailment.judge(self._entailer, sentence, evidence)[0] >= _ENTAILED)

    def _restatement(
        self, text: str, evidence: list[str], context: str, pair: Alignment, fault: str
    ) -> Verdict:
        claim = entailment.claim(text)
        if not fault and any(_stands_in(claim, entailment.claim(piece)) for piece in evidence):
            return Verdict(True, "", 1.0)
        premise, overlap = entailment.closest(text, evidence, self.language)
        if self._entailer is None:
            odds = _UNDECIDED
            fault = fault or next(drift.substitutions(pair), "")
            backed = pair.coverage >= _UNAIDED_COVERAGE and not _may_name(pair, pair.new)
        else:
            odds = entailment.judge(self._entailer, text, premise, context if pair.borrowed else "")
            backed = odds[0] >= _ENTAILED
        reason = fault or ("" if backed else _unbacked(pair, pair.new))
        return Verdict(not reason, reason, _support(pair, pair.new, fault, overlap, odds))

    def _conclusion(self, text: str, evidence: list[str], pair: Alignment, fault: str) -> Verdict:
        new = [at for at in pair.new if not pair.said[at].has("reasoning")]
        allowed = min(_CONCLUSION_NEW_WORDS, len(pair.origin) + len(pair.borrowed))
        if len(new) > allowed or (self._entailer is None and _may_name(pair, new)):
            fault = fault or _unbacked(pair, new)
        premise, overlap = entailment.closest(text, evidence, self.language)
        if (
            not fault
            and self._entailer
            and entailment.judge(self._entailer, text, premise)[1] > _CONTRADICTED
        ):
            fault = "it contradicts the source"
        return Verdict(not fault, fault, _support(pair, new, fault, overlap, _UNDECIDED))


def _support(pair: Alignment, new: list[int], fault: str, overlap: float, odds: tuple[float, float]) -> float:
    """A logistic blend, fitted on the claims of WiCE and SciFact that lie outside the reported sample."""
    weights = [3 if word.value else 2 if word.name else 1 for word in pair.said]
    missing = sum(weights[at] for at in new)
    found = sum(weights[at] for at in [*pair.origin, *pair.borrowed])
    entailed, contradicted = odds
    words = 1.1 * found / (found + missing) - 0.4 * math.sqrt(missing) + 2.4 * overlap
    model = 0.2 * math.log((entailed + 1e-4) / (1 - entailed + 1e-4)) - 1.1 * contradicted
    return 1 / (1 + math.exp(0.9 + 0.8 * bool(fault) - words - model))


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


def _may_name(pair: Alignment, places: list[int]) -> bool:
    """Whether one of these words could be a name: one that opens the sentence, or any Chinese character."""
    return any(pair.said[at].text[0].isupper() or re.match(f"[{HAN}]", pair.said[at].text) for at in places)


def _unbacked(pair: Alignment, new: list[int]) -> str:
    if not new:
        return "it does not follow from the source"
    return f'the source does not say "{phrase(pair.said[new[0] : new[-1] + 1][:10])}"'
