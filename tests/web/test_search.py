import time
from contextlib import closing
from itertools import pairwise

import pytest
from ddgs.engines.duckduckgo import Duckduckgo

from fsr_local.errors import NoResultsError, UsageError, WebError
from fsr_local.library.pages import Pages
from fsr_local.settings import Settings
from fsr_local.web import engines, searcher
from fsr_local.web.fetch import Fetcher
from fsr_local.web.searcher import Searcher
from tests.web.loopback import Socks, duckduckgo, searxng

URLS = ["https://a.example/two%20words?x=1&y=2", "https://b.example/"]


@pytest.fixture
def heard():
    return []


@pytest.fixture
def searching(home, hurried, heard):
    def make(**options):
        fetcher = Fetcher(options.get("proxy", ""), [], lambda line: None)
        return Searcher(Settings("q", **options), fetcher, pages, lambda line: None, heard.append)

    with closing(Pages(home)) as pages:
        yield make


@pytest.fixture
def duck(serve, monkeypatch):
    site = serve({"/html/": duckduckgo(URLS)})
    monkeypatch.setattr(Duckduckgo, "search_url", f"{site.url}/html/")
    return site


def test_duckduckgo_gets_the_filters_and_no_bang_and_is_asked_once(searching, duck):
    for _ in range(2):
        assert searching(region="de-de", since="week", site=["a.example"]).search("!g bridges", 2) == URLS
    assert duck.requests[0].count("&") == 3 and len(duck.requests) == 1
    assert all(part in duck.requests[0] for part in ("q=g+bridges+site%3Aa.example", "l=de-de", "df=w"))


def test_duckduckgo_goes_through_a_socks_proxy_by_name(searching, duck, monkeypatch):
    monkeypatch.setattr(Duckduckgo, "search_url", "http://search.test/html/")
    with Socks(duck) as socks:
        assert searching(proxy=socks.url).search("bridges", 2) == URLS
    assert socks.asked == ["search.test"]


def test_a_rate_limit_is_named_waited_out_and_not_cached(searching, duck, heard):
    answers = [(202, {}, ""), (429, {"Retry-After": "1"}, ""), duckduckgo(URLS)]
    duck.routes["/html/"] = lambda request: answers.pop(0)
    began = time.monotonic()
    assert searching().search("bridges", 2) == URLS
    assert time.monotonic() - began >= 1
    assert ["rate limit" in notice.text for notice in heard] == [True, True]

    duck.routes["/html/"] = (202, {}, "")
    with pytest.raises(WebError, match=r"rate limit.*fsr resume"):
        searching().search("tunnels", 2)
    duck.routes["/html/"] = duckduckgo(URLS)
    assert searching().search("tunnels", 2) == URLS


def test_queries_are_paced_and_stop_when_none_finds_anything(searching, duck, monkeypatch):
    times = []
    duck.routes["/html/"] = lambda request: times.append(time.monotonic()) or duckduckgo([])
    monkeypatch.setattr(engines.DuckDuckGo, "pace", 0.2)
    asking = searching()
    with pytest.raises(NoResultsError, match="lists nothing"):
        for number in range(10):
            asking.search(f"bridge {number}", 5)
    assert len(times) == 3 and all(later - sooner >= 0.2 for sooner, later in pairwise(times))


def test_a_stale_search_is_made_again_and_used_if_that_fails(searching, serve, monkeypatch):
    site = serve({"/search": searxng(URLS[:1])})
    searching(search=site.url).search("bridges", 1)
    monkeypatch.setattr(searcher, "FRESH_SECONDS", 0)
    site.routes["/search"] = searxng(URLS[1:])
    assert searching(search=site.url).search("bridges", 1) == URLS[1:]
    site.stop()
    assert searching(search=site.url).search("bridges", 1) == URLS[1:]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((403, {}, ""), r"formats: in its settings\.yml"),
        ("<html>Welcome</html>", "not a list of results"),
        ({"results": [], "unresponsive_engines": [["brave", "too many requests"]]}, "too many requests"),
    ],
)
def test_searxng_says_what_is_wrong_and_no_other_service_is_asked(searching, serve, duck, answer, message):
    with pytest.raises(WebError, match=message):
        searching(search=serve({"/search": answer}).url).search("bridges", 5)
    assert duck.requests == []


def test_wikipedia_falls_back_to_any_of_the_words(searching, serve, monkeypatch):
    def api(request):
        return {"query": {"search": [{"title": "Road bridge"}] * (" OR " in request.query["srsearch"])}}

    site = serve({"/en/w/api.php": api})
    monkeypatch.setattr(engines.Wikipedia, "site", site.url + "/{language}")
    assert searching(search="wikipedia").search("Why do bridges fail?", 1) == [
        f"{site.url}/en/wiki/Road_bridge"
    ]
    assert "srsearch=bridges+fail&" in site.requests[0]


def test_arxiv_gives_the_papers(searching, serve, monkeypatch):
    feed = (
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="https://arxiv.example/abs/1"/>'
        '<link title="pdf" href="https://arxiv.example/pdf/1" rel="related"/></entry></feed>'
    )
    site = serve({"/api/query": feed})
    monkeypatch.setattr(engines.Arxiv, "url", f"{site.url}/api/query")
    assert searching(search="arxiv", since="year").search("bridge fatigue", 1) == [
        "https://arxiv.example/pdf/1"
    ]
    assert "all%3Abridge+AND+all%3Afatigue" in site.requests[0] and "submittedDate" in site.requests[0]


def test_an_unknown_service_is_refused(searching):
    with pytest.raises(UsageError, match="--search takes"):
        searching(search="google")
