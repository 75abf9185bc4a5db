import errno
import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

import fsr_local as fsr
from fsr_local.api.engines import Given
from fsr_local.cli import main
from fsr_local.errors import FsrError, LibraryError, WorkspaceError
from tests.agents.scripted import DOCUMENTS, QUESTION, Scripted, folder, problems, run
from tests.web.loopback import article

pytestmark = pytest.mark.usefixtures("models")
JUNK = [
    "",
    "\0",
    "\n## Round 99999999999999999999\n",
    "- [",
    '{"a":',
    "null",
    "[]",
    "](../../x)",
    "---\n",
    "\n> ",
    "[1]",
]


@pytest.mark.parametrize("start", [0, 20_000])
def test_a_damaged_index_is_rebuilt_with_its_exclusions_and_its_pages(tmp_path, home, serve, start):
    site = serve({"/": article("# Operas\n\nMonteverdi wrote operas in Venice.")})
    fsr.cache([site.url])
    site.stop()
    fsr.index(folder(tmp_path / "docs"), exclude=["risks.md"])
    with (home / "library.db").open("rb+") as file:
        file.seek(start)
        file.write(b"\xee" * (home / "library.db").stat().st_size)
    assert fsr.search("furnace") and fsr.search("Monteverdi") and not fsr.search("fluoride")


def test_a_damaged_page_cache_is_named_and_left(home):
    (home / "pages.db").write_bytes(b"\xee" * 5000)
    with pytest.raises(LibraryError, match="left as it is"):
        fsr.holdings()
    assert (home / "pages.db").read_bytes() == b"\xee" * 5000


def test_a_full_disk_is_named_and_the_run_resumes(tmp_path, monkeypatch):
    room, sync = iter(range(14)), os.fsync

    def filling(handle):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        sync(handle)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", filling)
        with pytest.raises(OSError, match="No space"):
            run(tmp_path)
        assert (
            "Free some space"
            in CliRunner().invoke(main, ["resume", str(tmp_path / "work"), "--model", "smollm2-135m"]).stderr
        )
    assert run(tmp_path).takeaways and problems(tmp_path) == []


def test_ctrl_c_exits_130_and_the_run_resumes(tmp_path):
    asked = [
        QUESTION,
        "--docs",
        folder(tmp_path / "docs"),
        "--model",
        "smollm2-135m",
        "--workspace",
        tmp_path / "work",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "fsr_local", "research", *asked], stderr=subprocess.PIPE
    ) as running:
        while not (tmp_path / "work/sources").exists() and running.poll() is None:
            time.sleep(0.02)
        running.send_signal(signal.SIGINT)
        assert b"Traceback" not in running.stderr.read()
    assert running.returncode == 130
    assert fsr.resume(tmp_path / "work", engines=Given(Scripted())).takeaways


def test_several_runs_share_one_library_and_get_their_own_workspaces(tmp_path):
    settings = fsr.Settings(QUESTION, [str(folder(tmp_path / "docs"))], words=100)
    with ThreadPoolExecutor(3) as threads:
        results = list(threads.map(lambda _: fsr.research(settings, engines=Given(Scripted())), range(3)))
    assert len({result.workspace for result in results}) == 3 and all(result.takeaways for result in results)


@pytest.mark.parametrize("seed", range(int(os.environ.get("FSR_MANGLINGS", "24"))))
def test_a_mangled_file_gives_a_report_or_a_clear_error(work, seed):
    dice = random.Random(seed)
    names = [
        "todos.md",
        "outline.md",
        "logs.md",
        "report.md",
        "claims.jsonl",
        ".fsr/settings.json",
        ".fsr/written.json",
    ]
    files = [*(work / name for name in names), min(work.glob("knowledge_base/*/*"))]
    file = files[seed % len(files)]
    text = file.read_text(encoding="utf-8")
    for _ in range(dice.randint(1, 4)):
        at = dice.randrange(len(text) + 1)
        text = text[:at] + dice.choice(JUNK) + text[at + dice.choice([0, 1, 30, 10**6]) :]
    file.write_text(text, encoding="utf-8")
    try:
        fsr.status(work)
        result = fsr.resume(work, gather=False, engines=Given(Scripted()))
    except FsrError as error:
        assert file.name in str(error) and file.read_text(encoding="utf-8") == text
    else:
        assert result.report.exists() and fsr.export(work, "json").exists()
        assert file.name == "report.md" or not any(finding.problem for finding in fsr.verify(work))


@pytest.mark.parametrize(
    "name", ["knowledge_base", "sources", ".fsr/trace.jsonl", "report.md", "report.html"]
)
def test_no_link_leads_a_write_out_of_the_workspace(tmp_path, name):
    run(tmp_path, words=100, rounds=1, write=False)
    (outside := tmp_path / "outside").mkdir()
    if (link := tmp_path / "work" / name).exists():
        link.rename(tmp_path / "old")
    link.symlink_to(outside if "." not in name else outside / "file")
    with pytest.raises(WorkspaceError, match="outside the workspace"):
        run(tmp_path, documents=DOCUMENTS, rounds=3)
    assert not list(outside.iterdir())
