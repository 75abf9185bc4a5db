"""The Builder's episode that works one todo."""

import math

from fsr_local.agents.loop import Episode, RefusedError, Tool
from fsr_local.agents.pool import Pool
from fsr_local.agents.question import compared
from fsr_local.agents.schemas import words
from fsr_local.agents.sentence import STANDALONE, summary
from fsr_local.agents.study import Study
from fsr_local.agents.tools import Desk
from fsr_local.workspace.control import Todo, read_todos
from fsr_local.workspace.evidence import Evidence
from fsr_local.workspace.files import TODOS
from fsr_local.workspace.notes import Note

_MOST_KEPT_AT_ONCE = 7
_SHOWN_FOR_EACH_KEPT = 1.4
PASSAGES = 20


class Gathering(Episode):
    """Shows evidence on the todo, a few pieces at a time, until `wanted` of it is in notes."""

    prompt = "gather"

    def __init__(
        self, study: Study, pool: Pool, todo: Todo, topic: str, wanted: int, round: int
    ) -> None:
        self._study, self._pool, self._todo, self._topic = study, pool, todo, topic
        self._wanted, self._round = wanted, round
        self.steps = study.budget.steps + math.ceil(wanted / _MOST_KEPT_AT_ONCE)
        self.thinks = study.budget.large
        self._desk = Desk(study, self._find, self._edit)

    def opening(self) -> str:
        return f"Question: {self._todo.question[:400]}\n{self._desk.look_up(self._todo.question)}"

    def tools(self) -> list[Tool]:
        if not self._desk.shown:
            return [*self._desk.tools(), Tool(self.finish)]
        arguments = {"keep": self._desk.choice(self._batch - 1, self._batch + 1)}
        if self._study.may_restate(self._desk.shown[0]):
            arguments["says"] = words(240, STANDALONE)
        # Offered a search beside a full shortlist, the reference model searches on and never keeps anything.
        may_look = self._study.budget.large or len(self._desk.shown) < self._batch
        return [Tool(self.note, arguments, repeatable=True), *(self._desk.tools() if may_look else [])]

    def note(self, keep: list[int], says: str = "") -> str:
        study, todo, shown = self._study, self._todo, self._desk.shown
        chosen = self._desk.take(keep)
        # Where sources disagree, keeping one side keeps the other.
        evidence = [e for e in shown if e in chosen or any(self._pool.are_rivals(e, kept) for kept in chosen)]
        headline = says if summary(study, says, evidence) else ""
        path = study.knowledge.new_path(self._topic, headline or todo.question)
        study.knowledge.save(Note(path, todo.question, headline, tuple(evidence), todo.origin, self._round))
        self._wanted -= len(evidence)
        return self.finish() if self._wanted < 3 else f"Saved. {self.opening()}"

    @property
    def _batch(self) -> int:
        return math.ceil(self._wanted / math.ceil(self._wanted / _MOST_KEPT_AT_ONCE))

    def _find(self, query: str, seen: list[Evidence]) -> list[Evidence]:
        self._pool.search(query, PASSAGES * self._round)
        count = math.ceil(self._batch * _SHOWN_FOR_EACH_KEPT)
        taken = self._study.knowledge.evidence + seen
        if sides := compared(query):
            return self._pool.pick_fairly(query, count, taken, sides)
        return self._pool.pick(self._todo.question, query, count, taken)

    def _edit(self, path: str, text: str) -> None:
        """Save an edited file, if it is as sound as new text must be."""
        study = self._study
        if path == TODOS:
            before = study.workspace.read(TODOS)
            started = [todo for todo in read_todos(study.workspace) if todo.status != "PENDING"]
            study.workspace.write(TODOS, text)
            if started != [todo for todo in read_todos(study.workspace) if todo.status != "PENDING"]:
                study.workspace.write(TODOS, before)
                raise RefusedError("Only pending todos can be changed.")
            return
        old, new = study.knowledge.notes[path], study.knowledge.parse(path, text)
        if new.unfounded or not new.evidence or new.question != old.question:
            raise RefusedError("A note keeps its question, and quotes its sources exactly.")
        if new.headline and not summary(study, new.headline, new.evidence):
            raise RefusedError("The note's evidence does not show that.")
        study.knowledge.save(new)
