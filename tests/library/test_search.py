import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr_local.library import Library
from fsr_local.llm.encoders import Encoder

FILES = {
    "zh.txt": "锂离子电池可以回收利用。邻居家里养了一只猫。",
    "ru.txt": "Старая батарея хранится на складе, пока её не отправят на переработку.",
    "de.txt": "Die alten Häuser der Stadt wurden nach dem Krieg wieder aufgebaut.",
    "ar.txt": "تعمل المصانع الحديثة على إعادة تدوير البطاريات القديمة.",
    "time.txt": "The kernel has a real-time scheduler.",
    "cpp.txt": "The engine is written in C++ for speed.",
    "c.txt": "The driver is written in C for version 3.1 and 10 others.",
    "version.txt": "Pattern matching came with Python 3.10.",
    "guide.md": "# Aardvark handbook\n\n## Feeding\n\nGive it ants twice a day.",
    "long.txt": "Nothing of note happens in this line. " * 28_000 + "The vault code is heliotrope.",
    "river.txt": "The bank, the bank of the river, the muddy bank was full of reeds and frogs.",
    "money.txt": "A bank pays interest on savings and lends the money out to firms and families.",
    "ufer.txt": "Auf der Bank am Ufer sitzt ein alter Mann und füttert die Enten mit trockenem Brot.",
}


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def library(docs, tmp_path_factory):
    with Library(tmp_path_factory.mktemp("library")) as opened:
        opened.update(docs)
        yield opened


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("电池", "zh.txt"),
        ("猫", "zh.txt"),
        ("батареи", "ru.txt"),
        ("Haus", "de.txt"),
        ("Städte", "de.txt"),
        ("بطاريات", "ar.txt"),
        ("real-time", "time.txt"),
        ("C++", "cpp.txt"),
        ("3.10", "version.txt"),
        ('"scheduler', "time.txt"),
        ("terms: NEAR(scheduler*", "time.txt"),
        ("aardvarks", "guide.md"),
        ("feed", "guide.md"),
    ],
)
def test_a_query_finds_its_one_file(library, docs, query, name):
    assert [hit.path.name for hit in library.search(query, [docs], 5)] == [name]


@given(st.text(st.characters()) | st.text("\"'*()^:-+. ANDORbank"))
def test_any_query_is_only_text(library, docs, query):
    assert len(library.search(query, [docs], 2, fuse=False)) <= 2


def test_a_fact_a_megabyte_in_is_found_at_its_offset(library, docs):
    [hit] = library.search("vault code", [docs], 5)
    assert hit.start > 10**6
    assert hit.text.endswith("heliotrope.")
    assert library.source(hit.source).text[hit.start : hit.end] == hit.text


def test_repeated_passages_do_not_crowd_out_others(library, docs):
    hits = library.search("nothing of note happens in this line, scheduler", [docs], 8, fuse=False)
    assert len({hit.text for hit in hits}) == len(hits)
    assert "time.txt" in [hit.path.name for hit in hits]


def test_languages_come_commonest_first(library, docs):
    languages = library.languages([docs])
    assert languages[:2] == ["en", "de"]
    assert sorted(languages[2:]) == ["ar", "ru", "zh"]


def test_the_english_encoder_ranks_only_english_and_each_passage_once(library, docs, models, monkeypatch):
    read = []
    embed = Encoder.embed
    monkeypatch.setattr(Encoder, "embed", lambda self, texts: read.extend(texts) or embed(self, texts))
    query = "bank account deposit finance"
    plain = [hit.path.name for hit in library.search(query, [docs], 5, fuse=False)]
    assert (plain[0], read) == ("river.txt", [])
    hits = library.search(query, [docs], 5)
    fused = [hit.path.name for hit in hits]
    assert fused[0] == "money.txt"
    assert fused.index("ufer.txt") == plain.index("ufer.txt")
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert library.search(query, [docs], 5) == hits
    assert len([text for text in read if text != query]) == 2
