"""The web as one run sees it: searched and fetched when online, and the cache alone when not."""

import re
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from datetime import date, timedelta
from pathlib import Path
from typing import Self, TypeVar

from fsr_local.events import Counted, Listener, Notice, Waiting
from fsr_local.library import Hit, Library, Skipped
from fsr_local.library.pages import Page
from fsr_local.settings import DAYS, Settings
from fsr_local.web.addresses import host_of, is_on, named_in
from fsr_local.web.fetch import Fetcher, FetchError, Record
from fsr_local.web.kiwix import Kiwix
from fsr_local.web.reading import Reader
from fsr_local.web.searcher import Searcher

FRESH_SECONDS = 14 * 24 * 3600
_AT_ONCE = 12
# A search takes one result for so many passages that are wanted.
_PASSAGES_A_RESULT, _FEWEST_RESULTS = 3, 10
_NOT_A_PAGE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|ico|css|js|zip|gz|bz2|xz|mp[34]|exe|dmg|iso)$", re.I)
_CRAWL_PAUSE, _LONGEST_PAUSE = 0.5, 30

_T = TypeVar("_T")


class Web:
    """`named` are addresses that the user gave, beside any in the question. `unread` has the failures."""

    def __init__(
        self,
        library: Library,
        settings: Settings,
        listener: Listener,
        record: Record,
        named: Sequence[str] = (),
    ) -> None:
        self._library, self._pages, self._settings = library, library.pages, settings
        self._listener, self._record = listener, record
        self._named = named_in(settings.question)
        hosts = [*settings.allow_host, *settings.site, *map(host_of, [*named, *self._named])]
        self._fetcher, self._reader = Fetcher(settings.proxy, hosts, record), Reader()
        self._kiwix = self._searcher = None
        if settings.kiwix:
            self._kiwix = Kiwix(Path(settings.search), settings.asked_in or "en")
        elif not settings.offline:
            self._searcher = Searcher(settings, self._fetcher, self._pages, record, listener)
        self._searching, self._fetching = ThreadPoolExecutor(1), ThreadPoolExecutor(_AT_ONCE)
        self._searches: dict[tuple[str, int], Future[list[str]]] = {}
        self._fetches: dict[str, Future[str]] = {}
        self._reached: dict[str, str] = {}
        self._since = str(date.today() - timedelta(DAYS[settings.since])) if settings.since else ""
        self.unread: list[Skipped] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._fetcher.stopped.set()
        self._searching.shutdown(cancel_futures=True)
        self._fetching.shutdown(cancel_futures=True)
        self._reader.close()

    @property
    def service(self) -> str:
        """The name of the service that gets the queries, if any does."""
        return self._searcher.engine.name if self._searcher else ""

    def expect(self, queries: Iterable[str]) -> None:
        """Begin to search and fetch, while the model works."""
        if self._searcher or self._kiwix:
            for query in queries:
                self._search(query, _FEWEST_RESULTS)

    def search(self, query: str, limit: int) -> list[Hit]:
        """The best passages of the pages that this run has come across, or offline of all that are cached."""
        if self._searcher or self._kiwix:
            self.load([*self._named, *self.results(query, max(_FEWEST_RESULTS, limit // _PASSAGES_A_RESULT))])
        elif not self._reached:
            self._reached = {
                url: kind for url, kind in self._pages.kinds(self._since).items() if self._fits(url)
            }
            self._library.index_pages(self._reached)
        return self._library.search(query, [], limit, pages=self._reached, language=self._settings.asked_in)

    def results(self, query: str, count: int) -> list[str]:
        return self._awaited([self._search(query, count)], "")[0]

    def require_results(self) -> None:
        """Raise the reason, if no search has listed anything."""
        if self._searcher:
            self._searcher.require_results()

    def load(self, urls: Sequence[str]) -> list[str]:
        """See that pages are cached and indexed, and give the addresses of those that are."""
        cached = self._awaited([self._fetch(url) for url in urls], "Reading pages")
        found = list(dict.fromkeys(filter(None, cached)))
        new = [url for url in found if url not in self._reached]
        self._library.index_pages(new)
        for page in filter(None, map(self._pages.get, new)):
            if not page.date or page.date >= self._since[: len(page.date)]:
                self._reached[page.url] = page.kind
        return found

    def crawl(self, start: str, most: int) -> list[str]:
        """The pages in the start's folder and below it, nearest first."""
        waiting, found, folder = {start: None}, list[str](), ""
        for tried in range(2 * most):
            if tried == len(waiting) or len(found) == most:
                break
            self._listener(Counted("Reading the site", len(found), most))
            url, began = list(waiting)[tried], time.time()
            if page := self._pages.get(self._awaited([self._fetch(url)], "")[0]):
                found += [page.url] * (page.url not in found)
                folder = folder or page.url.partition("?")[0].rpartition("/")[0] + "/"
                links = (link for link in page.links.split("\n") if link.startswith(folder))
                waiting |= dict.fromkeys(link for link in links if not _NOT_A_PAGE.search(link))
                if page.fetched >= began:
                    self._fetcher.pause(min(max(_CRAWL_PAUSE, self._fetcher.delay(page.url)), _LONGEST_PAUSE))
        self._listener(Counted("Reading the site", most, most))
        return self.load(found)

    def _fits(self, url: str) -> bool:
        return not self._settings.site or is_on(url, self._settings.site)

    def _search(self, query: str, count: int) -> Future[list[str]]:
        def search() -> list[str]:
            engine = self._searcher or self._kiwix
            assert engine
            words = re.sub(r"https?://\S+", " ", query)
            urls = [*filter(self._fits, engine.search(words, count))] if re.search(r"\w", words) else []
            for url in urls:
                self._fetch(url)
            return urls

        if (query, count) not in self._searches:
            self._searches[query, count] = self._searching.submit(search)
        return self._searches[query, count]

    def _fetch(self, url: str) -> Future[str]:
        if self._fetches.setdefault(url, promise := Future[str]()) is promise:
            self._fetching.submit(self._keep_promise, promise, url)
        return self._fetches[url]

    def _keep_promise(self, promise: Future[str], url: str) -> None:
        try:
            promise.set_result(self._cached(url))
        except Exception as error:  # noqa: BLE001 - It is raised again in the thread that waits.
            promise.set_exception(error)

    def _cached(self, url: str) -> str:
        """The address under which a page is now cached, or nothing. A stale copy is better than none."""
        old = self._pages.get(url)
        if old and time.time() - old.fetched < FRESH_SECONDS:
            return old.url
        try:
            page = self._download(url)
        except FetchError as error:
            if not old:
                self.unread.append(Skipped(url, str(error)))
            outcome = f"Kept the copy of {old.day} of" if old else "Not read:"
            self._record(line := f"{outcome} {url} ({error})")
            self._listener(Notice(line))
            return old.url if old else ""
        self._pages.put(page, url)
        return page.url

    def _download(self, url: str) -> Page:
        if self._kiwix and url.startswith("zim://"):
            return self._reader.page(url, *self._kiwix.article(url))._replace(kind="offline archive")
        if self._settings.offline:
            raise FetchError("the run is offline")
        answer = self._fetcher.page(url)
        return self._reader.page(answer.url, answer.headers.get("Content-Type", ""), answer.body)

    def _awaited(self, futures: list[Future[_T]], label: str) -> list[_T]:
        """Their results. The listener hears of the wait, and so has its chance to cancel."""
        pending, total = {future for future in futures if not future.done()}, len(set(futures))
        while pending:
            pending = wait(pending, timeout=0.25).not_done
            self._listener(Counted(label, total - len(pending), total) if label else Waiting())
        return [future.result() for future in futures]
