"""What a long job tells whoever watches it."""

from collections.abc import Callable
from dataclasses import dataclass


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


Event = Notice | Counted | Progress
Listener = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The listener for a job that nobody watches."""
