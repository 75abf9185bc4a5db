"""Runs the two agents on a workspace."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from fsr_local import paths
from fsr_local.agents.builder import Builder
from fsr_local.agents.pool import Passage
from fsr_local.agents.study import Study
from fsr_local.agents.writer import Writer
from fsr_local.errors import NoEvidenceError, UsageError, WorkspaceError
from fsr_local.events import Listener, Notice, ignore
from fsr_local.library import Library
from fsr_local.llm import choice
from fsr_local.llm.encoders import Entailer
from fsr_local.llm.engine import Engine
from fsr_local.report.check import Checker
from fsr_local.report.claims import Claim, read_claims
from fsr_local.report.layout import TAKEAWAYS
from fsr_local.report.verify import Finding, Verifier
from fsr_local.text.language import language_of
from fsr_local.text.sentences import one_line
from fsr_local.workspace.control import read_outline, read_todos, rounds_done
from fsr_local.workspace.files import REPORT, Settings, Workspace
from fsr_local.workspace.names import free_name
from fsr_local.workspace.notes import KnowledgeBase
from fsr_local.workspace.sources import Archive

LONGEST_QUESTION = 2000
_NAMED_SKIPS = 10


@dataclass(frozen=True)
class Result:
    """`report` is None after gathering alone. `checks` counts sentences passed, rewritten and replaced."""

    workspace: Path
    report: Path | None
    sources: int
    notes: int
    takeaways: list[str]
    checks: dict[str, int]


def research(
    settings: Settings,
    workspace: Path | None = None,
    *,
    write: bool = True,
    passwords: Sequence[str] = (),
    listener: Listener = ignore,
    engine: Engine | None = None,
) -> Result:
    """Gather evidence and write the report. In a workspace that has this question already, carry on."""
    question = one_line(settings.question.encode(errors="replace").decode())
    if not any(map(str.isalnum, question)):
        raise UsageError("The question is empty. Say what to research, in quotation marks.")
    if len(question) > LONGEST_QUESTION:
        raise UsageError(f"The question has more than {LONGEST_QUESTION} characters. Shorten it.")
    if not re.fullmatch("([a-z]{2})?", settings.language):
        raise UsageError(f"{settings.language!r} is not a language code. Give two letters, such as de or zh.")
    if not settings.docs:
        raise UsageError("Name a folder of documents with --docs. This version does not search the web.")
    settings = replace(
        settings, question=question, docs=[str(Path(d).expanduser().absolute()) for d in settings.docs]
    )
    if workspace is None:
        folder = paths.home() / "workspaces"
        workspace = folder / free_name(question, lambda name: (folder / name).exists())
    claimed = Workspace.claim(workspace, question)
    try:
        return _run(claimed, settings, True, write, passwords, listener, engine)
    except NoEvidenceError:
        claimed.discard_if_unused()
        raise


def resume(
    workspace: Path,
    *,
    gather: bool = True,
    rounds: int | None = None,
    model: str | None = None,
    offline: bool = False,
    listener: Listener = ignore,
    engine: Engine | None = None,
) -> Result:
    """Finish what is left to do, up to `rounds` rounds in all. Without `gather`, only write."""
    opened = Workspace.open(workspace)
    old = opened.settings
    settings = replace(
        old, rounds=rounds or old.rounds, model=model or old.model, offline=offline or old.offline
    )
    open_todos = any(todo.status != "COMPLETE" for todo in read_todos(opened))
    more = rounds_done(opened) < settings.rounds and (rounds is not None or not read_outline(opened))
    return _run(opened, settings, gather and (open_todos or more), True, (), listener, engine)


def verify(workspace: Path) -> list[Finding]:
    """Check each sentence of the report as it stands against the archived sources that it cites."""
    opened = Workspace.open(workspace)
    if not opened.exists(REPORT):
        raise WorkspaceError(f"{workspace} has no report yet. Run `fsr resume` on it.")
    settings, archive = opened.settings, Archive(opened)
    if settings.language == "en":
        choice.obtain_encoders("en", offline=True, listener=ignore)
    checker = Checker(Entailer.load(), settings.language)
    return Verifier(archive, read_claims(opened, archive), checker, settings.language).verify(
        opened.read(REPORT)
    )


def _run(
    workspace: Workspace,
    settings: Settings,
    gather: bool,
    write: bool,
    passwords: Sequence[str],
    listener: Listener,
    engine: Engine | None,
) -> Result:
    with ExitStack() as stack:
        folders = [Path(folder) for folder in settings.docs]
        if gather:
            library = stack.enter_context(Library())
            _index(library, folders, settings.exclude, passwords, listener)
            asked_in = language_of(settings.question, library.languages(folders))
            settings = replace(settings, language=settings.language or asked_in, asked_in=asked_in)
        fluent = True
        if engine is None:
            engine, fluent, name = stack.enter_context(_engine(settings, listener))
            settings = replace(settings, model=name)
        stack.enter_context(workspace.locked())
        workspace.configure(settings)
        listener(Notice(f"Workspace: {workspace.root}"))
        study = Study(workspace, engine, fluent, listener)
        stack.enter_context(closing(study.files))
        _warn(study.archive, study.knowledge, listener)
        if gather:
            _gather(study, library, folders)
        claims = Writer(study).run() if write else None
        return _result(study, claims)


def _index(
    library: Library, folders: list[Path], exclude: list[str], passwords: Sequence[str], listener: Listener
) -> None:
    documents = 0
    for folder in folders:
        indexed = library.update(folder, exclude=exclude, passwords=passwords, listener=listener)
        documents += indexed.documents
        lines = [f"Skipped {file.path}: {file.reason}" for file in indexed.skipped]
        lines += [f"Read only part of {file.path}: {file.reason}" for file in indexed.partial]
        for line in lines[:_NAMED_SKIPS]:
            listener(Notice(line))
        if (more := len(lines) - _NAMED_SKIPS) > 0:
            listener(Notice(f"{more} more files were not wholly read. `fsr index` names them all."))
    if not documents:
        raise NoEvidenceError("There is no readable document in those folders. Give another --docs folder.")


@contextmanager
def _engine(settings: Settings, listener: Listener) -> Iterator[tuple[Engine, bool, str]]:
    """The loaded model, whether it writes the report's language, and how a later run can name it."""
    from fsr_local.llm.catalogue import MODELS
    from fsr_local.llm.llama import LlamaEngine

    chosen = choice.obtain(
        settings.model or None, language=settings.language, offline=settings.offline, listener=listener
    )
    fluent = chosen.languages is None or settings.language in chosen.languages
    if not fluent:
        listener(
            Notice(f"{chosen.name} does not write {settings.language!r}, so the report quotes its sources.")
        )
    known = chosen.name in MODELS and chosen.path.parent == paths.models()
    with closing(LlamaEngine(chosen.path)) as engine:
        yield engine, fluent, chosen.name if known else str(chosen.path)


