"""Chooses, from all that searches turn up, the evidence that is worth the model's time.

A statement is worth as much as it bears on the question, adds to what is already kept, and is short.
"""

import os
from collections.abc import Callable, Sequence
from itertools import zip_longest

import numpy as np

from fsr_local.agents.finds import Find, Finds, differ
from fsr_local.agents.meaning import Meaning
from fsr_local.agents.question import about
from fsr_local.agents.sifting import informative, specificity
from fsr_local.library import Source
from fsr_local.llm.encoders import Floats
from fsr_local.workspace.evidence import Evidence, evidence_in

Passage = tuple[Source, int, int]
Retrieve = Callable[[str, int], list[Passage]]
"""The best passages for a query, up to a number."""

K = dict(top=100, R2=0, deep=1, part=.5, c=5, p=0.16, r=1.05, cen=0.35, ref=1.5, trust=0.3, f0=0.22, lc=0.6, sp=1.0, same=0.35, th=0.25, lam=1.5, floor=-5.0, R=0.05, rep=0.88)
K |= eval(os.environ.get("K", "{}"))


def labelled(evidence: Evidence) -> str:
    """The words with their subject."""
    return f"{evidence.subject}: {evidence.text}" if evidence.subject else evidence.text


class Pool:
    """`parts` are what the user asked within the question. About `size` pieces of evidence will be kept."""

    def __init__(self, question: str, parts: Sequence[str], size: int, retrieve: Retrieve, meaning: Meaning) -> None:
        self.question, self.meaning, self.finds = question, meaning, Finds()
        self._size, self._retrieve = size, retrieve
        self._users = {question, *parts}
        self._asked = meaning.terms(question)
        self._passages: dict[tuple[str, int], str] = {}
        self._ranks: dict[str, dict[str, int]] = {}
        self._depths: dict[str, int] = {}
        self._disputes: list[set[str]] = []

    def search(self, query: str, passages: int) -> None:
        if passages <= self._depths.get(query, 0):
            return
        self._depths[query] = passages
        ranks = self._ranks[query] = {}
        for source, start, end in self._retrieve(query, int(K["deep"]*passages)):
            if (source.hash, start) not in self._passages:
                every = evidence_in(source, start, end)
                headings = every[0].spans[0].place.headings[-2:] if every else ()
                passage = ". ".join(filter(None, dict.fromkeys([source.title, *headings, source.text[start:end]])))
                self._passages[source.hash, start] = passage
                for item in every:
                    if informative(item, self._asked):
                        held = self.meaning.terms(item.text)
                        self.finds.add(Find(item, labelled(item), held, [passage], specificity(item, self._asked)))
            ranks.setdefault(self._passages[source.hash, start], len(ranks))

    def best_answer(self, query: str) -> float:
        """How well the best passage or statement answers a query, on the scale of `Meaning.answers`."""
        best = [self.finds.all[i] for i in np.argsort(-self._bearing(query))[:30]]
        texts = [text for find in best for text in (find.text, find.passages[0])]
        return float(self.meaning.answers(query, texts).max(initial=-11))

    def uncovered(self, taken: Sequence[Evidence]) -> list[tuple[Find, float]]:
        """Everything found, with how much it would add to an answer to the user."""
        weights = self._wanted() * self._novelty(self.finds.all, taken)
        return list(zip(self.finds.all, weights.tolist(), strict=True))

    def demand(self, question: str, taken: Sequence[Evidence]) -> float:
        """How much of what would answer the user lies on a question's point, in pieces of evidence."""
        return float((self._wanted() * self._novelty(self.finds.all, taken) * self._on_point(question)).sum())

    def are_rivals(self, one: Evidence, other: Evidence) -> bool:
        return {one.text, other.text} in self._disputes

    def pick_fairly(self, todo: str, count: int, taken: Sequence[Evidence], sides: Sequence[str]) -> list[Evidence]:
        """As `pick`, but in turn on each of the things that are being compared."""
        lists: list[list[Evidence]] = []
        for side in sides:
            narrowed = about(side, todo)
            self._users.add(narrowed)
            self.search(narrowed, 20)
            said = [*taken, *(item for found in lists for item in found)]
            lists.append(self.pick(narrowed, narrowed, -(-count // len(sides)), said, side))
        return [item for turn in zip_longest(*lists) for item in turn if item]

    def pick(self, todo: str, query: str, count: int, taken: Sequence[Evidence], naming: str = "") -> list[Evidence]:
        """The best evidence on a todo beside what is `taken`, best first, once `query` has been searched."""
        if todo in self._users:
            bearing = np.maximum(self._bearing(todo), self._bearing(query))
        else:
            bearing = np.maximum(self._wanted(), K["trust"] * self._bearing(query)) * self._on_point(todo)
        needed = self.meaning.terms(naming)
        worth = bearing * self._novelty(self.finds.all, taken) * np.array(
            [
                find.specificity ** K["sp"] / max(len(find.terms), 10) ** K["lc"] * (needed <= self.meaning.terms(find.text))
                for find in self.finds.all
            ]
        )
        best = np.argsort(-worth)[: 30 + 3 * count]
        finds, worth = [self.finds.all[i] for i in best], worth[best]
        answers = self.meaning.answers(todo, [find.text for find in finds])
        around = self.meaning.answers(todo, [find.passages[0] for find in finds])
        worth *= np.exp(K["R"] * answers) * (np.maximum(answers, around) > K["floor"])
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

    def _wanted(self) -> Floats:
        """How much each find bears on anything that the user asked, from 0 to 1."""
        wanted: Floats = np.max([self._bearing(query) for query in self._users], axis=0)
        return wanted

    def _bearing(self, query: str) -> Floats:
        """From 0 to 1. A statement's passage says more about that than its own words do."""
        finds, ranks = self.finds.all, self._ranks.get(query, {})
        if not finds:
            return np.zeros(0, dtype=np.float32)
        beyond = 1.5 * self._depths.get(query, 0) + 10
        answers = dict(zip(ranks, self.meaning.answers(query, list(ranks)), strict=True))
        unranked = float(np.quantile(list(answers.values()) or [0], 0.25))
        scores = [
            max(K["p"] * answers.get(p, unranked) - K["r"] * np.log(3 + ranks.get(p, beyond)) for p in find.passages)
            for find in finds
        ]
        texts = [find.text for find in finds]
        score = np.array(scores) + K["c"] * self.meaning.closeness(texts, [query])[:, 0]
        top = np.argsort(-score)[: int(K["top"])]
        own = self.meaning.answers(query, [texts[i] for i in top])
        score += K["R2"] * own.min()
        score[top] += K["R2"] * (own - own.min())
        # What other passages say too is more likely to matter.
        top = np.argsort(-score)[:100]
        echo = np.maximum(self.meaning.likeness(texts, [texts[i] for i in top], self.question), 0) ** 2
        passages = np.array([hash(find.passages[0]) for find in finds])
        support = np.where(passages[:, None] == passages[top], 0, echo).mean(axis=1)
        score += K["cen"] * np.minimum((support - support.mean()) / (support.std() or 1), 2)
        even = np.sort(score)[-min(len(score), int(K["ref"] * self._size))]
        bearing: Floats = 1 / (1 + np.exp(even - score))
        return bearing

    def _on_point(self, todo: str) -> Floats:
        """From 0 to 1: whether each find is about what sets the todo apart from the whole question."""
        focus = self.meaning.likeness([find.text for find in self.finds.all], [todo], self.question)[:, 0]
        point: Floats = 1 / (1 + np.exp((K["f0"] - focus) / 0.04))
        return point

    def _novelty(self, finds: Sequence[Find], taken: Sequence[Evidence]) -> Floats:
        """From 0 to 1: how little of each find the taken evidence already says."""
        likeness = self.meaning.likeness([find.text for find in finds], [*map(labelled, taken)], self.question)
        said = np.clip((likeness - K["th"]) / (1 - K["th"]), 0, 1)
        homes = {find.evidence.text: hash(find.passages[0]) for find in self.finds.all}
        used = np.array([homes.get(item.text, 0) for item in taken], dtype=np.int64)
        same = np.array([hash(find.passages[0]) for find in finds], dtype=np.int64)[:, None] == used
        novelty: Floats = ((1 - np.maximum(said, K["same"] * same)) ** K["lam"]).prod(axis=1)
        return novelty

    def _repeats(self, evidence: Evidence, said: Sequence[Evidence]) -> bool:
        closeness = self.meaning.closeness([*map(labelled, said)], [labelled(evidence)])[:, 0]
        mine = self.meaning.terms(evidence.text)
        for other, close in zip(said, closeness, strict=True):
            theirs = self.meaning.terms(other.text)
            alike = close > K["rep"] or len(mine & theirs) >= 0.6 * len(mine | theirs)
            if evidence.overlaps(other) or (alike and not differ(evidence.text, other.text)):
                return True
        return False
