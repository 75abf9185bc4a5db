"""The cache of web pages and searches.

It has a file of its own: the index can be built again from the folders and from this, but this from nothing.
"""

import contextlib
import json
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fsr_local.errors import LibraryError
from fsr_local.library import store

FORMAT = 1
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE pages (
    url TEXT PRIMARY KEY, fetched REAL NOT NULL, kind TEXT NOT NULL, title TEXT NOT NULL,
    author TEXT NOT NULL, date TEXT NOT NULL, links TEXT NOT NULL, text TEXT NOT NULL
);
CREATE TABLE redirects (url TEXT PRIMARY KEY, page TEXT NOT NULL REFERENCES pages ON DELETE CASCADE);
CREATE TABLE searches (request TEXT PRIMARY KEY, fetched REAL NOT NULL, urls TEXT NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Page(NamedTuple):
    """`fetched` is in seconds since 1970, `date` is the page's own, and `links` has one a line."""

    url: str
    fetched: float
    kind: str
    title: str
    author: str
    date: str
    links: str
    text: str

    @property
    def day(self) -> str:
        return time.strftime("%Y-%m-%d", time.gmtime(self.fetched))


class Pages:
    """Several threads may share one."""

    def __init__(self, home: Path) -> None:
        self.file, self._turn = home / "pages.db", threading.Lock()
        with self._guard():
            self._db = store.connect(self.file, _SCHEMA, FORMAT)

    def close(self) -> None:
        with self._turn:
            self._db.close()

    def get(self, url: str) -> Page | None:
        """The page at an address, or the one that it led to."""
        finding = "SELECT * FROM pages WHERE url = coalesce((SELECT page FROM redirects WHERE url = ?1), ?1)"
        return next((Page(*row) for row in self._run(finding, url)), None)

    def fetched(self, url: str) -> float:
        return next((float(row[0]) for row in self._run("SELECT fetched FROM pages WHERE url = ?", url)), 0)

    def kinds(self, since: str = "") -> dict[str, str]:
        """Each page's address and kind, leaving out those that are dated before a day."""
        return dict(self._run("SELECT url, kind FROM pages WHERE date = '' OR date >= ? ORDER BY url", since))

    def put(self, page: Page, asked: str = "") -> None:
        """Keep a page, unless a later copy is here. `asked` is the address that led to it."""
        self._run(
            """INSERT INTO pages VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (url) DO UPDATE
            SET (fetched, kind, title, author, date, links, text) = (?2, ?3, ?4, ?5, ?6, ?7, ?8)
            WHERE fetched < ?2""",
            *page,
        )
        self._run("DELETE FROM redirects WHERE url = ?", page.url)
        if asked not in ("", page.url):
            self._run("INSERT OR REPLACE INTO redirects VALUES (?, ?)", asked, page.url)

    def search(self, request: str) -> tuple[float, list[str]]:
        """When a search was last made, and what it listed."""
        rows = self._run("SELECT fetched, urls FROM searches WHERE request = ?", request)
        return (rows[0][0], json.loads(rows[0][1])) if rows else (0, [])

    def put_search(self, request: str, urls: Sequence[str]) -> None:
        self._run("INSERT OR REPLACE INTO searches VALUES (?, ?, ?)", request, time.time(), json.dumps(urls))

    def forget(self, urls: Sequence[str]) -> None:
        named = "(SELECT value FROM json_each(?1))"
        leading = f"{named} OR value IN (SELECT url FROM redirects WHERE page IN {named})"
        listing = f"EXISTS (SELECT 1 FROM json_each(urls) WHERE value IN {leading})"
        self._run(f"DELETE FROM searches WHERE {listing}", json.dumps(urls))
        self._run(f"DELETE FROM pages WHERE url IN {named}", json.dumps(urls))
        with self._guard():
            store.scrub(self._db)

    def _run(self, sql: str, *values: object) -> list[Any]:
        with self._guard():
            return self._db.conn.execute(sql, values).fetchall()

    @contextlib.contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            with self._turn:
                yield
        except (sqlite3.DatabaseError, OSError) as error:
            raise LibraryError(
                f"The page cache {self.file} cannot be used ({error}), and is left as it is. "
                "Check its disk, or move it away to start a new one."
            ) from error
