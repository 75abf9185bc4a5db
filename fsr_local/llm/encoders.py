"""The small models that read the corpus: an encoder, a reranker and an entailment judge.

Each text runs alone and unpadded, several at a time on separate cores. An int8 graph scales its
numbers by the largest in its input, so in a batch a text's score would depend on its neighbours.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from fsr_local.errors import ModelError
from fsr_local.llm.catalogue import ENTAILER, RERANKER, SmallModel, encoder_for

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

Floats = NDArray[np.float32]
Text = str | tuple[str, str]

# Text past this many characters for each token that a model reads is cut off before it is tokenized.
_CHARACTERS_PER_TOKEN = 32


class _Network:
    """A tokenizer and an ONNX graph, both read from disk on first use."""

    def __init__(self, model: SmallModel, folder: Path) -> None:
        self.name = model.repository.partition("/")[2]
        self._model = model
        self._folder = folder

    @classmethod
    def _find(cls, model: SmallModel, models: Path | None) -> Self | None:
        folder = model.folder(models)
        return cls._shared(model, folder.absolute()) if folder.is_dir() else None

    @classmethod
    @cache
    def _shared(cls, model: SmallModel, folder: Path) -> Self:
        return cls(model, folder)

    @cached_property
    def _parts(self) -> tuple["CompiledTokenizer", Any]:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read on import.
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # With one thread a run there is no pool to spin while llama.cpp wants the cores.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            tokenizer = Tokenizer.from_file(self._folder / "tokenizer.json")
            session = onnxruntime.InferenceSession(
                self._folder / "model.onnx", options, ["CPUExecutionProvider"]
            )
        except Exception as error:  # onnxruntime's errors share no narrower class.
            name = self._model.name
            raise ModelError(
                f"{self._folder} is damaged. Run `fsr models remove {name}`, then `fsr models pull {name}`."
            ) from error
        tokenizer.padding = None
        tokenizer.truncation = Truncation(self._model.max_tokens)
        return tokenizer.compile(), session

    def _run(self, texts: Sequence[Text], width: int, reduce: Callable[[Floats], Floats]) -> Floats:
        """One row for each text: its output, a row a token, put through `reduce`."""
        rows = np.empty((len(texts), width), dtype=np.float32)
        if not texts:
            return rows
        tokenizer, session = self._parts
        wanted = [given.name for given in session.get_inputs()]

        def run(index: int) -> None:
            text = texts[index]
            cut = self._cut(text) if isinstance(text, str) else [self._cut(half) for half in text]
            # A "[SEP]" in a document is text, not a separator.
            tokens = tokenizer.encode(cut, encode_special_tokens=True)
            inputs = {
                "input_ids": tokens.ids,
                "token_type_ids": tokens.type_ids,
                "attention_mask": tokens.attention_mask,
            }
            feed = {name: np.array([inputs[name]], dtype=np.int64) for name in wanted}
            rows[index] = reduce(session.run(None, feed)[0][0])

        with ThreadPoolExecutor(_cores()) as pool:
            list(pool.map(run, range(len(texts))))
        return rows

    def _cut(self, text: str) -> str:
        # A lone surrogate, as in an undecodable file name, would stop the tokenizer.
        return text[: self._model.max_tokens * _CHARACTERS_PER_TOKEN].encode(errors="replace").decode()


class Encoder(_Network):
    """Places texts so that those of like meaning lie close."""

    DIMENSIONS = 384

    @classmethod
    def load(cls, language: str = "en", folder: Path | None = None) -> Self | None:
        """The encoder for texts in that language, or None when it is not on disk."""
        return cls._find(encoder_for(language), folder)

    def embed(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each text."""
        vectors = self._run(texts, self.DIMENSIONS, lambda states: states.mean(axis=0))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors


class Reranker(_Network):
    """Reads a query and an English text together."""

    @classmethod
    def load(cls, folder: Path | None = None) -> Self | None:
        return cls._find(RERANKER, folder)

    def score(self, query: str, texts: Sequence[str]) -> Floats:
        """How well each text answers the query, as a logit from about -11 to 11."""
        return self._run([(query, text) for text in texts], 1, np.ravel)[:, 0]


class Entailer(_Network):
    """Tells whether one English text follows from another."""

    @classmethod
    def load(cls, folder: Path | None = None) -> Self | None:
        return cls._find(ENTAILER, folder)

    def judge(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """For each (premise, hypothesis), the probabilities of entailed, neutral and contradicted."""
        odds = np.exp(self._run(pairs, 3, np.ravel))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds


@cache
def _cores() -> int:
    import psutil

    return psutil.cpu_count(logical=False) or 1
