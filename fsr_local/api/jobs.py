"""Runs in the background, one at a time, for the interfaces that must answer meanwhile."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from fsr_local.api.engines import Engines
from fsr_local.api.research import Result, anchored, new_workspace, research, resume
from fsr_local.errors import CancelledError, UsageError, explained
from fsr_local.events import Counted, Event, Notice, Progress
from fsr_local.settings import Settings
from fsr_local.workspace.files import Workspace

Phase = Literal["waiting", "running", "in review", "done", "stopped", "failed"]


@dataclass
class Job:
    """`doing` is the latest step, and `error` says why a job failed."""

    question: str
    workspace: Path
    phase: Phase = "waiting"
    doing: str = ""
    seconds_left: float | None = None
    notices: deque[str] = field(default_factory=lambda: deque(maxlen=50))
    error: str = ""
    cancel: threading.Event = field(default_factory=threading.Event)
    approved: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)

    def hear(self, event: Event) -> None:
        match event:
            case Notice(text):
                self.notices.append(text)
            case Counted(label, done, total):
                self.doing = f"{label}: {100 * done // max(total, 1)}%"
            case Progress(stage, task):
                self.doing, self.seconds_left = f"{stage}: {task}", event.seconds_left

    def review(self, plan: Path) -> None:
        self.phase = "in review"
        while not self.approved.wait(0.2):
            if self.cancel.is_set():
                raise CancelledError("Stopped.")
        self.phase = "running"


class Jobs:
    """Without `engines` each job loads its model, so that an idle server holds none in memory."""

    def __init__(self, engines: Engines | None = None) -> None:
        self._engines, self._thread, self._turn = engines, ThreadPoolExecutor(1), threading.Lock()
        self.all: dict[Path, Job] = {}

    def start(self, settings: Settings, review: bool = False) -> Job:
        settings = anchored(settings.checked())
        job = Job(settings.question, new_workspace(settings.question).resolve())
        return self._submit(
            job,
            lambda: research(
                settings,
                job.workspace,
                review=job.review if review else None,
                listener=job.hear,
                cancel=job.cancel,
                engines=self._engines,
            ),
        )

    def resume(self, workspace: Path, rounds: int | None, given: Settings) -> Job:
        """`given` are the interface's own settings, of which being offline and the proxy hold for all."""
        opened = Workspace.open(workspace)
        job = Job(opened.settings.updated(rounds=rounds).question, opened.root)
        return self._submit(
            job,
            lambda: resume(
                workspace,
                rounds=rounds,
                offline=given.offline or None,
                proxy=given.proxy or None,
                listener=job.hear,
                cancel=job.cancel,
                engines=self._engines,
            ),
        )

    def close(self) -> None:
        for job in list(self.all.values()):
            job.cancel.set()
        self._thread.shutdown()

    def _submit(self, job: Job, work: Callable[[], Result]) -> Job:
        with self._turn:
            if (old := self.all.get(job.workspace)) and not old.ended.is_set():
                raise UsageError("That research is running already.")
            self.all[job.workspace] = job
        self._thread.submit(self._run, job, work)
        return job

    def _run(self, job: Job, work: Callable[[], Result]) -> None:
        job.phase = "running"
        try:
            work()
            job.phase = "done"
        except CancelledError:
            job.phase = "stopped"
        except Exception as error:  # noqa: BLE001 - Nobody else would hear of it.
            job.error, job.phase = explained(error), "failed"
        finally:
            with suppress(OSError):
                job.workspace.rmdir()
            job.ended.set()
