"""Fills, searches and carries the library."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event
from typing import TypeVar

from fsr_local.errors import DamagedIndexError, UsageError
from fsr_local.events import Listener, Notice, cancellable, ignore
from fsr_local.library import Folder, Forgotten, Hit, Indexed, Library, Skipped, Source
from fsr_local.library.records import Packed, is_address
from fsr_local.paths import Place
from fsr_local.settings import LONGEST_QUESTION, Settings

_T = TypeVar("_T")
_MOST_PAGES = 10_000
_LONGEST_LIST = 50_000_000
_RESULTS_A_QUESTION = 40


@dataclass(frozen=True)
class Cached:
    pages: list[str]
    unread: list[Skipped]


@dataclass(frozen=True)
class Holdings:
    folders: list[Folder]
    pages: list[str]


def mended(job: Callable[[], _T], listener: Listener = ignore) -> _T:
    """The job's result, on a second try if it finds the index damaged."""
    try:
        return job()
    except DamagedIndexError as error:
        listener(Notice(str(error)))
        return job()


def _in_library(job: Callable[[Library], _T], listener: Listener = ignore) -> _T:
    def opened() -> _T:
        with Library() as library:
            return job(library)

    return mended(opened, listener)


def index(
    folder: Place,
    *,
    exclude: Sequence[str] = (),
    passwords: Sequence[str] = (),
    retry: bool = False,
    scheduler: str = "",
    listener: Listener = ignore,
    cancel: Event | None = None,
) -> Indexed:
    """Read what is new or changed in a folder, with a `scheduler` on its Dask cluster."""
    from fsr_local.api.cluster import connected

    with connected(scheduler, False, listener) as cluster:
        return _in_library(
            lambda library: library.update(
                Path(folder),
                exclude=exclude,
                passwords=passwords,
                retry=retry,
                listener=cancellable(listener, cancel),
                reading_all=cluster.read_all if cluster else None,
            ),
            listener,
        )


def search(
    query: str,
    docs: Sequence[Place] = (),
    *,
    limit: int = 10,
    exclude: Sequence[str] = (),
    listener: Listener = ignore,
) -> list[Hit]:
    """The best passages of `docs`, brought up to date. Without them, of all folders and cached pages."""
    if not query.strip():
        raise UsageError("The query is empty. Give some words to look for.")
    if exclude and not docs:
        raise UsageError("--exclude belongs to a folder. Name it with --docs.")

    def job(library: Library) -> list[Hit]:
        known = [] if docs else library.folders()
        # A folder with nothing in the index is one whose index was lost.
        lost = [each.path for each in known if not (each.documents or each.skipped) and each.path.is_dir()]
        for folder in [*map(Path, docs), *lost]:
            if skipped := len(library.update(folder, exclude=exclude, listener=listener).skipped):
                files = f"{skipped:,} file{'s' * (skipped != 1)}"
                listener(Notice(f"Skipped {files} in {folder}; `fsr index` gives the reasons."))
        pages = {} if docs else library.pages.kinds()
        if not (docs or known or pages):
            raise UsageError("The library is empty. Give --docs DIR, or run `fsr index DIR` first.")
        library.index_pages(pages)
        return library.search(query, [*map(Path, docs), *(each.path for each in known)], limit, pages=pages)

    return _in_library(job, listener)


def read_source(hit_source: int, docs: Sequence[Place]) -> Source:
    """The document behind a hit, if it lies in one of `docs`."""
    source = _in_library(lambda library: library.source(hit_source))
    if not any(Path(source.location).is_relative_to(os.path.realpath(folder)) for folder in docs):
        raise UsageError("No such source is in these folders. Search again.")
    return source


def holdings() -> Holdings:
    """The library's folders, and the addresses of its cached pages."""
    return _in_library(lambda library: Holdings(library.folders(), list(library.pages.kinds())))


def forget(place: Place) -> Forgotten:
    """Erase a file, a folder, or the pages whose address starts so. Originals stay."""
    name = os.fspath(place)
    return _in_library(lambda each: each.forget_pages(name) if is_address(name) else each.forget(Path(name)))


