"""Runs the two agents on a workspace."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from threading import Event

from fsr_local import paths
from fsr_local.agents.study import Study
from fsr_local.agents.writer import Writer
from fsr_local.api.engines import Engines
from fsr_local.api.library import mended
from fsr_local.api.reports import write_page
from fsr_local.api.shelves import Shelves
from fsr_local.errors import NoEvidenceError, UsageError
from fsr_local.events import Listener, Notice, cancellable, ignore
from fsr_local.library import Skipped
from fsr_local.paths import Place
from fsr_local.report.claims import Claim
from fsr_local.report.layout import TAKEAWAYS
from fsr_local.settings import Settings
from fsr_local.workspace.control import read_outline, read_todos, rounds_done
from fsr_local.workspace.files import PAGE, REPORT, TODOS, Workspace
from fsr_local.workspace.names import free_name

Review = Callable[[Path], None]


@dataclass(frozen=True)
class Result:
    """`report` and `page` are None after gathering alone.

    `checks` counts sentences passed, rewritten and replaced. `unread` names the web pages that failed.
    """

    workspace: Path
    report: Path | None
    page: Path | None
    sources: int
    notes: int
    takeaways: list[str]
    checks: dict[str, int]
    unread: list[Skipped]


def research(
    settings: Settings,
    workspace: Place | None = None,
    *,
    write: bool = True,
    passwords: Sequence[str] = (),
    review: Review | None = None,
    listener: Listener = ignore,
    cancel: Event | None = None,
    engines: Engines | None = None,
) -> Result:
    """Gather evidence and write the report. In a workspace that has this question already, carry on."""
    settings = anchored(settings.checked())
    root = Path(workspace) if workspace else new_workspace(settings.question)
    claimed = Workspace.claim(root, settings.question)
    gather = True
    if claimed.is_started:
        old = claimed.settings
        if old.docs and not settings.docs:
            raise UsageError(
                f"{root} holds private notes, so it cannot turn to the web alone. Give --docs too."
            )
        settings = replace(settings, language=settings.language or old.language, asked_in=old.asked_in)
        gather = settings.docs != old.docs or _has_work(
            claimed, settings, deepen=settings.rounds > old.rounds
        )
    try:
        return _Run(claimed, settings, cancellable(listener, cancel), engines, passwords, review).run(
            gather, write
        )
    except NoEvidenceError:
        claimed.discard_if_unused()
        raise
    finally:
        if not workspace:
            with suppress(OSError):
                root.rmdir()


def resume(
    workspace: Place,
    *,
    gather: bool = True,
    rounds: int | None = None,
    model: str | None = None,
    offline: bool | None = None,
    proxy: str | None = None,
    review: Review | None = None,
    listener: Listener = ignore,
    cancel: Event | None = None,
    engines: Engines | None = None,
) -> Result:
    """Finish what is left to do, up to `rounds` rounds in all. Without `gather`, only write."""
    opened = Workspace.open(Path(workspace))
    settings = opened.settings.updated(rounds=rounds, model=model, offline=offline, proxy=proxy)
    if rounds and rounds <= (done := rounds_done(opened)):
        listener(Notice(f"{done} rounds are done already. To go deeper, give --rounds {done + 1} or more."))
    gather = gather and _has_work(opened, settings, deepen=rounds is not None)
    return _Run(opened, settings, cancellable(listener, cancel), engines, (), review).run(gather, True)


def new_workspace(question: str) -> Path:
    """An empty folder under FSR_HOME, named after the question."""
    folder = paths.workspaces()
    paths.home().mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(exist_ok=True)

    def is_taken(name: str) -> bool:
        try:
            (folder / name).mkdir(mode=0o700)
        except FileExistsError:
            return True
        return False

    return folder / free_name(question, is_taken)


def anchored(settings: Settings) -> Settings:
    """The same with absolute paths, so that it means the same from any folder."""

    def absolute(path: str) -> str:
        if not path.strip():
            raise UsageError("A path is empty. Name the folder.")
        return str(Path(os.path.expanduser(path)).absolute())  # noqa: PTH111 - Path's raises on ~nobody.

    search = absolute(settings.search) if settings.kiwix else settings.search
    model = absolute(settings.model) if os.path.isfile(settings.model) else settings.model  # noqa: PTH113
    return replace(settings, docs=[*map(absolute, settings.docs)], search=search, model=model)


def _has_work(workspace: Workspace, settings: Settings, deepen: bool) -> bool:
    more = rounds_done(workspace) < settings.rounds and (deepen or not read_outline(workspace))
    return more or any(todo.status != "COMPLETE" for todo in read_todos(workspace))


@dataclass
class _Run:
    workspace: Workspace
    settings: Settings
    listener: Listener
    engines: Engines | None
    passwords: Sequence[str]
    review: Review | None

    def run(self, gather: bool, write: bool) -> Result:
        return mended(lambda: self._run(gather, write), self.listener)

    def _run(self, gather: bool, write: bool) -> Result:
        workspace, settings, listener = self.workspace, self.settings, self.listener
        with ExitStack() as stack:
            shelves = Shelves(stack, workspace, settings, self.passwords, listener) if gather else None
            settings = shelves.settings if shelves else settings
            loaded = (self.engines or stack.enter_context(Engines())).load(settings, listener)
            stack.enter_context(workspace.locked())
            workspace.configure(replace(settings, model=loaded.name))
            listener(Notice(f"Workspace: {workspace.root}"))
            study = stack.enter_context(closing(Study(workspace, loaded.engine, loaded.fluent, listener)))
            self._warn(study)
            review = partial(self.review, workspace.root / TODOS) if self.review else None
            unread = shelves.gather(study, review) if shelves else []
            if claims := Writer(study).run() if write else None:
                write_page(workspace)
            return _result(study, claims, unread)

    def _warn(self, study: Study) -> None:
        for path in study.archive.altered:
            self.listener(Notice(f"{path} was changed after it was archived, so it is no longer evidence."))
        for note in study.knowledge.notes.values():
            for words in note.unfounded:
                self.listener(Notice(f"{note.path}: “{words[:60]}” is not in its source, so it is left out."))


def _result(study: Study, claims: list[Claim] | None, unread: list[Skipped]) -> Result:
    root = study.workspace.root
    takeaways = [claim.text for claim in claims or [] if claim.section == TAKEAWAYS]
    counts = Counter({(c.kind == "conclusion", c.evidence): c.check for c in claims or []}.values())
    checks = {"passed": counts["passed"], "rewritten": counts["rewritten"], "replaced": counts["replaced"]}
    report, page = (None, None) if claims is None else (root / REPORT, root / PAGE)
    return Result(
        root, report, page, len(study.archive.copies), len(study.knowledge.notes), takeaways, checks, unread
    )
