"""The Builder's episode that opens questions."""

from fsr_local.agents.loop import Episode, RefusedError, Tool
from fsr_local.agents.pool import Pool
from fsr_local.agents.schemas import several, words
from fsr_local.agents.themes import themes
from fsr_local.agents.tools import is_placeholder
from fsr_local.text.sentences import one_line

_SAME_QUESTION = 0.88
_MOST_AT_ONCE = 6


class Planning(Episode):
    """Adds to `asked` up to `wanted` questions, on themes of the sources that the `known` text lacks."""

    prompt = "plan"
    reply_tokens = 200

    def __init__(self, pool: Pool, asked: list[str], known: str, wanted: int) -> None:
        self._pool, self._asked, self._wanted = pool, asked, wanted
        self.steps = 1 + -(-wanted // _MOST_AT_ONCE)
        self._known = f"{pool.question} {known}"
        self.themes: list[str] = []
        self.added: list[str] = []
        self._fresh: list[str] = []

    def opening(self) -> str:
        return f"Question: {self._pool.question[:600]}\n{self._request()}"

    def tools(self) -> list[Tool]:
        count = self._missing
        return (
            [Tool(self.add_todo, {"questions": several(words(160), count, count)})]
            if count and self._fresh
            else []
        )

    def add_todo(self, questions: list[str]) -> str:
        for question in map(one_line, questions):
            if self._is_worth_asking(question):
                self.added.append(question)
        request = self._request()
        if not self.added:
            raise RefusedError(f"Ask about the themes. {request}")
        return request

    @property
    def _missing(self) -> int:
        return min(self._wanted - len(self.added), _MOST_AT_ONCE)

    def _request(self) -> str:
        if not self._missing:
            return "Done."
        self._fresh = themes(
            self._pool, " ".join([self._known, *self.added, *self.themes]), 1 + 2 * self._missing
        )
        self.themes += self._fresh
        return f"Themes in the sources: {', '.join(self._fresh)}\nSub-questions to add: {self._missing}"

    def _is_worth_asking(self, question: str) -> bool:
        meaning = self._pool.meaning
        new = meaning.terms(question) - meaning.terms(self._pool.question)
        if is_placeholder(question) or not new or len(self.added) == self._wanted:
            return False
        if meaning.closeness([*self._asked, *self.added], [question]).max(initial=0) > _SAME_QUESTION:
            return False
        # Words that no source uses are the model's invention, or come from the prompt's example.
        return sum(not self._pool.mentions(term) for term in new) < min(2, len(new))
