"""The models that fsr knows by name, and where each lies on the hub and on disk."""

from dataclasses import dataclass
from pathlib import Path

import psutil

from fsr_local import paths
from fsr_local.errors import ModelError, UsageError

MB = 1_000_000
# The cache, the small models and Python, beside a language model's weights.
_WORKING_MEMORY = 700 * MB


@dataclass(frozen=True)
class LanguageModel:
    """`gguf` is a ready file as (repository, file); `weights` is a repository to build one from."""

    name: str
    size: int
    languages: frozenset[str]
    note: str
    gguf: tuple[str, str]
    weights: str | None = None
    for_tests: bool = False

    @property
    def path(self) -> Path:
        return paths.models() / f"{self.name}.gguf"

    @property
    def on_disk(self) -> bool:
        return self.path.is_file()


@dataclass(frozen=True)
class SmallModel:
    """An encoder. `onnx` names a ready graph in the repository; without it one is built from the weights."""

    name: str
    size: int
    note: str
    repository: str
    max_tokens: int
    onnx: str | None = None

    def folder(self, models: Path | None = None) -> Path:
        """It appears whole or not at all, with `model.onnx` and `tokenizer.json`."""
        return (models or paths.models()) / self.name

    @property
    def path(self) -> Path:
        return self.folder()

    @property
    def on_disk(self) -> bool:
        return self.path.is_dir()


Model = LanguageModel | SmallModel

_ENGLISH = frozenset({"en"})
# Qwen3's makers list 119 languages and dialects; these are the widely written ones.
_QWEN = frozenset(
    """af ar az be bg bn bs ca cs cy da de el en es et eu fa fi fr ga gl gu he hi hr hu hy id is it
    ja jv ka kk km kn ko lo lt lv mk ml mr ms mt my nb ne nl nn no or pa pl pt ro ru si sk sl sq sr
    sv sw ta te tg th tl tr tt uk ur uz vi zh""".split()  # noqa: SIM905
)
_GRANITE = frozenset({"ar", "cs", "de", "en", "es", "fr", "it", "ja", "ko", "nl", "pt", "zh"})


def _smollm2(size: str, megabytes: int, note: str, for_tests: bool = False) -> LanguageModel:
    title = f"SmolLM2-{size}-Instruct"
    gguf = (f"bartowski/{title}-GGUF", f"{title}-Q4_0.gguf")
    name = f"smollm2-{size.lower()}"
    return LanguageModel(name, megabytes * MB, _ENGLISH, note, gguf, f"HuggingFaceTB/{title}", for_tests)


# Best first.
LANGUAGE_MODELS = (
    LanguageModel(
        "qwen3-8b", 5000 * MB, _QWEN, "for 16 GB and a GPU", ("Qwen/Qwen3-8B-GGUF", "Qwen3-8B-Q4_K_M.gguf")
    ),
    LanguageModel(
        "qwen3-4b",
        2500 * MB,
        _QWEN,
        "the default on a capable laptop",
        ("unsloth/Qwen3-4B-Instruct-2507-GGUF", "Qwen3-4B-Instruct-2507-Q4_K_M.gguf"),
    ),
    LanguageModel(
        "granite-3b",
        2200 * MB,
        _GRANITE,
        "good at calling tools",
        ("ibm-granite/granite-4.2-3b-GGUF", "granite-4.2-3b-Q4_K_M.gguf"),
    ),
    LanguageModel(
        "qwen3-1.7b",
        1100 * MB,
        _QWEN,
        "the default on a weak laptop for other languages than English",
        ("unsloth/Qwen3-1.7B-GGUF", "Qwen3-1.7B-Q4_K_M.gguf"),
    ),
    _smollm2("1.7B", 990, "the default on a weak laptop; the reference for every figure"),
    _smollm2("360M", 230, "for tests only", for_tests=True),
    _smollm2("135M", 92, "for tests only", for_tests=True),
)

# Each token limit is the one that the model's publisher trained or ships it with.
ENGLISH_ENCODER = SmallModel(
    "encoder-en",
    24 * MB,
    "finds English text by meaning",
    "Xenova/all-MiniLM-L6-v2",
    256,
    "onnx/model_quantized.onnx",
)
MULTILINGUAL_ENCODER = SmallModel(
    "encoder-multilingual",
    129 * MB,
    "finds text by meaning in 50 languages",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    128,
)
RERANKER = SmallModel(
    "reranker-en", 25 * MB, "ranks English evidence", "cross-encoder/ms-marco-MiniLM-L6-v2", 512
)
ENTAILER = SmallModel(
    "entailer-en",
    87 * MB,
    "checks English sentences against their evidence",
    "cross-encoder/nli-MiniLM2-L6-H768",
    512,
)
ENGLISH_SMALL_MODELS = (ENGLISH_ENCODER, RERANKER, ENTAILER)
SMALL_MODELS = (*ENGLISH_SMALL_MODELS, MULTILINGUAL_ENCODER)

MODELS: dict[str, Model] = {
    **{model.name: model for model in LANGUAGE_MODELS},
    **{model.name: model for model in SMALL_MODELS},
}


def find(name: str) -> Model:
    """The entry of that name."""
    if name.lower() not in MODELS:
        raise UsageError(f"There is no model named {name!r}. Choose from: {', '.join(MODELS)}.")
    return MODELS[name.lower()]


def encoder_for(language: str) -> SmallModel:
    return ENGLISH_ENCODER if language == "en" else MULTILINGUAL_ENCODER


def fits(size: int) -> bool:
    """Whether this machine has the memory for a language model of that many bytes."""
    return size + _WORKING_MEMORY <= psutil.virtual_memory().total


def require_memory(name: str, size: int) -> None:
    if not fits(size):
        raise ModelError(
            f"{name} needs {(size + _WORKING_MEMORY) / 1e9:.1f} GB of memory and this machine has "
            f"{psutil.virtual_memory().total / 1e9:.1f} GB. Pick a smaller model from `fsr models list`."
        )
