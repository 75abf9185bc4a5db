import gzip
import socket

import pytest

from fsr_local.web import fetch
from fsr_local.web.fetch import Fetcher, FetchError
from tests.web.loopback import Socks, dripping, endless

pytestmark = pytest.mark.usefixtures("hurried")


def fetcher(*hosts, proxy=""):
    return Fetcher(proxy, hosts, lambda line: None)


def test_a_private_address_is_not_contacted_unless_named(serve):
    site = serve({"/": "hello"})
    with pytest.raises(FetchError, match="private address"):
        fetcher().page(f"{site.url}/")
    assert site.requests == []
    assert fetcher(site.host).page(f"{site.url}/").body == b"hello"


def test_a_redirect_cannot_lead_to_a_private_address(serve):
    inner = serve({"/": "secret"})
    site = serve({"/": (302, {"Location": inner.url}, "")})
    with pytest.raises(FetchError, match="private address"):
        fetcher(site.host).page(f"{site.url}/")
    assert inner.requests == []


@pytest.fixture
def names(monkeypatch):
    """Every name leads to loopback. The list has those that were looked up."""
    asked, real = [], socket.getaddrinfo

    def look_up(host, *arguments, **options):
        asked.append(host)
        return real("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return asked


def test_a_public_name_for_a_private_address_is_refused(serve, names):
    site = serve({"/": "secret"})
    with pytest.raises(FetchError, match="private address"):
        fetcher().page(f"http://site.test:{site.server_port}/")
    assert names == ["site.test"] and site.requests == []


def test_the_connection_goes_to_the_address_that_was_checked(serve, names, monkeypatch):
    site = serve({"/": lambda request: request.headers["Host"]})
    monkeypatch.setattr(fetch, "looks_private", lambda host: False)
    assert fetcher().page(f"http://site.test:{site.server_port}/").body.startswith(b"site.test:")
    assert names.count("site.test") == len(site.requests) == 2


def test_proxies_look_up_the_name_themselves(serve, names):
    site = serve({"/page": "hello"})
    with Socks(site) as socks:
        assert fetcher(proxy=socks.url).page("http://site.test/page").body == b"hello"
    assert set(socks.asked) == {"site.test"}
    assert fetcher(proxy=site.url).page("http://site.test/page").body == b"hello"
    assert site.requests[-1] == "http://site.test/page"
    assert "site.test" not in names


def test_a_proxy_that_fails_is_not_gone_around(serve, names):
    site, no_socks = serve({"/": "hello"}), serve()
    no_socks.stop()
    with pytest.raises(FetchError, match="connection failed"):
        fetcher("site.test", proxy=f"socks5://{no_socks.host}").page(f"http://site.test:{site.server_port}/")
    assert site.requests == []


def test_robots_txt_holds_for_wildcards_and_redirects_and_is_read_once(serve):
    rules = "User-agent: *\nDisallow: /*.cgi$\n"
    site = serve({"/robots.txt": rules, "/a": "a", "/b.cgi": "b", "/c": (301, {"Location": "/b.cgi"}, "")})
    getting = fetcher(site.host)
    assert getting.page(f"{site.url}/a").body == b"a"
    for path in ("b.cgi", "c"):
        with pytest.raises(FetchError, match="forbids"):
            getting.page(f"{site.url}/{path}")
    assert site.requests == ["/robots.txt", "/a", "/c"]


@pytest.mark.parametrize(
    ("route", "reason"),
    [
        (dripping, "still not done"),
        (endless, "larger than"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(3_000_000))), "larger than"),
        ((200, {"Content-Length": 500}, "cut short"), "connection failed"),
        ((302, {"Location": "/"}, ""), "too often"),
        ((302, {"Location": "file:///notes.txt"}, ""), "not a web address"),
        ((302, {"Location": "http://[broken"}, ""), "not a web address|connection failed"),
        ((500, {}, ""), "HTTP 500"),
    ],
    ids=range(8),
)
def test_a_bad_page_fails_soon_with_its_reason(serve, monkeypatch, route, reason):
    monkeypatch.setattr(fetch, "SECONDS", 1)
    monkeypatch.setattr(fetch, "MOST_BYTES", 1_000_000)
    site = serve({"/": route})
    with pytest.raises(FetchError, match=reason):
        fetcher(site.host).page(f"{site.url}/")
