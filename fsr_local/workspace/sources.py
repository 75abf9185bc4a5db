"""The workspace's own copies of the sources that it cites."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from fsr_local.library import Source
from fsr_local.text.markdown import front_matter, split_front_matter
from fsr_local.workspace.files import SOURCES, Origin, Workspace
from fsr_local.workspace.names import free_name


@dataclass(frozen=True)
class Copy:
    """A source as archived at `path`. Its text starts after `header_lines`."""

    path: str
    source: Source
    origin: Origin
    header_lines: int

    def line_of(self, offset: int) -> int:
        return self.header_lines + self.source.text.count("\n", 0, offset) + 1

    def offset_of(self, line: int) -> int:
        rest = self.source.text.split("\n", max(0, line - self.header_lines - 1))[-1]
        return len(self.source.text) - len(rest)


class Archive:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.copies: dict[str, Copy] = {}
        self.altered: list[str] = []
        """Copies whose text no longer has the hash that it was archived with. They are not evidence."""
        self.on_keep: Callable[[Source], None] = lambda source: None
        """Told of each source just before it is copied."""
        self._by_hash: dict[str, Copy] = {}
        for path in workspace.list(SOURCES):
            self._load(path, workspace.read(path))

    def copy_of(self, source: Source) -> Copy:
        return self._by_hash[source.hash]

    def keep(self, source: Source, origin: Origin) -> Copy:
        if source.hash not in self._by_hash:
            self.on_keep(source)
            name = free_name(title_of(source), lambda name: self._workspace.exists(f"{SOURCES}/{name}.md"))
            fields = {"title": source.title, "author": source.author, "date": source.date, "origin": origin}
            fields |= {"location": source.location, "kind": source.kind, "fetched": source.fetched}
            fields |= {"language": source.language, "sha256": source.hash}
            path, text = f"{SOURCES}/{name}.md", front_matter(fields) + source.text
            self._workspace.write(path, text)
            self._load(path, text)
        return self.copy_of(source)

    def _load(self, path: str, markdown: str) -> None:
        fields, text = split_front_matter(markdown)
        digest = hashlib.sha256(text.encode()).hexdigest()
        if digest != fields.get("sha256"):
            self.altered.append(path)
            return
        source = Source(
            location=fields.get("location", ""),
            title=fields.get("title", ""),
            author=fields.get("author", ""),
            date=fields.get("date", ""),
            hash=digest,
            language=fields.get("language", "en"),
            text=text,
            kind=fields.get("kind", ""),
            fetched=fields.get("fetched", ""),
        )
        origin: Origin = "web" if fields.get("origin") == "web" else "private"
        header_lines = markdown.count("\n", 0, len(markdown) - len(text))
        self.copies[path] = self._by_hash[digest] = Copy(path, source, origin, header_lines)


def title_of(source: Source) -> str:
    return source.title or Path(source.location).stem
