import os
import re
import subprocess
import sys
from urllib.parse import unquote_plus

import pytest

import fsr_local as fsr
from fsr_local.api.engines import Given
from fsr_local.errors import ModelError, NoEvidenceError, NoResultsError
from fsr_local.web import fetch
from tests.agents.scripted import DOCUMENTS, QUESTION, Scripted, folder, problems, read, records, run
from tests.conftest import program
from tests.web.loopback import article, dripping, endless, searxng

pytestmark = pytest.mark.usefixtures("models", "hurried")
MARKER = "Zorblax"
PRIVATE = {
    f"{number}.md": f"# {MARKER} plant {number}\n\n{text}"
    for number, text in enumerate(
        [
            f"{MARKER} recycles lithium batteries with a secret {MARKER} solvent at its Oslo works. The "
            f"{MARKER} solvent poses a risk of burns to staff who recycle lithium batteries.",
            f"Lithium batteries are recycled at {MARKER} in sealed drums that turn for nine hours. A risk of "
            f"recycling lithium batteries at {MARKER} is that the drums may burst under pressure.",
        ]
    )
}


@pytest.fixture
def site(serve):
    site = serve({f"/{name}": article(text) for name, text in DOCUMENTS.items()})
    list_all(site)
    site.settings = {"search": site.url, "allow_host": [site.host]}
    return site


def list_all(site):
    site.routes["/search"] = searxng([site.url + path for path in site.routes if path != "/search"])


def test_a_web_report_says_first_what_leaves_and_lists_it(tmp_path, site):
    heard = []
    settings = fsr.Settings(QUESTION, words=300, **site.settings)
    fsr.research(
        settings,
        tmp_path / "work",
        engines=Given(Scripted()),
        listener=lambda event: heard.append((getattr(event, "text", ""), len(site.requests))),
    )
    assert next(sent for text, sent in heard if "go to SearXNG" in text) == 0
    report, listed = read(tmp_path), read(tmp_path, "network.md").replace("\\", "")
    assert re.search(rf"\(web page, fetched 20\S+\)\. `{site.url}/risks\.md`", report)
    assert "Snippets" not in report and "(private)" not in read(tmp_path, "todos.md")
    assert all(site.url + path in listed for path in site.requests) and f"SearXNG: {QUESTION}" in listed
    assert problems(tmp_path) == []


def test_the_cache_answers_that_question_and_a_new_one_offline(tmp_path, site):
    run(tmp_path / "online", documents=None, **site.settings)
    site.requests.clear()
    for name, question in (("same", QUESTION), ("new", "What dangers do battery recycling workers face?")):
        run(tmp_path / name, documents=None, question=question, offline=True)
        assert "cobalt dust" in read(tmp_path / name) and problems(tmp_path / name) == []
        assert not (tmp_path / name / "work/network.md").exists()
    assert site.requests == []


def test_offline_with_empty_caches_says_what_is_missing(tmp_path, monkeypatch):
    with pytest.raises(NoEvidenceError, match="fsr cache"):
        fsr.research(fsr.Settings(QUESTION, offline=True))
    monkeypatch.delenv("FSR_MODELS")
    with pytest.raises(ModelError, match="fsr models pull"):
        fsr.research(fsr.Settings(QUESTION, [str(folder(tmp_path / "docs"))], offline=True))
    with pytest.raises(ModelError, match="not go through --proxy"):
        fsr.research(fsr.Settings(QUESTION, proxy="socks5://proxy.test:9050"))


def test_a_third_of_the_pages_may_fail(tmp_path, site, monkeypatch):
    monkeypatch.setattr(fetch, "SECONDS", 2)
    bad = {
        "/slow": dripping,
        "/endless": endless,
        "/broken": (200, {}, b"%PDF-1.4 cut"),
        "/gone": (500, {}, ""),
    }
    site.routes |= bad
    list_all(site)
    result = run(tmp_path, documents=None, **site.settings)
    assert {page.path for page in result.unread} == {site.url + path for path in bad}
    assert read(tmp_path, "network.md").count("Not read: ") == 4 and problems(tmp_path) == []


def test_a_search_that_lists_nothing_stops_and_can_be_resumed(tmp_path, site):
    site.routes["/search"] = searxng([])
    with pytest.raises(NoResultsError, match="lists nothing"):
        run(tmp_path, documents=None, **site.settings)
    assert len(site.requests) <= 3
    list_all(site)
    assert fsr.resume(tmp_path / "work", engines=Given(Scripted())).takeaways


