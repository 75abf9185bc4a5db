"""Looks into a workspace."""

import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fsr_local.paths import Place
from fsr_local.text.markdown import split_front_matter, unescape
from fsr_local.workspace.control import Section, Todo, read_outline, read_todos, rounds_done
from fsr_local.workspace.files import INDEX, KNOWLEDGE, LOGS, NETWORK, REPORT, SOURCES, Workspace

if TYPE_CHECKING:
    from fsr_local.workspace.index import Line

_HEAD = 8000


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


class Contents(NamedTuple):
    """`notes` and `sources` give each file its first quotation, or its title."""

    todos: list[Todo]
    sections: list[Section]
    notes: dict[str, str]
    sources: dict[str, str]
    records: list[str]


def status(folder: Place) -> State:
    """How far it has come. `report` is None until all is written."""
    workspace = Workspace.open(Path(folder))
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


def contents(folder: Place) -> Contents:
    workspace = Workspace.open(Path(folder))

    def titled(under: str) -> dict[str, str]:
        titles = {}
        for path in workspace.list(under):
            with workspace.locate(path).open(encoding="utf-8-sig", errors="replace") as file:
                fields, body = split_front_matter(file.read(_HEAD))
            quoted = re.search(r"^> (.*)", body, re.M)
            titles[path] = fields.get("title") or (unescape(quoted[1]) if quoted else path)
        return titles

    records = [path for path in (INDEX, LOGS, NETWORK) if workspace.exists(path)]
    return Contents(
        read_todos(workspace), read_outline(workspace), titled(KNOWLEDGE), titled(SOURCES), records
    )


def grep(pattern: str, folder: Place, *, ignore_case: bool = False, fixed: bool = False) -> Iterator["Line"]:
    """The lines of its Markdown files that match a regular expression, or with `fixed` hold a text."""
    from fsr_local.workspace.index import FileIndex

    with closing(FileIndex(Workspace.open(Path(folder)).root)) as index:
        yield from index.grep(pattern, ignore_case=ignore_case, fixed=fixed)
