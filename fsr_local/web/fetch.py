"""Fetches one address, within limits of time and size, and never from a private network unasked."""

import asyncio
import socket
import threading
import time
import urllib.request
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.metadata import version
from urllib.parse import urljoin

import httpx2
from protego import Protego

from fsr_local.errors import CancelledError
from fsr_local.web.addresses import clean, host_of, is_named, looks_private

SECONDS, MOST_BYTES = 20.0, 25_000_000
_ROBOTS_BYTES = 512_000
_REDIRECTS = 5
_AT_ONCE_ON_A_HOST = 4
_AGENT = "fsr-local"

Record = Callable[[str], None]
"""Is told of each request before it leaves."""


class FetchError(Exception):
    """One address gives nothing. The message is the reason."""


@dataclass(frozen=True)
class Answer:
    url: str
    status: int
    headers: httpx2.Headers
    body: bytes


class Fetcher:
    """`hosts` are those that the user named, and may be private. Several threads may share one."""

    def __init__(self, proxy: str, hosts: Iterable[str], record: Record) -> None:
        self._proxy, self._hosts, self._record = proxy, set(hosts), record
        self.stopped = threading.Event()
        self._trust = httpx2.create_ssl_context()
        self._robots: dict[str, Protego | str] = {}
        self._asking: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._turns = defaultdict[str, threading.Semaphore](lambda: threading.Semaphore(_AT_ONCE_ON_A_HOST))

    def page(self, url: str) -> Answer:
        answer = self._follow(url, self._permitted)
        if answer.status != 200:
            raise FetchError(f"HTTP {answer.status}")
        return answer

    def service(self, url: str) -> Answer:
        """Ask a search service that the user chose. It cannot pass the query on to another host."""
        return self._get(url, MOST_BYTES, named=True)

    def delay(self, url: str) -> float:
        """The seconds that a site asks crawlers to leave between pages."""
        rules = self._rules(url)
        return 0 if isinstance(rules, str) else rules.crawl_delay(_AGENT) or 0

    def proxy_for(self, url: str) -> str | None:
        """A host on the user's own network is reached directly. SOCKS proxies look up names themselves."""
        parsed = httpx2.URL(url)
        usual = {} if self._proxy or urllib.request.proxy_bypass(parsed.host) else urllib.request.getproxies()
        proxy = self._proxy or usual.get(parsed.scheme) or usual.get("all")
        if not proxy or looks_private(parsed.host):
            return None
        return proxy.replace("socks5://", "socks5h://") if "://" in proxy else f"http://{proxy}"

    def pause(self, seconds: float) -> None:
        if self.stopped.wait(max(0, seconds)):
            raise CancelledError("Stopped.")

    def _follow(self, url: str, get: Callable[[str], Answer]) -> Answer:
        for _ in range(_REDIRECTS + 1):
            answer = get(url)
            if answer.status not in (301, 302, 303, 307, 308):
                return answer
            if not (url := clean(answer.headers.get("Location", ""), url)):
                raise FetchError("it redirects to something that is not a web address")
        raise FetchError("it redirects too often")

    def _permitted(self, url: str) -> Answer:
        rules = self._rules(url)
        if isinstance(rules, str):
            raise FetchError(rules)
        if not rules.can_fetch(url, _AGENT):
            raise FetchError("robots.txt forbids it")
        with self._turns[host_of(url)]:
            return self._get(url, MOST_BYTES)

    def _rules(self, url: str) -> Protego | str:
        """A site's robots.txt, or why nothing may be fetched there. As RFC 9309 has it, 5xx forbids all."""
        address = urljoin(url, "/robots.txt")
        with self._asking[address]:
            if address not in self._robots:
                try:
                    answer = self._follow(address, lambda each: self._get(each, _ROBOTS_BYTES, cut=True))
                    if answer.status >= 500:
                        raise FetchError(f"its robots.txt gives HTTP {answer.status}")
                    text = answer.body.decode("utf-8-sig", "replace") if answer.status == 200 else ""
                    self._robots[address] = Protego.parse(text)
                except FetchError as error:
                    self._robots[address] = str(error)
            return self._robots[address]

    def _get(self, url: str, most: int, *, named: bool = False, cut: bool = False) -> Answer:
        # A timeout on each read would let a server drip for ever. Only a task can be stopped at any point.
        async def watch() -> Answer:
            task = asyncio.create_task(self._request(url, most, named or is_named(url, self._hosts), cut))
            deadline = time.monotonic() + SECONDS
            while not (await asyncio.wait([task], timeout=0.2))[0]:
                self.pause(0)
                if time.monotonic() > deadline:
                    raise FetchError(f"still not done after {SECONDS:g} seconds")
            return task.result()

        self.pause(0)
        try:
            return asyncio.run(watch())
        except (httpx2.HTTPError, httpx2.InvalidURL, socket.gaierror, UnicodeError) as error:
            raise FetchError(f"the connection failed: {str(error)[:200] or type(error).__name__}") from error

    async def _request(self, url: str, most: int, named: bool, cut: bool) -> Answer:
        target, proxy = httpx2.URL(url), self.proxy_for(url)
        name = target.raw_host.decode()
        if not named and looks_private(name):
            raise _private(url)
        self._record(f"Opened: {url}")
        if not (named or proxy):
            # The connection goes to the very address that was checked, since a name may answer twice.
            found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
            addresses = [str(entry[4][0]) for entry in found]
            if any(map(looks_private, addresses)):
                raise _private(url)
            target = target.copy_with(host=min(addresses, key=lambda address: ":" in address))
        headers = {"Host": host_of(url), "User-Agent": f"{_AGENT}/{version(_AGENT)}"}
        body = bytearray()
        async with (
            httpx2.AsyncClient(proxy=proxy, verify=self._trust, trust_env=False, timeout=None) as client,
            client.stream("GET", target, headers=headers, extensions={"sni_hostname": name}) as answer,
        ):
            length = answer.headers.get("Content-Length", "")
            declared = int(length) if length.isdecimal() and not cut else 0
            if answer.status_code == 200:
                async for chunk in answer.aiter_bytes():
                    body += chunk
                    if max(declared, len(body)) > most:
                        if cut:
                            break
                        raise FetchError(f"larger than the limit of {most / 1e6:g} MB")
        return Answer(url, answer.status_code, answer.headers, bytes(body))


def _private(url: str) -> FetchError:
    return FetchError(f"{host_of(url)} is a private address; --allow-host allows it")
