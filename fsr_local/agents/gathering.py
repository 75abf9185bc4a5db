"""The Builder's episode that works one todo."""

import math

from fsr_local.agents.allotting import shortlist
from fsr_local.agents.loop import Episode, RefusedError, Tool
from fsr_local.agents.pool import Pool
from fsr_local.agents.schemas import words
from fsr_local.agents.sentence import STANDALONE, summary
from fsr_local.agents.study import Study
from fsr_local.agents.tools import Desk
from fsr_local.workspace.control import Todo, read_todos
from fsr_local.workspace.evidence import Evidence
from fsr_local.workspace.files import TODOS
from fsr_local.workspace.notes import Note

_MOST_SHOWN = 9
_FEWEST_SHOWN = 2
_OWN_SEARCH = 5
_PASSAGES = 20
SHOWN_FOR_EACH_KEPT = 1.25


class Gathering(Episode):
    """Shows a todo its `share` of the round's evidence, a few pieces at a time, and never the `others`.

    A share of less than `fewest` is made up by a search for the todo itself.
    """

    prompt = "gather"

    def __init__(
        self,
        study: Study,
        pool: Pool,
        todo: Todo,
        topic: str,
        round: int,
        share: list[Evidence],
        others: list[Evidence],
        fewest: int,
    ) -> None:
        self._study, self._pool, self._todo, self._topic = study, pool, todo, topic
        self._round, self._waiting, self._others = round, share, others
        self._fewest = fewest
        self.steps = study.budget.steps + max(1, math.ceil(max(len(share), fewest) / _MOST_SHOWN))
        self.thinks = study.budget.large
        self._desk = Desk(study, self._find, self._edit)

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
        path = study.knowledge.new_path(self._topic, headline or todo.question)
        study.knowledge.save(Note(path, todo.question, headline, tuple(evidence), todo.origin, self._round))
        return self.opening() if self._waiting else self.finish()

    def _find(self, query: str, seen: list[Evidence]) -> list[Evidence]:
        question = self._todo.question
        if query != question:
            return self._search(query, _OWN_SEARCH, seen)
        if not seen and (lacking := self._fewest - len(self._waiting)) > 0:
            self._waiting += self._search(question, lacking, seen)
        size = math.ceil(len(self._waiting) / max(1, math.ceil(len(self._waiting) / _MOST_SHOWN)))
        batch, self._waiting = self._waiting[:size], self._waiting[size:]
        return batch

    def _search(self, query: str, count: int, seen: list[Evidence]) -> list[Evidence]:
        self._pool.search(query, _PASSAGES)
        taken = [*self._study.knowledge.evidence, *self._others, *self._waiting, *seen]
        return shortlist(self._pool, self._todo.question, query, count, taken)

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
