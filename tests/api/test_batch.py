import os
import signal
import threading
import time

import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster

import fsr_local as fsr
from fsr_local.api.batch import read_questions
from fsr_local.cli import main
from fsr_local.errors import UsageError
from fsr_local.llm import llama
from tests.agents.scripted import Scripted, folder

QUESTIONS = [
    "How are lithium batteries recycled?",
    "What are the risks of battery recycling?",
    "What is black mass?",
]


def test_one_model_serves_all_a_failure_stops_nothing_and_a_second_call_does_no_work(
    tmp_path, models, monkeypatch
):
    made = []

    class Counted(Scripted):
        def __init__(self, path):
            super().__init__()
            made.append(self)

        def close(self):
            pass

    monkeypatch.setattr(llama, "LlamaEngine", Counted)
    lines = ["# Batteries", QUESTIONS[0], "", "Who wrote operas in Venice?", QUESTIONS[1], QUESTIONS[0]]
    (tmp_path / "questions").write_text("\n".join(lines), encoding="utf-16", newline="\r\n")
    command = [
        "batch",
        tmp_path / "questions",
        "--docs",
        folder(tmp_path / "docs"),
        "--model",
        "smollm2-135m",
    ]
    for calls in (1, 2):
        done = CliRunner().invoke(main, [*map(str, command), "--words", "100"])
        assert done.exit_code == 1 and len(made) == calls
        assert [line.endswith("report.md") for line in done.stdout.splitlines()] == [True, False, True]
    assert made[0].requests and not made[1].requests


def test_a_bad_line_is_named_before_any_work(tmp_path):
    (tmp_path / "questions").write_text("Why?\n???\n")
    with pytest.raises(UsageError, match="line 2"):
        read_questions(tmp_path / "questions", fsr.Settings(""))


def test_a_cluster_loses_a_worker_and_still_delivers_every_report(tmp_path, models):
    docs, out = [str(folder(tmp_path / "docs"))], tmp_path / "out"
    questions = [
        fsr.Settings(each, docs, words=100, rounds=1, model="smollm2-135m", offline=True)
        for each in QUESTIONS
    ]
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        victim = next(iter(client.run(os.getpid).values()))
        for nanny in cluster.workers.values():
            nanny.process.on_exit = None  # A lost worker stays lost.

        def kill():
            deadline = time.monotonic() + 120
            while len(list(out.glob("*/todos.md"))) < 2 and time.monotonic() < deadline:
                time.sleep(0.02)
            os.kill(victim, signal.SIGKILL)

        threading.Thread(target=kill).start()
        outcomes = list(fsr.batch(questions, out, scheduler=cluster.scheduler_address))
        assert len(client.nthreads()) == 1
    assert sorted((each.question, each.error) for each in outcomes) == sorted(
        (each, "") for each in QUESTIONS
    )
    assert not any(finding.problem for each in outcomes for finding in fsr.verify(each.workspace))
    assert fsr.holdings().folders[0].documents == 3
