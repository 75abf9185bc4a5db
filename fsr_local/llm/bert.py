"""Builds an int8 ONNX graph from the safetensors of a BERT or RoBERTa model.

The graph reads one unpadded text, as `input_ids` and `token_type_ids`. A classifier returns its
logits, and any other model the state of each token.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

_FUSED = "com.microsoft"
_INPUTS = ("input_ids", "token_type_ids")
_VERDICTS = ("entailment", "neutral", "contradiction")
# With weights up to 127, the 16-bit sums of an x86 processor without VNNI can overflow.
_LARGEST_WEIGHT = 63


def build_onnx(source: Path, target: Path) -> None:
    """Write `target` from `config.json` and `model.safetensors` in the folder `source`."""
    config = json.loads((source / "config.json").read_bytes())
    prefix = config["model_type"] + "."
    weights = {k.removeprefix(prefix): v for k, v in load_file(source / "model.safetensors").items()}
    graph = _Graph(config, weights)
    classifies = config["architectures"][0].endswith("ForSequenceClassification")
    layers = config["num_hidden_layers"]

    states = graph.embeddings()
    for layer in range(layers):
        # A classifier reads the first token alone, so its last layer need not work on the others.
        states = graph.layer(f"encoder.layer.{layer}", states, classifies and layer == layers - 1)
    output = graph.classifier(states) if classifies else states

    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in _INPUTS]
    outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, config["model_type"], inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )
    onnx.save(model, target)


def _quantize(rows: NDArray[np.float32], top: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers from -top to top, and the scale of each row."""
    scales = np.maximum(np.maximum(rows.max(axis=1), -rows.min(axis=1)), 1e-9) / np.float32(top)
    scaled = rows / scales[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scales


class _Graph:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self, config: dict[str, Any], weights: dict[str, NDArray[np.float32]]) -> None:
        self.config = config
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | NDArray[Any], domain: str = "", **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self.constant(given) for given in inputs]
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def constant(self, array: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def embeddings(self) -> str:
        words, scales = _quantize(self.weights.pop("embeddings.word_embeddings.weight"), 127)
        rows = self.op("Cast", self.op("Gather", words, "input_ids"), to=TensorProto.FLOAT)
        rows = self.op("Mul", rows, self.op("Gather", scales[:, None], "input_ids"))
        types = self.op("Gather", self.weights["embeddings.token_type_embeddings.weight"], "token_type_ids")
        first = self.config["pad_token_id"] + 1 if self.config["model_type"] == "roberta" else 0
        positions = self.weights["embeddings.position_embeddings.weight"][first:]
        places = self.op("Slice", positions, _index(0), self.op("Shape", "input_ids", start=1))
        return self.add_and_norm("embeddings", self.op("Add", rows, places), types)

    def layer(self, name: str, states: str, first_token_only: bool) -> str:
        asking = self.op("Slice", states, _index(0), _index(1), _index(1)) if first_token_only else states
        query = self.dense(f"{name}.attention.self.query", asking)
        key = self.dense(f"{name}.attention.self.key", states)
        value = self.dense(f"{name}.attention.self.value", states)
        heads = self.config["num_attention_heads"]
        seen = self.op("MultiHeadAttention", query, key, value, domain=_FUSED, num_heads=heads)
        seen = self.dense(f"{name}.attention.output.dense", seen)
        states = self.add_and_norm(f"{name}.attention.output", seen, asking)
        wide = self.op("Gelu", self.dense(f"{name}.intermediate.dense", states), domain=_FUSED)
        return self.add_and_norm(f"{name}.output", self.dense(f"{name}.output.dense", wide), states)

    def classifier(self, state: str) -> str:
        roberta = self.config["model_type"] == "roberta"
        pooler, last = (
            ("classifier.dense", "classifier.out_proj") if roberta else ("pooler.dense", "classifier")
        )
        logits = self.exact_dense(last, self.op("Tanh", self.exact_dense(pooler, state)))
        labels = self.config["label2id"]
        if set(labels) == set(_VERDICTS):
            return self.op("Gather", logits, _index(*(labels[name] for name in _VERDICTS)), axis=-1)
        return logits

    def add_and_norm(self, name: str, new: str, old: str) -> str:
        scale, bias = self.parameters(f"{name}.LayerNorm")
        epsilon = self.config["layer_norm_eps"]
        return self.op("SkipLayerNormalization", new, old, scale, bias, domain=_FUSED, epsilon=epsilon)

    def dense(self, name: str, states: str) -> str:
        weight, bias = self.parameters(name)
        numbers, scales = _quantize(weight, _LARGEST_WEIGHT)
        # Each token gets its own scale. With one for the whole text, a few huge values drown the rest:
        # the reranker's mean distance from float32 was 0.06 against 0.02, for a sixth less time.
        peaks = self.op("ReduceMax", self.op("Abs", states), axes=[-1])
        level = self.op("Div", states, peaks)
        product = self.op("DynamicQuantizeMatMul", level, numbers.T, scales, domain=_FUSED)
        return self.op("Add", self.op("Mul", product, peaks), bias)

    def exact_dense(self, name: str, states: str) -> str:
        weight, bias = self.parameters(name)
        return self.op("Add", self.op("MatMul", states, weight.T), bias)

    def parameters(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]


def _index(*numbers: int) -> NDArray[np.int64]:
    return np.array(numbers, dtype=np.int64)
