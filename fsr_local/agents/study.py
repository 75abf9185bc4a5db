"""What both agents work with: the workspace, the model, the check and the budget."""

import math
import re
import time
from dataclasses import dataclass
from typing import Any

from fsr_local.agents.loop import Loop
from fsr_local.agents.meaning import Meaning
from fsr_local.events import Listener, Progress, Waiting
from fsr_local.llm.encoders import Entailer
from fsr_local.llm.engine import LARGE_MODEL, Engine
from fsr_local.report.check import Checker, can_judge
from fsr_local.text.sentences import sentences
from fsr_local.workspace.evidence import Evidence
from fsr_local.workspace.files import Workspace
from fsr_local.workspace.index import FileIndex
from fsr_local.workspace.notes import KnowledgeBase
from fsr_local.workspace.sources import Archive

# Measured over reports by the reference model: a finding takes this many words, with its share of
# conclusions.
_WORDS_A_FINDING = 23
_LONGEST_RESTATED = 32
GATHERING = 0.45
"""The Builder's share of the time of a whole run."""


@dataclass(frozen=True)
class Budget:
    """It follows the report's length. A larger model gets more of it, never other code."""

    words: int
    rounds: int
    large: bool

    @property
    def topics(self) -> int:
        """3 for 400 words, 8 for 1,500 and 12 for 3,000."""
        return max(2, round(float(self.words**0.7) / 22))

    def passages(self, round: int) -> int:
        """How many a search for the whole question takes in. Past the third round it digs deeper."""
        return (40 + self.words // 12) * max(3, round) // 3

    def findings(self, round: int) -> int:
        """How much evidence a round keeps. What the report has no room for would only cost time."""
        share = 0.4 if round > 3 else 0.14 if round > 1 else 0.88
        return max(3, math.ceil(self.words / _WORDS_A_FINDING * share * (1.5 if self.large else 1)))

    @property
    def steps(self) -> int:
        """The calls that an episode may spend on looking around."""
        return 5 if self.large else 2

    @property
    def rewrites(self) -> bool:
        """Whether a failed sentence gets a second try. The reference model only repeats it, or argues."""
        return self.large

    @property
    def at_once(self) -> int:
        """The evidence that one sentence may draw on. Shown several, a small model mixes them up."""
        return 3 if self.large else 1


def _is_intricate(evidence: Evidence) -> bool:
    """A small model garbles these unseen by the check: code, rows, figures paired by order, long texts."""
    text, span = evidence.text, evidence.spans[0]
    long = len(text.split()) > _LONGEST_RESTATED or len(sentences(text, span.source.language)) > 1
    return long or span.place.kind == "row" or bool(re.search(r"`|\brespectively\b", text))


class Study:
    def __init__(
        self, workspace: Workspace, engine: Engine, fluent: bool, listener: Listener, *, traced: bool = True
    ) -> None:
        """`fluent` tells whether the model writes the report's language."""
        self.workspace, self.listener = workspace, listener
        self.settings = settings = workspace.settings
        self.archive = Archive(workspace)
        self.knowledge = KnowledgeBase(workspace, self.archive)
        self.loop = Loop(engine, self._record)
        self.meaning = Meaning(settings.asked_in or settings.language)
        self.checker = Checker(Entailer.load(), settings.language)
        self.budget = Budget(settings.words, settings.rounds, engine.parameters >= LARGE_MODEL)
        self.fluent, self._traced = fluent, traced
        self.files = FileIndex(workspace.root)
        self._first: tuple[float, float] | None = None

    def close(self) -> None:
        self.files.close()

    def _record(self, step: dict[str, Any]) -> None:
        if self._traced:
            self.workspace.trace(step)
        self.listener(Waiting())

    def may_restate(self, evidence: Evidence) -> bool:
        """Whether a sentence about it can be both written and checked. If not, it is quoted."""
        span, language = evidence.spans[0], self.settings.language
        return (
            self.fluent
            and can_judge(language)
            and span.source.language == language
            and span.place.kind != "code"
            and (self.budget.large or not _is_intricate(evidence))
        )

    def progress(self, stage: str, task: str, done: float) -> None:
        """`done` is the share of the whole job that lies behind."""
        now, usage = time.monotonic(), self.loop.engine.usage
        since, start = self._first = self._first or (now, done)
        left = (now - since) * (1 - done) / (done - start) if done - start > 0.05 else None
        speed = usage.written / usage.writing_seconds if usage.writing_seconds else 0
        self.listener(Progress(stage, task, len(self.archive.copies), len(self.knowledge.notes), speed, left))
