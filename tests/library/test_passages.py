import hashlib

from hypothesis import given
from hypothesis import strategies as st

from fsr_local.library.passages import LONGEST, passages
from fsr_local.library.readers import Document
from fsr_local.library.worker import prepare
from fsr_local.text.blocks import blocks

PARTS = ["# Top\n", "## Sub\n", "\n", "\n\n", "- ", "| a: b", "```\n", "<!-- page 2 -->\n", " ", "\0", "\r"]
PARTS += ["A short sentence ends here. ", "word " * 150, "x" * 1500, "电池可以回收。" * 90, "\udcff"]
TEXTS = st.lists(st.sampled_from(PARTS) | st.text(max_size=5), max_size=25).map("".join)


@given(TEXTS)
def test_passages_are_bounded_and_hold_every_block_in_its_place(text):
    text = text.encode(errors="replace").decode()
    held = {}
    end = 0
    for passage in passages(text, "en"):
        assert end <= passage.start <= passage.end <= passage.start + LONGEST
        end = passage.end
        held |= dict.fromkeys(range(passage.start, end), (passage.headings, passage.page))
    for block in blocks(text):
        places = {held.get(at) for at in range(block.start, block.end) if not text[at].isspace()}
        assert places <= {(block.headings, block.page)}


@given(TEXTS)
def test_the_stored_pieces_add_up_to_the_text(text):
    reading = prepare(Document(f"Some words.\n\n{text}"), "name")
    whole = "".join(gap + body for _, gap, body, *_ in reading.passages) + reading.tail
    assert whole == f"Some words.\n\n{text}".encode(errors="replace").decode()
    assert reading.hash == hashlib.sha256(whole.encode()).hexdigest()
    assert all(whole.startswith(body, start) for start, _, body, *_ in reading.passages)


def test_a_long_paragraph_is_cut_evenly_between_sentences():
    text = " ".join(f"Dr. Lee measured cell number {n} with great care." for n in range(45))
    cut = [text[passage.start : passage.end] for passage in passages(text, "en")]
    assert " ".join(cut) == text
    assert all(part.startswith("Dr. Lee") and 60 <= len(part.split()) <= 160 for part in cut)


def test_a_document_of_headings_alone_has_a_passage():
    assert len(list(passages("# Agenda\n\n## Budget\n", "en"))) == 1
