"""Builds a Q4_0 GGUF file from SmolLM2's safetensors, for hubs that carry no GGUF of it."""

import ctypes
import json
import logging
import os
import tempfile
from pathlib import Path
from typing import Any

import gguf
import llama_cpp
import ml_dtypes
import numpy as np
from llama_cpp._logger import logger
from numpy.typing import NDArray
from safetensors import safe_open

from fsr_local.errors import ModelError


def build_gguf(source: Path, target: Path, name: str) -> None:
    """Write `target` from the publisher's files in the folder `source`. Scratch files lie beside it."""
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        full = Path(scratch) / "bf16.gguf"
        _write_unquantized(source, full, name)
        settings = llama_cpp.llama_model_quantize_default_params()
        settings.ftype = llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_0
        # The only switch that llama-cpp-python has for llama.cpp's line-per-tensor log.
        logger.setLevel(logging.CRITICAL + 1)
        if llama_cpp.llama_model_quantize(os.fsencode(full), os.fsencode(target), ctypes.byref(settings)):
            raise ModelError(f"llama.cpp could not quantize {name}. Free some disk space and try again.")


def _write_unquantized(source: Path, target: Path, name: str) -> None:
    config = json.loads((source / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_name(name)
    writer.add_languages(["en"])
    _add_architecture(writer, config)
    _add_vocabulary(writer, source)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    weights = source / "model.safetensors"

    with safe_open(weights, "numpy") as tensors:
        shapes = {key: tensors.get_slice(key).get_shape() for key in tensors.keys()}  # noqa: SIM118
    for key, shape in shapes.items():
        # llama.cpp wants its vectors, the norms, in float32.
        kind, size = (
            (gguf.GGMLQuantizationType.F32, 4) if len(shape) == 1 else (gguf.GGMLQuantizationType.BF16, 2)
        )
        gguf_name = names.get_name(key, try_suffixes=(".weight",)) or key
        writer.add_tensor_info(gguf_name, shape, np.dtype(np.float32), size * int(np.prod(shape)), kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for key in shapes:
        # Opened anew each time, so that only one tensor's pages are mapped at once.
        with safe_open(weights, "numpy") as tensors:
            tensor = tensors.get_tensor(key)
        if count := heads.get(key.split(".")[-2]):
            tensor = interleave(tensor, count)
        if tensor.ndim == 1:
            writer.write_tensor_data(tensor.astype(np.float32))
        else:
            writer.write_tensor_data(tensor.astype(ml_dtypes.bfloat16, copy=False).view(np.uint16))
    writer.close()


def interleave(rows: NDArray[Any], heads: int) -> NDArray[Any]:
    """Reorder each head's rows: transformers rotates a head's two halves, llama.cpp adjacent pairs."""
    return rows.reshape(heads, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)


def _add_architecture(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _add_vocabulary(writer: gguf.GGUFWriter, source: Path) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_add_bos_token(False)
    writer.add_add_space_prefix(False)
    # The merges, the ids of the special tokens and the chat template.
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer, quiet=True)
