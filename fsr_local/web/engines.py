"""The search services. Each gives addresses only: a snippet is never evidence."""

import json
import re
from abc import ABC, abstractmethod
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, quote, urlencode, urlsplit

from lxml import etree

from fsr_local.errors import UsageError, WebError
from fsr_local.settings import DAYS, Settings
from fsr_local.text.terms import terms
from fsr_local.web.addresses import clean, host_of
from fsr_local.web.fetch import SECONDS, Fetcher, FetchError

_LONGEST_QUERY = 400
_PAGE = 10


class BusyError(Exception):
    """The service may answer later. `wait` is its Retry-After header."""

    def __init__(self, reason: str, wait: str = "") -> None:
        super().__init__(reason)
        self.wait = wait


class Engine(ABC):
    name: str
    pace: float
    """The least seconds between two queries."""

    def __init__(self, settings: Settings, fetcher: Fetcher) -> None:
        self._settings, self._fetcher = settings, fetcher

    def wordings(self, query: str) -> list[str]:
        """What to send, and what to send next if that finds nothing."""
        # "!w" would have the engine pass the query on to another service.
        words = re.sub(r"(?<!\S)[!:\\<]+|!", " ", query)[:_LONGEST_QUERY].split()
        sites = " OR ".join(f"site:{site}" for site in self._settings.site)
        return [" ".join([*words, sites]).strip()]

    @abstractmethod
    def results(self, wording: str, page: int) -> list[str]:
        """The addresses on one page of results, counted from 1."""

    def _get(self, url: str, **parameters: object) -> bytes:
        try:
            answer = self._fetcher.service(f"{url}?{urlencode({k: v for k, v in parameters.items() if v})}")
        except FetchError as error:
            raise BusyError(f"cannot be reached ({error})") from error
        self._check(answer.status, answer.headers.get("Retry-After", ""))
        return answer.body

    def _check(self, status: int, wait: str) -> None:
        if status in (202, 429):
            raise BusyError(f"has set a rate limit (HTTP {status})", wait)
        if status >= 500:
            raise BusyError(f"is failing (HTTP {status})", wait)
        if status != 200:
            raise WebError(f"{self.name} refuses the search (HTTP {status}). Check --search, or try later.")

    def _keywords(self, query: str) -> list[str]:
        language = self._settings.asked_in or "en"
        words = re.findall(r"\w+(?:\.\d+)*", query[:_LONGEST_QUERY].lower())
        return list(dict.fromkeys(word for word in words if terms(word, language)))


class DuckDuckGo(Engine):
    """Through ddgs's engine class: its front door asks other services too, and hides the status."""

    name, pace = "DuckDuckGo", 2.0

    def results(self, wording: str, page: int) -> list[str]:
        from ddgs.engines.duckduckgo import Duckduckgo
        from primp import PrimpError

        engine = Duckduckgo(self._fetcher.proxy_for(Duckduckgo.search_url), int(SECONDS) or 1)
        region, since = self._settings.region or "wt-wt", self._settings.since[:1] or None
        payload = engine.build_payload(wording, region, "moderate", since, page)
        try:
            answer = engine.http_client.client.get(engine.search_url, params=payload, follow_redirects=False)
            text = answer.text
        except PrimpError as error:
            raise BusyError(f"cannot be reached ({type(error).__name__})") from error
        challenged = answer.status_code == 403 or 'class="anomaly-modal' in text
        self._check(202 if challenged else answer.status_code, answer.headers.get("retry-after", ""))
        # ddgs's own results turn %20 into +, so the links are taken from its tree.
        items = engine.extract_tree(text or "<p/>").xpath(engine.items_xpath)
        links = [str(link) for item in items for link in item.xpath(engine.elements_xpath["href"])[:1]]
        targets = [parse_qs(urlsplit(link).query).get("uddg", [link])[0] for link in links]
        return [url for url in targets if "duckduckgo.com/y.js" not in url]


class Searxng(Engine):
    name, pace = "SearXNG", 1.0

    def results(self, wording: str, page: int) -> list[str]:
        settings = self._settings
        country, _, language = settings.region.partition("-")
        url = re.sub(r"(?:/search)?/*$", "/search", settings.search, count=1)
        tag = language and f"{language}-{country.upper()}"
        body = self._get(url, q=wording, format="json", pageno=page, time_range=settings.since, language=tag)
        reply = json.loads(body)
        if not reply["results"] and (failed := reply.get("unresponsive_engines")):
            raise BusyError(f"gets no answer from its engines ({': '.join(failed[0])[:100]})")
        return [result["url"] for result in reply["results"] if result.get("url")]

    def _check(self, status: int, wait: str) -> None:
        if status == 403:
            raise WebError(
                f"SearXNG at {host_of(self._settings.search)} does not give JSON (HTTP 403). "
                "Add json to the list under search: formats: in its settings.yml, and restart it."
            )
        super()._check(status, wait)


class Wikipedia(Engine):
    name, pace = "Wikipedia", 1.0
    site = "https://{language}.wikipedia.org"

    def wordings(self, query: str) -> list[str]:
        return list(dict.fromkeys(joint.join(self._keywords(query)) for joint in (" ", " OR ")))

    def results(self, wording: str, page: int) -> list[str]:
        site = self.site.format(language=self._settings.region[3:] or self._settings.asked_in or "en")
        paging = {"srlimit": _PAGE, "sroffset": _PAGE * (page - 1)}
        body = self._get(
            f"{site}/w/api.php", action="query", list="search", format="json", srsearch=wording, **paging
        )
        reply = json.loads(body)
        if "error" in reply:
            raise BusyError(f"reports {reply['error']['code']}")
        return [f"{site}/wiki/{quote(hit['title'].replace(' ', '_'))}" for hit in reply["query"]["search"]]


class Arxiv(Engine):
    name, pace = "arXiv", 3.0
    url = "https://export.arxiv.org/api/query"

    def wordings(self, query: str) -> list[str]:
        words, now, period = [f"all:{word}" for word in self._keywords(query)], datetime.now(UTC), ""
        if days := DAYS.get(self._settings.since):
            period = f" AND submittedDate:[{now - timedelta(days):%Y%m%d}0000 TO {now:%Y%m%d}2359]"
        return list(dict.fromkeys(f"({joint.join(words)}){period}" for joint in (" AND ", " OR ")))

    def results(self, wording: str, page: int) -> list[str]:
        body = self._get(self.url, search_query=wording, start=_PAGE * (page - 1), max_results=_PAGE)
        feed = etree.fromstring(body, etree.XMLParser(resolve_entities=False))
        return [link.get("href") for link in feed.iterfind("{*}entry/{*}link[@title='pdf']")]


def engine_for(settings: Settings, fetcher: Fetcher) -> Engine:
    known: dict[str, type[Engine]] = {"duckduckgo": DuckDuckGo, "wikipedia": Wikipedia, "arxiv": Arxiv}
    kind = Searxng if clean(settings.search) else known.get(settings.search.lower())
    if not kind:
        raise UsageError(f"--search takes {', '.join(known)}, the address of your SearXNG, or a .zim file.")
    if kind in (Wikipedia, Arxiv) and settings.site:
        raise UsageError(f"{kind.name} searches only itself. Leave out --site.")
    return kind(settings, fetcher)
