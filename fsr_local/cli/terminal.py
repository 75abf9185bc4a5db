"""Events and results, as a terminal shows them."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from typing import Any

import click

from fsr_local.events import Counted, Event, Listener, Notice, Progress

# A document must not be able to move the cursor or retitle the window.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_DISPLAYS: list[Any] = []


def emit(text: str, *, err: bool = False) -> None:
    """Print a line that may hold text from a document."""
    click.echo(_CONTROL.sub(" ", text), err=err)


def emit_json(record: object) -> None:
    import json

    emit(json.dumps(record, default=lambda value: vars(value) if is_dataclass(value) else str(value)))


@contextmanager
def paused() -> Iterator[None]:
    """Give the terminal to a prompt or an editor."""
    for display in _DISPLAYS:
        display.stop()
    yield
    for display in _DISPLAYS:
        display.start()


@contextmanager
def watching() -> Iterator[Listener]:
    """A listener that shows events on standard error: live on a terminal, else a line for each change."""
    with _live() if sys.stderr.isatty() else _lines() as listener:
        yield listener


def _figures(event: Progress) -> str:
    parts = [f"{event.sources} sources", f"{event.notes} notes"]
    if event.tokens_per_second:
        parts.append(f"{event.tokens_per_second:.0f} tokens/s")
    if (left := event.seconds_left) is not None:
        parts.append(f"about {left / 60:.0f} min left" if left > 90 else f"about {left:.0f} s left")
    return ", ".join(parts)


@contextmanager
def _lines() -> Iterator[Listener]:
    last: object = None

    def show(event: Event) -> None:
        nonlocal last
        match event:
            case Notice(text):
                emit(text, err=True)
            case Counted(label, done, total) if last != (step := (label, 4 * done // max(total, 1))):
                last = step
                emit(f"{label}: {100 * done // max(total, 1)}%", err=True)
            case Progress(stage, task) if last != (stage, task):
                last = (stage, task)
                emit(f"{stage}: {task} ({_figures(event)})", err=True)

    yield show


@contextmanager
def _live() -> Iterator[Listener]:
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    display = progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=2,
    )
    tasks: dict[str, progress.TaskID] = {}
    last = ""

    def update(key: str, text: str, done: int = 0, total: int | None = None) -> None:
        if key not in tasks:
            tasks[key] = display.add_task("", total=total)
        display.update(tasks[key], description=_CONTROL.sub(" ", text), completed=done, total=total)

    def show(event: Event) -> None:
        nonlocal last
        match event:
            case Notice(text):
                console.print(_CONTROL.sub(" ", text), soft_wrap=True)
            case Counted(label, done, total):
                update(label, label, done, total)
                if done >= total:
                    display.remove_task(tasks.pop(label))
            case Progress(stage, task):
                if last != (line := f"{stage}: {task}"):
                    last = line
                    show(Notice(line))
                update("", _figures(event))

    _DISPLAYS.append(display)
    try:
        with display:
            yield show
    finally:
        _DISPLAYS.remove(display)
