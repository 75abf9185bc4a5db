"""The library's SQLite file: its tables, and the writes that keep them in step."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fsr_local import paths
from fsr_local.errors import LibraryError

if TYPE_CHECKING:
    from sqlite_utils import Database

FILE_NAME = "library.db"
FORMAT = 1
# Raise this when passages or terms are made differently: files are then read again.
RECIPE = 5
_RULES = "folders.json"
# A passage's id is its source's id followed by its number, so search can tell sources apart without a join.
PASSAGE_BITS = 24
_WAIT_SECONDS = 300

_SCHEMA = f"""
PRAGMA page_size = 16384;
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE folders (id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB NOT NULL UNIQUE, exclude TEXT NOT NULL);
-- An origin is bytes, as file names are. A source with a problem has no passages.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT, origin BLOB NOT NULL UNIQUE, stamp TEXT NOT NULL,
    problem TEXT NOT NULL, title TEXT, author TEXT, date TEXT, hash TEXT, language TEXT, tail TEXT,
    gaps TEXT NOT NULL
);
-- Folders may nest and share sources. A member that is not present is kept, but not searched.
CREATE TABLE members (
    folder INTEGER REFERENCES folders ON DELETE CASCADE, source INTEGER REFERENCES sources ON DELETE CASCADE,
    present INTEGER NOT NULL DEFAULT 1, PRIMARY KEY (folder, source)
) WITHOUT ROWID;
CREATE INDEX members_by_source ON members (source);
-- A source's text is each passage's gap and text in turn, then its tail. The terms are kept because FTS5
-- needs the very same ones to delete a row, and a newer stemmer might give others.
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, start INTEGER, gap TEXT, text TEXT, headings TEXT, page TEXT,
    context TEXT, terms TEXT
);
CREATE VIRTUAL TABLE ranking USING fts5 (
    context, terms, content = passages, content_rowid = id, tokenize = "ascii tokenchars '.+#'''"
);
INSERT INTO ranking (ranking, rank) VALUES ('hashsize', 16000000);
CREATE TABLE vectors (passage INTEGER, encoder TEXT, vector BLOB, PRIMARY KEY (passage, encoder));
CREATE TABLE loans (origin BLOB, workspace BLOB, PRIMARY KEY (origin, workspace)) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
COMMIT;
"""

# The columns of `passages` after the id.
PassageRow = tuple[int, str, str, str, str, str, str]


class Reading(NamedTuple):
    """A file made ready for the tables, or the problem with it."""

    problem: str = ""
    title: str = ""
    author: str = ""
    date: str = ""
    hash: str = ""
    language: str = ""
    tail: str = ""
    passages: Sequence[PassageRow] = ()
    gaps: str = ""  # The parts that gave no text.
    lasting: bool = True  # Whether the same file would give the same again.

    @property
    def text(self) -> str:
        return "".join(gap + text for _, gap, text, *_ in self.passages) + self.tail


def connect(file: Path, schema: str = _SCHEMA, newest: int = FORMAT) -> "Database":
    from sqlite_utils import Database

    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not file.exists():
        file.touch(0o600)  # SQLite gives its side files the same mode.
    connection = sqlite3.connect(file, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    db = Database(connection, execute_plugins=False)
    with contextlib.ExitStack() as on_failure:
        on_failure.callback(db.close)
        if _format(db) > newest:
            raise LibraryError(
                f"{file} was made by a newer fsr. Upgrade fsr-local, or set FSR_HOME elsewhere."
            )
        if not _format(db):
            from filelock import FileLock

            # SQLite does not wait for its turn when it switches to WAL.
            with FileLock(file.with_suffix(".lock"), mode=0o600):
                if not _format(db):
                    db.conn.executescript(schema)
        db.conn.executescript(
            "PRAGMA foreign_keys = 1; PRAGMA secure_delete = 1; PRAGMA synchronous = NORMAL"
        )
        on_failure.pop_all()
    return db


def copy_rules(db: "Database", home: Path) -> None:
    """Keep each folder's exclusions outside the index too: an index built again must leave out the same."""
    rules = json.dumps(
        {os.fsdecode(path): exclude for path, exclude in db.execute("SELECT path, exclude FROM folders")}
    )
    file = home / _RULES
    if not file.exists() or file.read_bytes() != rules.encode():
        with paths.replacing(file) as draft:
            draft.write_bytes(rules.encode())