def cache(
    sources: Iterable[Place] = (),
    *,
    questions: Sequence[str] = (),
    sites: Sequence[str] = (),
    pages: int = 100,
    settings: Settings | None = None,
    listener: Listener = ignore,
    cancel: Event | None = None,
) -> Cached:
    """Fetch addresses, those in files, up to `pages` of each site, and what questions find.

    `settings` give the search service and the proxy.
    """
    from fsr_local.agents.question import parts_of
    from fsr_local.text.language import language_of
    from fsr_local.web.client import Web

    urls, starts = (
        [url for source in sources for url in _addresses(os.fspath(source))],
        [*map(_address, sites)],
    )
    if not (urls or questions or sites):
        raise UsageError("Give addresses, a file of them, --site or --question.")
    if not 0 < pages <= _MOST_PAGES or len(urls) > _MOST_PAGES:
        raise UsageError(
            f"One call takes from 1 to {_MOST_PAGES:,} pages of a list or a site. Split the work."
        )
    given = replace(settings or Settings(""), question="cache").checked()
    asked = [replace(given, question=question).checked() for question in questions]
    if given.offline:
        raise UsageError("The cache cannot be filled offline. Give --online.")
    listener = cancellable(listener, cancel)

    def job(library: Library) -> Cached:
        found, unread = [], []
        for each in asked:
            each = replace(each, asked_in=language_of(each.question))
            with Web(library, each, listener, lambda line: None) as web:
                listener(Notice(f"The question goes to {web.service or 'no service'}."))
                for query in dict.fromkeys([each.question, *parts_of(each.question, each.asked_in)]):
                    found += web.load(web.results(query, _RESULTS_A_QUESTION))
                web.require_results()
            unread += web.unread
        with Web(library, given, listener, lambda line: None, [*urls, *starts]) as web:
            found += web.load(urls) + [url for start in starts for url in web.crawl(start, pages)]
        return Cached(list(dict.fromkeys(found)), unread + web.unread)

    return _in_library(job, listener)


def pack(
    file: Place,
    prefixes: Sequence[str] = (),
    *,
    models: bool = False,
    docs: Sequence[Place] = (),
    exclude: Sequence[str] = (),
) -> Packed:
    """Put the cached pages that start with a prefix, or all, into a file. Folders go in only as `docs`.

    `exclude` adds to the patterns that a folder was indexed with.
    """
    from fsr_local.library import packs

    folders = [Path(os.path.realpath(folder)) for folder in docs]
    return _in_library(
        lambda library: packs.pack(library, Path(file).absolute(), prefixes, models, folders, exclude)
    )


def unpack(file: Place) -> Packed:
    """Add a pack's pages, models and folders to this machine's."""
    from fsr_local.library import packs

    return _in_library(lambda library: packs.unpack(library, Path(file)))


def _address(text: str) -> str:
    from fsr_local.web.addresses import clean

    if not (url := clean(text)):
        raise UsageError(
            f"{text[:LONGEST_QUESTION]!r} is neither a file nor an http(s) address without a password."
        )
    return url


def _addresses(source: str) -> list[str]:
    """An address, or those in a file: a list, or bookmarks as browsers export them."""
    from fsr_local.library.readers.decoding import decode
    from fsr_local.web.addresses import named_in
    from fsr_local.web.reading import links_in

    if is_address(source) or not os.path.isfile(source):  # noqa: PTH113 - Path's raises on a long name.
        return [_address(source)]
    if Path(source).stat().st_size > _LONGEST_LIST:
        raise UsageError(f"{source} is over {_LONGEST_LIST // 10**6} MB. Split it.")
    text = decode(Path(source).read_bytes())
    listed = "\n".join(line for line in text.split("\n") if not line.lstrip().startswith("#"))
    if not (urls := links_in(text.encode("utf-8-sig", "replace")) or named_in(listed)):
        raise UsageError(
            f"{source} holds no http(s) address. Give one a line, or bookmarks exported as HTML."
        )
    return urls
