"""The Builder's episode that works one todo."""

import math

from fsr_local.agents.allotting import searched
from fsr_local.agents.loop import Episode, RefusedError, Tool
from fsr_local.agents.pool import Pool
from fsr_local.agents.schemas import words
from fsr_local.agents.sentence import STANDALONE, summary
from fsr_local.agents.study import Study
from fsr_local.agents.tools import Desk, WebDesk
from fsr_local.workspace.control import Todo, parse_todos, read_todos, topic_of
from fsr_local.workspace.evidence import Evidence
from fsr_local.workspace.files import TODOS
from fsr_local.workspace.notes import Note

_MOST_SHOWN = 9
_FEWEST_SHOWN = 2
_OWN_SEARCH = 5
SHOWN_FOR_EACH_KEPT = 1.25


class Gathering(Episode):
    """Shows a todo its `share` of the round's evidence, a few pieces at a time, and never what is `taken`."""

    prompt = "gather"

    def __init__(
        self, study: Study, pool: Pool, todo: Todo, round: int, share: list[Evidence], taken: list[Evidence]
    ) -> None:
        self._study, self._pool, self._todo = study, pool, todo
        self._round, self._waiting, self._taken = round, share, [*taken, *share]
        self.steps = study.budget.steps + max(1, math.ceil(len(share) / _MOST_SHOWN))
        self.thinks = study.budget.large
        self._desk = (
            WebDesk(study, self._find) if todo.origin == "web" else Desk(study, self._find, self._edit)
        )

    def opening(self) -> str:
        return f"Question: {self._todo.question[:400]}\n{self._desk.look_up(self._todo.question)}"

    def tools(self) -> list[Tool]:
        shown = self._desk.shown
        # Offered a search beside a full shortlist, the reference model searches on and never keeps anything.
        may_look = self._study.budget.large or len(shown) < _FEWEST_SHOWN
        # Only looking around needs the earlier steps: the next shortlist opens with the question again.
        self.remembers = may_look
        if not shown:
            return [*self._desk.tools(), Tool(self.finish)]
        arguments = {"keep": self._desk.choice(int(len(shown) / SHOWN_FOR_EACH_KEPT), len(shown))}
        # Of the reference model's headlines, too few pass the check to be worth their time.
        if self._study.budget.large and self._study.may_restate(shown[0]):
            arguments["says"] = words(240, STANDALONE)
        return [Tool(self.note, arguments, repeatable=True), *(self._desk.tools() if may_look else [])]

    def note(self, keep: list[int], says: str = "") -> str:
        study, todo, shown = self._study, self._todo, self._desk.shown
        chosen = self._desk.take(keep)
        # Where sources disagree, keeping one side keeps the other.
        evidence = [e for e in shown if e in chosen or any(self._pool.are_rivals(e, kept) for kept in chosen)]
        headline = says if summary(study, says, evidence) else ""
        path = study.knowledge.new_path(topic_of(study.workspace, todo), headline or todo.question)
        study.knowledge.save(Note(path, todo.question, headline, tuple(evidence), todo.origin, self._round))
        return self.opening() if self._waiting else self.finish()

    def _find(self, query: str, seen: list[Evidence]) -> list[Evidence]:
        if query != self._todo.question:
            return searched(self._pool, self._todo.question, query, _OWN_SEARCH, [*self._taken, *seen])
        size = math.ceil(len(self._waiting) / max(1, math.ceil(len(self._waiting) / _MOST_SHOWN)))
        batch, self._waiting = self._waiting[:size], self._waiting[size:]
        return batch

    def _edit(self, path: str, text: str) -> None:
        """Save an edited file, if it is as sound as new text must be."""
        study = self._study
        if path == TODOS:
            # This episode has seen private text, so it must not word a question for the web.
            if _fixed(parse_todos(text)) != _fixed(read_todos(study.workspace)):
                raise RefusedError("Only pending private todos can be changed.")
            study.workspace.write(TODOS, text)
            return
        if study.knowledge.notes[path].origin == "web":
            raise RefusedError("Only private notes can be changed.")
        old, new = study.knowledge.notes[path], study.knowledge.parse(path, text)
        if new.unfounded or not new.evidence or (new.question, new.origin) != (old.question, "private"):
            raise RefusedError("A note keeps its question, and quotes its sources exactly.")
        if new.headline and not summary(study, new.headline, new.evidence):
            raise RefusedError("The note's evidence does not show that.")
        study.knowledge.save(new)


def _fixed(todos: list[Todo]) -> list[tuple[str, str, str]]:
    return [(t.question, t.status, t.origin) for t in todos if t.status != "PENDING" or t.origin == "web"]
