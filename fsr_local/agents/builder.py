"""The Context Builder: rounds of planning, gathering and self-checks."""

import math

from fsr_local.agents.gathering import Gathering
from fsr_local.agents.planning import Planning
from fsr_local.agents.pool import K, Pool, Retrieve
from fsr_local.agents.question import asked_parts, in_context
from fsr_local.agents.review import self_check, write_index
from fsr_local.agents.study import Study
from fsr_local.errors import NoEvidenceError
from fsr_local.workspace.control import Status, Todo, log, read_todos, rounds_done, write_todos

# The reranker's logit for the best passage. See "No evidence" in docs/figures.md.
_ANSWERS = -3.0
_SAME_TOPIC = 0.35
_MOST_PARTS = 12
_OWN_SHARE = 2
_THIN = 2
# Gathering's share of the time of a whole run.
SHARE = 0.5


class Builder:
    def __init__(self, study: Study, retrieve: Retrieve) -> None:
        self._study, self._workspace = study, study.workspace
        question, language = study.settings.question, study.settings.language
        parts = asked_parts(question, language)
        self._parts = [in_context(part, question, language) for part in parts[:_MOST_PARTS]] if parts[1:] else [question]
        self._pool = Pool(question, self._parts, study.budget.findings(1), retrieve, study.meaning)

    def run(self) -> None:
        study = self._study
        round = rounds_done(self._workspace) + 1
        study.progress(f"Round {round}", "looking at the sources", self._done(round, 0))
        self._survey()
        while round <= study.settings.rounds or self._open():
            before = len(study.knowledge.evidence)
            found = f"Found {len(self._open())} open todos and {before} pieces of evidence."
            if not self._open():
                self._plan(round)
            self._work(round)
            added = len(study.knowledge.evidence) - before
            last = not added or round >= study.settings.rounds
            write_index(study)
            decision = (
                f"Decision: {'stop' if last else 'go on'}; this round added {added} pieces of evidence."
            )
            log(self._workspace, f"Round {round}", [found, *self_check(study, self._pool), decision])
            if last:
                break
            round += 1
        if not study.knowledge.evidence:
            raise self._nothing()

    def _survey(self) -> None:
        question, passages = self._study.settings.question, self._study.budget.passages
        self._pool.search(question, passages)
        for part in self._parts:
            self._pool.search(part, int(passages * K["part"]))
        answered = any(self._pool.best_answer(query) > _ANSWERS for query in [question, *self._parts])
        if not answered and not read_todos(self._workspace):
            raise self._nothing()

    def _nothing(self) -> NoEvidenceError:
        return NoEvidenceError(
            "Nothing relevant to the question was found, so there is no report. "
            "Try other words, or another --docs folder."
        )

    def _plan(self, round: int) -> None:
        """The user's own parts come first. Later rounds reopen thin todos and follow uncovered themes."""
        study, todos = self._study, read_todos(self._workspace)
        first, todos = not todos, todos or [Todo(part) for part in self._parts]
        for todo in todos:
            if round == 2 and 0 < self._kept(todo) <= _THIN:
                todo.status = "PENDING"
        wanted = max(0, study.budget.topics - len(todos)) if first else math.ceil(study.budget.findings(round) / 6)
        planning = Planning(self._pool, [todo.question for todo in todos], study.knowledge.evidence, wanted)
        if study.fluent and wanted:
            study.progress(f"Round {round}", "planning", self._done(round, 0))
            study.loop.run(planning)
        for question in planning.added:
            self._place(Todo(question), todos, may_nest=not first)
        if all(todo.status == "COMPLETE" for todo in todos):
            # With no new question to ask, the user's own is dug deeper.
            todos[round % min(len(todos), len(self._parts))].status = "PENDING"
        write_todos(self._workspace, todos)

    def _place(self, new: Todo, todos: list[Todo], may_nest: bool) -> None:
        """A later question goes under the closest topic. A long report has room for a new one."""
        topics = [todo for todo in todos if not todo.nested and self._kept(todo)]
        position = len(todos)
        if may_nest and topics:
            questions = [topic.question for topic in topics]
            likeness = self._study.meaning.likeness(questions, [new.question], self._pool.question)[:, 0]
            related = likeness.max() >= _SAME_TOPIC
            if related or len(topics) >= int(self._study.budget.topics * 1.3):
                new.nested = True
                position = todos.index(topics[int(likeness.argmax()) if related else 0]) + 1
        todos.insert(position, new)

    def _work(self, round: int) -> None:
        study, queue = self._study, self._open()
        goal = len(study.knowledge.evidence) + study.budget.findings(round)
        # The file is read again for each todo, so that an edit made during the run is obeyed.
        for index in range(2 * len(queue)):
            if not (waiting := self._open()):
                return
            # The user's own questions come last and weigh more: they take what no narrower one has taken.
            waiting.sort(key=lambda todo: todo.question in self._parts)
            todo = waiting[0]
            shares = [_OWN_SHARE if other.question in self._parts else 1 for other in waiting]
            wanted = max(3, math.ceil((goal - len(study.knowledge.evidence)) * shares[0] / sum(shares)))
            study.progress(f"Round {round}", todo.question, self._done(round, index / (index + len(waiting))))
            topic = self._mark(todo, "IN-PROGRESS")
            study.loop.run(Gathering(study, self._pool, todo, topic, wanted, round))
            self._mark(todo, "COMPLETE")

    def _mark(self, todo: Todo, status: Status) -> str:
        """Set its status in the file, and give the question that its topic began with."""
        todos = read_todos(self._workspace)
        topic = found = todo.question
        for other in todos:
            topic = topic if other.nested else other.question
            if other.question == todo.question:
                other.status, found = status, topic
        write_todos(self._workspace, todos)
        return found

    def _open(self) -> list[Todo]:
        return [todo for todo in read_todos(self._workspace) if todo.status != "COMPLETE"]

    def _kept(self, todo: Todo) -> int:
        return sum(len(note.evidence) for note in self._study.knowledge.answering(todo.question))

    def _done(self, round: int, share: float) -> float:
        budget = self._study.budget
        sizes = [budget.findings(number) for number in range(1, max(round, budget.rounds) + 1)]
        return SHARE * (sum(sizes[: round - 1]) + share * sizes[round - 1]) / sum(sizes)
