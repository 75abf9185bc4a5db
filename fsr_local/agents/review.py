"""The Builder's view of its own work at the end of a round."""

from pathlib import PurePosixPath

from fsr_local.agents.sifting import specificity
from fsr_local.agents.study import Study
from fsr_local.agents.tools import is_placeholder
from fsr_local.text.markdown import escape
from fsr_local.workspace.control import read_todos
from fsr_local.workspace.files import INDEX

_VAGUE = 0.6


def self_check(study: Study, uncovered: list[str]) -> list[str]:
    """Six questions, each answered with what fails it. `uncovered` are themes that no note holds."""
    todos, notes = read_todos(study.workspace), study.knowledge.notes.values()
    questions = {todo.question for todo in todos}
    asked = study.meaning.terms(study.settings.question)
    topics = study.knowledge.topics.items()
    checks = {
        "All todos are complete": [todo.question for todo in todos if todo.status != "COMPLETE"],
        "Folders match the topic tree": [
            name for name, held in topics if not any(n.question in questions for n in held)
        ],
        "No name is a placeholder": [n.path for n in notes if is_placeholder(PurePosixPath(n.path).stem)],
        "Every note cites a source": [note.path for note in notes if note.unfounded or not note.evidence],
        "No fair question is left": [*unanswered(study), *uncovered],
        "Notes hold specifics": [
            n.path for n in notes if all(specificity(e, asked) < _VAGUE for e in n.evidence)
        ],
    }
    return [
        f"{check}: " + (f"no ({'; '.join(faults)})" if faults else "yes") for check, faults in checks.items()
    ]


def unanswered(study: Study) -> list[str]:
    """The todos that were worked and yielded nothing."""
    done = [todo.question for todo in read_todos(study.workspace) if todo.status == "COMPLETE"]
    return [question for question in dict.fromkeys(done) if not study.knowledge.answering(question)]


def write_index(study: Study) -> None:
    lines = [f"# {escape(study.settings.question)}", "", "## Breakdown", ""]
    lines += [f"{'  ' * todo.nested}- {escape(todo.question)}" for todo in read_todos(study.workspace)]
    lines += ["", "## Topics", ""]
    for topic, notes in study.knowledge.topics.items():
        lines += [
            f"- {escape(topic)}/",
            *(f"  - [{escape(n.headline or n.question)}](<{n.path}>)" for n in notes),
        ]
    study.workspace.write(INDEX, "\n".join(lines) + "\n")
