"""A GGUF model in memory, with its cache, on llama.cpp's C interface."""

import ctypes
from collections.abc import Sequence
from mmap import mmap
from pathlib import Path

import llama_cpp
import numpy as np
from llama_cpp._logger import logger

from fsr_local.errors import ModelError
from fsr_local.llm.catalogue import require_memory
from fsr_local.llm.cores import Cores
from fsr_local.llm.decoding import Logits

_BATCH = 256


def load_model(path: Path, *, vocabulary_only: bool = False) -> llama_cpp.llama_model_p:
    """Load a GGUF file, onto the GPU as far as the build has one. The caller frees it."""
    require_memory(path.name, path.stat().st_size)
    logger.setLevel(100)
    llama_cpp.llama_backend_init()
    settings = llama_cpp.llama_model_default_params()
    settings.vocab_only = vocabulary_only
    for layers in (-1, 0) if llama_cpp.llama_supports_gpu_offload() else (0,):
        settings.n_gpu_layers = layers
        # For a CPU the weights are rearranged in memory, and a mapped file would hold them a second time.
        settings.load_mode = llama_cpp.LLAMA_LOAD_MODE_AUTO if layers else llama_cpp.LLAMA_LOAD_MODE_NONE
        if handle := llama_cpp.llama_model_load_from_file(str(path).encode(), settings):
            return llama_cpp.llama_model_p(handle)
    raise ModelError(f"{path} is cut short, damaged or of a kind that llama.cpp cannot run. Get it again.")


class Weights:
    """The `Network` that llama.cpp runs. `tokens` is what its cache holds."""

    def __init__(self, model: llama_cpp.llama_model_p, context: int) -> None:
        self._cores = Cores()
        settings = llama_cpp.llama_context_default_params()
        settings.n_ctx = context
        settings.n_batch = settings.n_ubatch = _BATCH
        if not llama_cpp.llama_supports_gpu_offload():
            settings.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED
        handle = llama_cpp.llama_init_from_model(model, settings)
        if not handle:
            raise ModelError("There is not enough memory for the model's cache. Pick a smaller model.")
        self._handle = handle
        memory = llama_cpp.llama_get_memory(handle)
        assert memory is not None
        self._memory = memory
        self._batch = llama_cpp.llama_batch_init(_BATCH, 0, 1)
        self._width = llama_cpp.llama_vocab_n_tokens(llama_cpp.llama_model_get_vocab(model))
        self.can_rewind = not (
            llama_cpp.llama_model_is_recurrent(model) or llama_cpp.llama_model_is_hybrid(model)
        )
        self.tokens: list[int] = []

    def advance(self, tokens: Sequence[int], outputs: int) -> Logits:
        # The short part goes first, so that the last pass holds all the outputs.
        for end in reversed(range(len(tokens), 0, -_BATCH)):
            self._read(tokens[max(0, end - _BATCH) : end], outputs if end == len(tokens) else 0)
        if not outputs:
            return np.empty((0, self._width), dtype=np.float32)
        return np.ctypeslib.as_array(llama_cpp.llama_get_logits(self._handle), (outputs, self._width))

    def rewind(self, count: int) -> None:
        if count:
            del self.tokens[-count:]
            if self.tokens:
                llama_cpp.llama_memory_seq_rm(self._memory, 0, len(self.tokens), -1)
            else:
                llama_cpp.llama_memory_clear(self._memory, False)

    def save(self) -> bytearray:
        """The cache, for `restore`."""
        state = bytearray(llama_cpp.llama_state_seq_get_size(self._handle, 0))
        llama_cpp.llama_state_seq_get_data(self._handle, _pointer(state), len(state), 0)
        return state

    def restore(self, tokens: Sequence[int], state: mmap) -> None:
        self.rewind(len(self.tokens))
        if llama_cpp.llama_state_seq_set_data(self._handle, _pointer(state), len(state), 0):
            self.tokens = list(tokens)

    def close(self) -> None:
        llama_cpp.llama_batch_free(self._batch)
        llama_cpp.llama_free(self._handle)

    def _read(self, tokens: Sequence[int], outputs: int) -> None:
        batch = self._batch
        batch.n_tokens = len(tokens)
        for index, token in enumerate(tokens):
            batch.token[index] = token
            batch.pos[index] = len(self.tokens) + index
            batch.n_seq_id[index] = 1
            batch.seq_id[index][0] = 0
            batch.logits[index] = index >= len(tokens) - outputs
        threads = self._cores.free()
        llama_cpp.llama_set_n_threads(self._handle, threads, threads)
        if code := llama_cpp.llama_decode(self._handle, batch):
            raise ModelError(f"llama.cpp failed with code {code}. Free some memory, then `fsr resume`.")
        self.tokens += tokens


def _pointer(state: bytearray | mmap) -> ctypes.Array[ctypes.c_uint8]:
    return (ctypes.c_uint8 * len(state)).from_buffer(state)
