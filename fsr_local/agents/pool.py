"""Chooses, from all that searches turn up, the evidence that is worth the model's time.

A statement is worth as much as it bears on the question, reads well alone, is new, and is short.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fsr_local.agents.clarity import clarity
from fsr_local.agents.finds import Find, Finds, differ
from fsr_local.agents.meaning import Meaning
from fsr_local.agents.sifting import informative, specificity
from fsr_local.library import Source
from fsr_local.llm.encoders import Floats
from fsr_local.workspace.evidence import Evidence, evidence_in
from fsr_local.workspace.files import Origin

Passage = tuple[Source, int, int]
Retrieve = Callable[[str, int], list[Passage]]
"""The best passages for a query, up to a number."""


class Shelf(NamedTuple):
    """Where the evidence of one origin comes from.

    `expect` is told of queries that will soon be made. `pervades` tells whether most sources have a word.
    """

    origin: Origin
    retrieve: Retrieve
    expect: Callable[[Sequence[str]], None] = lambda queries: None
    pervades: Callable[[str], bool] = lambda word: False


# The weights of a statement's bearing, found by a search over the tasks of docs/figures.md. Coverage is flat
# for a factor of two around each.
_RERANKED = 0.16  # its passage answers the query
_NEAR_QUERY, _NEAR_CORE = 4.0, 8.0  # it lies near the query, and near the question's best passages
_SOURCE, _DEPTH = 0.6, 0.2  # its source has many hits, and it stands early there
_SHARED_TERMS = 2.0  # other good statements use its terms
_WHOLE = 0.3  # on a part of the question, the power of its bearing on the whole
_BREVITY, _OWN_ANSWER = 0.6, 0.05
_CORE = 10
# Set by judgement, to about two ranks near the top: first-hand pages go before those that retell them.
_KINDS = {"paper": 0.4, "official": 0.4, "documentation": 0.3, "forum": -0.4, "reprint": -0.8}
_LONG_STUDY, _MOST_PILED = 80, 200
# A statement this close to the question begins to restate it, and loses worth at this rate.
_ECHO, _ECHO_COST = 0.6, 2.0

# A passage or statement that falls below these is off the subject, however little else there is. A step of
# 0.04 towards the core makes up for one logit of the reranker.
_CORE_LOGITS = 25
_PASSAGE_FLOOR, _STATEMENT_FLOOR = -8.0, -9.5
# Where many passages answer well, the floors rise to this far below the tenth best, or in a deep
# search below the best sixth.
_PASSAGE_LAG, _STATEMENT_LAG = 3.0, 7.0
# Past these logits, nearness to the core no longer counts.
_NO_ANSWER, _PLAIN_ANSWER = -9.0, 3.0
ON_POINT_ANSWER = -2.0
"""The least logit of an answer. See "No evidence" in docs/figures.md."""

# The chance that a reader finds a statement on the point and clear rises with its closeness to the question
# and with its passage's answer. Below the floor four in five were not: a shorter report is the better one.
_ON_SUBJECT, _LAG, _USUAL_ODDS = 3.7, 0.24, 0.55
_WELCOME, _UNWELCOME = 2.0, 0.25

_UNRELATED, _SAME_PASSAGE, _SAME = 0.25, 0.25, 0.88


def labelled(evidence: Evidence) -> str:
    """The words with their subject."""
    return f"{evidence.subject}: {evidence.text}" if evidence.subject else evidence.text


def _chance(odds: Floats) -> Floats:
    chance: Floats = 1 / (1 + np.exp(-_USUAL_ODDS - odds))
    return chance


class Pool:
    """`parts` are what the user asked within the question. About `size` pieces of evidence will be kept."""

    def __init__(
        self, question: str, parts: Sequence[str], size: int, retrieve: Retrieve, meaning: Meaning
    ) -> None:
        self.question, self.parts, self.meaning, self.finds = question, parts, meaning, Finds()
        self._size, self._retrieve = size, retrieve
        self._asked = meaning.terms(question)
        self._passages: dict[tuple[str, int], str] = {}
        self._ranks: dict[str, dict[str, int]] = {}
        self._shares: dict[str, dict[str, float]] = {}
        self._depths: dict[str, int] = {}
        self._bearings: dict[str, Floats] = {}
        self._disputes: list[set[str]] = []

    def search(self, query: str, passages: int) -> None:
        if passages <= self._depths.get(query, 0):
            return
        self._depths[query] = passages
        self._bearings.clear()
        found = self._retrieve(query, passages)
        self._ranks[query], self._shares[query] = {}, {}
        ranks, shares = self._ranks[query], self._shares[query]
        total = sum(1 / (5 + rank) for rank in range(len(found)))
        for rank, (source, start, end) in enumerate(found):
            if (source.hash, start) not in self._passages:
                self._passages[source.hash, start] = self._take_in(source, start, end)
            ranks.setdefault(self._passages[source.hash, start], rank)
            shares[source.hash] = shares.get(source.hash, 0) + 1 / (5 + rank) / total

    def is_answered(self, query: str) -> bool:
        """Whether any passage or statement answers a query, and does not merely share its words."""
        best = [self.finds.all[i] for i in np.argsort(-self._bearing(query))[:30]]
        texts = [text for find in best for text in (find.text, find.passages[0])]
        return bool(self.meaning.answers(query, texts).max(initial=-11) > ON_POINT_ANSWER)

    def weighed(self) -> list[tuple[Find, float]]:
        """Everything found, with how much it bears on the question."""
        return list(zip(self.finds.all, self._bearing(self.question).tolist(), strict=True))

    def are_rivals(self, one: Evidence, other: Evidence) -> bool:
        return {one.text, other.text} in self._disputes

    def pick(
        self, todo: str, query: str, count: int, taken: Sequence[Evidence], naming: str = ""
    ) -> list[Evidence]:
        """The best evidence on a todo beside what is `taken`, best first, once `query` has been searched."""
        bearing = np.maximum(self._bearing(todo), self._bearing(query))
        if todo != self.question:
            bearing *= self._bearing(self.question) ** _WHOLE
        needed = self.meaning.terms(naming)
        density = [
            find.specificity
            / max(len(find.terms), 10) ** _BREVITY
            * (needed <= self.meaning.terms(find.text))
            for find in self.finds.all
        ]
        asked = [self.question, *([todo] if todo in self.parts else [])]
        near = self.meaning.closeness([find.evidence.text for find in self.finds.all], asked).max(axis=1)
        worth = bearing * density * np.exp(-_ECHO_COST * np.maximum(near - _ECHO, 0))
        worth *= self._novelty(self.finds.all, taken)
        odds = [find.clarity for find in self.finds.all] + _ON_SUBJECT * (near - self.meaning.usual_closeness)
        narrower = not naming and todo not in (self.question, *self.parts)
        # What is unfit is never taken, so in a long study it piles up at the top of the user's questions.
        piled = 5 * max(0, len(taken) - _LONG_STUDY)
        weighed = 40 + 2 * count + (min(piled, _MOST_PILED) if narrower else piled)
        best = np.argsort(-worth * _chance(odds) ** _WELCOME)[:weighed]
        if narrower:
            best = best[self.meaning.answers(todo, [self.finds.all[i].text for i in best]) > ON_POINT_ANSWER]
        finds = [self.finds.all[i] for i in best]
        welcome = _chance(odds[best] + _LAG * self._lag(self.question if narrower else todo, finds))
        worth = worth[best] * self._fitness(todo, finds) * welcome**_WELCOME * (welcome > _UNWELCOME)
        picked: list[Evidence] = []
        while len(picked) < count and worth.max(initial=0) > 0:
            find = finds[int(worth.argmax())]
            worth[worth.argmax()] = 0
            if not self._repeats(find.evidence, [*taken, *picked]):
                picked.append(find.evidence)
                rivals = [rival.evidence for rival in self.finds.rivals(find)]
                for rival in [rival for rival in rivals if not self._repeats(rival, [*taken, *picked])][:1]:
                    self._disputes.append({find.evidence.text, rival.text})
                    picked.append(rival)
                worth *= self._novelty(finds, [find.evidence])
        return picked

    def _take_in(self, source: Source, start: int, end: int) -> str:
        """Add a passage's statements to the finds, and give its text with its title and headings."""
        every = evidence_in(source, start, end)
        headings = every[0].spans[0].place.headings[-2:] if every else ()
        passage = ". ".join(filter(None, dict.fromkeys([source.title, *headings, source.text[start:end]])))
        for item in every:
            if informative(item, self._asked):
                held, specific = self.meaning.terms(item.text), specificity(item, self._asked)
                self.finds.add(Find(item, labelled(item), held, [passage], specific, clarity(item)))
        return passage

    def _standing(self, query: str) -> dict[str, float]:
        """How good each of a query's passages is, by the library's order and by the reranker."""
        ranks = self._ranks.get(query, {})
        answers = self.meaning.answers(query, list(ranks))
        return {p: _RERANKED * float(a) - math.log(3 + ranks[p]) for p, a in zip(ranks, answers, strict=True)}

    def _near_core(self, texts: Sequence[str], *, passages: bool = False) -> Floats:
        """How close each text lies to the question's best passages. A passage cannot vouch for itself."""
        standing = self._standing(self.question)
        core = sorted(standing, key=lambda passage: -standing[passage])[:_CORE]
        nearest = -np.sort(-self.meaning.closeness(texts, core), axis=1)
        others = nearest[:, int(passages and len(core) > 1) :][:, : _CORE // 2]
        near: Floats = others.sum(axis=1) / max(1, others.shape[1]) - self.meaning.usual_closeness
        return near

    def _bearing(self, query: str) -> Floats:
        """From 0 to 1. A statement's passage says more about that than its own words do."""
        finds = self.finds.all
        if query in self._bearings or not finds:
            return self._bearings.get(query, np.zeros(0, dtype=np.float32))
        standing, whole = self._standing(query), self._shares.get(self.question, {})
        shares = self._shares.get(query, whole)
        unranked = min(standing.values(), default=0)
        texts, spans = [find.text for find in finds], [find.evidence.spans[0] for find in finds]
        score = np.array(
            [
                max(standing.get(passage, unranked) for passage in find.passages)
                + _SOURCE
                * math.log((whole.get(span.source.hash, 0) + shares.get(span.source.hash, 0)) / 2 + 0.02)
                + _KINDS.get(span.source.kind, 0)
                - _DEPTH * math.log(1 + span.place.start / 3000)
                for find, span in zip(finds, spans, strict=True)
            ]
        )
        score += _NEAR_QUERY * self.meaning.closeness(texts, [query])[:, 0] + _NEAR_CORE * self._near_core(
            texts
        )
        uses = Counter(term for i in np.argsort(-score)[:100] for term in finds[i].terms)
        news = [find.terms - self._asked for find in finds]
        score += [_SHARED_TERMS * sum(math.log(1 + uses[t]) for t in new) / (len(new) + 1) for new in news]
        # Past the best few, to rank higher is no longer a reason to be kept: to be new and short is.
        even = np.sort(score)[-min(len(score), int(1.5 * self._size))]
        self._bearings[query] = 1 / (1 + np.exp(even - score))
        return self._bearings[query]

    def _hits(self, query: str) -> Floats:
        """How well each of a query's passages answers it, the worst first."""
        return np.sort(self.meaning.answers(query, list(self._ranks.get(query, ()))))

    def _fitness(self, todo: str, finds: Sequence[Find]) -> Floats:
        """A factor for how well each find's own words answer the todo. It is 0 for one off the subject."""
        texts, passages = [find.text for find in finds], [find.passages[0] for find in finds]
        answers, around = self.meaning.answers(todo, texts), self.meaning.answers(todo, passages)
        fits = around + _CORE_LOGITS * self._near_core(passages, passages=True) > _PASSAGE_FLOOR
        fits &= answers + _CORE_LOGITS * self._near_core(texts) > _STATEMENT_FLOOR
        best = np.maximum(answers, around)
        hits = self._hits(todo)
        if len(hits) >= _CORE:
            good = min(_PLAIN_ANSWER, hits[-max(_CORE, len(hits) // 6 - _CORE)])
            fits &= (best > good - _PASSAGE_LAG) & (answers > good - _STATEMENT_LAG)
        fitness: Floats = np.exp(_OWN_ANSWER * answers) * (
            (fits & (best > _NO_ANSWER)) | (best > _PLAIN_ANSWER)
        )
        return fitness

    def _lag(self, query: str, finds: Sequence[Find]) -> Floats:
        """By how many logits each find's passage answers better than the query's third best."""
        hits = self._hits(query)
        around = self.meaning.answers(query, [find.passages[0] for find in finds])
        lag: Floats = np.minimum(around - hits[-3:].min(initial=_PLAIN_ANSWER + 1), 2)
        return lag

    def _novelty(self, finds: Sequence[Find], taken: Sequence[Evidence]) -> Floats:
        """From 0 to 1: how little of each find the taken evidence already says."""
        likeness = self.meaning.likeness(
            [find.text for find in finds], [*map(labelled, taken)], self.question
        )
        said = np.clip((likeness - _UNRELATED) / (1 - _UNRELATED), 0, 1)
        homes = {find.evidence.text: hash(find.passages[0]) for find in self.finds.all}
        used = np.array([homes.get(item.text, 0) for item in taken], dtype=np.int64)
        same = np.array([hash(find.passages[0]) for find in finds], dtype=np.int64)[:, None] == used
        novelty: Floats = ((1 - np.maximum(said, _SAME_PASSAGE * same)) ** 1.5).prod(axis=1)
        return novelty

    def _repeats(self, evidence: Evidence, said: Sequence[Evidence]) -> bool:
        closeness = self.meaning.closeness([*map(labelled, said)], [labelled(evidence)])[:, 0]
        mine = self.meaning.terms(evidence.text)
        for other, close in zip(said, closeness, strict=True):
            theirs = self.meaning.terms(other.text)
            alike = close > _SAME or len(mine & theirs) >= 0.6 * len(mine | theirs)
            if evidence.overlaps(other) or (alike and not differ(evidence.text, other.text)):
                return True
        return False
