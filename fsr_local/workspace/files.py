"""The folder of one piece of research."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal, Self

from fsr_local import paths
from fsr_local.errors import UsageError, WorkspaceError
from fsr_local.settings import Settings

# A workspace in format 1 is one in format 2 that has no web source or setting.
FORMAT = 2
Origin = Literal["private", "web"]

INDEX, TODOS, LOGS = "index.md", "todos.md", "logs.md"
OUTLINE, REPORT, CLAIMS = "outline.md", "report.md", "claims.jsonl"
PAGE, NETWORK = "report.html", "network.md"
SOURCES, KNOWLEDGE = "sources", "knowledge_base"
_VERSION, _SETTINGS, _TRACE = ".fsr/format", ".fsr/settings.json", ".fsr/trace.jsonl"


class Workspace:
    """Paths are relative to `root`, with forward slashes, and none leads outside it."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    @classmethod
    def open(cls, root: Path) -> Self:
        workspace = cls(root)
        version = workspace.read(_VERSION).strip() if root.is_dir() else ""
        if not version:
            raise UsageError(f"{root} is not a workspace. Give the folder that `fsr research` made.")
        if not version.isdecimal():
            raise WorkspaceError(f"{root / _VERSION} is damaged. Write the line {FORMAT} into it.")
        if version not in map(str, range(1, FORMAT + 1)):
            raise WorkspaceError(
                f"{root} has format {version[:20]}, which is newer than this fsr. Upgrade fsr."
            )
        return workspace

    @classmethod
    def named(cls, name: str) -> Self:
        """The one of that name under FSR_HOME, whether or not it exists."""
        if not re.fullmatch(r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]{0,80}", name):
            raise UsageError("There is no such research.")
        return cls(paths.workspaces() / name)

    @classmethod
    def claim(cls, root: Path, question: str) -> Self:
        """The workspace for this question, whether or not it has been started. Nothing is written yet."""
        if (root / _VERSION).exists():
            workspace = cls.open(root)
            if (owner := workspace.settings.question) != question:
                raise UsageError(f"{root} belongs to the question “{owner}”. Give another --workspace.")
            return workspace
        if root.exists() and (root.is_file() or any(p.name != ".fsr" for p in root.iterdir())):
            raise UsageError(f"{root} already holds other files. Give a new or empty folder as --workspace.")
        return cls(root)

    @property
    def is_started(self) -> bool:
        return self.exists(_VERSION)

    @property
    def settings(self) -> Settings:
        try:
            return Settings(**json.loads(self.read(_SETTINGS))).checked()
        except (ValueError, TypeError, UsageError) as error:
            raise WorkspaceError(f"{self.root / _SETTINGS} is damaged. Mend it, or start again.") from error

    def configure(self, settings: Settings) -> None:
        self.write(
            _SETTINGS, json.dumps(asdict(settings.without_secrets()), ensure_ascii=False, indent=2) + "\n"
        )
        self.write(_VERSION, f"{FORMAT}\n")
        if not self.exists(".gitignore"):
            self.write(".gitignore", "# This folder holds copies of private documents.\n*\n")

    def discard_if_unused(self) -> None:
        """Remove a workspace that holds nothing but its settings."""
        if self.root.is_dir() and {path.name for path in self.root.iterdir()} == {".fsr", ".gitignore"}:
            shutil.rmtree(self.root / ".fsr")
            (self.root / ".gitignore").unlink()
            with suppress(OSError):
                self.root.rmdir()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only run in this workspace. The system frees the lock when a run is killed."""
        from filelock import FileLock, Timeout

        self.locate(".fsr").mkdir(parents=True, exist_ok=True)
        self.root.chmod(0o700)
        lock = FileLock(self.locate(".fsr/lock"), blocking=False)
        try:
            lock.acquire()
        except Timeout as error:
            raise WorkspaceError(f"Another run is using {self.root}. Wait for it, or stop it.") from error
        try:
            for draft in self.locate(".fsr").glob(".*.draft"):
                draft.unlink()
            yield
        finally:
            lock.release()

    def locate(self, path: str) -> Path:
        found = (self.root / path).resolve()
        if not found.is_relative_to(self.root):
            raise WorkspaceError(f"{path} leads outside the workspace {self.root}. Remove the link.")
        return found

    def exists(self, path: str) -> bool:
        return self.locate(path).exists()

    def list(self, folder: str) -> list[str]:
        """The Markdown files under a folder."""
        found = (path.relative_to(self.root).as_posix() for path in self.locate(folder).rglob("*.md"))
        return sorted(path for path in found if "/." not in f"/{path}")

    def read(self, path: str) -> str:
        """The file's text, or nothing if there is no such file."""
        try:
            return self.locate(path).read_text(encoding="utf-8-sig")
        except FileNotFoundError:
            return ""
        except UnicodeDecodeError as error:
            raise WorkspaceError(f"{self.root / path} is not UTF-8. Save it again as UTF-8.") from error

    def write(self, path: str, text: str) -> None:
        """Replace the file in one step, so that a killed run leaves the old text or the new."""
        target = self.locate(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        with paths.replacing(target, self.locate(".fsr")) as draft:
            draft.write_text(text, encoding="utf-8", errors="replace", newline="\n")

    def append(self, path: str, line: str) -> None:
        with self.locate(path).open("a", encoding="utf-8", errors="replace", newline="\n") as file:
            file.write(f"{line}\n")

    def trace(self, step: dict[str, Any]) -> None:
        self.append(_TRACE, json.dumps(step, ensure_ascii=False))
