"""The Builder's work on the sources of one origin.

An inquiry reads only the todos and evidence of its own origin. That is what keeps private text out of the
queries of the web's inquiry.
"""

import math

import numpy as np

from fsr_local.agents.allotting import Slate, deal, searched, slate
from fsr_local.agents.gathering import SHOWN_FOR_EACH_KEPT, Gathering
from fsr_local.agents.planning import Planning
from fsr_local.agents.pool import Pool, Shelf
from fsr_local.agents.question import names_in
from fsr_local.agents.study import GATHERING, Study
from fsr_local.agents.themes import themes
from fsr_local.workspace.control import Status, Todo, read_todos, write_todos
from fsr_local.workspace.evidence import Evidence

_SAME_TOPIC = 0.35
# The pieces of evidence that are worth an episode, and a section of their own.
_FOR_A_TODO, _FOR_A_TOPIC = 2, 3
# A narrower question gets this much of an equal share, if its own search has to make that up.
_NARROWER_SHARE, _MOST_SEARCHED = 0.8, 27
_FOR_EACH_NEW_QUESTION = 7
_UNCOVERED = 3


class Inquiry:
    """`share` is its part of the budget."""

    def __init__(self, study: Study, shelf: Shelf, share: float) -> None:
        self._study, self._workspace, self._shelf = study, study.workspace, shelf
        self.origin, self.share = shelf.origin, share
        question = study.settings.question
        meaning = study.meaning.ignoring([*filter(shelf.pervades, names_in(question))])
        self._pool = Pool(question, [], self._findings(1), shelf.retrieve, meaning)
        self._shown: list[Evidence] = []
        self._offered: Slate = {}
        # The model's own questions, with those that were dropped since. Every other todo is the user's.
        self._record = f".fsr/planned-{self.origin}.txt"
        self._planned = self._workspace.read(self._record).splitlines()

    def open(self) -> list[Todo]:
        return [todo for todo in self._todos() if todo.status != "COMPLETE"]

    def has_answer(self, parts: list[str]) -> bool:
        self._survey(1, parts)
        return any(map(self._pool.is_answered, [self._pool.question, *parts]))

    def plan(self, round: int) -> None:
        """Unless todos are still open, ask about the themes that no note covers."""
        study, todos = self._study, self._todos()
        self._look(round)
        first = round == 1 and not self._planned and all(todo.status == "PENDING" for todo in todos)
        if not todos or (self.open() and not first):
            return
        size = sum(map(len, self._offered.values()))
        topics = math.ceil(study.budget.topics * self.share)
        wanted = topics - len(todos) if first else math.ceil(size / _FOR_EACH_NEW_QUESTION)
        asked = list(dict.fromkeys([*(todo.question for todo in todos), *self._planned]))
        planning = Planning(self._pool, self._offered, asked, wanted)
        if study.fluent and wanted > 0:
            self._progress(round, "planning", 0)
            study.loop.run(planning)
        self._planned += planning.added
        self._workspace.write(self._record, "".join(f"{question}\n" for question in self._planned))
        dealt, todos = deal(self._pool, self._offered, planning.added), read_todos(self._workspace)
        for question in planning.added:
            self._place(question, todos, alone=first or len(dealt[question]) > _FOR_A_TOPIC)
        for todo in todos:
            if todo.origin == self.origin and len(dealt.get(todo.question, [])) >= _FOR_A_TODO:
                todo.status = "PENDING"
        write_todos(self._workspace, todos)

    def work(self, round: int) -> bool:
        """Work the open todos, and tell whether that added evidence."""
        if self._parts() != self._pool.parts:
            self._look(round)
        queue, parts, before = self.open(), self._pool.parts, len(self._kept())
        self._shelf.expect([todo.question for todo in queue if todo.question not in parts])
        equal = self._room(round) / max(1, len(queue))
        fewest = max(_FOR_A_TOPIC, min(_MOST_SEARCHED, int(_NARROWER_SHARE * equal)))
        # The file is read again for each todo, so that an edit made during the run is obeyed.
        for index in range(2 * len(queue)):
            # The user's own questions come last, and take the room that the narrower ones have left.
            if not (waiting := sorted(self.open(), key=lambda todo: todo.question in parts)):
                break
            todo, question = waiting[0], waiting[0].question
            self._progress(round, question, index / (index + len(waiting)))
            dealt = deal(self._pool, self._unshown(), [todo.question for todo in waiting])
            share = dealt.pop(question)
            taken = [*self._kept(), *self._shown, *(item for other in dealt.values() for item in other)]
            if question in parts and share:
                left = before + self._findings(round) - len(self._kept())
                share = share[: max(fewest, math.ceil(SHOWN_FOR_EACH_KEPT * left / len(waiting)))]
            elif len(share) < fewest:
                share += searched(self._pool, question, question, fewest - len(share), taken + share)
            if self._is_idle(todo, share):
                self._mark(todo, None)
                continue
            self._mark(todo, "IN-PROGRESS")
            self._study.loop.run(Gathering(self._study, self._pool, todo, round, share, taken))
            self._shown += share
            self._mark(todo, "COMPLETE")
        return len(self._kept()) > before

    def uncovered(self) -> list[str]:
        """The themes of the round's good evidence that no note took."""
        kept = self._kept()
        left = [item for share in self._offered.values() for item in share if item not in kept]
        return themes(self._pool, " ".join([self._pool.question, *(e.text for e in kept)]), left, _UNCOVERED)

    def _look(self, round: int) -> None:
        """Choose the round's slate. What the model has passed over is not put before it again."""
        if parts := self._parts():
            self._survey(round, parts)
        self._pool.parts = parts
        self._offered = slate(self._pool, self._room(round), list(dict.fromkeys(self._kept() + self._shown)))

    def _survey(self, round: int, parts: list[str]) -> None:
        self._progress(round, "looking at the sources", 0)
        passages = self._study.budget.passages(round)
        self._pool.search(self._pool.question, passages)
        for part in parts:
            self._pool.search(part, passages // 2)

    def _place(self, question: str, todos: list[Todo], alone: bool) -> None:
        """A later question goes under a topic that it is like, or else stands `alone` or under the user's."""
        answered = {note.question for note in self._study.knowledge.of(self.origin)}
        topics = [t for t in todos if t.origin == self.origin and not t.nested and t.question in answered]
        questions = [topic.question for topic in topics]
        likeness = self._study.meaning.likeness(questions, [question], self._pool.question)[:, 0]
        related = likeness.max(initial=0) >= _SAME_TOPIC
        if topics and (related or not alone):
            fitting = [related or each in self._pool.parts for each in questions]
            place = todos.index(topics[int((likeness + 2 * np.array(fitting)).argmax())]) + 1
            todos.insert(place, Todo(question, nested=True, origin=self.origin))
        else:
            todos.append(Todo(question, origin=self.origin))

    def _is_idle(self, todo: Todo, share: list[Evidence]) -> bool:
        """Whether the model asked what the sources hardly speak of. That is no section, and no gap."""
        answered = any(note.question == todo.question for note in self._study.knowledge.of(self.origin))
        thin = len(share) < (1 if todo.nested else _FOR_A_TOPIC)
        return thin and not answered and todo.question in self._planned

    def _mark(self, todo: Todo, status: Status | None) -> None:
        """Set its status in the file, or without one drop it."""
        todos = []
        for other in read_todos(self._workspace):
            if (other.question, other.origin) != (todo.question, todo.origin):
                todos.append(other)
            elif status:
                other.status = status
                todos.append(other)
        write_todos(self._workspace, todos)

    def _todos(self) -> list[Todo]:
        return [todo for todo in read_todos(self._workspace) if todo.origin == self.origin]

    def _parts(self) -> list[str]:
        return list(dict.fromkeys(t.question for t in self._todos() if t.question not in self._planned))

    def _kept(self) -> list[Evidence]:
        return [item for note in self._study.knowledge.of(self.origin) for item in note.evidence]

    def _unshown(self) -> Slate:
        shown = set(self._shown)
        return {part: [item for item in share if item not in shown] for part, share in self._offered.items()}

    def _findings(self, round: int) -> int:
        return math.ceil(self._study.budget.findings(round) * self.share)

    def _room(self, round: int) -> int:
        """How much evidence a round puts before the model."""
        return math.ceil(self._findings(round) * SHOWN_FOR_EACH_KEPT)

    def _progress(self, round: int, task: str, share: float) -> None:
        budget = self._study.budget
        sizes = [budget.findings(number) for number in range(1, max(round, budget.rounds) + 1)]
        done = GATHERING * (sum(sizes[: round - 1]) + share * sizes[round - 1]) / sum(sizes)
        self._study.progress(f"Round {round}", task, done)
