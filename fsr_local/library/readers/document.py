"""What a reader gives back."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Document:
    """Text in the form that `text.blocks` describes. What the file does not state is empty.

    `gaps` names the parts that gave no text, such as scanned pages or a locked attachment, with the reason.
    """

    text: str
    title: str = ""
    author: str = ""
    date: str = ""
    gaps: tuple[str, ...] = ()


class UnreadableError(Exception):
    """A file yields no text. The message gives the reason, and the remedy where there is one."""
