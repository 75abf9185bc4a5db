"""The Builder's episodes that open questions."""

from collections.abc import Sequence

from fsr_local.agents.allotting import Slate, deal
from fsr_local.agents.loop import Episode, RefusedError, Tool
from fsr_local.agents.meaning import Meaning
from fsr_local.agents.pool import Pool
from fsr_local.agents.question import PRONOUN, asked_parts, in_context, leans_on
from fsr_local.agents.schemas import question, several
from fsr_local.agents.themes import themes
from fsr_local.agents.tools import is_placeholder
from fsr_local.text.sentences import one_line

_SAME_QUESTION = 0.7
_MOST_AT_ONCE = 6


class Untying(Episode):
    """Makes a part of the question stand alone. If the model fails, `question` has the lead before it."""

    prompt = "untie"
    steps = 1
    reply_tokens = 50

    def __init__(self, part: str, whole: str, meaning: Meaning) -> None:
        self._part, self._whole, self._terms = part, whole, meaning.terms
        self.question = in_context(part, whole, meaning.language)

    def opening(self) -> str:
        return f"Question: {self._whole[:600]}\nPart: {self._part[:300]}"

    def tools(self) -> list[Tool]:
        return [Tool(self.add_todo, {"question": question(200)})] if leans_on(self._part, self._whole) else []

    def add_todo(self, question: str) -> str:
        terms = self._terms
        if (
            asked_parts(question, "en")[1:]
            or PRONOUN.search(question)
            or not terms(self._part) < terms(question) <= terms(self._whole)
        ):
            raise RefusedError("Use only the words of the question.")
        self.question = one_line(question)
        return "Done."


class Planning(Episode):
    """Opens up to `wanted` questions on the slate's themes, beside those `asked`.

    A question stands if some of the slate is on its point.
    """

    prompt = "plan"
    reply_tokens = 200

    def __init__(self, pool: Pool, slate: Slate, asked: Sequence[str], wanted: int) -> None:
        self._pool, self._slate, self._asked = pool, slate, asked
        self._wanted = wanted
        self.steps = -(-wanted // _MOST_AT_ONCE) + (wanted > 2)
        self.added: list[str] = []
        self._shown: list[str] = []
        self._count = 0

    def opening(self) -> str:
        return f"Question: {self._pool.question[:600]}\n{self._request()}"

    def tools(self) -> list[Tool]:
        questions = several(question(140), self._count, self._count)
        return [Tool(self.add_todo, {"questions": questions})] if self._count else []

    def add_todo(self, questions: list[str]) -> str:
        for asked in map(one_line, questions):
            if self._is_worth_asking(asked):
                self.added.append(asked)
        request = self._request()
        if not self.added:
            raise RefusedError(request)
        return request

    def _request(self) -> str:
        missing = min(self._wanted - len(self.added), _MOST_AT_ONCE)
        known = " ".join([self._pool.question, *self._asked, *self.added, *self._shown])
        dealt = deal(self._pool, self._slate, self.added)
        left = [item for part in self._slate for item in dealt[part]]
        fresh = themes(self._pool, known, left, missing + 1 + missing // 2) if missing else []
        self._shown += fresh
        self._count = min(missing, len(fresh), len(left) // 2)
        return f"Themes in the sources: {', '.join(fresh)}\nSub-questions to add: {self._count}"

    def _is_worth_asking(self, asked: str) -> bool:
        pool, meaning = self._pool, self._pool.meaning
        new = meaning.terms(asked) - meaning.terms(pool.question)
        others = [other for other in (*self._asked, *self.added) if other != pool.question]
        if is_placeholder(asked) or not new or asked in others:
            return False
        if meaning.likeness(others, [asked], pool.question).max(initial=0) > _SAME_QUESTION:
            return False
        # Words that no source uses are the model's invention, or come from the prompt's example.
        if sum(not pool.finds.mention(term) for term in new) >= min(2, len(new)):
            return False
        dealt = deal(pool, self._slate, questions := [*self.added, asked])
        return all(dealt[each] for each in questions)
