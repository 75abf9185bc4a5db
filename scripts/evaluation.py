"""The tasks and the scorer that the report benchmarks share. The data is not part of this project."""

import argparse
import json
import runpy
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Task:
    id: str
    group: str
    docs: Path
    labels: dict[str, Any]

    def command(self, workspace: Path, *options: str, verb: str = "research") -> list[str]:
        asked = [self.labels["question"], "--docs", str(self.docs), "--words", str(self.labels["words"])]
        return fsr(verb, *asked, "--workspace", str(workspace), "--offline", *options)


class Evaluation:
    """Unpacks and indexes the documents under `out`."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.out: Path = arguments.out.absolute()
        scorer = self._scorer = runpy.run_path(str(arguments.evaluation / "score.py"))
        self._corpus = cache(scorer["Corpus"])
        self.tasks: dict[str, Task] = {}
        for group, count in (("questions", 10), ("topics", 6), ("manual", 6)):
            docs = arguments.manual.absolute() if group == "manual" else self.out / group
            if not docs.exists():
                scorer["main"](["unpack", str(arguments.evaluation / group / "docs.jsonl"), str(docs)])
            timed(fsr("index", str(docs)))
            for row in scorer["rows"](arguments.evaluation / group / "tasks.jsonl")[:count]:
                self.tasks[row["id"]] = Task(row["id"], group, docs, row)

    def score(self, task: Task, report: str, **changes: int) -> dict[str, float]:
        return self._scorer["score"](report, task.labels | changes, self._corpus(task.docs))


def parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("evaluation", type=Path, help="holds score.py, questions/, topics/ and manual/")
    parser.add_argument("manual", type=Path, help="html/_sources of Debian's python3.11-doc")
    parser.add_argument("out", type=Path, help="for the documents and workspaces")
    return parser


def fsr(*arguments: str) -> list[str]:
    return [sys.executable, "-m", "fsr_local", *arguments]


def timed(command: list[str]) -> float:
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
    return time.perf_counter() - started


def show(**figures: object) -> None:
    rounded = {key: round(value, 3) if isinstance(value, float) else value for key, value in figures.items()}
    print(json.dumps(rounded), flush=True)
