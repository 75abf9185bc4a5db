"""Time the small models on sentences from a folder of .txt files, and compare int8 with float32.

The models come from FSR_MODELS. For the comparison, give folders with the publishers' `config.json`,
`tokenizer.json` and `model.safetensors`.
"""

import argparse
import random
import re
import shutil
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

from fsr_local.llm import bert, catalogue
from fsr_local.llm.encoders import Encoder, Entailer, Reranker


def sample(folder: Path, count: int) -> list[str]:
    texts = (" ".join(path.read_text("utf-8", "replace").split()) for path in sorted(folder.rglob("*.txt")))
    sentences = [s for text in texts for s in re.split(r"(?<=\.) ", text) if 60 < len(s) < 260]
    return random.Random(0).sample(sentences, min(count, len(sentences)))


def build_exact(source: Path, folder: Path) -> None:
    folder.mkdir()
    shutil.copy(source / "tokenizer.json", folder)
    with patch.object(bert._Graph, "dense", bert._Graph.exact_dense):
        bert.build_onnx(source, folder / "model.onnx")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--reranker", type=Path)
    parser.add_argument("--entailer", type=Path)
    options = parser.parse_args()
    sentences = sample(options.texts, options.count)
    # Each sentence meets its own first words or another sentence's, so that both ends of the scale occur.
    starts = [" ".join(sentences[i - i % 2].split()[:10]) for i in range(len(sentences))]
    pairs = list(zip(sentences, starts, strict=True))

    jobs = {
        "encoder-en": (Encoder.load(), lambda model: model.embed(sentences)),
        "encoder-multilingual": (Encoder.load("de"), lambda model: model.embed(sentences)),
        "reranker-en": (Reranker.load(), lambda model: model.score(starts[0], sentences)),
        "entailer-en": (Entailer.load(), lambda model: model.judge(pairs)),
    }
    for name, (model, job) in jobs.items():
        if model:
            job(model)
            wall, cpu = time.perf_counter(), time.process_time()
            job(model)
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            print(
                f"{name}: {len(pairs) / wall:.0f} sentences/s, {1000 * cpu / len(pairs):.1f} ms of CPU each"
            )

    with tempfile.TemporaryDirectory() as scratch:
        exact = Path(scratch)
        if options.reranker:
            build_exact(options.reranker, catalogue.RERANKER.folder(exact))
            ours, true = (
                np.concatenate([Reranker.load(folder).score(start, [text]) for text, start in pairs])
                for folder in (None, exact)
            )
            off = abs(ours - true)
            print(f"reranker-en: logit off by {off.mean():.3f}, at most {off.max():.2f}")
        if options.entailer:
            build_exact(options.entailer, catalogue.ENTAILER.folder(exact))
            ours, true = (Entailer.load(folder).judge(pairs) for folder in (None, exact))
            same = (ours.argmax(axis=1) == true.argmax(axis=1)).sum()
            off = abs(ours - true).max(axis=1)
            print(f"entailer-en: same verdict on {same} of {len(pairs)}")
            print(f"entailer-en: probability off by {off.mean():.3f}, at most {off.max():.2f}")


if __name__ == "__main__":
    main()
