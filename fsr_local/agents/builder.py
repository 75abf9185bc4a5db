"""The Context Builder: rounds of planning, gathering and self-checks."""

from collections.abc import Callable, Sequence

from fsr_local.agents.inquiry import Inquiry
from fsr_local.agents.planning import Untying
from fsr_local.agents.pool import Shelf
from fsr_local.agents.question import asked_parts
from fsr_local.agents.review import self_check, write_index
from fsr_local.agents.study import Study
from fsr_local.errors import NoEvidenceError
from fsr_local.events import Notice
from fsr_local.workspace.control import Todo, log, read_todos, rounds_done, write_todos

_MOST_PARTS = 12
# Each origin's share of the evidence when there are two. The web's never depends on what the folders hold.
_SHARES = {"web": 0.7, "private": 0.5}
_PLACES = {"web": "on the web", "private": "in the folders"}
_REVIEWED = ".fsr/reviewed"


class Builder:
    """`review` is called once the first plan stands in todos.md, and returns when the work may start."""

    def __init__(
        self, study: Study, shelves: Sequence[Shelf], review: Callable[[], None] | None = None
    ) -> None:
        self._study, self._workspace, self._review = study, study.workspace, review
        self._inquiries = [
            Inquiry(study, shelf, _SHARES[shelf.origin] if shelves[1:] else 1) for shelf in shelves
        ]

    def run(self) -> None:
        study = self._study
        round = rounds_done(self._workspace) + 1
        if round == 1 and not read_todos(self._workspace):
            self._begin()
        active = self._inquiries
        while active and (round <= study.settings.rounds or any(inquiry.open() for inquiry in active)):
            active = self._round(round, active)
            round += 1
        if not study.knowledge.evidence:
            raise _nothing()

    def _begin(self) -> None:
        """A todo for each part of the question, wherever something answers it."""
        study, question = self._study, self._study.settings.question
        parts = asked_parts(question, study.meaning.language)[:_MOST_PARTS]
        episodes = [Untying(part, question, study.meaning) for part in parts] if parts[1:] else []
        study.loop.run_all(episodes if study.fluent else [])
        parts = list(dict.fromkeys(episode.question for episode in episodes)) or [question]
        answering = [inquiry for inquiry in self._inquiries if inquiry.has_answer(parts)]
        if not answering:
            raise _nothing()
        for inquiry in self._inquiries:
            if inquiry not in answering:
                study.listener(Notice(f"Nothing relevant was found {_PLACES[inquiry.origin]}."))
            elif inquiry.origin == "private" and len(answering) == 1:
                inquiry.share = 1
        write_todos(self._workspace, [Todo(part, origin=i.origin) for i in answering for part in parts])

    def _round(self, round: int, active: list[Inquiry]) -> list[Inquiry]:
        """Work one round, and give the inquiries that it added to."""
        study = self._study
        self._adopt()
        before = len(study.knowledge.evidence)
        found = f"Found {sum(len(i.open()) for i in active)} open todos and {before} pieces of evidence."
        for inquiry in active:
            inquiry.plan(round)
        if self._review and not self._workspace.exists(_REVIEWED):
            self._review()
            self._workspace.write(_REVIEWED, "")
            self._adopt()
        growing = [inquiry for inquiry in active if inquiry.work(round)]
        write_index(study)
        uncovered = [theme for inquiry in active for theme in inquiry.uncovered()]
        added = len(study.knowledge.evidence) - before
        more = growing and round < study.settings.rounds
        decision = f"Decision: {'go on' if more else 'stop'}; this round added {added} pieces of evidence."
        log(self._workspace, f"Round {round}", [found, *self_check(study, uncovered), decision])
        return growing

    def _adopt(self) -> None:
        """With one origin to draw on, every todo is for that one."""
        todos, (first, *others) = read_todos(self._workspace), self._inquiries
        if not others and any(todo.origin != first.origin for todo in todos):
            for todo in todos:
                todo.origin = first.origin
            write_todos(self._workspace, todos)


def _nothing() -> NoEvidenceError:
    return NoEvidenceError(
        "Nothing relevant to the question was found, so there is no report. Try other words or sources."
    )
