"""Time whole runs, side by side with another tool if one is given. Needs a POSIX system and an empty OUT."""

import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

from evaluation import Evaluation, Task, fsr, parser, show, timed

TASKS = ("q00", "q04", "t1001", "m1")


def ours(evaluation: Evaluation, task: Task, name: str, *options: str) -> tuple[float, float]:
    folder, started = evaluation.out / name / task.id, time.perf_counter()
    if folder.exists():
        sys.exit(f"{folder} is left from an earlier run. Delete it.")
    run = subprocess.Popen(
        task.command(folder, *options), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    peak = os.wait4(run.pid, 0)[2].ru_maxrss / 1e6
    return scored(evaluation, task, name, folder / "report.md", time.perf_counter() - started, peak_gb=peak)


def theirs(evaluation: Evaluation, task: Task, peer: str) -> tuple[float, float]:
    """The peer prints one JSON line, whose `index_s` is not counted."""
    report = evaluation.out / "peer" / f"{task.id}.md"
    asked = [str(task.docs), task.labels["question"], str(report), "--words", str(task.labels["words"])]
    done = subprocess.run([*shlex.split(peer), *asked], capture_output=True, text=True, check=True)
    line = json.loads(done.stdout)
    return scored(evaluation, task, "peer", report, line["wall_s"] - line["index_s"])


def scored(
    evaluation: Evaluation, task: Task, name: str, report: Path, seconds: float, **more: float
) -> tuple[float, float]:
    figures = evaluation.score(task, report.read_text(encoding="utf-8"))
    show(run=name, task=task.id, seconds=seconds, **figures, **more)
    return seconds, figures["words"]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--peer", help='a command that takes DOCS "QUESTION" OUT.md --words N')
    options.add_argument("--one-round", action="store_true", help="time runs of one round too")
    arguments = options.parse_args()
    evaluation = Evaluation(arguments)
    runs: dict[str, list[tuple[float, float]]] = {}
    for task in (evaluation.tasks[name] for name in TASKS):
        runs.setdefault("reports", []).append(ours(evaluation, task, "reports"))
        if arguments.one_round:
            runs.setdefault("one-round", []).append(ours(evaluation, task, "one-round", "--rounds", "1"))
        if arguments.peer:
            runs.setdefault("peer", []).append(theirs(evaluation, task, arguments.peer))
    for name, rows in runs.items():
        seconds, words = map(sum, zip(*rows, strict=True))
        show(run=name, seconds=seconds, words=words, seconds_per_word=seconds / words)

    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            show(
                beside_a_busy_process=ours(evaluation, evaluation.tasks["q04"], "busy")[0]
                / runs["reports"][1][0]
            )
        finally:
            busy.kill()
    click = min(timed([sys.executable, "-c", "import click"]) for _ in range(20))
    for command in (fsr("--help"), fsr("status", str(evaluation.out / "reports" / "t1001"))):
        show(command=command[3], times_import_click=min(timed(command) for _ in range(20)) / click)


if __name__ == "__main__":
    main()
