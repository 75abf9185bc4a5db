"""What a long job tells whoever watches it."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from fsr_local.errors import CancelledError


@dataclass(frozen=True)
class Notice:
    """Something that the user should read."""

    text: str


@dataclass(frozen=True)
class Counted:
    """A job of known size, such as a download or indexing. It is over when `done` reaches `total`."""

    label: str
    done: int
    total: int


@dataclass(frozen=True)
class Progress:
    """Where the research stands. `stage` names the round or section, `task` its todo or heading."""

    stage: str
    task: str
    sources: int
    notes: int
    tokens_per_second: float
    seconds_left: float | None


@dataclass(frozen=True)
class Waiting:
    """Nothing is new. It comes between steps and during waits, where a job can be cancelled."""


Event = Notice | Counted | Progress | Waiting
Listener = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The listener for a job that nobody watches."""


def cancellable(listener: Listener, cancel: threading.Event | None) -> Listener:
    """A listener that ends the job at its next event once `cancel` is set."""

    def hear(event: Event) -> None:
        if cancel and cancel.is_set():
            raise CancelledError("Stopped. Finished work is kept.")
        listener(event)

    return hear
