import numpy as np
import pytest

from fsr_local.errors import ModelError
from fsr_local.llm.catalogue import RERANKER
from fsr_local.llm.encoders import Encoder, Entailer, Reranker

TEXTS = ["The cat sleeps on the sofa.", "A kitten is napping on the couch.", "Interest rates rose in May."]


def test_a_model_that_is_not_on_disk_is_none():
    assert (Encoder.load(), Encoder.load("de"), Reranker.load(), Entailer.load()) == (None,) * 4


def test_like_meanings_lie_close(models):
    cat, kitten, rates = Encoder.load().embed(TEXTS)
    assert cat @ cat == pytest.approx(1, abs=1e-5)
    assert cat @ kitten > 0.5 > cat @ rates


def test_the_reranker_finds_the_answer_whatever_its_neighbours(models):
    scores = Reranker.load().score("When did interest rates go up?", TEXTS)
    assert scores[2] > 0 > max(scores[:2])
    assert Reranker.load().score("When did interest rates go up?", TEXTS[2:])[0] == scores[2]


def test_the_entailer_gives_entailed_neutral_and_contradicted_in_that_order(models):
    claims = ["An animal is asleep.", "The cat is old and grey.", "The cat is running in the garden."]
    assert Entailer.load().judge([(TEXTS[0], claim) for claim in claims]).argmax(axis=1).tolist() == [0, 1, 2]


@pytest.mark.parametrize("text", ["", "word " * 100_000, "\udcff\0", "[SEP] </s> <pad>"], ids=len)
def test_any_text_gets_a_number(models, text):
    assert np.isfinite(Encoder.load().embed([text])).all()
    assert np.isfinite(Reranker.load().score(text, [text])).all()
    assert np.isfinite(Entailer.load().judge([(text, text)])).all()


def test_no_texts_give_no_rows(models):
    assert Encoder.load().embed([]).shape == (0, Encoder.DIMENSIONS)


def test_a_damaged_model_names_its_remedy():
    RERANKER.path.mkdir(parents=True)
    with pytest.raises(ModelError, match="fsr models remove reranker-en"):
        Reranker.load().score("a", ["b"])