def _warn(archive: Archive, knowledge: KnowledgeBase, listener: Listener) -> None:
    for path in archive.altered:
        listener(Notice(f"{path} was changed after it was archived, so it is no longer evidence."))
    for note in knowledge.notes.values():
        for words in note.unfounded:
            listener(Notice(f"{note.path}: “{words[:60]}” is not in its source, so it is left out."))


def _gather(study: Study, library: Library, folders: list[Path]) -> None:
    source = lru_cache(maxsize=None)(library.source)
    ids: dict[str, int] = {}

    def retrieve(query: str, limit: int) -> list[Passage]:
        hits = library.search(query, folders, limit, language=study.meaning.language)
        ids.update({source(hit.source).hash: hit.source for hit in hits})
        return [(source(hit.source), hit.start, hit.end) for hit in hits]

    study.archive.on_keep = lambda kept: library.lend(ids[kept.hash], study.workspace.root)
    Builder(study, retrieve).run()


def _result(study: Study, claims: list[Claim] | None) -> Result:
    root = study.workspace.root
    takeaways = [claim.text for claim in claims or [] if claim.section == TAKEAWAYS]
    counts = Counter({claim.text: claim.check for claim in claims or []}.values())
    checks = {"passed": counts["passed"], "rewritten": counts["rewritten"], "replaced": counts["replaced"]}
    report = None if claims is None else root / REPORT
    return Result(root, report, len(study.archive.copies), len(study.knowledge.notes), takeaways, checks)
