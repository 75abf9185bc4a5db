"""What the library hands out."""

import re
from dataclasses import dataclass
from pathlib import Path

_ADDRESS = re.compile(r"(?:https?|zim)://", re.I)


def is_address(location: str) -> bool:
    return bool(_ADDRESS.match(location))


@dataclass(frozen=True)
class Source:
    """A document as it was read. `location` is its path or address, `hash` the SHA-256 of `text` in UTF-8.

    Only a web page has a `kind`, such as "paper" or "forum", and the day on which it was `fetched`.
    """

    location: str
    title: str
    author: str
    date: str
    hash: str
    language: str
    text: str
    kind: str = ""
    fetched: str = ""


@dataclass(frozen=True)
class Hit:
    """A passage: `text` is the source's text from `start` to `end`. Scores compare within one search.

    It has a `path` if it is from a file, and else a `url`.
    """

    source: int
    path: Path | None
    url: str | None
    title: str
    start: int
    end: int
    text: str
    headings: tuple[str, ...]
    page: str
    score: float


@dataclass(frozen=True)
class Skipped:
    path: Path | str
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


@dataclass(frozen=True)
class Packed:
    """What a pack holds. After unpacking, `folders` are where its folders now lie."""

    pages: int
    models: tuple[str, ...]
    folders: tuple[Path, ...]
