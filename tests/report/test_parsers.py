"""Whatever a person types into a report or a control file."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr_local.formats.page import page
from fsr_local.formats.paper import paper_of
from fsr_local.report import layout
from fsr_local.report.check import Checker
from fsr_local.report.verify import Verifier
from fsr_local.text.markdown import escape, plain
from fsr_local.workspace.control import parse_todos
from fsr_local.workspace.files import Workspace
from fsr_local.workspace.sources import Archive

PIECES = [
    "#",
    "## ",
    "|",
    "---",
    "- ",
    "[1]",
    "[2, 3]",
    "[",
    "]",
    "\\",
    "\n",
    "\n\n",
    " ",
    ".",
    "Salt",
    "<b>",
    "*",
    "`",
    "“",
]
PIECES += ["[1] A. `a` ([archive](sources/a.md))", "(web)", "[x] ", "Open questions", "电"]
MARKDOWN = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@pytest.fixture(scope="module")
def reading(tmp_path_factory):
    archive = Archive(Workspace(tmp_path_factory.mktemp("empty")))
    return lambda report: Verifier(report, [], archive, Checker(None, "en"), again=True)


@given(MARKDOWN)
def test_nothing_holds_without_a_source_and_no_tag_gets_through(reading, report):
    verifier = reading(report)
    assert all(finding.problem for finding in verifier.verify())
    assert "<b>Salt" not in page(paper_of(verifier, "en", {}, shared=True))


@given(MARKDOWN)
def test_taking_a_report_apart_loses_no_word(report):
    again = layout.joined(layout.parts_of(report))
    assert all(piece in again for piece in ("Salt", "电", "<b>") if piece in report)


@given(MARKDOWN)
def test_escaped_text_comes_back_and_cannot_make_a_todo_public(text):
    assert plain(escape(text)) == " ".join(text.split())
    (todo,) = parse_todos(f"- [PENDING] a{escape(text)} (private)")
    assert todo.origin == "private"
