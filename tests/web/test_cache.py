import json

import pytest
import typst
from libzim.writer import Creator, Hint, Item, StringProvider

import fsr_local as fsr
from fsr_local.errors import UsageError
from fsr_local.library import Library
from fsr_local.library.readers import html
from fsr_local.web import client
from tests.agents.scripted import DOCUMENTS, QUESTION, problems, read, run
from tests.web.loopback import article, searxng

pytestmark = pytest.mark.usefixtures("hurried")
SMELTING, LEACHING, RISKS = map(article, DOCUMENTS.values())


def cached(url):
    with Library() as library:
        return library.pages.get(url)


def test_a_pdf_is_known_by_its_content_and_read_to_the_end(serve):
    pdf = typst.compile(b"Bridges rust. #pagebreak() Tunnels flood in spring.")
    site = serve({"/get": (200, {"Content-Type": "text/html; charset=utf-8"}, pdf)})
    fsr.cache([f"{site.url}/get?id=7&utm_source=mail"])
    (hit,) = fsr.search("tunnels")
    assert (hit.url, hit.path, hit.page) == (f"{site.url}/get?id=7", None, "page 2")


def test_the_text_and_date_survive_and_the_clutter_does_not(serve):
    extra = (
        "<table><tr><th>Part</th><th>Metals</th></tr><tr><td>Cathode</td><td><ul><li>cobalt</li><li>manganese"
        "</li></ul></td></tr></table><figure><pre>melt(pack)</pre></figure><p hidden>Unseen.</p><p>Печь.</p>"
    )
    dated = '<script type="application/ld+json">{"datePublished": "2024-03-05"}</script></head>'
    page = SMELTING.replace("</article>", extra + "</article>").replace("</head>", dated).replace("©", "")
    site = serve(
        {"/": (200, {"Content-Type": "text/html; charset=koi8-r"}, page.encode("koi8-r")), "/b": RISKS}
    )
    first, second = map(cached, fsr.cache([site.url, f"{site.url}/b"]).pages)
    assert all(words in first.text for words in ("cobalt; manganese", "melt(pack)", "Печь", "1,400"))
    assert "Unseen" not in first.text and "Home" not in first.text
    assert (first.date, second.date) == ("2024-03-05", "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_lists_and_bookmarks(serve, tmp_path, encoding):
    site = serve({"/a": SMELTING, "/b": LEACHING, "/old": (301, {"Location": "/b"}, "")})
    (tmp_path / "list").write_text(
        f"# {site.url}/not\r\n{site.url}/a\r\n{site.url}/gone\r\n", encoding=encoding
    )
    marks = (
        f'<DL><DT><A HREF="{site.url}/old" ICON_URI="{site.url}/icon">B</A><DT><A HREF="place:x">C</A></DL>'
    )
    (tmp_path / "marks").write_text(marks, encoding=encoding)
    done = fsr.cache([tmp_path / "list", tmp_path / "marks"])
    assert done.pages == [f"{site.url}/a", f"{site.url}/b"]
    assert [(page.path, page.reason) for page in done.unread] == [(f"{site.url}/gone", "HTTP 404")]
    with pytest.raises(UsageError, match="neither a file nor"):
        fsr.cache([tmp_path / "mistyped"])


def test_a_site_is_crawled_within_its_folder_and_its_bound(serve):
    other = serve()
    links = f'<a href="/top">x</a><a href="{other.url}/">x</a><a href="a.png">x</a>'

    def page(number):
        return article(f"# Page {number}\n\nBridge {number} is long.").replace(
            "</nav>", f'{links}<a href="{number + 1}">on</a></nav>'
        )

    site = serve({f"/docs/{number}": page(number) for number in range(9)})
    assert len(fsr.cache(sites=[f"{site.url}/docs/0"], pages=4).pages) == 4
    assert site.requests == ["/robots.txt", *(f"/docs/{n}" for n in range(4))] and other.requests == []


def test_a_page_is_refreshed_when_stale_and_kept_when_that_fails(serve, monkeypatch):
    site = serve({"/": SMELTING})
    fsr.cache([site.url])
    site.routes["/"] = RISKS
    fsr.cache([site.url])
    assert fsr.search("furnace") and not fsr.search("fluoride")
    monkeypatch.setattr(client, "FRESH_SECONDS", 0)
    fsr.cache([site.url])
    site.stop()
    assert fsr.cache([site.url]).pages
    assert fsr.search("fluoride") and not fsr.search("furnace")


def test_a_question_fills_the_cache_and_forget_leaves_no_trace(serve, home):
    site = serve({"/a": SMELTING, "/b": RISKS})
    site.routes["/search"] = searxng([f"{site.url}/a", f"{site.url}/b"])
    fsr.cache(
        questions=["Who melts zirconium?"], settings=fsr.Settings("", search=site.url, allow_host=[site.host])
    )
    assert len(fsr.holdings().pages) == 2
    assert fsr.forget(f"{site.url}/a").documents == 1
    assert fsr.holdings().pages == [f"{site.url}/b"]
    held = b"".join(path.read_bytes() for path in home.glob("*.db*"))
    assert b"fluoride" in held and b"furnace" not in held and b"zirconium" not in held


class Entry(Item):
    def __init__(self, path, page):
        super().__init__()
        self.get_path = self.get_title = lambda: path
        self.get_mimetype, self.get_contentprovider = lambda: "text/html", lambda: StringProvider(page)
        self.get_hints = lambda: {Hint.FRONT_ARTICLE: True}


def test_a_kiwix_file_is_a_source_offline(tmp_path, models):
    with Creator(tmp_path / "wiki.zim").config_indexing(True, "eng") as creator:
        for name, text in DOCUMENTS.items():
            creator.add_item(Entry(name, article(text)))
    run(tmp_path, documents=None, question=QUESTION, search=str(tmp_path / "wiki.zim"), offline=True)
    assert "zim://wiki/risks.md" in read(tmp_path) and problems(tmp_path) == []


def test_pages_are_read_as_well_as_by_plain_trafilatura(evaluation):
    import trafilatura

    scores = {"ours": [0, 0], "plain": [0, 0]}
    for row in map(json.loads, (evaluation / "web/gold.jsonl").read_text(encoding="utf-8").splitlines()):
        data = (evaluation / "web/pages" / row["file"]).read_bytes()
        for name, text in (
            ("ours", html.read(data, fetched=True).text),
            ("plain", trafilatura.extract(data)),
        ):
            text = " ".join((text or "").split())
            scores[name][0] += sum(" ".join(words.split()) in text for words in row["must_contain"])
            scores[name][1] += sum(" ".join(words.split()) not in text for words in row["must_not_contain"])
    print(scores)
    assert all(ours >= plain for ours, plain in zip(*scores.values(), strict=True))
