from types import SimpleNamespace

import psutil
import pytest

from fsr_local import paths
from fsr_local.errors import ModelError, UsageError
from fsr_local.events import Notice
from fsr_local.llm import catalogue
from fsr_local.llm.choice import obtain
from tests.llm.loopback_hub import serving


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    with serving(monkeypatch) as served:
        yield served


@pytest.fixture(autouse=True)
def machine(monkeypatch):
    def become(cores, gigabytes):
        monkeypatch.setattr(psutil, "cpu_count", lambda logical=True: cores)
        monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=gigabytes << 30))

    become(8, 16)
    return become


def have(*names, small=catalogue.SMALL_MODELS):
    for model in small:
        model.path.mkdir(parents=True)
    for name in names:
        catalogue.find(name).path.write_bytes(b"GGUF")


def choose(model=None, language="en", offline=False):
    events = []
    chosen = obtain(model, language=language, offline=offline, listener=events.append)
    return chosen, " ".join(event.text for event in events if isinstance(event, Notice))


@pytest.mark.parametrize(
    ("cores", "gigabytes", "language", "expected"),
    [
        (8, 16, "en", "qwen3-4b"),
        (4, 8, "ru", "qwen3-4b"),
        (2, 16, "en", "smollm2-1.7b"),
        (8, 4, "en", "smollm2-1.7b"),
        (2, 4, "ru", "qwen3-1.7b"),
    ],
)
def test_the_hardware_decides_and_is_named(hub, machine, cores, gigabytes, language, expected):
    machine(cores, gigabytes)
    have("smollm2-135m")
    for model in catalogue.LANGUAGE_MODELS:
        hub.add_language_model(model.name)
    chosen, said = choose(language=language)
    assert chosen.path.read_bytes() == b"GGUF" + expected.encode()
    assert expected in said
    assert f"{cores} cores and {gigabytes} GB" in said


def test_the_best_on_disk_that_fits_is_used_without_a_connection(hub, machine):
    machine(2, 4)
    have("smollm2-1.7b", "granite-3b", "qwen3-1.7b", "qwen3-8b")
    assert choose()[0].name == "granite-3b"
    assert choose(language="ru")[0].name == "qwen3-1.7b"
    assert not hub.requests


@pytest.mark.parametrize("language", ["en", "ru"])
def test_a_refused_model_gives_way_to_the_next(hub, language):
    have()
    hub.add_language_model("smollm2-1.7b")
    chosen, said = choose(language=language)
    assert (chosen.name, chosen.languages) == ("smollm2-1.7b", {"en"})
    assert "refuses qwen3-4b" in said
    assert ("no model that writes" in said) == (language == "ru")


@pytest.mark.parametrize(("status", "offline"), [(403, False), (503, False), (403, True)])
def test_a_model_on_disk_stands_in_for_one_that_writes_the_language(hub, status, offline):
    have("smollm2-1.7b", small=catalogue.ENGLISH_SMALL_MODELS)
    hub.missing = status
    chosen, said = choose(language="ru", offline=offline)
    assert chosen.name == "smollm2-1.7b"
    assert "no model that writes" in said
    assert "words alone" in said
    assert bool(hub.requests) != offline


@pytest.mark.parametrize(("status", "message"), [(403, "refuses every model"), (503, "HTTP 503")])
def test_with_nothing_to_be_had_the_cause_is_given(hub, status, message):
    hub.missing = status
    with pytest.raises(ModelError, match=message):
        choose()


@pytest.mark.parametrize(
    ("model", "missing"), [(None, "qwen3-4b"), ("granite-3b", "granite-3b"), ("smollm2-135m", "entailer-en")]
)
def test_offline_names_what_is_missing_and_asks_nobody(hub, model, missing):
    have("smollm2-135m", small=[catalogue.ENGLISH_ENCODER, catalogue.RERANKER])
    with pytest.raises(ModelError, match=f"fsr models pull {missing}"):
        choose(model, offline=True)
    assert not hub.requests


def test_a_model_too_large_for_memory_is_not_downloaded(hub, machine):
    machine(8, 4)
    with pytest.raises(ModelError, match="GB of memory"):
        choose("qwen3-8b")
    machine(8, 1)
    with pytest.raises(ModelError, match="--model"):
        choose()
    assert not hub.requests


def test_any_gguf_file_is_taken_and_brings_the_small_models(hub, tmp_path):
    hub.add_small_models()
    (path := tmp_path / "mine.gguf").write_bytes(b"GGUF")
    chosen, _ = choose(str(path), language="de")
    assert (chosen.name, chosen.path, chosen.languages) == ("mine", path, None)
    assert all(model.on_disk for model in catalogue.SMALL_MODELS)


def test_a_catalogue_file_is_known_by_its_path():
    have("granite-3b")
    assert "de" in choose(str(paths.models() / "granite-3b.gguf"))[0].languages


@pytest.mark.parametrize(
    "model", ["qwen", "encoder-en", "notes.txt", ".", "~nobody here", "x" * 5000, "\0"], ids=len
)
def test_what_is_no_language_model_is_refused_before_any_download(hub, tmp_path, monkeypatch, model):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("text")
    with pytest.raises(UsageError, match="gguf file"):
        choose(model)
    assert not hub.requests
