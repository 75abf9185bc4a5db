"""Researches many questions, one workspace each."""

import threading
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from fsr_local import paths
from fsr_local.api.cluster import Cluster, connected
from fsr_local.api.engines import Engines
from fsr_local.api.library import mended
from fsr_local.api.research import anchored, research
from fsr_local.errors import CancelledError, FsrError, UsageError, explained
from fsr_local.events import Listener, Notice, cancellable, ignore
from fsr_local.library import Library
from fsr_local.library.readers.decoding import decode, is_binary
from fsr_local.paths import Place
from fsr_local.settings import Settings
from fsr_local.workspace.names import slug

_MOST_QUESTIONS, _LONGEST_FILE = 10_000, 20_000_000
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Outcome:
    """Either the `report` of a question, or the `error` that stopped it."""

    question: str
    workspace: Path
    report: Path | None
    error: str


def batch(
    questions: Sequence[Settings],
    folder: Place | None = None,
    *,
    scheduler: str = "",
    listener: Listener = ignore,
    cancel: threading.Event | None = None,
    engines: Engines | None = None,
) -> Iterator[Outcome]:
    """Each outcome as it comes. Called again with the same folder, it finishes what is left."""
    root, listener = Path(folder or paths.workspaces()).absolute(), cancellable(listener, cancel)
    jobs: dict[str, tuple[Settings, Path]] = {}
    for settings in (anchored(each.checked()) for each in questions):
        name = f"{slug(settings.question)}-{zlib.crc32(settings.question.encode()):08x}"
        if jobs.setdefault(name, (settings, root / name))[0] != settings:
            raise UsageError(f"“{settings.question}” stands twice, with other settings. Use two batches.")
    for path in {path for settings, _ in jobs.values() for path in settings.docs}:
        if not Path(path).is_dir():
            raise UsageError(f"There is no folder {path}. Check the name, or plug its drive in.")
    paths.home().mkdir(mode=0o700, parents=True, exist_ok=True)
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    with connected(scheduler, any(each.offline for each in questions), listener) as cluster, Engines() as own:
        if not cluster:
            for number, job in enumerate(jobs.values(), 1):
                listener(Notice(f"Question {number} of {len(jobs)}: {job[0].question}"))
                yield _attempt(job, engines or own, listener)
            return
        mended(
            lambda: _read_folders([settings for settings, _ in jobs.values()], cluster, listener), listener
        )
        for (settings, workspace), outcome in cluster.map(_on_worker, list(jobs.values())):
            failed = Outcome(settings.question, workspace, None, str(outcome))
            yield failed if isinstance(outcome, FsrError) else outcome


def read_questions(file: Path, settings: Settings) -> list[Settings]:
    """One a line. Empty lines, and those that start with #, are passed over."""
    with file.open("rb") as opened:
        data = opened.read(_LONGEST_FILE + 1)
    lines = [
        (n, line.strip()) for n, line in enumerate(decode(data).split("\n"), 1) if line.strip()[:1] not in "#"
    ]
    if is_binary(data[:4096]) or len(data) > _LONGEST_FILE or not 0 < len(lines) <= _MOST_QUESTIONS:
        raise UsageError(f"{file} must be plain text with 1 to {_MOST_QUESTIONS:,} questions, one a line.")
    replace(settings, question="batch").checked()
    questions = []
    for number, line in lines:
        try:
            questions.append(replace(settings, question=line).checked())
        except UsageError as error:
            raise UsageError(f"{file}, line {number}: {error}") from error
    return questions


def _read_folders(questions: list[Settings], cluster: Cluster, listener: Listener) -> None:
    with Library() as library:
        for folder, exclude in dict.fromkeys(
            (d, tuple(each.exclude)) for each in questions for d in each.docs
        ):
            library.update(Path(folder), exclude=exclude, listener=listener, reading_all=cluster.read_all)


def _attempt(job: tuple[Settings, Path], engines: Engines, listener: Listener) -> Outcome:
    settings, workspace = job
    try:
        report = research(settings, workspace, listener=listener, engines=engines).report
    except CancelledError:
        raise
    except Exception as error:  # noqa: BLE001 - Whatever stops one question must not stop the rest.
        return Outcome(settings.question, workspace, None, explained(error))
    return Outcome(settings.question, workspace, report, "")


@cache
def _worker_engines() -> Engines:
    return Engines()


def _on_worker(job: tuple[Settings, Path]) -> Outcome:
    """A worker's threads share one model, and take turns at it."""
    with _ONE_AT_A_TIME:
        return _attempt(job, _worker_engines(), ignore)
