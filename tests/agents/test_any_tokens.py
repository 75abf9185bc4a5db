"""Whatever tokens a model picks, every call is valid and the run ends."""

import json

import jsonschema
import numpy as np
import pytest

from fsr_local.errors import NoEvidenceError
from fsr_local.llm.decoding import decode
from fsr_local.llm.engine import Usage
from fsr_local.llm.vocabulary import Vocabulary
from fsr_local.llm.weights import load_model
from tests.agents.scripted import problems, records, run


@pytest.fixture(scope="module")
def vocabulary(models_folder):
    return Vocabulary(load_model(models_folder / "smollm2-135m.gguf", vocabulary_only=True))


class Dice:
    """The real decoder over random logits. A `stubborn` one has favourite tokens, and so repeats itself."""

    context, width, can_rewind = 2560, 1, True

    def __init__(self, vocabulary, seed, large, stubborn):
        self.usage, self.parameters, self.calls = Usage(), 10**9 * (4 if large else 1), 0
        self._vocabulary, self._random = vocabulary, np.random.default_rng(seed)
        self._bias = stubborn * self._random.random(vocabulary.size, dtype=np.float32)

    def count(self, text):
        return len(self._vocabulary.plain(text))

    def advance(self, tokens, outputs):
        return self._random.random((outputs, self._vocabulary.size), dtype=np.float32) + self._bias

    def rewind(self, count):
        pass

    def complete(self, request):
        self.calls += 1
        prompt, guide = self._vocabulary.prompt(request.preamble + request.messages), self._vocabulary.guide
        tokens = decode(self, guide, request.schema, prompt, 1, request.max_tokens)
        assert len(tokens) <= 2 * request.max_tokens
        assert len(prompt) + len(tokens) <= self.context
        reply = json.loads(guide.decode_str(tokens))
        jsonschema.validate(reply, request.schema)
        return reply


@pytest.mark.parametrize("seed", range(8))
def test_every_call_is_valid_and_the_run_ends(tmp_path, models, vocabulary, seed):
    model = Dice(vocabulary, seed, large=seed % 2, stubborn=1000 * (seed >= 6))
    try:
        run(tmp_path, model, words=150, rounds=2)
    except NoEvidenceError:
        assert not list((tmp_path / "work").glob("report*"))
    else:
        assert problems(tmp_path) == []
    assert 0 < model.calls == len(records(tmp_path, ".fsr/trace.jsonl")) < 100
