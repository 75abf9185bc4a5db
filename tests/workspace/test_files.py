"""What the workspace writes, it reads back, whatever the text and whoever edited it."""

import hashlib
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fsr_local.errors import UsageError, WorkspaceError
from fsr_local.library import Source
from fsr_local.workspace.control import Section, Todo, read_outline, read_todos, write_outline, write_todos
from fsr_local.workspace.evidence import evidence_in
from fsr_local.workspace.files import Workspace
from fsr_local.workspace.names import free_name, slug
from fsr_local.workspace.notes import KnowledgeBase, Note
from fsr_local.workspace.sources import Archive

PIECES = [
    *"[]()*_`#>-|\\<&\"'.: ",
    "word",
    "Ж",
    "电",
    "1. ",
    "[COMPLETE]",
    " (web)",
    "Notes: ",
    "](sources/a.md)",
]
LINES = st.lists(st.sampled_from(PIECES), max_size=12).map(
    lambda parts: " ".join(f"{''.join(parts)}x".split())
)
STATUSES = st.sampled_from(["PENDING", "IN-PROGRESS", "COMPLETE"])


def fresh(root):
    (Path(root) / ".fsr").mkdir()
    return Workspace(Path(root))


@settings(max_examples=60)
@given(LINES, LINES, STATUSES, st.booleans(), st.sampled_from(["web", "private"]))
def test_control_files_round_trip(first, second, status, nested, origin):
    todos = [Todo(first), Todo(second, status, nested, origin)]
    sections = [Section(first, second, "knowledge_base/a", status), Section(second)]
    with tempfile.TemporaryDirectory() as root:
        workspace = fresh(root)
        write_todos(workspace, todos)
        write_outline(workspace, sections)
        assert (read_todos(workspace), read_outline(workspace)) == (todos, sections)


@settings(max_examples=60)
@given(LINES, LINES, LINES)
def test_notes_round_trip(title, question, words):
    text = f"Intro stands here.\n\nSome {words} stands here."
    source = Source("a.md", title, "", "", hashlib.sha256(text.encode()).hexdigest(), "en", text)
    note = Note("knowledge_base/a/b.md", question, title, tuple(evidence_in(source, 0, len(text))))
    with tempfile.TemporaryDirectory() as root:
        workspace = fresh(root)
        KnowledgeBase(workspace, Archive(workspace)).save(note)
        assert KnowledgeBase(workspace, Archive(workspace)).notes == {note.path: note}
        workspace.write(note.path, workspace.read(note.path).replace("Intro stands", "Intro falls"))
        assert KnowledgeBase(workspace, Archive(workspace)).notes[note.path].unfounded == (
            "Intro falls here.",
        )


def test_todos_as_a_person_saves_them(tmp_path):
    text = "My plan\n* [x] One\nask Jo first\n  1. [ ] Two\n- Three\n"
    (tmp_path / "todos.md").write_text(text, encoding="utf-8-sig", newline="\r\n")
    workspace = fresh(tmp_path)
    todos = read_todos(workspace)
    assert todos == [
        Todo("One", "COMPLETE", remarks=["ask Jo first"]),
        Todo("Two", nested=True),
        Todo("Three"),
    ]
    write_todos(workspace, todos)
    assert "My plan" in workspace.read("todos.md") and "ask Jo first" in workspace.read("todos.md")


def test_names_are_distinct_short_and_fit_for_windows():
    names = []
    for title in ["my_file", "my-file", "my file", "CON", "a:b?", "..", "why " * 125, "电" * 500]:
        names.append(free_name(title, names.__contains__))
    assert len(set(names)) == 8 and "con" not in names
    assert all(re.fullmatch(r"\w[\w-]{0,50}", name) for name in names)


@given(st.text())
def test_any_title_gives_one_plain_name(title):
    assert not re.search(r'[\x00-\x20<>:"/\\|?*.]', slug(title)) and 0 < len(slug(title)) <= 48


def test_no_path_leads_outside(tmp_path):
    (tmp_path / "work").mkdir()
    workspace = fresh(tmp_path / "work")
    (tmp_path / "work/sources").symlink_to(tmp_path)
    for path in ("../a.md", "sources/a.md"):
        with pytest.raises(WorkspaceError, match="outside"):
            workspace.write(path, "text")
    assert not (tmp_path / "a.md").exists()


def test_a_folder_of_other_files_is_not_taken_over(tmp_path):
    (tmp_path / "report.md").write_text("Mine")
    with pytest.raises(UsageError, match="other files"):
        Workspace.claim(tmp_path, "Why?")
