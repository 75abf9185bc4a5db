import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from fsr_local.cli import main
from fsr_local.llm.catalogue import MODELS
from tests.llm.loopback_hub import serving


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    with serving(monkeypatch) as served:
        served.add_small_models()
        served.add_language_model("smollm2-1.7b")
        yield served


def run(*arguments):
    return CliRunner().invoke(main, ["models", *arguments], catch_exceptions=False)


def states():
    return {row["name"]: row["state"] for row in map(json.loads, run("list", "--json").stdout.splitlines())}


def test_listing_touches_nothing(hub, home):
    assert [line.split()[0] for line in run("list").stdout.splitlines()] == list(MODELS)
    assert not hub.requests
    assert not list(home.iterdir())


def test_a_model_from_half_a_download_to_its_removal(hub):
    hub.cuts = [3, 0]
    assert run("pull", "smollm2-1.7b").exit_code == 1
    assert states()["smollm2-1.7b"] == "partial"
    assert Path(run("pull").stdout.strip()).read_bytes() == b"GGUFsmollm2-1.7b"
    assert states()["smollm2-1.7b"] == "on disk"
    assert run("remove", "smollm2-1.7b").stdout == "Removed smollm2-1.7b.\n"
    assert states()["smollm2-1.7b"] == "absent"


def test_a_refused_model_leaves_no_trace():
    assert "HTTP 403" in run("pull", "qwen3-4b").stderr
    assert set(states().values()) == {"absent"}


@pytest.mark.parametrize("command", ["pull", "remove"])
def test_one_wrong_name_stops_the_command_before_it_acts(command):
    run("pull", "encoder-en")
    before = states()
    result = run(command, "encoder-en", "reranker-en", "llama")
    assert (result.exit_code, len(result.stderr.splitlines())) == (2, 1)
    assert states() == before


def test_the_docs_name_every_model():
    page = (Path(__file__).parents[2] / "docs" / "models.md").read_text(encoding="utf-8")
    assert [name for name in MODELS if f"`{name}`" not in page] == []
