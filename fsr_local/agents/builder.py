"""The Context Builder: rounds of planning, gathering and self-checks."""

import math

import numpy as np

from fsr_local.agents.allotting import Slate, deal, slate
from fsr_local.agents.gathering import SHOWN_FOR_EACH_KEPT, Gathering
from fsr_local.agents.planning import Planning
from fsr_local.agents.pool import Pool, Retrieve
from fsr_local.agents.question import asked_parts, in_context
from fsr_local.agents.review import self_check, write_index
from fsr_local.agents.study import Study
from fsr_local.errors import NoEvidenceError
from fsr_local.workspace.control import Status, Todo, log, read_todos, rounds_done, write_todos
from fsr_local.workspace.evidence import Evidence

# The reranker's logit for the best passage. See "No evidence" in docs/figures.md.
_ANSWERS = -2.0
_SAME_TOPIC = 0.35
_MOST_PARTS = 12
# The pieces of evidence that are worth an episode, and a section of their own.
_FOR_A_TODO, _FOR_A_TOPIC = 2, 3
# A narrower question gets this much of an equal share, if its own search has to make that up.
_NARROWER_SHARE, _MOST_SEARCHED = 0.8, 27
_FOR_EACH_NEW_QUESTION = 7
# Gathering's share of the time of a whole run.
SHARE = 0.45


class Builder:
    def __init__(self, study: Study, retrieve: Retrieve) -> None:
        self._study, self._workspace = study, study.workspace
        question, language = study.settings.question, study.meaning.language
        parts = [in_context(part, question, language) for part in asked_parts(question, language)]
        parts = list(dict.fromkeys(parts))[:_MOST_PARTS] if parts[1:] else [question]
        self._pool = Pool(question, parts, study.budget.findings(1), retrieve, study.meaning)
        self._shown: list[Evidence] = []

    def run(self) -> None:
        study = self._study
        round = rounds_done(self._workspace) + 1
        while round <= study.settings.rounds or self._open():
            before = len(study.knowledge.evidence)
            found = f"Found {len(self._open())} open todos and {before} pieces of evidence."
            study.progress(f"Round {round}", "looking at the sources", self._done(round, 0))
            self._survey(round)
            offered = self._slate(round)
            if not self._open():
                self._plan(round, offered)
            self._work(round, offered)
            added = len(study.knowledge.evidence) - before
            last = not added or round >= study.settings.rounds
            write_index(study)
            left = [item for share in self._slate(round + 1).values() for item in share]
            decision = (
                f"Decision: {'stop' if last else 'go on'}; this round added {added} pieces of evidence."
            )
            log(self._workspace, f"Round {round}", [found, *self_check(study, self._pool, left), decision])
            if last:
                break
            round += 1
        if not study.knowledge.evidence:
            raise _nothing()

    def _survey(self, round: int) -> None:
        pool, passages = self._pool, self._study.budget.passages(round)
        pool.search(pool.question, passages)
        for part in pool.parts:
            pool.search(part, passages // 2)
        if not read_todos(self._workspace) and not any(
            pool.best_answer(query) > _ANSWERS for query in [pool.question, *pool.parts]
        ):
            raise _nothing()

    def _slate(self, round: int) -> Slate:
        """What the model has passed over is not put before it again."""
        count = self._room(round)
        return slate(self._pool, count, list(dict.fromkeys(self._study.knowledge.evidence + self._shown)))

    def _plan(self, round: int, offered: Slate) -> None:
        """The user's own parts come first. Later rounds follow the themes that no note covers."""
        study, todos = self._study, read_todos(self._workspace)
        first, todos = not todos, todos or [Todo(part) for part in self._pool.parts]
        size = sum(map(len, offered.values()))
        wanted = study.budget.topics - len(todos) if first else math.ceil(size / _FOR_EACH_NEW_QUESTION)
        asked = [todo.question for todo in todos]
        planning = Planning(self._pool, offered, asked, wanted)
        if study.fluent and wanted > 0:
            study.progress(f"Round {round}", "planning", self._done(round, 0))
            study.loop.run(planning)
        dealt = deal(self._pool, offered, planning.added)
        for question in planning.added:
            self._place(Todo(question), todos, alone=first or len(dealt[question]) > _FOR_A_TOPIC)
        for todo in todos:
            if len(dealt.get(todo.question, [])) >= _FOR_A_TODO:
                todo.status = "PENDING"
        write_todos(self._workspace, todos)

    def _place(self, new: Todo, todos: list[Todo], alone: bool) -> None:
        """A later question goes under a topic that it is like, or else stands `alone` or under the user's."""
        topics = [t for t in todos if not t.nested and self._study.knowledge.answering(t.question)]
        questions = [topic.question for topic in topics]
        likeness = self._study.meaning.likeness(questions, [new.question], self._pool.question)[:, 0]
        related = likeness.max(initial=0) >= _SAME_TOPIC
        if topics and (related or not alone):
            fitting = [related or question in self._pool.parts for question in questions]
            new.nested = True
            todos.insert(todos.index(topics[int((likeness + 2 * np.array(fitting)).argmax())]) + 1, new)
        else:
            todos.append(new)

    def _work(self, round: int, offered: Slate) -> None:
        study, queue, parts = self._study, self._open(), self._pool.parts
        dealt = deal(self._pool, offered, [todo.question for todo in queue])
        room, goal = self._room(round), len(study.knowledge.evidence) + study.budget.findings(round)
        fewest = max(_FOR_A_TOPIC, min(_MOST_SEARCHED, int(_NARROWER_SHARE * room / max(1, len(queue)))))
        # The file is read again for each todo, so that an edit made during the run is obeyed.
        for index in range(2 * len(queue)):
            # The user's own questions come last, and take the room that the narrower ones have left.
            if not (waiting := sorted(self._open(), key=lambda todo: todo.question in parts)):
                return
            todo = waiting[0]
            study.progress(f"Round {round}", todo.question, self._done(round, index / (index + len(waiting))))
            topic = self._mark(todo, "IN-PROGRESS")
            share = dealt.pop(todo.question, [])
            if todo.question in parts:
                left = SHOWN_FOR_EACH_KEPT * (goal - len(study.knowledge.evidence)) / len(waiting)
                share = share[: max(fewest, math.ceil(left))]
            others = [item for evidence in dealt.values() for item in evidence] + self._shown
            least = 1 if todo.question in parts and share else fewest
            study.loop.run(Gathering(study, self._pool, todo, topic, round, share, others, least))
            self._shown += share
            self._mark(todo, "COMPLETE")

    def _room(self, round: int) -> int:
        """How much evidence a round puts before the model."""
        return math.ceil(self._study.budget.findings(round) * SHOWN_FOR_EACH_KEPT)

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

    def _done(self, round: int, share: float) -> float:
        budget = self._study.budget
        sizes = [budget.findings(number) for number in range(1, max(round, budget.rounds) + 1)]
        return SHARE * (sum(sizes[: round - 1]) + share * sizes[round - 1]) / sum(sizes)


def _nothing() -> NoEvidenceError:
    return NoEvidenceError(
        "Nothing relevant to the question was found, so there is no report. "
        "Try other words, or another --docs folder."
    )