def start_over(file: Path) -> None:
    """Replace a damaged index by one that knows the folders, and nothing of what is in them."""
    for suffix in ("-wal", "-shm", ""):
        file.with_name(file.name + suffix).unlink(missing_ok=True)
    with contextlib.closing(connect(file)) as db, contextlib.suppress(FileNotFoundError):
        for path, exclude in json.loads(file.with_name(_RULES).read_bytes()).items():
            db.execute("INSERT OR IGNORE INTO folders VALUES (NULL, ?, ?)", [os.fsencode(path), exclude])


def _format(db: "Database") -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


@contextlib.contextmanager
def writing(db: "Database") -> Iterator[None]:
    """A transaction that waits for the write lock first. A deferred one fails if another run writes."""
    db.conn.execute("BEGIN IMMEDIATE")
    with db.conn:
        yield


def passage_ids(source: int) -> tuple[int, int]:
    return source << PASSAGE_BITS, (source + 1 << PASSAGE_BITS) - 1


def within(path: Path) -> tuple[bytes, bytes, bytes]:
    """The parameters of `x = ? OR x BETWEEN ? AND ?` for a path and all below it."""
    below = os.fsencode(path).rstrip(os.fsencode(os.sep)) + os.fsencode(os.sep)
    return os.fsencode(path), below, below + b"\xff" * 256


def put(db: "Database", origin: bytes, stamp: str, reading: Reading) -> int:
    """Store a source and return its id. One that reads as before keeps its id and its vectors.

    The stamp's first word names the code that read it; the rest tells whether the file has changed.
    """
    run = db.conn.execute
    fields = (*reading[:7], reading.gaps)
    old = run(
        """SELECT id, stamp, problem, title, author, date, hash, language, tail, gaps FROM sources
        WHERE origin = ?""",
        [origin],
    ).fetchone()
    if old and old[2:] == fields and old[1].partition(" ")[0] == stamp.partition(" ")[0]:
        run("UPDATE sources SET stamp = ? WHERE id = ?", [stamp, old[0]])
        return int(old[0])
    if old:
        drop(db, old[0])
    source = run(
        "INSERT INTO sources VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", [origin, stamp, *fields]
    ).lastrowid
    assert source
    rows = [(number, *row) for number, row in enumerate(reading.passages, passage_ids(source)[0])]
    db.conn.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
    db.conn.executemany(
        "INSERT INTO ranking (rowid, context, terms) VALUES (?, ?, ?)", [(row[0], *row[-2:]) for row in rows]
    )
    return source


def drop(db: "Database", source: int) -> None:
    run = db.conn.execute
    ids = passage_ids(source)
    db.conn.executemany(
        "INSERT INTO ranking (ranking, rowid, context, terms) VALUES ('delete', ?, ?, ?)",
        run("SELECT id, context, terms FROM passages WHERE id BETWEEN ? AND ?", ids),
    )
    run("DELETE FROM passages WHERE id BETWEEN ? AND ?", ids)
    run("DELETE FROM vectors WHERE passage BETWEEN ? AND ?", ids)
    run("DELETE FROM sources WHERE id = ?", [source])


def scrub(db: "Database") -> None:
    """Rewrite the file, so that no trace of dropped sources stays in the index, free pages or the log."""
    if db["ranking"].exists():
        db.execute("INSERT INTO ranking (ranking) VALUES ('optimize')")
    db.vacuum()
    if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise LibraryError("Another program holds the library open. The last traces go when it is closed.")
