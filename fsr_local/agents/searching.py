"""The Writer's episode for a section that the notes leave short of evidence."""

from collections.abc import Sequence
from functools import cache

from fsr_local.agents.loop import Episode, Tool
from fsr_local.agents.meaning import Meaning
from fsr_local.agents.pool import Passage, Pool, Retrieve
from fsr_local.agents.study import Study
from fsr_local.agents.tools import Desk
from fsr_local.workspace.evidence import Evidence, blocks_of
from fsr_local.workspace.sources import Archive

_SHOWN = 7
_PASSAGES = 20
_PASSAGE_CHARACTERS = 4000


def in_sources(archive: Archive, meaning: Meaning) -> Retrieve:
    """Search in the workspace's own copies, which is all that the Writer may see."""

    @cache
    def passages() -> list[tuple[Passage, frozenset[str]]]:
        return [
            ((source, start, end), meaning.terms(" ".join([*block.headings, source.text[start:end]])))
            for source in (copy.source for copy in archive.copies.values())
            for block in blocks_of(source)
            for start in range(block.start, block.end, _PASSAGE_CHARACTERS)
            for end in [min(block.end, start + _PASSAGE_CHARACTERS)]
        ]

    def retrieve(query: str, limit: int) -> list[Passage]:
        asked = meaning.terms(query)
        rarity = {term: 1 / (1 + sum(term in held for _, held in passages())) ** 0.5 for term in asked}
        scored = [(sum(map(rarity.__getitem__, asked & held)), passage) for passage, held in passages()]
        return [passage for score, passage in sorted(scored, key=lambda pair: -pair[0])[:limit] if score]

    return retrieve


class Searching(Episode):
    prompt = "gather"

    def __init__(self, study: Study, question: str, retrieve: Retrieve, taken: Sequence[Evidence]) -> None:
        self._study, self._question, self._taken = study, question, taken
        self._pool = Pool(question, [], _SHOWN, retrieve, study.meaning)
        self._desk = Desk(study, self._find)
        self.steps = study.budget.steps + 1
        self.kept: list[Evidence] = []

    def opening(self) -> str:
        return f"Question: {self._question[:400]}\n{self._desk.look_up(self._question)}"

    def tools(self) -> list[Tool]:
        last = (
            Tool(self.note, {"keep": self._desk.choice(3, _SHOWN)}) if self._desk.shown else Tool(self.finish)
        )
        return [last, *(self._desk.tools() if self._study.budget.large or len(self._desk.shown) < 3 else [])]

    def note(self, keep: list[int]) -> str:
        self.kept = self._desk.take(keep)
        return self.finish()

    def _find(self, query: str, seen: list[Evidence]) -> list[Evidence]:
        self._pool.search(query, _PASSAGES)
        return self._pool.pick(self._question, query, _SHOWN, [*self._taken, *seen])
