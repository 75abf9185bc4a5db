import importlib
import sys

import psutil
import pytest

from fsr_local.errors import LibraryError
from fsr_local.library import pool

PARSER = """
import os, re
from fsr_local.library.readers import Document

def read(path, passwords):
    os.write(1, b"noise from a parser")
    if path.name == "crash":
        os._exit(9)
    if path.name == "hang":
        re.match("(a*)*b", "a" * 99)
    if path.name == "raise":
        raise RecursionError("deep")
    return Document(f"This is the text that came with {passwords}.")
"""


@pytest.fixture
def read(tmp_path, monkeypatch):
    (tmp_path / "moody_parser.py").write_text(PARSER)
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("moody_parser").read
    del sys.modules["moody_parser"]


def jobs(*names):
    return [pool.Job(name, 0, "") for name in names]


def test_a_parser_that_crashes_or_raises_costs_one_file(read):
    results = {
        job.path: reading for job, reading in pool.read_all(jobs("a", "crash", "raise", "b"), read, ["pw"])
    }
    assert "crashed" in results["crash"].problem
    assert "RecursionError" in results["raise"].problem
    assert "pw" in results["a"].passages[0][2]
    assert results["b"].hash == results["a"].hash


def test_a_parser_that_hangs_costs_one_file(read, monkeypatch):
    monkeypatch.setattr(pool, "SECONDS_PER_FILE", 0.2)
    work = [pool.Job("hang", 0, ""), pool.Job("after", 10**6, "")]
    problems = {job.path: reading.problem for job, reading in pool.read_all(work, read, [])}
    assert "still unread after" in problems["hang"]
    assert problems["after"] == ""


def test_stopping_early_leaves_no_process(read):
    before = psutil.Process().children()
    results = pool.read_all(jobs("a", "hang", "b"), read, [])
    next(results)
    results.close()
    assert psutil.Process().children() == before


def test_a_worker_that_cannot_start_blames_no_file(read, tmp_path):
    (tmp_path / "moody_parser.py").write_text("raise ImportError")
    with pytest.raises(LibraryError, match="did not start"):
        list(pool.read_all(jobs("a"), read, []))
