"""The control files, which steer a run and which a person may edit: todos, outline and logs."""

import re
from dataclasses import dataclass, field
from typing import Literal

from fsr_local.text.markdown import escape, unescape
from fsr_local.workspace.files import LOGS, OUTLINE, TODOS, Origin, Workspace

Status = Literal["PENDING", "IN-PROGRESS", "COMPLETE"]

_STATUSES: dict[str, Status] = {"in-progress": "IN-PROGRESS", "complete": "COMPLETE", "x": "COMPLETE"}
_ITEM = re.compile(r"(\s*)(?:[-*+]|\d+[.)])\s+(?:\[(pending|in-progress|complete|x| ?)\]\s*)?(\S.*)", re.I)
_ORIGIN = re.compile(r"\s\((private|web)\)$")
_DETAIL = re.compile(r"(Key question|Notes):\s*(.*)", re.I)
_ROUND = re.compile(r"^## Round (\d{1,6})\b", re.M)


@dataclass
class Todo:
    """A question to research. A nested one deepens the topic of the nearest plain one above it."""

    question: str
    status: Status = "PENDING"
    nested: bool = False
    origin: Origin = "private"
    remarks: list[str] = field(default_factory=list)


@dataclass
class Section:
    """A part of the report. `notes` is the folder of the knowledge base that it draws on."""

    heading: str
    question: str = ""
    notes: str = ""
    status: Status = "PENDING"
    remarks: list[str] = field(default_factory=list)


@dataclass
class _Item:
    text: str
    status: Status
    nested: bool
    remarks: list[str]


def _items(text: str) -> tuple[list[str], list[_Item]]:
    """The lines before the list, and its items. Any other line is a remark on the item above it."""
    head: list[str] = []
    items: list[_Item] = []
    for line in text.split("\n"):
        if found := _ITEM.fullmatch(line.rstrip()):
            status = _STATUSES.get((found[2] or "").lower(), "PENDING")
            items.append(_Item(found[3], status, bool(found[1] and items), []))
        elif line.strip():
            (items[-1].remarks if items else head).append(line)
    return head, items


def _rewrite(workspace: Workspace, path: str, title: str, lines: list[str]) -> None:
    head = _items(workspace.read(path))[0] or [f"# {title}"]
    workspace.write(path, "\n".join([*head, "", *lines, ""]))


def read_todos(workspace: Workspace) -> list[Todo]:
    return parse_todos(workspace.read(TODOS))


def parse_todos(text: str) -> list[Todo]:
    todos = []
    for item in _items(text)[1]:
        # A line that a person added may hold anything, so it counts as private.
        origin: Origin = "web" if item.text.endswith(" (web)") else "private"
        question = unescape(_ORIGIN.sub("", item.text).strip())
        todos.append(Todo(question, item.status, item.nested, origin, item.remarks))
    return todos


def write_todos(workspace: Workspace, todos: list[Todo]) -> None:
    lines = []
    for todo in todos:
        lines += [f"{'  ' * todo.nested}- [{todo.status}] {escape(todo.question)} ({todo.origin})"]
        lines += todo.remarks
    _rewrite(workspace, TODOS, "Todos", lines)


def topic_of(workspace: Workspace, todo: Todo) -> str:
    """The question that a todo's topic began with."""
    topic = todo.question
    for other in read_todos(workspace):
        topic = topic if other.nested else other.question
        if (other.question, other.origin) == (todo.question, todo.origin):
            return topic
    return todo.question


def read_outline(workspace: Workspace) -> list[Section]:
    sections: list[Section] = []
    for item in _items(workspace.read(OUTLINE))[1]:
        if not (sections and item.nested and (detail := _DETAIL.fullmatch(item.text))):
            sections.append(Section(unescape(item.text), status=item.status))
        elif detail[1].lower() == "notes":
            sections[-1].notes = detail[2].strip("/")
        else:
            sections[-1].question = unescape(detail[2])
        sections[-1].remarks += item.remarks
    return sections


def write_outline(workspace: Workspace, sections: list[Section]) -> None:
    lines = []
    for section in sections:
        lines += [f"- [{section.status}] {escape(section.heading)}"]
        lines += [f"  - Key question: {escape(section.question)}"] * bool(section.question)
        lines += [f"  - Notes: {section.notes}/"] * bool(section.notes)
        lines += section.remarks
    _rewrite(workspace, OUTLINE, "Outline", lines)


def log(workspace: Workspace, heading: str, lines: list[str]) -> None:
    entry = "".join(f"- {escape(line)}\n" for line in lines)
    workspace.write(LOGS, (workspace.read(LOGS) or "# Logs\n") + f"\n## {heading}\n\n{entry}")


def rounds_done(workspace: Workspace) -> int:
    """A round is logged when it ends."""
    return max(map(int, _ROUND.findall(workspace.read(LOGS))), default=0)


def is_deepened(workspace: Workspace) -> bool:
    """Whether a round has ended since the report was last finished."""
    _, finished, since = workspace.read(LOGS).rpartition("\n## Report\n")
    return bool(finished and _ROUND.search(since))
