import random
import shutil
from types import SimpleNamespace

import pytest

from fsr_local.errors import ModelError
from fsr_local.events import Counted, ignore
from fsr_local.llm.hub import RefusedError, download
from tests.llm.loopback_hub import serving

CONTENT = random.Random(0).randbytes(200_000)


@pytest.fixture
def hub(monkeypatch):
    with serving(monkeypatch) as served:
        served.add("a/b", "m.gguf", CONTENT)
        served.add("a/b", "m.json", CONTENT)
        yield served


def interrupted(hub, folder):
    hub.cuts = [70_000, 0]
    with pytest.raises(ModelError, match="resumes"):
        download("a/b", "m.gguf", folder, ignore)
    assert not (folder / "m.gguf").exists()
    hub.requests.clear()


@pytest.mark.parametrize("file", ["m.gguf", "m.json"])
def test_a_download_counts_up_to_the_whole_file(hub, tmp_path, file):
    events = []
    assert download("a/b", file, tmp_path, events.append).read_bytes() == CONTENT
    assert events[-1] == Counted(file, len(CONTENT), len(CONTENT))
    assert [path.name for path in tmp_path.iterdir()] == [file]


def test_a_second_attempt_asks_only_for_the_rest(hub, tmp_path):
    interrupted(hub, tmp_path)
    assert download("a/b", "m.gguf", tmp_path, ignore).read_bytes() == CONTENT
    assert {part for method, _, part in hub.requests if method == "GET"} == {"bytes=70000-"}


def test_dropped_connections_are_taken_up_while_they_bring_something(hub, tmp_path):
    hub.cuts = [1, 50_000, 9]
    assert download("a/b", "m.gguf", tmp_path, ignore).read_bytes() == CONTENT


def test_a_mirror_without_ranges_starts_over(hub, tmp_path):
    interrupted(hub, tmp_path)
    hub.ranges = False
    assert download("a/b", "m.gguf", tmp_path, ignore).read_bytes() == CONTENT


def test_a_file_that_changed_meanwhile_is_not_spliced(hub, tmp_path):
    interrupted(hub, tmp_path)
    hub.add("a/b", "m.gguf", CONTENT[::-1])
    assert download("a/b", "m.gguf", tmp_path, ignore).read_bytes() == CONTENT[::-1]


@pytest.mark.parametrize(
    ("file", "hashes", "sent"),
    [("m.gguf", True, CONTENT[::-1]), ("m.json", True, CONTENT[::-1]), ("m.gguf", False, CONTENT + b"!")],
    ids=["sha256", "git hash", "size"],
)
def test_a_damaged_file_is_deleted(hub, tmp_path, file, hashes, sent):
    hub.hashes, hub.tamper = hashes, lambda _: sent
    with pytest.raises(ModelError, match="damaged"):
        download("a/b", file, tmp_path, ignore)
    assert not list(tmp_path.iterdir())


def test_a_mirror_without_hashes_is_accepted(hub, tmp_path):
    hub.hashes = False
    assert download("a/b", "m.gguf", tmp_path, ignore).read_bytes() == CONTENT


def test_a_hub_that_never_sends_the_end_is_given_up(hub, tmp_path):
    hub.tamper = lambda content: content[:100]
    with pytest.raises(ModelError, match="only a part"):
        download("a/b", "m.gguf", tmp_path, ignore)


def test_a_login_page_is_no_model(hub, tmp_path):
    hub.content_type = "text/html"
    with pytest.raises(ModelError, match="not a model's file"):
        download("a/b", "m.gguf", tmp_path, ignore)


@pytest.mark.parametrize(("status", "kind"), [(403, RefusedError), (404, RefusedError), (503, ModelError)])
def test_a_refusal_is_told_from_a_failure(hub, tmp_path, status, kind):
    hub.missing = status
    with pytest.raises(ModelError, match=f"HTTP {status}") as caught:
        download("a/b", "other.gguf", tmp_path, ignore)
    assert caught.type is kind


def test_an_endpoint_that_is_no_address_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_ENDPOINT", "no address")
    with pytest.raises(ModelError, match="HF_ENDPOINT"):
        download("a/b", "m.gguf", tmp_path, ignore)


def test_a_file_too_large_for_the_disk_is_not_begun(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10))
    with pytest.raises(ModelError, match="disk space"):
        download("a/b", "m.gguf", tmp_path, ignore)
    assert {method for method, _, _ in hub.requests} == {"HEAD"}
