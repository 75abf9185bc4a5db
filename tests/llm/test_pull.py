import json
from concurrent.futures import ThreadPoolExecutor

import gguf
import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save

from fsr_local import paths
from fsr_local.errors import ModelError, UsageError
from fsr_local.llm import catalogue
from fsr_local.llm.pull import partly_fetched, pull, pull_encoders, remove
from tests.llm.loopback_hub import serving


@pytest.fixture
def hub(monkeypatch):
    with serving(monkeypatch) as served:
        served.add_small_models()
        served.add_language_model("qwen3-4b")
        yield served


def on_disk():
    return {name for name, model in catalogue.MODELS.items() if model.on_disk}


def test_a_language_model_brings_the_english_small_models_and_leaves_no_scraps(hub):
    assert pull("Qwen3-4B").read_bytes() == b"GGUFqwen3-4b"
    assert on_disk() == {"qwen3-4b", "encoder-en", "reranker-en", "entailer-en"}
    assert {path.name for path in catalogue.RERANKER.path.iterdir()} == {"model.onnx", "tokenizer.json"}
    assert not any(map(partly_fetched, catalogue.MODELS.values()))


def test_what_is_on_disk_needs_no_connection(hub):
    pull("qwen3-4b")
    pull_encoders("de")
    assert "encoder-multilingual" in on_disk()
    hub.requests.clear()
    pull("qwen3-4b")
    pull_encoders("de")
    assert not hub.requests


def test_half_a_small_model_is_not_in_use_and_is_finished_later(hub):
    del hub.files[f"/{catalogue.RERANKER.repository}/resolve/main/model.safetensors"]
    with pytest.raises(ModelError):
        pull("reranker-en")
    assert not on_disk()
    assert partly_fetched(catalogue.RERANKER)
    hub.add_small_models()
    hub.requests.clear()
    assert pull("reranker-en").is_dir()
    assert all(path.endswith("model.safetensors") for _, path, _ in hub.requests)


def test_two_pulls_at_once_download_once(hub):
    with ThreadPoolExecutor(2) as pool:
        assert len(set(pool.map(pull, ["qwen3-4b"] * 2))) == 1
    fetched = [path for method, path, _ in hub.requests if method == "GET"]
    assert len(fetched) == len(set(fetched))


def test_remove_takes_a_model_or_its_half_and_nothing_else(hub):
    hub.cuts = [3, 0]
    with pytest.raises(ModelError):
        pull("qwen3-4b")
    assert remove("qwen3-4b")
    assert not remove("qwen3-4b")
    pull("qwen3-4b")
    assert remove("qwen3-4b")
    assert remove("reranker-en")
    assert on_disk() == {"encoder-en", "entailer-en"}
    with pytest.raises(UsageError, match="Choose from"):
        remove("..")


def test_a_models_folder_that_is_a_file_is_explained(hub):
    paths.models().write_text("mine")
    with pytest.raises(ModelError, match="FSR_MODELS"):
        pull("qwen3-4b")
    assert paths.models().read_text() == "mine"


def test_smollm2_is_built_where_the_hub_has_no_gguf(hub):
    shapes = {"embed_tokens": (4, 32), "norm": (32,), "layers.0.self_attn.q_proj": (32, 32)}
    random = np.random.default_rng(0)
    weights = {
        f"model.{k}.weight": random.normal(size=v).astype(ml_dtypes.bfloat16) for k, v in shapes.items()
    }
    config = dict.fromkeys(["hidden_size", "intermediate_size", "max_position_embeddings"], 32)
    config |= {"num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 2, "vocab_size": 4}
    config |= {"rope_theta": 1e4, "rms_norm_eps": 1e-5}
    words = {"vocab": {"<end>": 0, "a": 1, "b": 2, "ab": 3}, "merges": ["a b"]}
    files = {
        "config.json": config,
        "tokenizer.json": {"model": words, "added_tokens": [{"id": 0, "content": "<end>", "special": True}]},
        "tokenizer_config.json": {"eos_token": "<end>", "chat_template": "{{ messages }}"},
    }
    repository = catalogue.find("smollm2-135m").weights
    hub.add(repository, "model.safetensors", save(weights))
    for name, content in files.items():
        hub.add(repository, name, json.dumps(content).encode())

    built = gguf.GGUFReader(pull("smollm2-135m"))

    assert built.fields["tokenizer.chat_template"].contents() == "{{ messages }}"
    query = next(tensor for tensor in built.tensors if tensor.name == "blk.0.attn_q.weight")
    assert query.tensor_type == gguf.GGMLQuantizationType.Q4_0
    # Within a head of 16 rows, row i is followed by row i + 8.
    order = [head + row + half for head in (0, 16) for row in range(8) for half in (0, 8)]
    expected = weights["model.layers.0.self_attn.q_proj.weight"].astype(np.float32)[order]
    np.testing.assert_allclose(gguf.dequantize(query.data, query.tensor_type), expected, atol=0.4)
