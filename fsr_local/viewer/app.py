"""The app's pages and actions."""

import mimetypes
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import ChoiceLoader, PackageLoader

from fsr_local import formats, paths
from fsr_local.api import library, reports
from fsr_local.api.engines import Engines
from fsr_local.api.jobs import Job, Jobs
from fsr_local.api.workspace import State, contents, status
from fsr_local.errors import FsrError, UsageError, explained
from fsr_local.formats.page import page, templates
from fsr_local.settings import Settings
from fsr_local.viewer.markdown import rendered
from fsr_local.workspace.files import TODOS, Workspace

Form = Mapping[str, str]
_HITS = 20


@dataclass(frozen=True)
class Reply:
    body: bytes
    status: int = 200
    kind: str = "text/html"
    headers: dict[str, str] = field(default_factory=dict)


class App:
    """`settings` hold the options that the form does not ask for, and the form's defaults."""

    def __init__(self, settings: Settings, engines: Engines | None = None) -> None:
        self._settings, self._engines, self.jobs = settings, engines, Jobs(engines)
        shared = templates()
        assert shared.loader
        self._templates = shared.overlay(loader=ChoiceLoader([PackageLoader(__package__), shared.loader]))

    def answer(self, posted: bool, path: list[str], form: Form, base: str) -> Reply:
        """`base` is the address that every link starts with."""
        try:
            made = self._act(path, form) if posted else self._view(path, form)
        except (FsrError, OSError) as error:
            made = "error", {"message": explained(error), "code": 400}
        if isinstance(made, Reply):
            return made
        if isinstance(made, Path):
            return Reply(b"", 303, headers={"Location": f"{base}w/{quote(made.name)}"})
        name, values = made
        text = self._templates.get_template(f"{name}.html").render(values, base=base)
        return Reply(text.encode(errors="replace"), values.get("code", 200))

    def _view(self, path: list[str], form: Form) -> Reply | tuple[str, dict[str, Any]]:
        match path:
            case [""]:
                return "home", {"settings": self._settings, "studies": self._studies()}
            case ["search"]:
                query = form.get("query", "")
                return "search", {
                    "query": query,
                    "hits": library.search(query, limit=_HITS) if query.strip() else None,
                }
            case ["w", name]:
                return "workspace", self._state(name)
            case ["w", name, "live"]:
                return "live", self._state(name)
            case ["w", name, "report"]:
                return Reply(
                    page(reports.read_paper(self._open(name), shared=False)).encode(errors="replace")
                )
            case ["w", name, "export", to] if to in formats.FORMATS:
                saving = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}.{to}"}
                body = formats.render(reports.read_paper(self._open(name), shared=True), to)
                return Reply(body, 200, mimetypes.types_map.get(f".{to}", "application/octet-stream"), saving)
            case ["w", name, "file", *parts] if (file := "/".join(parts)) in self._open(name).list("."):
                return "file", {"name": name, "path": file, **rendered(self._open(name).read(file), file)}
        return "error", {"message": "There is no such page.", "code": 404}

    def _act(self, path: list[str], form: Form) -> Path | tuple[str, dict[str, Any]]:
        match path:
            case ["start"]:
                docs = [line.strip() for line in form.get("docs", "").splitlines() if line.strip()]
                if not (docs or "web" in form):
                    raise UsageError("Name a folder, or tick the web.")
                asked = replace(
                    self._settings, question=form.get("question", ""), docs=docs, web="web" in form
                )
                sized = asked.updated(words=_number(form, "words"), rounds=_number(form, "rounds"))
                sized = replace(sized, offline=sized.offline or "offline" in form)
                return self.jobs.start(sized, "review" in form).workspace
            case ["w", name, "resume"]:
                return self.jobs.resume(self._root(name), _number(form, "rounds"), self._settings).workspace
            case ["w", name, "stop"] if job := self._job(name):
                job.cancel.set()
                return job.workspace
            case ["w", name, "plan"] if (job := self._job(name)) and job.phase == "in review":
                self._open(name).write(TODOS, form.get("plan", "").replace("\r\n", "\n"))
                job.phase = "running"
                job.approved.set()
                return job.workspace
            case ["w", name, "ask"]:
                question, offline = form.get("question", ""), self._settings.offline or None
                answer = reports.ask(self._root(name), question, offline=offline, engines=self._engines)
                return "answer", {"name": name, "question": question, "paper": answer.paper}
        raise UsageError("That cannot be done now. Go back, and load the page again.")

    def _studies(self) -> list[tuple[str, State | None, Job | None]]:
        """The newest first."""
        folders = sorted(paths.workspaces().glob("*/"), key=lambda folder: -folder.stat().st_mtime)
        found = [(folder.name, _status(folder), self.jobs.all.get(folder.resolve())) for folder in folders]
        return [(name, state, job) for name, state, job in found if state or job]

    def _state(self, name: str) -> dict[str, Any]:
        root, job = self._root(name), self._job(name)
        active = bool(job and not job.ended.is_set())
        state = _status(root) if job else status(root)
        plan = self._open(name).read(TODOS) if job and job.phase == "in review" else None
        return {
            "name": name,
            "job": job,
            "active": active,
            "state": state,
            "plan": plan,
            "held": state and contents(root),
        }

    def _root(self, name: str) -> Path:
        return Workspace.named(name).root

    def _open(self, name: str) -> Workspace:
        return Workspace.open(self._root(name))

    def _job(self, name: str) -> Job | None:
        return self.jobs.all.get(self._root(name))


def _status(folder: Path) -> State | None:
    with suppress(FsrError):
        return status(folder)
    return None


def _number(form: Form, name: str) -> int | None:
    try:
        return int(form[name]) if name in form else None
    except ValueError as error:
        raise UsageError(f"{name} must be a whole number.") from error
