"""What can be done with a finished report: verify it, export it, and ask about it."""

from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from fsr_local import paths
from fsr_local.api.engines import Engines
from fsr_local.errors import NoEvidenceError, UsageError, WorkspaceError
from fsr_local.events import Listener, cancellable, ignore
from fsr_local.formats import FORMATS, render
from fsr_local.formats.page import page
from fsr_local.formats.paper import Paper, paper_of
from fsr_local.llm import choice
from fsr_local.llm.encoders import Entailer
from fsr_local.paths import Place
from fsr_local.report import layout
from fsr_local.report.check import Checker
from fsr_local.report.claims import read_claims
from fsr_local.report.verify import Finding, Verifier
from fsr_local.settings import one_question
from fsr_local.workspace.files import PAGE, REPORT, Workspace
from fsr_local.workspace.notes import KnowledgeBase
from fsr_local.workspace.sources import Archive


@dataclass(frozen=True)
class Answer:
    """`text` is Markdown with its references. `paper` is the same with each sentence's evidence."""

    text: str
    paper: Paper


def verify(workspace: Place) -> list[Finding]:
    """Check each sentence of the report as it stands against the archived sources that it cites."""
    opened = Workspace.open(Path(workspace))
    if opened.settings.language == "en":
        choice.obtain_encoders("en", offline=True, listener=ignore)
    return _verifier(opened, again=True).verify()


def export(workspace: Place, to: str, output: Place | None = None) -> Path:
    """Write the report as it stands, in a form that can be passed on. By default it goes under exports/."""
    if to not in FORMATS:
        raise UsageError(f"There is no format {to!r}. Choose from: {', '.join(FORMATS)}.")
    opened = Workspace.open(Path(workspace))
    target = Path(output).absolute() if output else opened.locate(f"exports/report.{to}")
    if target.resolve().is_relative_to(opened.root) and target.exists() and target.parent.name != "exports":
        raise UsageError(f"{target} is one of the workspace's own files. Give another --output.")
    if target.is_dir() or (output and not target.parent.is_dir()):
        raise UsageError(f"{target} cannot be written. Give --output a file name in a folder that exists.")
    data = render(read_paper(opened, shared=True), to)
    target.parent.mkdir(exist_ok=True)
    with paths.replacing(target) as draft:
        draft.write_bytes(data)
    return target


def ask(
    workspace: Place,
    question: str,
    *,
    model: str | None = None,
    offline: bool | None = None,
    listener: Listener = ignore,
    cancel: Event | None = None,
    engines: Engines | None = None,
) -> Answer:
    """A few checked sentences from the workspace's sources. It changes nothing, and never uses the web."""
    from fsr_local.agents.answering import evidence_for, write_answer
    from fsr_local.agents.study import Study

    opened, question = Workspace.open(Path(workspace)), one_question(question)
    settings, archive = opened.settings.updated(model=model, offline=offline), Archive(opened)
    listener = cancellable(listener, cancel)
    choice.obtain_encoders(
        settings.language, offline=settings.offline or bool(settings.proxy), listener=listener
    )
    if not (evidence := evidence_for(question, archive, settings.asked_in or settings.language)):
        raise NoEvidenceError("The workspace holds no answer to that. `fsr research` can look further.")
    with ExitStack() as stack:
        loaded = (engines or stack.enter_context(Engines())).load(settings, listener)
        study = stack.enter_context(
            closing(Study(opened, loaded.engine, loaded.fluent, listener, traced=False))
        )
        claims = write_answer(study, evidence)
    citations = layout.Citations(archive, settings.language)
    body = " ".join(map(citations.mark, claims))
    text = f"{body}\n\n{citations.references(body)}"
    verifier = Verifier(text, claims, archive, study.checker, again=False)
    return Answer(text, paper_of(verifier, settings.language, {}, shared=False))


def read_paper(workspace: Workspace, *, shared: bool) -> Paper:
    verifier = _verifier(workspace, again=False)
    notes = KnowledgeBase(workspace, verifier.archive).notes.values()
    rounds = {item.text: note.round for note in notes for item in note.evidence}
    return paper_of(verifier, workspace.settings.language, rounds, shared=shared)


def write_page(workspace: Workspace) -> None:
    workspace.write(PAGE, page(read_paper(workspace, shared=False)))


def _verifier(workspace: Workspace, again: bool) -> Verifier:
    if not workspace.exists(REPORT):
        raise WorkspaceError(f"{workspace.root} has no report yet. Run `fsr resume` on it.")
    archive, checker = Archive(workspace), Checker(Entailer.load(), workspace.settings.language)
    return Verifier(workspace.read(REPORT), read_claims(workspace, archive), archive, checker, again=again)
