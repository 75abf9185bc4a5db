"""Asks a search service politely, and only what the cache does not know."""

import json
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

from lxml import etree

from fsr_local.errors import NoResultsError, WebError
from fsr_local.events import Listener, Notice
from fsr_local.library.pages import Pages
from fsr_local.settings import Settings
from fsr_local.web.addresses import clean
from fsr_local.web.engines import BusyError, engine_for
from fsr_local.web.fetch import Fetcher, Record

FRESH_SECONDS = 24 * 3600
WAITS = (5.0, 15.0, 45.0)
_LONGEST_WAIT = 120
_MOST_PAGES = 8
_MOST_EMPTY = 3


class Searcher:
    """For one thread at a time."""

    def __init__(
        self, settings: Settings, fetcher: Fetcher, pages: Pages, record: Record, listener: Listener
    ) -> None:
        self._settings, self._fetcher, self._pages = settings, fetcher, pages
        self._record, self._listener = record, listener
        self.engine = engine_for(settings, fetcher)
        self._next = 0.0
        self._empty: set[str] = set()
        self._has_found = False

    def search(self, query: str, count: int) -> list[str]:
        urls: dict[str, None] = {}
        for wording in self.engine.wordings(query):
            for page in range(1, _MOST_PAGES + 1):
                before = len(urls)
                urls |= dict.fromkeys(self._page(wording, page))
                if not before < len(urls) < count:
                    break
            if urls:
                self._has_found = True
                break
        if len(self._empty) >= _MOST_EMPTY:
            self.require_results()
        return list(urls)[:count]

    def require_results(self) -> None:
        if self._empty and not self._has_found:
            raise NoResultsError(
                f"{self.engine.name} lists nothing for any query. Try other words, fewer filters or another "
                "--search. If the service is at fault, `fsr resume` tries again."
            )

    def _page(self, wording: str, page: int) -> list[str]:
        settings = self._settings
        request = json.dumps(
            [settings.search, settings.region, settings.since, settings.asked_in, wording, page]
        )
        fetched, urls = self._pages.search(request)
        if time.time() - fetched < FRESH_SECONDS or request in self._empty:
            return urls
        try:
            found = list(filter(None, map(clean, self._ask(wording, page))))
        except WebError as error:
            if not urls:
                raise
            self._listener(Notice(f"Using an earlier search from the cache. {error}"))
            return urls
        if found:
            self._pages.put_search(request, found)
        else:
            self._empty.add(request)
        return found

    def _ask(self, wording: str, page: int) -> list[str]:
        name, waits = self.engine.name, list(WAITS)
        while True:
            self._fetcher.pause(self._next - time.monotonic())
            self._record(f"Searched {name}: {wording}")
            try:
                return self.engine.results(wording, page)
            except (ValueError, KeyError, TypeError, AttributeError, etree.LxmlError) as error:
                raise WebError(f"What {name} answered is not a list of results. Check --search.") from error
            except BusyError as error:
                if not waits or (wait := _seconds(error.wait) or waits[0]) > _LONGEST_WAIT:
                    raise WebError(
                        f"{name} {error}. Run `fsr resume` later, or use --offline for the cached pages."
                    ) from error
                self._listener(Notice(f"{name} {error}. Trying again in {wait:.0f} s."))
                del waits[0]
                self._fetcher.pause(wait)
            finally:
                self._next = time.monotonic() + self.engine.pace


def _seconds(retry_after: str) -> float:
    with suppress(ValueError):
        if retry_after.isdecimal():
            return float(retry_after)
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return 0
