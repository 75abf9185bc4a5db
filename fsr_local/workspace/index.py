"""The workspace's full-text index, which serves grep and paged reading.

Files are kept as blocks of whole lines. A page starts at the block that holds its line, and a grep opens
only the blocks that hold the pattern's trigrams. All work waits until a read or a grep needs it.
"""

import os
import re
import sqlite3
import stat
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from fsr_local.errors import UsageError, WorkspaceError
from fsr_local.workspace.patterns import Pattern, fold

T = TypeVar("T")

VERSION = 1
BLOCK_CHARS = 4000  # On the kernel docs, 1,000 and 2,000 gave the same median grep from a larger index.
WAIT_SECONDS = 120  # Another process may be indexing a large workspace.

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp TEXT, lines INTEGER) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS blocks (id INTEGER PRIMARY KEY, path TEXT, line INTEGER, UNIQUE (path, line));
CREATE TABLE IF NOT EXISTS texts (id INTEGER PRIMARY KEY, text TEXT);
CREATE TABLE IF NOT EXISTS pending (id INTEGER PRIMARY KEY); -- Blocks whose trigrams are not indexed yet.
CREATE VIRTUAL TABLE IF NOT EXISTS trigrams USING fts5(
    text, content='', detail=none, columnsize=0, tokenize='trigram case_sensitive 1'
);
PRAGMA user_version = {VERSION};
COMMIT;
"""
# Failures that a new index would not cure.
_NOT_DAMAGE = ("SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY")
# No part is empty or hidden, and the name can be stored: surrogates stand for bytes that are not UTF-8.
_COVERED = re.compile(r"(?!.*[\0\ud800-\udfff])(?:[^./][^/]*/)*[^./][^/]*\.md", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Line:
    path: str
    number: int  # From 1.
    text: str  # Without its line end. On a page, a long line comes in parts.


@dataclass(frozen=True, slots=True)
class Page:
    lines: list[Line]
    next: tuple[int, int] | None  # The line and column of the next page; None at the end of the file.
    total_lines: int


class FileIndex:
    """The Markdown files under a folder, apart from hidden ones and links. For one thread at a time."""

    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._file = self._root / ".fsr" / "index.db"
        self._db: sqlite3.Connection | None = None
        self._written: set[str] = set()
        self._scanned = False

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def refresh(self) -> None:
        """Have the next grep compare every file's size and time with the disk, as the first one does."""
        self._scanned = False

    def update(self, path: str) -> None:
        """Take note that one file was written or deleted."""
        if _COVERED.fullmatch(path):
            self._written.add(path)

    def grep(
        self,
        pattern: str,
        paths: Collection[str] | None = None,
        *,
        ignore_case: bool = False,
        fixed: bool = False,
    ) -> Iterator[Line]:
        """The lines that ripgrep would find, in path and line order, in all files or only in `paths`."""
        compiled = Pattern(pattern, ignore_case=ignore_case, fixed=fixed)
        wanted = None if paths is None else set(paths)
        return (
            Line(path, first + position, text.removesuffix("\r"))
            for path, first in self._run(partial(self._candidates, compiled.trigram_query()))
            if wanted is None or path in wanted
            for block in self._run(partial(self._block, path, first))
            for position, text in compiled.matches(block)
        )

    def read(self, path: str, line: int = 1, column: int = 0, *, chars: int) -> Page:
        """Up to `chars` characters, a line end counting as one. Only a line longer than a page is cut."""
        if line < 1 or column < 0 or chars < 1:
            raise UsageError("A page starts at line 1, column 0 or later, and holds at least one character.")
        page = self._run(partial(self._page, path, line, column, chars)) if _COVERED.fullmatch(path) else None
        if page is None:
            raise UsageError(f"The workspace has no Markdown file {path!r}. Give a path from its top folder.")
        return page

    def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Do some work, on a new index if this one turns out to be damaged."""
        try:
            try:
                return work(self._db or self._open())
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorname", "").startswith(_NOT_DAMAGE):
                    raise
                self._discard()
                return work(self._open())
        except (sqlite3.Error, OSError) as error:
            raise WorkspaceError(
                f"Cannot index {self._root}: {error}. Check its permissions and the free space, then retry."
            ) from error

    def _open(self) -> sqlite3.Connection:
        self._file.parent.mkdir(mode=0o700, exist_ok=True)
        if self._file.is_symlink():
            self._discard()
        if not self._file.exists():
            self._file.touch(mode=0o600)
        db = self._db = sqlite3.connect(self._file, timeout=WAIT_SECONDS, check_same_thread=False)
        db.create_function("fold", 1, fold, deterministic=True)
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version not in (0, VERSION):
            raise sqlite3.DatabaseError("the index is of another version")
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        if not version:
            db.executescript(_SCHEMA)
        return db

    def _discard(self) -> None:
        self.close()
        self.refresh()
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self._file}{suffix}").unlink(missing_ok=True)

    def _candidates(self, query: str | None, db: sqlite3.Connection) -> list[tuple[str, int]]:
        self._catch_up(db)
        if query is None:
            return db.execute("SELECT path, line FROM blocks ORDER BY path, line").fetchall()
        if db.execute("SELECT 1 FROM pending").fetchone():
            with db:
                db.execute(
                    "INSERT INTO trigrams (rowid, text) SELECT id, fold(text) FROM texts WHERE id IN pending"
                )
                db.execute("DELETE FROM pending")
        return db.execute(
            "SELECT path, line FROM trigrams(?) CROSS JOIN blocks ON id = trigrams.rowid ORDER BY path, line",
            [query],
        ).fetchall()

    def _block(self, path: str, first: int, db: sqlite3.Connection) -> list[str]:
        """The text of a block, unless its file has changed since the grep began."""
        self._catch_up(db)
        rows = db.execute(
            "SELECT text FROM blocks JOIN texts USING (id) WHERE path = ? AND line = ?", [path, first]
        )
        return [text for (text,) in rows]

    def _page(self, path: str, line: int, column: int, chars: int, db: sqlite3.Connection) -> Page | None:
        known = db.execute("SELECT stamp FROM files WHERE path = ?", [path]).fetchone()
        if path in self._written or (known[0] if known else None) != self._stamp(path):
            self._load(db, {path})
        total = db.execute("SELECT lines FROM files WHERE path = ?", [path]).fetchone()
        if total is None:
            return None
        lines: list[Line] = []
        for number, text in _lines_from(db, path, min(line, total[0] + 1)):
            if len(text) - column > chars or chars < 1:
                if lines:
                    return Page(lines, (number, 0), total[0])
                part = Line(path, number, text[column : column + chars])
                return Page([part], (number, column + chars), total[0])
            lines.append(Line(path, number, text[column:]))
            chars, column = chars - len(lines[-1].text) - 1, 0
        return Page(lines, None, total[0])

    def _catch_up(self, db: sqlite3.Connection) -> None:
        changed = set(self._written)
        if not self._scanned:
            changed |= {path for path, _ in set(db.execute("SELECT path, stamp FROM files")) ^ self._scan()}
        if changed:
            self._load(db, changed)
        self._scanned = True

    def _scan(self) -> set[tuple[str, str]]:
        found, folders = set(), [""]
        for folder in folders:
            with suppress(FileNotFoundError), os.scandir(self._root / folder) as entries:
                for entry in entries:
                    path = folder + entry.name
                    if entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
                        folders.append(path + "/")
                    elif entry.is_file(follow_symlinks=False) and _COVERED.fullmatch(path):
                        with suppress(FileNotFoundError):
                            found.add((path, _stamp(entry.stat())))
        return found

    def _stamp(self, path: str) -> str | None:
        """What tells one state of a file from the next; None unless it is a plain file behind no link."""
        file = self._root / path
        try:
            status = file.stat()
        except OSError:
            return None
        plain = stat.S_ISREG(status.st_mode) and file.resolve().parts == (*self._root.parts, *path.split("/"))
        return _stamp(status) if plain else None

    def _load(self, db: sqlite3.Connection, paths: set[str]) -> None:
        with db:
            db.execute("BEGIN IMMEDIATE")
            for path in sorted(paths):
                _forget(db, path)
                if stamp := self._stamp(path):
                    db.execute("INSERT INTO files VALUES (?, ?, ?)", [path, stamp, self._split(db, path)])
        self._written -= paths

    def _split(self, db: sqlite3.Connection, path: str) -> int:
        """Store a file's blocks, and count its lines."""
        count = 0
        with (self._root / path).open(encoding="utf-8-sig", errors="replace", newline="\n") as file:
            while text := file.read(BLOCK_CHARS) + file.readline():
                text = text.removesuffix("\n")
                block = db.execute("INSERT INTO blocks VALUES (NULL, ?, ?)", [path, count + 1]).lastrowid
                db.execute("INSERT INTO texts VALUES (?, ?)", [block, text])
                db.execute("INSERT INTO pending VALUES (?)", [block])
                count += text.count("\n") + 1
        return count


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns}"


def _forget(db: sqlite3.Connection, path: str) -> None:
    own = "id IN (SELECT id FROM blocks WHERE path = ?)"
    db.execute(
        "INSERT INTO trigrams (trigrams, rowid, text)"
        f" SELECT 'delete', id, fold(text) FROM texts WHERE {own} AND id NOT IN pending",
        [path],
    )
    for table in ("texts", "pending", "blocks"):
        db.execute(f"DELETE FROM {table} WHERE {own}", [path])
    db.execute("DELETE FROM files WHERE path = ?", [path])


def _lines_from(db: sqlite3.Connection, path: str, line: int) -> Iterator[tuple[int, str]]:
    blocks = db.execute(
        "SELECT line, text FROM blocks JOIN texts USING (id) WHERE path = :path"
        " AND line >= (SELECT max(line) FROM blocks WHERE path = :path AND line <= :line) ORDER BY line",
        {"path": path, "line": line},
    )
    for first, block in blocks:
        for number, text in enumerate(block.split("\n"), first):
            if number >= line:
                yield number, text.removesuffix("\r")
