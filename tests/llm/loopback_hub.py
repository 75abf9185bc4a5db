"""A hub on loopback that answers as huggingface.co does, and tiny models to put on it."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from safetensors.numpy import save

from fsr_local.llm import catalogue


class Hub:
    def __init__(self):
        self.files = {}
        self.requests = []
        self.missing = 403
        self.ranges = True
        self.hashes = True
        self.content_type = "application/octet-stream"
        self.cuts = []  # For each coming GET, the bytes sent before the connection drops.
        self.tamper = lambda content: content

    def add(self, repository, file, content):
        self.files[f"/{repository}/resolve/main/{file}"] = content

    def add_language_model(self, name):
        self.add(*catalogue.find(name).gguf, b"GGUF" + name.encode())

    def add_small_models(self, models=catalogue.SMALL_MODELS):
        config, weights = tiny_bert()
        for model in models:
            self.add(model.repository, "tokenizer.json", b"{}")
            self.add(model.repository, "config.json", json.dumps(config).encode())
            self.add(model.repository, model.onnx or "model.safetensors", save(weights))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server.hub
        hub.requests.append((self.command, self.path, self.headers.get("Range")))
        content = hub.files.get(self.path.removeprefix("/storage"))
        if content is None:
            return self.answer(hub.missing, {})
        if self.path.endswith(".json"):
            tag = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
        elif self.path.startswith("/storage"):
            tag = "f" * 64
        else:
            linked = {"X-Linked-ETag": f'"{hashlib.sha256(content).hexdigest()}"'} if hub.hashes else {}
            return self.answer(302, {"Location": f"/storage{self.path}", **linked})
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.ranges else 0
        body = (hub.tamper(content) if self.command == "GET" else content)[start:]
        headers = {"ETag": f'"{tag}"', "Content-Length": len(body), "Content-Type": hub.content_type}
        self.answer(206 if start else 200, headers)
        if self.command == "GET":
            self.wfile.write(body[: hub.cuts.pop(0)] if hub.cuts else body)
        return None

    do_HEAD = do_GET

    def answer(self, status, headers):
        self.send_response(status)
        for name, value in {"Content-Length": 0, **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.hub = Hub()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.hub
        server.shutdown()


def tiny_bert(family="bert", labels=()):
    """The config and random weights of a two-layer model, a classifier if it has labels."""
    config = {
        "model_type": family,
        "architectures": ["ForSequenceClassification" if labels else "Model"],
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "layer_norm_eps": 1e-5,
        "pad_token_id": 1,
        "label2id": {label: number for number, label in enumerate(labels)},
    }
    tables = {"word": 50, "position": 20, "token_type": 2}
    layers = {"embeddings.LayerNorm": (16,)}
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            layers[f"{layer}.attention.{part}"] = (16, 16)
        layers[f"{layer}.intermediate.dense"], layers[f"{layer}.output.dense"] = (32, 16), (16, 32)
        layers[f"{layer}.attention.output.LayerNorm"] = layers[f"{layer}.output.LayerNorm"] = (16,)
    if labels:
        head = (
            ("pooler.dense", "classifier")
            if family == "bert"
            else ("classifier.dense", "classifier.out_proj")
        )
        layers |= zip(head, [(16, 16), (len(labels), 16)], strict=True)
    shapes = {f"embeddings.{name}_embeddings.weight": (rows, 16) for name, rows in tables.items()}
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    random = np.random.default_rng(0)
    means = {name: name.endswith("LayerNorm.weight") for name in shapes}
    return config, {name: random.normal(means[name], 0.2, shapes[name]).astype(np.float32) for name in shapes}
