"""From what a server sent to a page of text. Parsers run in other processes, as they do for files."""

import mimetypes
import os
import re
import tempfile
import time
from collections.abc import Sequence
from email.message import Message
from pathlib import Path, PurePosixPath
from queue import LifoQueue
from urllib.parse import unquote, urlsplit

from lxml import etree

from fsr_local.library.pages import Page
from fsr_local.library.pool import Job, Worker
from fsr_local.library.readers import Document, html, read_bytes
from fsr_local.library.readers.decoding import decode
from fsr_local.library.readers.dispatch import format_of
from fsr_local.web.addresses import clean, host_of, kind_of
from fsr_local.web.fetch import FetchError

_SECONDS = 60
_MOST_READERS = 4
_MOST_LINKS = 1000


def read_download(path: Path, passwords: Sequence[str] = ()) -> Document:
    data = path.read_bytes()
    is_page = format_of(data[:4096], path.name) == "html"
    return html.read(data, fetched=True) if is_page else read_bytes(data, path.name)


def links_in(markup: bytes, base: str = "", where: str = "//a/@href") -> list[str]:
    """The web addresses that a page or an export of bookmarks links to."""
    tree = etree.fromstring(markup, etree.HTMLParser(huge_tree=True)) if markup.strip() else None
    found = [] if tree is None else [clean(link, base) for link in tree.xpath(where)]
    return list(filter(None, dict.fromkeys(found)))


class Reader:
    """Several threads may share one."""

    def __init__(self) -> None:
        self._workers = [Worker(read_download, ()) for _ in range(min(os.cpu_count() or 1, _MOST_READERS))]
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def page(self, url: str, content_type: str, body: bytes) -> Page:
        header = Message()
        header["Content-Type"] = content_type
        place = PurePosixPath(unquote(urlsplit(url).path))
        suffix = mimetypes.guess_extension(header.get_content_type()) if content_type else None
        suffix = suffix if suffix not in (None, ".bin") else re.sub(r"[^\w.]", "", place.suffix)[:8]
        if (
            (charset := header.get_content_charset())
            and suffix in (".html", ".txt")
            and b"%PDF-" not in body[:9]
        ):
            body = decode(body, charset).encode("utf-8-sig", "replace")
        with tempfile.TemporaryDirectory() as folder:
            # The name stands in for a missing title.
            file = Path(folder, re.sub(r"\W+", "-", f"{host_of(url)} {place.stem}")[:60].strip("-") + suffix)
            file.write_bytes(body)
            worker = self._idle.get()
            try:
                reading = worker.read(Job(str(file), len(body)), _SECONDS)
            finally:
                self._idle.put(worker)
        if reading.problem:
            raise FetchError(reading.problem.partition("; `fsr index")[0])
        markup = body if suffix == ".html" else b""
        canonical = links_in(markup[:100_000], url, "//link[@rel='canonical']/@href")
        links = [link for link in links_in(markup, url) if host_of(link) == host_of(url)][:_MOST_LINKS]
        about = (reading.title, reading.author, reading.date)
        return Page(url, time.time(), kind_of(url, *canonical[:1]), *about, "\n".join(links), reading.text)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
