"""The evidence that searches have turned up, and the choice of what is worth the model's time."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np

from fsr_local.agents.meaning import Meaning
from fsr_local.agents.question import about
from fsr_local.agents.sifting import informative, specificity
from fsr_local.library import Source
from fsr_local.llm.encoders import Floats
from fsr_local.workspace.evidence import Evidence, evidence_in

Passage = tuple[Source, int, int]
Retrieve = Callable[[str, int], list[Passage]]
"""The best passages for a query, up to a number."""

K = dict(
    qc=4.0,
    qr=0.05,
    qp=0.05,
    tc=2.0,
    tr=0.1,
    lc=0.7,
    own=0.2,
    sp=1.0,
    same=1.5,
    home=4.0,
    floor=-6.0,
    short=60,
    rep=0.85,
)
K |= eval(os.environ.get("K", "{}"))
_SAME_WORDS = 0.8
_MOST_SOURCES = 3
_TELLING = re.compile(r"\d+(?:[.,]\d+)*|\b(?:not|no|never|cannot|without|не|нет)\b|n't|[不没未无]", re.I)


@dataclass
class _Found:
    evidence: Evidence
    terms: frozenset[str]
    passage: str
    specificity: float


def labelled(evidence: Evidence) -> str:
    """The words with their subject."""
    return f"{evidence.subject}: {evidence.text}" if evidence.subject else evidence.text


class Pool:
    def __init__(self, question: str, retrieve: Retrieve, meaning: Meaning) -> None:
        self.question, self.meaning = question, meaning
        self._retrieve = retrieve
        self._asked = meaning.terms(question)
        self._found: list[_Found] = []
        self._read: set[tuple[str, int]] = set()
        self._disputes: list[set[str]] = []
        self._holding: dict[str, list[_Found]] = {}

    def search(self, query: str, passages: int) -> None:
        for source, start, end in self._retrieve(query, passages):
            if (source.hash, start) not in self._read:
                self._read.add((source.hash, start))
                every = evidence_in(source, start, end)
                passage = " ".join([*(item.subject for item in every[:1]), source.text[start:end]])
                for evidence in every:
                    if informative(evidence, self._asked):
                        self._add(evidence, passage)

    def best_answer(self, query: str) -> float:
        """How well the best passage or statement answers the query, on the scale of `Meaning.answers`."""
        near = [self._found[i] for i in np.argsort(-self._closeness(query))[:20]]
        texts = [text for found in near for text in (labelled(found.evidence), found.passage)]
        return float(self.meaning.answers(query, texts).max(initial=-11))

    def mentions(self, term: str) -> bool:
        return term in self._holding

    def are_rivals(self, one: Evidence, other: Evidence) -> bool:
        return {one.text, other.text} in self._disputes

    def weights(self) -> list[tuple[Evidence, float]]:
        """Everything found, with how much it bears on the whole question."""
        return [
            (found.evidence, float(w)) for found, w in zip(self._found, np.exp(self._bearing()), strict=True)
        ]

    def pick_fairly(
        self, query: str, count: int, taken: Sequence[Evidence], others: Sequence[str], sides: Sequence[str]
    ) -> list[Evidence]:
        """As `pick`, but in turn on each of the things that are being compared."""
        if not sides:
            return self.pick(query, count, taken, others)
        lists: list[list[Evidence]] = []
        for side in sides:
            narrowed = about(side, query)
            self.search(narrowed, 20)
            said = [*taken, *(item for found in lists for item in found)]
            lists.append(
                self.pick(
                    narrowed, -(-count // len(sides)), said, [about(side, other) for other in others], side
                )
            )
        return [item for turn in zip_longest(*lists) for item in turn if item]

    def pick(
        self, query: str, count: int, taken: Sequence[Evidence], others: Sequence[str] = (), naming: str = ""
    ) -> list[Evidence]:
        """Evidence on the query that, beside what is `taken`, best stands for all that was found.

        Evidence that lies closer to one of the `others` is left for that query. The best comes first.
        """
        if not self._found:
            return []
        texts = [labelled(found.evidence) for found in self._found]
        score = self._bearing()
        close = self._closeness(query)
        if others:
            elsewhere = self.meaning.closeness(texts, others).max(axis=1)
            score = score + K["home"] * np.minimum(close - elsewhere, 0)
        score = score + K["tc"] * close
        if needed := self.meaning.terms(naming):
            score = np.where([needed <= self.meaning.terms(text) for text in texts], score, -99)
        short = np.argsort(-score)[: max(int(K["short"]), 4 * count) + len(taken)]
        answers = self.meaning.answers(query, [texts[i] for i in short])
        whole = self.meaning.answers(self.question, [texts[i] for i in short])
        weights = np.exp(score[short] + K["tr"] * answers - score.max())
        found = [self._found[i] for i in short]
        chosen_texts = [texts[i] for i in short]
        likeness = np.maximum(self.meaning.closeness(chosen_texts, chosen_texts), 0)
        passages = np.array([hash(item.passage) for item in found])
        likeness = np.where(passages[:, None] == passages, np.minimum(1, likeness * K["same"]), likeness)
        covered = self.meaning.closeness(chosen_texts, [*map(labelled, taken)]).max(axis=1, initial=0)
        size = np.array([max(len(item.terms), 9) for item in found])
        worth = (
            weights ** K["own"] * np.array([item.specificity for item in found]) ** K["sp"] / size ** K["lc"]
        )
        usable = np.maximum(answers, whole) > K["floor"]
        usable &= score[short] > -99
        picked: list[Evidence] = []
        said = [*taken]
        while len(picked) < count and usable.any():
            gain = (np.maximum(likeness - covered, 0) * weights).sum(axis=1) * worth
            best = int(np.where(usable, gain, -1).argmax())
            usable[best] = False
            if not self._repeats(found[best].evidence, said):
                sides = [found[best].evidence, *self._rivals(found[best], said)]
                self._disputes += [{side.text for side in sides}] * (len(sides) > 1)
                picked += sides
                said += sides
                covered = np.maximum(covered, likeness[best])
        return picked

    def _bearing(self) -> Floats:
        answers = self.meaning.answers(self.question, [found.passage for found in self._found])
        bearing: Floats = K["qc"] * self._closeness(self.question) + K["qp"] * answers
        return bearing

    def _closeness(self, query: str) -> Floats:
        return self.meaning.closeness([labelled(found.evidence) for found in self._found], [query])[:, 0]

    def _add(self, evidence: Evidence, passage: str) -> None:
        """A near-duplicate joins the evidence that it repeats, as one more source."""
        new = _Found(evidence, self.meaning.terms(evidence.text), passage, specificity(evidence, self._asked))
        for old in self._alike(new, _SAME_WORDS):
            if (
                not differ(old.evidence.text, evidence.text) and old.evidence.subject == evidence.subject
            ) or (old.evidence.text == evidence.text and len(old.terms) > 9):
                spans = old.evidence.spans
                if len(spans) < _MOST_SOURCES and evidence.spans[0].source not in (s.source for s in spans):
                    old.evidence = replace(old.evidence, spans=spans + evidence.spans)
                return
        self._found.append(new)
        for term in new.terms:
            self._holding.setdefault(term, []).append(new)

    def _alike(self, item: _Found, share: float) -> list[_Found]:
        """Those that have this share of their terms in common with it. Any such has one of its rarest."""
        rarest = sorted(item.terms, key=lambda term: (len(self._holding.get(term, ())), term))
        probes = rarest[: int(len(rarest) * (1 - share)) + 1]
        near = {id(old): old for term in probes for old in self._holding.get(term, ())}
        return [
            old for old in near.values() if len(old.terms & item.terms) >= share * len(old.terms | item.terms)
        ]

    def _rivals(self, item: _Found, said: Sequence[Evidence]) -> list[Evidence]:
        """Another source that says much the same, but with another number or with a negation."""
        source = item.evidence.spans[0].source
        alike = [old.evidence for old in self._alike(item, 0.5) if old.evidence.spans[0].source != source]
        return [
            other
            for other in alike
            if differ(other.text, item.evidence.text) and not any(map(other.overlaps, said))
        ][:1]

    def _repeats(self, evidence: Evidence, said: Sequence[Evidence]) -> bool:
        closeness = self.meaning.closeness([*map(labelled, said)], [labelled(evidence)])[:, 0]
        mine = self.meaning.terms(evidence.text)
        for other, close in zip(said, closeness, strict=True):
            theirs = self.meaning.terms(other.text)
            alike = close > K["rep"] or len(mine & theirs) >= 0.6 * len(mine | theirs)
            if evidence.overlaps(other) or (alike and not differ(evidence.text, other.text)):
                return True
        return False


def differ(one: str, other: str) -> bool:
    """Whether their numbers or negations conflict."""
    mine, theirs = (
        {word.lower() if word[0].isdigit() else "not" for word in _TELLING.findall(text)}
        for text in (one, other)
    )
    return "not" in mine ^ theirs or bool(mine - theirs and theirs - mine)
