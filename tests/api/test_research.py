import re
import shutil
import stat

import pytest

import fsr_local as fsr
from fsr_local.api.engines import Given
from fsr_local.errors import UsageError, WorkspaceError
from fsr_local.settings import Settings
from fsr_local.workspace.files import Workspace
from tests.agents.scripted import QUESTION, Scripted, problems, read, records, run

pytestmark = pytest.mark.usefixtures("models")


def files(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_a_run_stopped_at_any_write_resumes_to_a_sound_report(tmp_path, monkeypatch):
    write, left = Workspace.write, [10**6]

    def failing(workspace, path, text):
        left[0] -= 1
        if left[0] == 0:
            raise KeyboardInterrupt
        write(workspace, path, text)

    monkeypatch.setattr(Workspace, "write", failing)
    run(tmp_path, words=150)
    for stop in range(1, 10**6 - left[0] + 1, 2):
        shutil.rmtree(tmp_path / "work")
        left[0] = stop
        with pytest.raises(KeyboardInterrupt):
            run(tmp_path, words=150)
        result = run(tmp_path, words=150)
        texts = [c["text"] for c in records(tmp_path, "claims.jsonl") if c["section"] != "(takeaways)"]
        assert len(texts) == len(set(texts)) > 5, stop
        assert problems(tmp_path) == [] and result.takeaways and result.sources <= 3, stop
        assert result.takeaways[0] in read(tmp_path), stop
        assert not list((tmp_path / "work").glob("report-*")), stop


def test_resuming_does_not_write_finished_sections_again(tmp_path):
    class Killed(Scripted):
        def complete(self, request):
            outline = tmp_path / "work/outline.md"
            if outline.exists() and "[COMPLETE]" in outline.read_text():
                raise KeyboardInterrupt
            return super().complete(request)

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, Killed())
    first = [claim["text"] for claim in records(tmp_path, "claims.jsonl")]
    shutil.rmtree(tmp_path / "docs")
    fsr.resume(tmp_path / "work", engines=Given(Scripted(lambda source: source)))
    assert first and all(text in read(tmp_path) for text in first)
    assert "[IN-PROGRESS]" not in read(tmp_path, "outline.md")


def test_a_finished_workspace_is_private_movable_and_needs_no_more_calls(tmp_path):
    run(tmp_path)
    report, model = read(tmp_path), Scripted()
    assert stat.S_IMODE((tmp_path / "work").stat().st_mode) == 0o700
    assert read(tmp_path, ".gitignore").endswith("*\n")
    moved = (tmp_path / "work").rename(tmp_path / "moved")
    assert fsr.resume(moved, engines=Given(model)).report.read_text(encoding="utf-8") == report
    assert not model.requests
    assert not any(finding.problem for finding in fsr.verify(moved))


def test_more_rounds_add_evidence(tmp_path):
    before = run(tmp_path, words=100, rounds=1).notes
    assert fsr.resume(tmp_path / "work", rounds=3, engines=Given(Scripted())).notes > before
    assert problems(tmp_path) == []


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("1,400", "1,500", "1,?500"),
        ("## References", "Zebras eat batteries.\n\n## References", "cites no source"),
        ("## References", "Zebras eat grass daily. [1]\n\n## References", "says nothing like it"),
        ("## References", "Smelters recover cobalt. [99]\n\n## References", "not among the references"),
    ],
)
def test_verify_finds_what_an_edit_broke(tmp_path, old, new, problem):
    run(tmp_path)
    (tmp_path / "work/report.md").write_text(read(tmp_path).replace(old, new), encoding="utf-8")
    assert problems(tmp_path) and all(re.search(problem, found) for found in problems(tmp_path))


def test_verify_accepts_a_faithful_edit_saved_on_windows(tmp_path):
    run(tmp_path)
    edited = read(tmp_path).replace("Notably, smelting", "Smelting")
    assert edited != read(tmp_path)
    (tmp_path / "work/report.md").write_text(edited, encoding="utf-8-sig", newline="\r\n")
    assert problems(tmp_path) == []


def test_verify_notices_a_changed_source(tmp_path):
    run(tmp_path)
    for source in (tmp_path / "work/sources").iterdir():
        source.write_text(source.read_text().replace("1,400", "1,500"))
    assert "was changed" in problems(tmp_path)[0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"question": " ?"}, "question is empty"),
        ({"question": "why " * 600}, "Shorten"),
        ({"question": "Why do bridges fail?"}, "belongs to the question"),
        ({"docs": ["mistyped"]}, "no folder"),
        ({"docs": []}, "private notes"),
        ({"language": "Klingon"}, "language code"),
    ],
)
def test_bad_input_is_named_and_harms_nothing(tmp_path, changes, message):
    run(tmp_path, words=100)
    before = files(tmp_path)
    settings = Settings(**{"question": QUESTION, "docs": [str(tmp_path / "docs")]} | changes)
    with pytest.raises(UsageError, match=message):
        fsr.research(settings, tmp_path / "work", engines=Given(Scripted()))
    assert files(tmp_path) == before


def test_a_workspace_in_use_or_from_a_newer_release_is_refused(tmp_path):
    run(tmp_path, words=100)
    with Workspace(tmp_path / "work").locked(), pytest.raises(WorkspaceError, match="Another run"):
        run(tmp_path)
    (tmp_path / "work/.fsr/format").write_text("3\n")
    with pytest.raises(WorkspaceError, match="Upgrade"):
        fsr.resume(tmp_path / "work", engines=Given(Scripted()))
