import re
import threading

import pytest

import fsr_local as fsr
from fsr_local.api.engines import Given
from fsr_local.errors import CancelledError, NoEvidenceError
from fsr_local.events import Progress
from fsr_local.report.layout import parts_of
from tests.agents.scripted import QUESTION, Scripted, folder, problems, read, run

pytestmark = pytest.mark.usefixtures("models")
NEWS = {
    "news.md": "# Risks of battery recycling\n\nCrushed lithium batteries can explode in the bunkers "
    "of recycling yards. Recycling lithium batteries carries a risk of nickel allergy for sorting crews."
}


def deepen(root, model=None):
    folder(root / "docs", NEWS)
    return fsr.resume(root / "work", rounds=5, engines=Given(model or Scripted()))


def test_the_reviewed_plan_is_the_one_that_is_worked(tmp_path):
    def review(plan):
        assert not (tmp_path / "work/knowledge_base").exists()
        kept = [line for line in plan.read_text().split("\n") if "risks" not in line]
        plan.write_text(
            "\n".join([*kept, "- What is the slag sold for?"]), encoding="utf-8-sig", newline="\r\n"
        )

    settings = fsr.Settings(QUESTION, [str(folder(tmp_path / "docs"))], words=150)
    fsr.research(settings, tmp_path / "work", review=review, engines=Given(Scripted()))
    assert "risks" not in read(tmp_path, "todos.md")
    assert "concrete" in read(tmp_path).partition("slag sold for")[2]


def test_deepening_reads_new_documents_and_writes_only_what_is_new(tmp_path):
    run(tmp_path, words=500)
    before, model = parts_of(read(tmp_path)), Scripted()
    deepen(tmp_path, model)
    after = parts_of(read(tmp_path))
    assert "nickel allergy" in read(tmp_path) and problems(tmp_path) == []
    drafted = [r.messages[-1].content for r in model.requests if "Source: " in r.messages[-1].content]
    assert len(drafted) == 2
    untouched = list(before)[2]
    assert re.sub(r"\[\d\]", "", after[untouched]) == re.sub(r"\[\d\]", "", before[untouched])


def test_a_person_s_edits_outlast_any_number_of_runs(tmp_path):
    run(tmp_path, words=500)
    _, _, first, *_, risks, _ = parts = parts_of(read(tmp_path))
    edited = (
        read(tmp_path)
        .replace(f"## {first}\n\n{parts[first]}\n\n", "## Mine\n\nA **remark**.\n\n")
        .replace("Notably, damaged", "*Damaged*")
        + "\nThanks to the library.\n"
    )
    (tmp_path / "work/report.md").write_text(edited, encoding="utf-8")
    deepen(tmp_path)
    fsr.resume(tmp_path / "work", rounds=6, engines=Given(Scripted()))
    report = parts_of(read(tmp_path))
    assert report["Mine"] == "A **remark**." and first not in report
    assert report[risks].startswith(parts_of(edited)[risks]) and report[risks].count("nickel allergy") == 1
    assert "Thanks to the library." in report["References"]
    assert problems(tmp_path) == ["it cites no source"] * 2
    assert "A remark." in read(tmp_path, "report.html")


def test_a_cancelled_run_resumes(tmp_path):
    cancel = threading.Event()
    settings = fsr.Settings(QUESTION, [str(folder(tmp_path / "docs"))], words=150)

    def listener(event):
        if isinstance(event, Progress) and event.notes:
            cancel.set()

    with pytest.raises(CancelledError):
        fsr.research(settings, tmp_path / "work", listener=listener, cancel=cancel, engines=Given(Scripted()))
    assert fsr.status(tmp_path / "work").report is None
    assert fsr.resume(tmp_path / "work", engines=Given(Scripted())).report and problems(tmp_path) == []


def test_ask_answers_with_checked_citations_and_changes_nothing(work):
    before = {path: path.read_bytes() for path in work.rglob("*") if path.is_file()}
    wrong = Scripted(lambda source: source.replace("1,400", "4,100"))
    answer = fsr.ask(work, "How hot is the smelting furnace?", engines=Given(wrong))
    assert (
        re.match(r"“Smelting .*1,400 degrees Celsius.” \[1\]", answer.text) and "smelting.md" in answer.text
    )
    with pytest.raises(NoEvidenceError, match="holds no answer"):
        fsr.ask(work, "Who wrote operas in Venice?")
    assert before == {path: path.read_bytes() for path in work.rglob("*") if path.is_file()}
