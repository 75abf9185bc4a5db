"""Lists, downloads and deletes models."""

from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Literal

from fsr_local.events import Listener, cancellable, ignore
from fsr_local.llm import catalogue, choice, pull


@dataclass(frozen=True)
class Listed:
    name: str
    bytes: int
    state: Literal["on disk", "partial", "absent"]
    note: str
    path: Path


def list_models() -> list[Listed]:
    """The models that fsr knows, best first."""
    return [
        Listed(
            m.name,
            m.size,
            "on disk" if m.on_disk else "partial" if pull.partly_fetched(m) else "absent",
            m.note,
            m.path,
        )
        for m in catalogue.MODELS.values()
    ]


def pull_model(name: str | None = None, *, listener: Listener = ignore, cancel: Event | None = None) -> Path:
    """Download a model, or without a name the one that suits this machine."""
    listener = cancellable(listener, cancel)
    if name:
        return pull.pull(catalogue.find(name).name, listener)
    return choice.obtain(None, language="en", offline=False, listener=listener).path


def remove_model(name: str, *, listener: Listener = ignore) -> bool:
    """Delete a model and any unfinished download of it. False if there was neither."""
    return pull.remove(catalogue.find(name).name, listener)
