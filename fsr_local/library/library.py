"""The library's front door."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from fsr_local import paths
from fsr_local.errors import LibraryError, UsageError
from fsr_local.events import Listener, ignore
from fsr_local.library import store
from fsr_local.library.records import Folder, Forgotten, Hit, Indexed, Source

if TYPE_CHECKING:
    from fsr_local.library.search import Scope


class Library:
    """The text of the user's folders. Any number of runs may have it open, each on one thread."""

    def __init__(self, home: Path | None = None) -> None:
        self._home = _real(home or paths.home())
        self.file = self._home / store.FILE_NAME
        self._scoped: tuple[object, Scope] | None = None
        with self._guard():
            self._db = store.connect(self.file)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    def update(
        self,
        folder: Path,
        *,
        exclude: Sequence[str] = (),
        passwords: Sequence[str] = (),
        retry: bool = False,
        listener: Listener = ignore,
    ) -> Indexed:
        """Read what is new or changed, and drop what is gone.

        `exclude` holds .gitignore patterns, which stay with the folder until it is forgotten. A file that
        failed is tried again when it changes, or with `retry` or `passwords`.
        """
        from fsr_local.library.update import update

        self._scoped = None
        with self._guard():
            return update(self._db, self._home, _real(folder), exclude, passwords, retry, listener)

    def search(
        self,
        query: str,
        folders: Iterable[Path],
        limit: int,
        *,
        language: str | None = None,
        fuse: bool = True,
    ) -> list[Hit]:
        """The best passages of these folders, as last updated. Without `fuse` the order is BM25's alone."""
        from fsr_local.library.search import search

        with self._guard():
            return search(self._db, self._scope(folders), query, limit, language, fuse)

    def languages(self, folders: Iterable[Path]) -> list[str]:
        """The languages of these folders' documents, commonest first."""
        with self._guard():
            return list(self._scope(folders).languages)

    def source(self, source_id: int) -> Source:
        with self._guard(), self._db.atomic():
            row = self._db.execute(
                "SELECT origin, title, author, date, hash, language, tail FROM sources WHERE id = ?",
                [source_id],
            ).fetchone()
            if not row:
                raise LibraryError("A document was changed or forgotten while in use. Run the command again.")
            origin, title, author, date, digest, language, tail = row
            parts = self._db.execute(
                "SELECT gap, text FROM passages WHERE id BETWEEN ? AND ? ORDER BY id",
                store.passage_ids(source_id),
            )
            return Source(
                _path(origin), title, author, date, digest, language, "".join(map("".join, parts)) + tail
            )

    def lend(self, source_id: int, workspace: Path) -> None:
        """Record that the workspace holds a copy of the source."""
        with self._guard():
            self._db.execute(
                "INSERT OR IGNORE INTO loans SELECT origin, ? FROM sources WHERE id = ?",
                [os.fsencode(_real(workspace)), source_id],
            )

    def folders(self) -> list[Folder]:
        with self._guard():
            rows = self._db.execute(
                """SELECT path, total(problem = ''), total(problem != ''), exclude FROM folders
                LEFT JOIN members ON folder = folders.id LEFT JOIN sources ON source = sources.id
                GROUP BY path ORDER BY path"""
            )
            return [
                Folder(_path(path), int(good), int(bad), tuple(json.loads(rules)))
                for path, good, bad, rules in rows
            ]

    def forget(self, path: Path) -> Forgotten:
        """Erase a file, or a folder and all below it, from the library. The originals stay."""
        path = _real(path)
        above = next((folder.path for folder in self.folders() if folder.path in path.parents), None)
        below = store.within(path)
        origins = "origin = ? OR origin BETWEEN ? AND ?"
        run = self._db.conn.execute
        self._scoped = None
        with self._guard():
            with store.writing(self._db):
                sources = run(
                    f"SELECT id, problem FROM sources WHERE {origins} ORDER BY id", below
                ).fetchall()
                lent = run(
                    f"SELECT DISTINCT workspace FROM loans WHERE {origins} ORDER BY 1", below
                ).fetchall()
                folders = run("DELETE FROM folders WHERE path = ? OR path BETWEEN ? AND ?", below).rowcount
                if not (sources or lent or folders or above):
                    raise UsageError(f"The library holds nothing from {path}. See `fsr library list`.")
                run(f"DELETE FROM loans WHERE {origins}", below)
                for source, _ in sources:
                    store.drop(self._db, source)
            store.scrub(self._db)
        workspaces = tuple(filter(os.path.isdir, (_path(workspace) for (workspace,) in lent)))
        return Forgotten(sum(not problem for _, problem in sources), workspaces, above)

    def _scope(self, folders: Iterable[Path]) -> "Scope":
        """Built again only for other folders, or after another run has written."""
        from fsr_local.library.search import Scope

        real = [_real(folder) for folder in folders]
        key = (real, self._db.execute("PRAGMA data_version").fetchone())
        if not self._scoped or self._scoped[0] != key:
            self._scoped = (key, Scope(self._db, real))
        return self._scoped[1]

    @contextlib.contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            raise LibraryError(
                f"The library {self.file} cannot be used ({error}). "
                "Check its disk and permissions, or set FSR_HOME."
            ) from error
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:  # Its subclasses are our own mistakes.
                raise
            raise LibraryError(
                f"The library {self.file} is damaged ({error}). Delete it: your folders are read again."
            ) from error


def _real(path: Path) -> Path:
    # Path.resolve raises on a loop of links; this leaves it to be reported as a folder that cannot be listed.
    return Path(os.path.realpath(path))


def _path(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))
