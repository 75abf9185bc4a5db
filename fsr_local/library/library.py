"""The library's front door."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from fsr_local import paths
from fsr_local.errors import DamagedIndexError, LibraryError, UsageError
from fsr_local.events import Listener, ignore
from fsr_local.library import store
from fsr_local.library.pages import Pages
from fsr_local.library.records import Folder, Forgotten, Hit, Indexed, Source, is_address

if TYPE_CHECKING:
    from sqlite_utils import Database

    from fsr_local.library.pool import ReadAll
    from fsr_local.library.search import Scope


class Library:
    """The text of folders and cached pages. Any number of runs may have it open, each on one thread."""

    def __init__(self, home: Path | None = None, *, index: Path | None = None) -> None:
        """With a folder as `index`, it has the cached pages of `home` but an index of its own."""
        self._home = _real(home or paths.home())
        self.file = (index or self._home) / store.FILE_NAME
        self._scoped: tuple[object, Scope] | None = None
        self._open: list[Database | Pages] = []
        with self._guard():
            self._db = store.connect(self.file)
            self._open.append(self._db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        while self._open:
            self._open.pop().close()

    @cached_property
    def pages(self) -> Pages:
        self._open.append(pages := Pages(self._home))
        return pages

    def index_pages(self, urls: Iterable[str]) -> None:
        """Bring the index of these cached pages up to date."""
        from fsr_local.library.readers.document import Document
        from fsr_local.library.worker import prepare

        with self._guard():
            for url in urls:
                origin, stamp = os.fsencode(url), f"{store.RECIPE} {self.pages.fetched(url)}"
                known = self._db.execute(
                    "SELECT 1 FROM sources WHERE origin = ? AND stamp = ?", [origin, stamp]
                )
                if not known.fetchone() and (page := self.pages.get(url)):
                    reading = prepare(Document(page.text, page.title, page.author, page.date), url)
                    self._scoped = None
                    with store.writing(self._db):
                        store.put(self._db, origin, stamp, reading)

    def update(
        self,
        folder: Path,
        *,
        exclude: Sequence[str] = (),
        passwords: Sequence[str] = (),
        retry: bool = False,
        listener: Listener = ignore,
        reading_all: "ReadAll | None" = None,
    ) -> Indexed:
        """Read what is new or changed, and drop what is gone.

        `exclude` holds .gitignore patterns, which stay with the folder until it is forgotten. A file that
        failed is tried again when it changes, or with `retry` or `passwords`.
        """
        from fsr_local.library.update import update

        self._scoped = None
        with self._guard():
            return update(
                self._db, self._home, _real(folder), exclude, passwords, retry, listener, reading_all
            )

    def search(
        self,
        query: str,
        folders: Iterable[Path],
        limit: int,
        *,
        pages: Mapping[str, str] | None = None,
        language: str | None = None,
        fuse: bool = True,
    ) -> list[Hit]:
        """The best passages of these folders and pages, as last indexed. Without `fuse`, by BM25 alone."""
        from fsr_local.library.search import search

        with self._guard():
            return search(self._db, self._scope(folders, pages), query, limit, language, fuse)

    def pervades(self, word: str, folders: Iterable[Path]) -> bool:
        """Whether most of these folders' documents have the word."""
        from fsr_local.library.search import pervades

        with self._guard():
            return pervades(self._db, self._scope(folders), word)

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
            location, text = os.fsdecode(origin), "".join(map("".join, parts)) + tail
        page = self.pages.get(location) if is_address(location) else None
        kind, fetched = (page.kind, page.day) if page else ("", "")
        return Source(location, title, author, date, digest, language, text, kind, fetched)

    def lend(self, location: str, workspace: Path) -> None:
        """Record that the workspace holds a copy of the source."""
        with self._guard():
            loan = [os.fsencode(location), os.fsencode(_real(workspace))]
            self._db.execute("INSERT OR IGNORE INTO loans VALUES (?, ?)", loan)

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
            store.copy_rules(self._db, self._home)
            store.scrub(self._db)
        return Forgotten(sum(not problem for _, problem in sources), _existing(lent), above)

    def forget_pages(self, prefix: str) -> Forgotten:
        """Erase the cached pages whose address starts so, and the searches that listed them."""
        urls = [url for url in self.pages.kinds() if url.startswith(prefix)]
        if not urls:
            raise UsageError(f"No cached page starts with {prefix}. See `fsr library list --pages`.")
        run, lent = self._db.conn.execute, set[tuple[bytes]]()
        self._scoped = None
        with self._guard():
            with store.writing(self._db):
                for origin in map(os.fsencode, urls):
                    lent.update(run("DELETE FROM loans WHERE origin = ? RETURNING workspace", [origin]))
                    for (source,) in run("SELECT id FROM sources WHERE origin = ?", [origin]).fetchall():
                        store.drop(self._db, source)
            store.scrub(self._db)
        self.pages.forget(urls)
        return Forgotten(len(urls), _existing(sorted(lent)), None)

    def _scope(self, folders: Iterable[Path], pages: Mapping[str, str] | None = None) -> "Scope":
        """Built again only for other folders, or after another run has written."""
        from fsr_local.library.search import Scope

        real = [_real(folder) for folder in folders]
        key = (real, dict(pages or {}), self._db.execute("PRAGMA data_version").fetchone())
        if not self._scoped or self._scoped[0] != key:
            self._scoped = (key, Scope(self._db, real, pages or {}))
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
            self.close()
            store.start_over(self.file)
            raise DamagedIndexError(
                f"The index {self.file} was damaged ({error}), so it is built again."
            ) from error


def _real(path: Path) -> Path:
    # Path.resolve raises on a loop of links; this leaves it to be reported as a folder that cannot be listed.
    return Path(os.path.realpath(path))


def _existing(loans: Iterable[tuple[bytes]]) -> tuple[Path, ...]:
    return tuple(filter(os.path.isdir, (_path(workspace) for (workspace,) in loans)))


def _path(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))