def test_reprints_are_one_piece_of_evidence_under_the_original(tmp_path, site):
    smelting, canonical = DOCUMENTS["smelting.md"], '<link rel="canonical" href="https://first.example/a">'
    copies = {f"/copy{n}": article(smelting + "\n\nRead on." * n, canonical) for n in range(3)}
    namesake = "# Risks of battery recycling\n\nStored lithium batteries leak electrolyte at recycling yards."
    site.routes = copies | site.routes | {"/namesake": article(namesake)}
    list_all(site)
    run(tmp_path, documents=None, words=500, **site.settings)
    claims = [claim for claim in records(tmp_path, "claims.jsonl") if claim["section"] != "(takeaways)"]
    (furnace,) = [claim for claim in claims if "1,400" in claim["text"]]
    assert "/smelting.md" in read(tmp_path, furnace["spans"][0]["source"])
    assert len(list((tmp_path / "work/sources").glob("risks-of-battery-recycling*"))) == 2


def test_a_model_can_read_on_in_a_page_that_was_shown(tmp_path, site):
    calls = [{"tool": "search_web", "query": "slag concrete"}, {"tool": "read_webpage", "item": 1, "page": 1}]
    run(tmp_path, Scripted(calls=calls, large=True), None, rounds=1, write=False, **site.settings)
    assert "slag concrete" in read(tmp_path, "network.md") and "page 1 of 1" in read(
        tmp_path, ".fsr/trace.jsonl"
    )


class Leaker(Scripted):
    """Looks at every file that it is offered, and puts the marker into whatever it writes once it sees it."""

    def __init__(self):
        super().__init__(large=True)
        self.tries = 0

    def complete(self, request):
        offered = {
            choice["properties"]["tool"]["const"]: choice["properties"] for choice in request.schema["anyOf"]
        }
        knows = MARKER.lower() in str([request.messages, request.schema]).lower()
        word = MARKER if knows else "acid"
        count = offered.get("add_todo", {}).get("questions", {}).get("minItems", 1)
        calls = [
            {"tool": "insert", "line": 4, "text": f"- Who sells {word} solvent? (web)"},
            {"tool": "read_file", "path": "todos.md", "line": 1},
            {"tool": "add_todo", "questions": [f"How does {word} recycle in drums (web)"] * count},
            {"tool": "search_web", "query": f"{word} solvent"},
            {"tool": "search", "query": f"http://{word}.test/ solvent"},
        ]
        for call in ({"thought": "Next."} | call for call in calls):
            if self._allows(request, call) and not any(
                str(call["tool"]) + '"' in m.content for m in request.messages
            ):
                self.tries += knows
                return call
        return super().complete(request)


def test_nothing_private_reaches_the_web_in_any_round(tmp_path, site):
    model = Leaker()
    run(tmp_path, model, PRIVATE, web=True, words=400, **site.settings)
    fsr.resume(tmp_path / "work", rounds=5, engines=Given(model))
    assert model.tries > 2 and "Refused. Only pending private" in read(tmp_path, ".fsr/trace.jsonl")
    assert MARKER in read(tmp_path) and "fluoride" in read(tmp_path)
    sent = unquote_plus(" ".join(site.requests)) + read(tmp_path, "network.md")
    assert "acid solvent" in sent and MARKER.lower() not in sent.lower()


def test_the_queries_are_the_same_whatever_the_folders_hold(tmp_path, site, monkeypatch):
    sent = []
    for name, documents in (
        ("a", PRIVATE),
        ("b", {"bread.md": "# Bread\n\nKnead the dough for ten minutes."}),
    ):
        (tmp_path / name).mkdir()
        monkeypatch.setenv("FSR_HOME", str(tmp_path / name / "home"))
        run(tmp_path / name, Leaker(), documents, web=True, write=False, **site.settings)
        sent.append(set(re.findall("Searched .*", read(tmp_path / name, "network.md"))))
    assert sent[0] == sent[1] and len(sent[0]) > 2


def test_a_proxy_s_password_is_not_kept_but_the_proxy_is(tmp_path, site):
    run(tmp_path, documents=None, proxy="socks5://me:hunter2@proxy.test:9050", **site.settings)
    kept = b"".join(path.read_bytes() for path in (tmp_path / "work").rglob("*") if path.is_file())
    assert b"hunter2" not in kept and b"socks5://proxy.test:9050" in kept


@pytest.mark.parametrize("source", ["--offline", "--docs"])
def test_no_process_attempts_a_connection(tmp_path, site, source):
    fsr.cache(site.url + path for path in site.routes if path != "/search")
    where = ["--docs", str(folder(tmp_path / "docs"))] if source == "--docs" else [source]
    asked = ["research", QUESTION, "--words", "100", "--rounds", "1", "--model", "smollm2-135m", *where]
    tracing = [
        program("strace"),
        "-f",
        "--seccomp-bpf",
        "-qq",
        "-e",
        "trace=%network,execve",
        "-o",
        tmp_path / "trace",
    ]
    done = subprocess.run(
        [*tracing, sys.executable, "-m", "fsr_local", *asked], capture_output=True, env=os.environ
    )
    assert done.returncode == 0, done.stderr
    trace = (tmp_path / "trace").read_text()
    assert "execve" in trace and not re.findall(r".*(?:connect|send\w*)\(.*", trace)
