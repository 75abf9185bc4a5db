from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import psutil
import pytest

from fsr_local.agents.schemas import words
from fsr_local.errors import ModelError
from fsr_local.llm import cores
from fsr_local.llm.engine import Message, Request
from fsr_local.llm.llama import LlamaEngine
from fsr_local.llm.weights import Weights

TEXT = "The old steel bridge over the river was painted green in 1987 and closed for repairs ten years later."
REQUEST = Request(
    (
        Message("system", "Repeat the user's text exactly. " * 10),
        Message("user", "The cat sat on the mat."),
        Message("assistant", '{"text": "The cat sat on the mat."}'),
    ),
    (Message("user", TEXT),),
    {
        "type": "object",
        "properties": {"text": words(200)},
        "required": ["text"],
        "additionalProperties": False,
    },
    60,
)


@pytest.fixture
def engine(models):
    with closing(LlamaEngine(models / "smollm2-135m.gguf")) as engine:
        yield engine


def test_drafts_save_passes(engine, monkeypatch):
    passes, advance = [], Weights.advance
    monkeypatch.setattr(Weights, "advance", lambda *given: passes.append(1) or advance(*given))
    assert engine.complete(REQUEST) == {"text": TEXT}
    assert len(passes) < engine.usage.written / 2


def test_a_model_that_cannot_rewind_gives_the_same_replies(engine):
    engine._weights.can_rewind = False
    assert [engine.complete(REQUEST) for _ in range(2)] == [{"text": TEXT}] * 2


def test_a_preamble_is_read_once_across_runs(engine, models, home):
    engine.complete(REQUEST)
    with closing(LlamaEngine(models / "smollm2-135m.gguf")) as later:
        assert later.complete(REQUEST) == {"text": TEXT}
        assert later.usage.read < 40 < 100 < engine.usage.read


def test_the_window_is_modest_and_an_overlong_prompt_is_refused(engine):
    assert engine.context == 2560
    with pytest.raises(ModelError, match="no room"):
        engine.complete(replace(REQUEST, messages=(Message("user", TEXT * 200),)))


def test_a_model_too_large_for_memory_is_refused(models, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=500_000_000))
    with pytest.raises(ModelError, match="Pick a smaller model"):
        LlamaEngine(models / "smollm2-135m.gguf")


def test_a_busy_program_is_left_its_core(monkeypatch):
    samples = iter([(0, 0, 0), (1, 0.1, 2.9), (2, 1.1, 5.9)])
    monkeypatch.setattr(cores.Cores, "_sample", lambda _: next(samples))
    counter = cores.Cores()
    counter.most = 4
    assert [counter.free(), counter.free()] == [3, 4]
