import json
import math

import numpy as np
import pytest
from safetensors.numpy import save_file

from fsr_local.llm.bert import build_onnx
from tests.llm.loopback_hub import tiny_bert

IDS, TYPES = [0, 7, 49, 2, 31, 5, 2], [0, 0, 0, 0, 1, 1, 1]


def reference(weights, family, classifies):
    """The architecture as published, in plain floats."""

    def dense(name, x):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": IDS, "token_type": TYPES, "position": np.arange(7) + (2 if family == "roberta" else 0)}
    x = norm("embeddings", sum(weights[f"embeddings.{k}_embeddings.weight"][v] for k, v in rows.items()))
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        query, key, value = (
            dense(f"{layer}.attention.self.{part}", x).reshape(7, 2, 8).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        odds = np.exp(query @ key.swapaxes(1, 2) / math.sqrt(8))
        seen = (odds / odds.sum(-1, keepdims=True) @ value).swapaxes(0, 1).reshape(7, 16)
        x = norm(f"{layer}.attention.output", x + dense(f"{layer}.attention.output.dense", seen))
        wide = dense(f"{layer}.intermediate.dense", x)
        wide = wide * (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        x = norm(f"{layer}.output", x + dense(f"{layer}.output.dense", wide))
    if not classifies:
        return x
    if family == "bert":
        return dense("classifier", np.tanh(dense("pooler.dense", x[:1])))
    return dense("classifier.out_proj", np.tanh(dense("classifier.dense", x[:1])))


@pytest.mark.parametrize(
    ("family", "labels", "order"),
    [
        ("bert", (), slice(None)),
        ("bert", ("score",), [0]),
        ("roberta", ("contradiction", "entailment", "neutral"), [1, 2, 0]),
    ],
)
def test_the_graph_computes_what_the_float_model_does(tmp_path, monkeypatch, family, labels, order):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    config, weights = tiny_bert(family, labels)
    (tmp_path / "config.json").write_text(json.dumps(config))
    save_file(weights, tmp_path / "model.safetensors")
    build_onnx(tmp_path, tmp_path / "model.onnx")

    session = onnxruntime.InferenceSession(tmp_path / "model.onnx", providers=["CPUExecutionProvider"])
    result = session.run(None, {"input_ids": np.array([IDS]), "token_type_ids": np.array([TYPES])})[0][0]
    np.testing.assert_allclose(result, reference(weights, family, bool(labels))[:, order], atol=0.06)
