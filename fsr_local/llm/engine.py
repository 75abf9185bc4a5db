"""What the agents ask of a language model."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol

Schema = dict[str, Any]

LARGE_MODEL = 3_000_000_000
"""From this many parameters on, a model gets a larger context and larger budgets."""


def context_for(parameters: int) -> int:
    """Episodes are short, and a cache costs up to 0.2 GB per 1,000 tokens whatever a model declares."""
    return 4096 if parameters >= LARGE_MODEL else 2560


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    """One call. `preamble` is the part that many calls share, so an engine need read it only once."""

    preamble: tuple[Message, ...]
    messages: tuple[Message, ...]
    schema: Schema
    max_tokens: int


@dataclass
class Usage:
    """The work done so far. Tokens that were already in the cache are not `read`."""

    read: int = 0
    written: int = 0
    reading_seconds: float = 0.0
    writing_seconds: float = 0.0


class Engine(Protocol):
    usage: Usage
    context: int
    """Tokens that a prompt and its reply may take together."""
    parameters: int
    width: int
    """How many requests it can serve at once."""

    def count(self, text: str) -> int:
        """The length of the text in tokens."""

    def complete(self, request: Request) -> dict[str, Any] | None:
        """The model's reply, which always fits the request's schema. None if it gave no such reply."""
