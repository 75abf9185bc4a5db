"""The engine that runs a GGUF model in this process."""

import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import llama_cpp

from fsr_local.errors import ModelError
from fsr_local.llm.decoding import decode
from fsr_local.llm.engine import Message, Request, Usage, context_for
from fsr_local.llm.preambles import Preambles
from fsr_local.llm.vocabulary import Vocabulary
from fsr_local.llm.weights import Weights, load_model


class LlamaEngine:
    width = 1

    def __init__(self, path: Path) -> None:
        self._model = load_model(path)
        self.parameters = llama_cpp.llama_model_n_params(self._model)
        self.context = min(context_for(self.parameters), llama_cpp.llama_model_n_ctx_train(self._model))
        if self.context < 2048:
            llama_cpp.llama_model_free(self._model)
            raise ModelError(f"{path.name} reads only {self.context} tokens at once. Use a chat model.")
        self.usage = Usage()
        self._vocabulary = Vocabulary(self._model)
        self._weights = Weights(self._model, self.context)
        self._preambles = Preambles(path)

    def count(self, text: str) -> int:
        return len(self._vocabulary.plain(text))

    def complete(self, request: Request) -> dict[str, Any]:
        started = time.perf_counter()
        prompt = self._vocabulary.prompt(request.preamble + request.messages)
        if len(prompt) + request.max_tokens > self.context:
            raise ModelError(f"A prompt of {len(prompt)} tokens leaves the model no room to answer.")
        self._recall(prompt, request.preamble)
        # The last tokens share a pass with the start of the reply.
        self._read(prompt[: len(prompt) - 1])
        read = time.perf_counter()
        guide = self._vocabulary.guide
        reply = decode(self._weights, guide, request.schema, prompt, 1, request.max_tokens)
        self.usage.written += len(reply)
        self.usage.reading_seconds += read - started
        self.usage.writing_seconds += time.perf_counter() - read
        call: dict[str, Any] = json.loads(guide.decode_str(reply))
        return call

    def close(self) -> None:
        self._weights.close()
        llama_cpp.llama_model_free(self._model)

    def _recall(self, prompt: list[int], preamble: tuple[Message, ...]) -> None:
        """Leave in the cache as much of the prompt's start as has been read, and at least its preamble."""
        weights = self._weights
        kept = _common_length(weights.tokens, prompt[:-1])
        if kept < len(weights.tokens) and not weights.can_rewind:
            kept = 0
        weights.rewind(len(weights.tokens) - kept)
        probe = self._vocabulary.prompt((*preamble, Message("user", "\N{DAGGER}")))
        shared = tuple(prompt[: _common_length(probe, prompt[:-1])])
        if kept >= len(shared):
            return
        if state := self._preambles.get(shared):
            weights.restore(shared, state)
        if len(weights.tokens) < len(shared):
            self._read(shared)
            self._preambles.put(shared, weights.save())

    def _read(self, tokens: Sequence[int]) -> None:
        unread = tokens[len(self._weights.tokens) :]
        self._weights.advance(unread, 0)
        self.usage.read += len(unread)


def _common_length(first: Sequence[int], second: Sequence[int]) -> int:
    differences = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))
