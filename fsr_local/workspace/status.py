"""How far a workspace has come."""

from pathlib import Path
from typing import NamedTuple

from fsr_local.workspace.control import read_outline, read_todos, rounds_done
from fsr_local.workspace.files import KNOWLEDGE, REPORT, SOURCES, Workspace


class State(NamedTuple):
    question: str
    rounds_done: int
    rounds: int
    todos_done: int
    todos: int
    notes: int
    sources: int
    sections_done: int
    sections: int
    report: Path | None


def status_of(root: Path) -> State:
    workspace = Workspace.open(root)
    settings = workspace.settings
    todos = [todo.status == "COMPLETE" for todo in read_todos(workspace)]
    sections = [section.status == "COMPLETE" for section in read_outline(workspace)]
    report = workspace.root / REPORT if all(todos + sections) and workspace.exists(REPORT) else None
    notes, sources = len(workspace.list(KNOWLEDGE)), len(workspace.list(SOURCES))
    return State(
        settings.question,
        rounds_done(workspace),
        settings.rounds,
        sum(todos),
        len(todos),
        notes,
        sources,
        sum(sections),
        len(sections),
        report,
    )
