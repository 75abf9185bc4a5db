"""Kills each long job at seeded moments, and runs it again. FSR_KILLS sets the number for each job."""

import multiprocessing
import os
import random
import sqlite3
import time
from contextlib import closing

import pytest

import fsr_local as fsr
from fsr_local.api.engines import Given
from fsr_local.llm import catalogue
from tests.agents.scripted import DOCUMENTS, QUESTION, Scripted, folder, problems, records
from tests.llm.loopback_hub import serving
from tests.web.loopback import article

KILLS = int(os.environ.get("FSR_KILLS", "3"))
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload([__name__, "fsr_local.api.research", "fsr_local.web.client", "sqlite_utils"])


def job_in_child(environment, begun, job, arguments):
    os.environ.clear()
    os.environ.update(environment)
    begun.set()
    job(*arguments)


@pytest.fixture
def killed(tmp_path, monkeypatch):
    """Yields a fresh folder, with its own FSR_HOME, after each kill that found the job still running."""

    def attempt(name, job, arguments, seconds):
        (root := tmp_path / name).mkdir()
        monkeypatch.setenv("FSR_HOME", str(root / "home"))
        begun = PROCESSES.Event()
        child = PROCESSES.Process(
            target=job_in_child, args=(dict(os.environ), begun, job, (root, *arguments))
        )
        child.start()
        assert begun.wait(60)
        began = time.monotonic()
        child.join(seconds)
        child.kill()
        child.join()
        assert child.exitcode <= 0
        return root, child.exitcode < 0, time.monotonic() - began

    def kills(job, *arguments):
        dice, done = random.Random(job.__name__), 0
        *_, usual = attempt("whole", job, arguments, 120)
        for number in range(10 * KILLS):
            root, hit, took = attempt(str(number), job, arguments, dice.random() * usual)
            usual = usual if hit else took
            if hit:
                job(root, *arguments)
                yield root
                if (done := done + 1) == KILLS:
                    return
        pytest.fail("The job ended too soon to be killed.")

    return kills


def is_sound(home):
    for file in home.glob("*.db"):
        with closing(sqlite3.connect(file)) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            if file.name == "library.db":
                db.execute("INSERT INTO ranking (ranking, rank) VALUES ('integrity-check', 1)")
    return True


def researching(root, docs):
    fsr.research(fsr.Settings(QUESTION, [str(docs)], words=300), root / "work", engines=Given(Scripted()))


def test_research(killed, tmp_path, models):
    for root in killed(researching, folder(tmp_path / "docs")):
        texts = [
            claim["text"] for claim in records(root, "claims.jsonl") if claim["section"] != "(takeaways)"
        ]
        assert len(texts) == len(set(texts)) > 8 and problems(root) == []
        assert fsr.status(root / "work").report and (root / "work/report.html").exists()
        assert not list((root / "work").rglob("*.draft")) and is_sound(root / "home")


def indexing(root, docs):
    fsr.index(docs)


def test_indexing(killed, tmp_path):
    paragraphs = "\n\n".join(f"## Part {n}\n\nThe deck was inspected {n} times." for n in range(60))
    docs = folder(tmp_path / "docs", {f"{n}.md": f"# Bridge b{n}\n\n{paragraphs}" for n in range(120)})
    for root in killed(indexing, docs):
        assert fsr.holdings().folders[0].documents == 120 and is_sound(root / "home")
        assert fsr.search("b77", limit=1)[0].path.name == "77.md"


def caching(root, urls):
    fsr.cache(urls)


def test_caching(killed, serve):
    site = serve(
        {f"/{n}": article(f"{DOCUMENTS['risks.md']}\n\nThe yard is called y{n}.") for n in range(20)}
    )
    for root in killed(caching, [site.url + path for path in site.routes]):
        assert len(fsr.holdings().pages) == 20 and is_sound(root / "home")
        assert fsr.search("y17", limit=1)[0].url == f"{site.url}/17"


def downloading(root):
    fsr.pull_model("qwen3-4b")


def test_downloads(killed, monkeypatch):
    model, content = catalogue.MODELS["qwen3-4b"], random.Random(0).randbytes(30_000_000)
    with serving(monkeypatch) as hub:
        hub.add_small_models()
        hub.add(*model.gguf, content)
        for _ in killed(downloading):
            assert model.path.read_bytes() == content
            assert [each.state for each in fsr.list_models() if each.state != "absent"] == ["on disk"] * 4
            model.path.unlink()
