"""Write and score a report for each task. Workspaces that are already in OUT are scored as they stand."""

import shutil
import sys
from pathlib import Path
from statistics import mean
from typing import Any

from evaluation import Evaluation, Task, parser, show, timed

import fsr_local as fsr
from fsr_local.api.engines import Given
from fsr_local.llm.engine import Request, Usage
from fsr_local.settings import Settings
from fsr_local.workspace.files import Workspace
from fsr_local.workspace.notes import KnowledgeBase
from fsr_local.workspace.sources import Archive


class Ranker:
    """In the model's place: asks no questions, and keeps the top of each shortlist."""

    usage, context, parameters, width = Usage(), 10**6, 0, 1

    def count(self, text: str) -> int:
        return 0

    def complete(self, request: Request) -> dict[str, Any] | None:
        tools = {each["properties"]["tool"]["const"]: each["properties"] for each in request.schema["anyOf"]}
        if "note" in tools:
            return {"tool": "note", "keep": list(range(1, tools["note"]["keep"]["minItems"] + 1))}
        return None


def evidence(folder: Path, rounds: int = sys.maxsize) -> str:
    """A knowledge base's quotations up to a round, the earlier rounds first."""
    workspace = Workspace.open(folder)
    notes = KnowledgeBase(workspace, Archive(workspace)).notes.values()
    return "\n".join(item.text for note in notes if note.round <= rounds for item in note.evidence)


def report(evaluation: Evaluation, task: Task) -> dict[str, float]:
    folder, unasked = evaluation.out / "reports" / task.id, evaluation.out / "unasked" / task.id
    seconds = {} if (folder / "report.md").exists() else {"seconds": timed(task.command(folder))}
    figures = evaluation.score(task, (folder / "report.md").read_text(encoding="utf-8"))
    figures["unverified"] = sum(bool(finding.problem) for finding in fsr.verify(folder))
    settings = Settings(task.labels["question"], [str(task.docs)], words=task.labels["words"])
    fsr.research(settings, unasked, write=False, engines=Given(Ranker()))
    for name, workspace in (("agent_notes", folder), ("ranker_notes", unasked)):
        figures[name] = evaluation.score(task, evidence(workspace))["coverage"]
    show(task=task.id, **figures, **seconds)
    return figures


def rounds(evaluation: Evaluation, task: Task) -> None:
    """A run of fewer rounds is the start of a run of five."""
    folder, written = evaluation.out / "more" / task.id, evaluation.out / "reports" / task.id
    if written.exists() and not folder.exists():
        shutil.copytree(written, folder)
    timed(task.command(folder, "--rounds", "5", verb="gather"))
    for count in (1, 3, 5):
        figures = evaluation.score(task, evidence(folder, count), words=sys.maxsize)
        show(task=task.id, rounds=count, coverage=figures["coverage"], words=figures["words"])


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--tasks", nargs="+", help="by default all")
    options.add_argument("--rounds", action="store_true", help="score the notes of 1, 3 and 5 rounds instead")
    arguments = options.parse_args()
    evaluation = Evaluation(arguments)
    groups: dict[str, list[dict[str, float]]] = {}
    for task in (evaluation.tasks[name] for name in arguments.tasks or evaluation.tasks):
        if arguments.rounds:
            rounds(evaluation, task)
        else:
            groups.setdefault(task.group, []).append(report(evaluation, task))
    for group, rows in groups.items():
        show(group=group, tasks=len(rows), **{key: mean(float(row[key]) for row in rows) for key in rows[0]})


if __name__ == "__main__":
    main()
