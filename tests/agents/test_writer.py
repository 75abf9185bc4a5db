import re
import shutil

import pytest

import fsr_local as fsr
from fsr_local.api.engines import Given
from fsr_local.report.layout import TAKEAWAYS
from fsr_local.workspace.control import read_outline, write_outline
from fsr_local.workspace.files import Workspace
from tests.agents.scripted import DOCUMENTS, Scripted, problems, read, records, run

pytestmark = pytest.mark.usefixtures("models")


def test_the_report_has_its_parts_and_verifies(tmp_path):
    result = run(tmp_path)
    report = read(tmp_path)
    headings = re.findall(r"^## (.*)", report, re.M)
    assert (headings[0], headings[-1]) == ("Key takeaways", "References") and len(headings) >= 4
    assert re.search(r"^\[1\] .*\.md` \(\[archive\]\(sources/", report, re.M)
    assert (
        "Notably, " in report
        and "Overall, lithium batteries are recycled by smelting and leaching." in report
    )
    how, _, risks = report.partition("## How")[2].partition("## risks")
    assert "furnace" in how and all(
        words in risks for words in ("catch fire", "cobalt dust", "electric shock")
    )
    assert result.takeaways and result.checks["passed"] > 5
    assert problems(tmp_path) == []
    for claim in records(tmp_path, "claims.jsonl"):
        assert all(span["origin"] == "private" and span["start"] < span["end"] for span in claim["spans"])


@pytest.mark.parametrize(
    ("right", "wrong"), [("12%", "21%"), ("does not recover", "does recover"), ("may catch", "catch")]
)
def test_a_changed_fact_is_replaced_by_its_quotation_and_counted(tmp_path, right, wrong):
    result = run(tmp_path, Scripted(lambda source: source.replace(right, wrong)), words=500)
    assert re.search(f"“[^”]*{right}[^”]*”", read(tmp_path))
    assert wrong not in read(tmp_path).replace(right, "")
    assert result.checks["replaced"] == 1


def test_a_large_model_may_rewrite_a_failed_sentence(tmp_path):
    mended = {
        "tool": "replace",
        "text": "In 2021, European smelters recycled 12% of spent lithium batteries.",
    }
    result = run(
        tmp_path, Scripted(lambda source: source.replace("12%", "21%"), [mended], large=True), words=500
    )
    assert mended["text"] in read(tmp_path)
    assert result.checks["rewritten"] == 1


@pytest.mark.parametrize(
    "tail",
    [
        " [99]",
        " See https://example.org/zebra.",
        " References: Zebra 2020.",
        " <think> zebra",
        " Zebras run." * 20,
    ],
)
def test_what_the_model_adds_never_ships(tmp_path, tail):
    run(tmp_path, Scripted(lambda source: source + tail))
    assert not re.search(r"zebra|99|think|Barred", read(tmp_path), re.I)
    assert problems(tmp_path) == []


def test_a_conclusion_that_the_findings_do_not_show_is_left_out(tmp_path):
    calls = [{"tool": "insert", "text": "Overall, recycling lithium batteries is safe for workers."}] * 5
    run(tmp_path, Scripted(calls=calls))
    assert "is safe" not in read(tmp_path)


def test_markup_in_a_source_stays_text(tmp_path):
    hostile = (
        "# <img src=x> | [1]\n\nRecyclers of lithium batteries paint ![a](//b/c) and <b>[7]</b> on each drum."
    )
    run(tmp_path, documents=DOCUMENTS | {"drums.txt": hostile}, words=600)
    assert "each drum" in read(tmp_path)
    assert not re.search(r"(?<!\\)<|!\[", read(tmp_path))
    assert problems(tmp_path) == []


def test_a_comparison_gets_a_table_with_cited_cells(tmp_path):
    run(tmp_path, question="Compare smelting and leaching for recycling lithium batteries")
    rows = re.findall(r"^\| (Smelting|Leaching) \| .*\[\d\] \|$", read(tmp_path), re.M)
    assert sorted(rows) == ["Leaching", "Smelting"]
    assert problems(tmp_path) == []


def test_the_length_follows_the_words_asked_for(tmp_path):
    run(tmp_path, words=120)
    body = [claim["text"] for claim in records(tmp_path, "claims.jsonl") if claim["section"] != TAKEAWAYS]
    assert 102 <= len(" ".join(body).split()) <= 138


def test_a_person_s_outline_is_obeyed(tmp_path):
    run(tmp_path, words=100)
    with (tmp_path / "work/outline.md").open("a") as outline:
        outline.write("- What the slag is sold for\n- Operas in Venice\n")
    fsr.resume(tmp_path / "work", gather=False, engines=Given(Scripted()))
    assert "concrete" in read(tmp_path).partition("## What the slag is sold for")[2]
    assert "Operas in Venice" in read(tmp_path).partition("## Open questions")[2]


RUSSIAN = """# Переработка батарей

Литиевые батареи перерабатывают плавкой в печи при температуре 1400 градусов. После плавки литиевых \
батарей заводы получают сплав кобальта и никеля. Измельчённые литиевые батареи перерабатывают также \
растворением в серной кислоте.
"""
CHINESE = """# 电池回收

工厂在1400度的熔炉中回收锂电池。回收锂电池可以得到钴和镍的合金。\
粉碎后的锂电池也可以用硫酸溶解回收。
"""
GERMAN = """# Batterien

Die Werke recyceln Batterien in einem Ofen bei 1400 Grad und gewinnen dabei Kobalt. Zerkleinerte \
Batterien recyceln die Betriebe auch mit heißer Schwefelsäure in großen Becken.
"""


@pytest.mark.parametrize(
    ("question", "text", "references"),
    [
        ("Как перерабатывают литиевые батареи?", RUSSIAN, "Источники"),
        ("如何回收锂电池？", CHINESE, "参考资料"),
        ("Wie recyceln die Werke Batterien?", GERMAN, "Quellen"),
    ],
)
def test_other_languages_verify_and_a_changed_number_is_quoted(tmp_path, question, text, references):
    run(tmp_path, Scripted(lambda source: source.replace("1400", "1700")), {"a.md": text}, question)
    report = read(tmp_path)
    assert f"## {references}" in report and "1400" in report and "1700" not in report
    assert problems(tmp_path) == []


@pytest.mark.parametrize("removed", ["notes", "section"])
def test_what_a_person_removes_leaves_the_report_and_its_takeaways(tmp_path, removed):
    run(tmp_path)
    workspace = Workspace(tmp_path / "work")
    first, *others = read_outline(workspace)
    gone = [c["text"] for c in records(tmp_path, "claims.jsonl") if c["section"] == first.heading]
    if removed == "notes":
        shutil.rmtree(workspace.root / first.notes)
    else:
        write_outline(workspace, others)
    fsr.resume(workspace.root, gather=False, engines=Given(Scripted()))
    assert gone and not any(text in read(tmp_path) for text in gone)
    assert problems(tmp_path) == []


@pytest.mark.parametrize(
    ("right", "loose"), [("Workers who", "Although workers who"), ("then precipitate", "should precipitate")]
)
def test_a_small_model_s_liberties_are_refused(tmp_path, right, loose):
    run(tmp_path, Scripted(lambda source: source.replace(right, loose)), words=500)
    assert right in read(tmp_path) and loose not in read(tmp_path)


def test_a_heading_invents_no_name(tmp_path):
    run(tmp_path, Scripted(calls=[{"tool": "insert", "heading": "How ACME recycles lithium batteries"}]))
    assert "ACME" in read(tmp_path, ".fsr/trace.jsonl") and "ACME" not in read(tmp_path)
