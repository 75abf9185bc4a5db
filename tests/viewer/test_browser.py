"""The report's page and the app, in headless Chromium."""

import threading
from contextlib import closing

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

import fsr_local as fsr
from fsr_local.api.engines import Given
from fsr_local.viewer.app import App
from fsr_local.viewer.server import Server
from tests.agents.scripted import DOCUMENTS, QUESTION, Scripted, folder
from tests.conftest import program

MARKUP = "<img src=x onerror=alert(1)>"
FURNACE = "Smelting recycles lithium batteries in a furnace heated to 1,400 degrees Celsius."
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def page(browser):
    """A page on which no script may fail, and which may load nothing but the documents that it opens."""
    faults = []
    with closing(browser.new_context()) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
        page.on(
            "request", lambda asked: asked.resource_type in ("document", "fetch") or faults.append(asked.url)
        )
        yield page
    assert faults == []


class Gated(Scripted):
    """Waits at its first sentence until it is let through."""

    def __init__(self):
        super().__init__()
        self.gate = threading.Event()

    def complete(self, request):
        if "Source: " in request.messages[-1].content:
            assert self.gate.wait(60)
        return super().complete(request)


@pytest.fixture
def app(models):
    model = Gated()
    made = App(fsr.Settings("q", words=300, offline=True), Given(model))
    with closing(made.jobs), Server(made, 0) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        server.gate = model.gate
        yield server
        model.gate.set()
        server.shutdown()


def start(page, app, docs, question=QUESTION, review=False):
    page.goto(app.url)
    page.get_by_label("Question").fill(question)
    page.get_by_label("Folders").fill(str(docs))
    page.get_by_label("Use the web").uncheck()
    page.get_by_label("edit the plan").set_checked(review)
    page.get_by_role("button", name="Start research").click()


def test_start_a_run_watch_it_and_check_a_citation(page, app, tmp_path):
    titled = DOCUMENTS["smelting.md"].replace("by smelting", f"by smelting \\{MARKUP}", 1)
    start(
        page,
        app,
        folder(tmp_path / "docs", DOCUMENTS | {"smelting.md": titled}),
        f"{QUESTION[:-1]} {MARKUP}?",
    )
    expect(page.locator("#todos .complete").first).to_be_visible()
    expect(page.locator("#sections .in-progress")).to_be_visible()
    expect(page.locator("#sources")).to_contain_text("Risks of battery recycling")
    app.gate.set()
    page.get_by_role("link", name="Read the report").click()
    expect(page.locator("h1")).to_contain_text(MARKUP)
    page.locator(".claim", has_text="1,400").last.locator(".cite").click()
    expect(page.locator("#card mark")).to_have_text(FURNACE)
    expect(page.locator("#card blockquote")).to_contain_text("Smelters recover cobalt")
    expect(page.locator("#card footer")).to_contain_text("smelting.md")
    assert page.locator("img").count() == 0

    page.go_back()
    page.get_by_label("Ask a follow-up").fill("How hot is the smelting furnace?")
    page.get_by_role("button", name="Ask").click()
    page.locator(".cite").first.hover()
    expect(page.locator("#card mark")).to_have_text(FURNACE)
    page.get_by_role("link", name="Back to the research").click()
    page.locator("#notes a").first.click()
    page.locator(".prose li a").first.click()
    expect(page.locator(".line:target")).to_contain_text("batter")
    page.get_by_role("link", name="Library").click()
    page.get_by_role("searchbox").fill("furnace")
    page.keyboard.press("Enter")
    expect(page.locator("article").first).to_contain_text("1,400")
    assert page.locator("img").count() == 0


def test_edit_the_plan_stop_and_resume(page, app, tmp_path):
    start(page, app, folder(tmp_path / "docs"), review=True)
    page.get_by_label("The plan").fill("- What is the slag sold for?")
    page.get_by_role("button", name="Start the work").click()
    expect(page.locator("#sections .in-progress")).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    app.gate.set()
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#phase")).to_have_text("done")
    expect(page.locator("#todos li")).to_have_text(["What is the slag sold for?"])
    with page.expect_download() as download:
        page.get_by_role("link", name="PDF").click()
    assert download.value.path().read_bytes().startswith(b"%PDF")


def test_a_failure_is_shown(page, app, tmp_path):
    start(page, app, tmp_path / "mistyped")
    expect(page.get_by_role("alert")).to_contain_text("no folder")


def test_the_saved_page_works_by_keyboard_and_fits_a_phone(page, work):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((work / "report.html").as_uri())
    page.locator("nav a").last.focus()
    page.keyboard.press("Tab")
    expect(page.locator("#card mark").first).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(page.locator("#card")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_only_its_own_pages_with_the_token_get_an_answer(app, work, home):
    (home / "workspaces").mkdir()
    work = work.rename(home / "workspaces/work")
    (home / "secret.md").write_text("zebra")
    (work / "link.md").symlink_to(home / "secret.md")
    origin = {"Origin": app.url.rsplit("/", 2)[0]}
    with httpx2.Client(base_url=app.url, trust_env=False) as client:
        assert client.get("w/work/file/index.md").status_code == 200
        assert client.post("w/work/resume", headers=origin).status_code == 303
        for refused in (
            client.get(origin["Origin"] + "/wrong/"),
            client.get("", headers={"Host": "other.test"}),
            client.post("w/work/resume"),
            client.post("w/work/resume", headers={"Origin": "http://other.test"}),
        ):
            assert refused.status_code == 403
        for path in ("w/work/file/..%2F..%2Fsecret.md", "w/work/file/link.md", "w/%2E%2E/file/secret.md"):
            assert client.get(path).status_code >= 400 and "zebra" not in client.get(path).text
