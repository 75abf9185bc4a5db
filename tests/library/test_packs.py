import json
import random
import zipfile

import pytest

import fsr_local as fsr
from fsr_local import paths
from fsr_local.errors import LibraryError, UsageError
from tests.agents.scripted import DOCUMENTS, folder
from tests.web.loopback import article

PAGE = {
    "url": "https://a.example/",
    "fetched": 1e9,
    "kind": "web page",
    "title": "A",
    "author": "",
    "date": "",
}
PAGE |= {"links": "", "text": "Bridges rust."}


@pytest.fixture
def filled(tmp_path, serve):
    site = serve({"/a/1": article(DOCUMENTS["smelting.md"]), "/b/1": article(DOCUMENTS["risks.md"])})
    fsr.cache(site.url + path for path in site.routes)
    fsr.index(
        folder(tmp_path / "docs", {"plan.md": "The zebra merger.", "pay.md": "Salaries."}), exclude=["pay.md"]
    )
    paths.models().mkdir()
    (paths.models() / "qwen3-4b.gguf").write_bytes(b"GGUF")
    folder(paths.models() / "encoder-en", {"model.onnx": "x", "tokenizer.json": "{}"})
    return site


def made(file, members):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (
            {"pack.json": '{"format": 1}', "pages.jsonl": json.dumps(PAGE)} | members
        ).items():
            archive.writestr(name, content)
    return file


def test_a_pack_holds_the_chosen_pages_and_nothing_private(filled, tmp_path, monkeypatch):
    fsr.pack(tmp_path / "pack", [f"{filled.url}/a/"])
    assert zipfile.ZipFile(tmp_path / "pack").namelist() == ["pack.json", "pages.jsonl"]
    with pytest.raises(UsageError, match="exists"):
        fsr.pack(tmp_path / "pack")
    monkeypatch.setenv("FSR_HOME", str(tmp_path / "elsewhere"))
    assert fsr.unpack(tmp_path / "pack").pages == 1
    assert fsr.search("furnace") and not fsr.search("fluoride")


def test_models_and_folders_go_along_on_request(filled, tmp_path, monkeypatch):
    fsr.pack(tmp_path / "pack", models=True, docs=[tmp_path / "docs"])
    monkeypatch.setenv("FSR_HOME", str(tmp_path / "elsewhere"))
    first, again = fsr.unpack(tmp_path / "pack"), fsr.unpack(tmp_path / "pack")
    assert first == again and first.models == ("qwen3-4b", "encoder-en")
    assert (paths.models() / "encoder-en/tokenizer.json").read_text() == "{}"
    assert [path.name for path in first.folders[0].iterdir()] == ["plan.md"]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"pack.json": '{"format": 2}'}, "newer fsr"),
        ({"folders/a/../../../out": "x"}, "not allowed"),
        ({"/out": "x"}, "not allowed"),
        ({"folders/a\\..\\out": "x"}, "not allowed"),
        (
            {"pages.jsonl": json.dumps(PAGE) + "\n" + json.dumps(PAGE | {"url": "/notes.txt"})},
            "lacks its address",
        ),
        ({"pages.jsonl": json.dumps(PAGE | {"title": 7})}, "damaged"),
        ({"pages.jsonl": "[" * 100_000}, "damaged"),
        ({"folders/a/zeros": bytes(100_000_000)}, "would grow"),
    ],
    ids=range(8),
)
def test_a_bad_pack_is_refused_whole(tmp_path, home, members, message):
    with pytest.raises(LibraryError, match=message):
        fsr.unpack(made(tmp_path / "pack", members))
    assert fsr.holdings().pages == [] and not (home / "folders").exists()


def test_any_damage_is_harmless_or_named(tmp_path):
    whole, dice, refused = (
        made(tmp_path / "pack", {"folders/a/b.md": "Text."}).read_bytes(),
        random.Random(0),
        0,
    )
    for _ in range(300):
        at = dice.randrange(len(whole))
        (tmp_path / "pack").write_bytes(whole[:at] + dice.randbytes(2) + whole[at + dice.choice([2, 9]) :])
        try:
            fsr.unpack(tmp_path / "pack")
        except LibraryError:
            refused += 1
    assert refused > 100 and fsr.holdings().pages == [PAGE["url"]]
