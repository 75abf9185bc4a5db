"""The Builder's episode that opens questions."""

from collections.abc import Sequence

from fsr_local.agents.loop import Episode, RefusedError, Tool
from fsr_local.agents.pool import Pool
from fsr_local.agents.schemas import several, words
from fsr_local.agents.themes import themes
from fsr_local.agents.tools import is_placeholder
from fsr_local.text.sentences import one_line
from fsr_local.workspace.evidence import Evidence

_SAME_QUESTION = 0.7
_LEAST_DEMAND = 0.5
_MOST_AT_ONCE = 6


class Planning(Episode):
    """Opens up to `wanted` questions, on themes that neither those `asked` nor the `taken` evidence cover."""

    prompt = "plan"
    reply_tokens = 200

    def __init__(self, pool: Pool, asked: Sequence[str], taken: Sequence[Evidence], wanted: int) -> None:
        self._pool, self._asked, self._taken, self._wanted = pool, asked, taken, wanted
        self.steps = 1 + -(-wanted // _MOST_AT_ONCE)
        self.added: list[str] = []
        self._shown: list[str] = []
        self._count = 0

    def opening(self) -> str:
        return f"Question: {self._pool.question[:600]}\n{self._request()}"

    def tools(self) -> list[Tool]:
        questions = several(words(160), self._count, self._count)
        return [Tool(self.add_todo, {"questions": questions})] if self._count else []

    def add_todo(self, questions: list[str]) -> str:
        for question in map(one_line, questions):
            if self._is_worth_asking(question):
                self.added.append(question)
        request = self._request()
        if not self.added:
            raise RefusedError(request)
        return request

    def _request(self) -> str:
        missing = min(self._wanted - len(self.added), _MOST_AT_ONCE)
        known = " ".join([self._pool.question, *self._asked, *self.added, *self._shown])
        fresh = themes(self._pool, known, self._taken, missing + 1 + missing // 2) if missing else []
        self._shown += fresh
        self._count = min(missing, len(fresh))
        return f"Themes in the sources: {', '.join(fresh)}\nSub-questions to add: {self._count}"

    def _is_worth_asking(self, question: str) -> bool:
        pool, meaning = self._pool, self._pool.meaning
        new = meaning.terms(question) - meaning.terms(pool.question)
        others = [other for other in (*self._asked, *self.added) if other != pool.question]
        if is_placeholder(question) or not new:
            return False
        if meaning.likeness(others, [question], pool.question).max(initial=0) > _SAME_QUESTION:
            return False
        # Words that no source uses are the model's invention, or come from the prompt's example.
        invented = sum(not pool.finds.mention(term) for term in new)
        return invented < min(3, len(new)) and pool.demand(question, self._taken) >= _LEAST_DEMAND
