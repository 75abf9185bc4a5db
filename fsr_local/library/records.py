"""What the library hands out."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Source:
    """A document as it was read. `hash` is the SHA-256 of `text` in UTF-8."""

    path: Path
    title: str
    author: str
    date: str
    hash: str
    language: str
    text: str


@dataclass(frozen=True)
class Hit:
    """A passage: `text` is the source's text from `start` to `end`. Scores compare within one search."""

    source: int
    path: Path
    title: str
    start: int
    end: int
    text: str
    headings: tuple[str, ...]
    page: str
    score: float


@dataclass(frozen=True)
class Skipped:
    path: Path
    reason: str


@dataclass(frozen=True)
class Indexed:
    """How an update went, in files. `left_out` counts the files and folders that a rule kept out."""

    folder: Path
    read: int
    unchanged: int
    removed: int
    left_out: int
    skipped: tuple[Skipped, ...]
    partial: tuple[Skipped, ...]
    """Files that were read but for some part, such as a scanned page or a locked attachment."""

    @property
    def documents(self) -> int:
        return self.read + self.unchanged


@dataclass(frozen=True)
class Folder:
    path: Path
    documents: int
    skipped: int
    exclude: tuple[str, ...]


@dataclass(frozen=True)
class Forgotten:
    """`workspaces` still hold copies. `within` is a folder above, whose next update brings it all back."""

    documents: int
    workspaces: tuple[Path, ...]
    within: Path | None
