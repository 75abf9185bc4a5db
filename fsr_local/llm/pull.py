"""Puts the catalogue's models on disk and takes them off.

All work happens in a folder of its own under `.partial`. A model gets its place by one rename, so
whatever lies in that place is whole.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fsr_local import paths
from fsr_local.errors import ModelError
from fsr_local.events import Listener, Notice, ignore
from fsr_local.llm import catalogue
from fsr_local.llm.catalogue import LanguageModel, Model, SmallModel

# Building holds a 16-bit copy and the 4-bit result at once: 4.4 times the result for SmolLM2 1.7B.
_SPACE_TO_BUILD = 4.5


def pull(name: str, listener: Listener = ignore) -> Path:
    """Fetch a model unless it is on disk. A language model brings the English small models with it."""
    model = catalogue.find(name)
    fetch(model, listener)
    if isinstance(model, LanguageModel):
        pull_encoders("en", listener)
    return model.path


def pull_encoders(language: str, listener: Listener = ignore) -> None:
    """Fetch the small models that work in that language needs, unless they are on disk."""
    for model in (*catalogue.ENGLISH_SMALL_MODELS, catalogue.encoder_for(language)):
        fetch(model, listener)


def fetch(model: Model, listener: Listener) -> None:
    """Fetch this one model unless it is on disk."""
    if model.on_disk:
        return
    with _working_on(model, listener) as folder:
        if not model.path.exists():  # Another process may have fetched it while this one waited.
            listener(Notice(f"Downloading {model.name} into {paths.models()}."))
            if isinstance(model, LanguageModel):
                ready = _language_model(model, folder, listener)
            else:
                ready = _small_model(model, folder, listener)
            for file in ready.iterdir() if ready.is_dir() else [ready]:
                with file.open("rb+") as written:
                    os.fsync(written.fileno())
            ready.replace(model.path)
        shutil.rmtree(folder)


def remove(name: str, listener: Listener = ignore) -> bool:
    """Delete a model and what was downloaded of it. False when there was neither."""
    model = catalogue.find(name)
    if not os.path.lexists(model.path) and not partly_fetched(model):
        return False
    with _working_on(model, listener) as folder:
        if os.path.lexists(model.path):
            model.path.replace(folder / "removed")
        shutil.rmtree(folder)
    return True


def partly_fetched(model: Model) -> bool:
    """Whether a download was begun and not finished."""
    return any(_work_folder(model).glob("*"))


def _work_folder(model: Model) -> Path:
    return paths.models() / ".partial" / model.name


@contextmanager
def _working_on(model: Model, listener: Listener) -> Iterator[Path]:
    from filelock import FileLock, Timeout

    folder = _work_folder(model)
    lock = FileLock(folder.with_name(f"{model.name}.lock"))
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            listener(Notice(f"Waiting for another fsr that is downloading {model.name}."))
            held = lock.acquire()
        with held:
            folder.mkdir(exist_ok=True)
            yield folder
    except OSError as error:
        raise ModelError(
            f"Cannot change {model.name} in {paths.models()}: {error.strerror or error}. "
            "Mend that, or set FSR_MODELS to another folder."
        ) from error


def _language_model(model: LanguageModel, folder: Path, listener: Listener) -> Path:
    from fsr_local.llm import hub

    try:
        return hub.download(*model.gguf, folder, listener)
    except hub.RefusedError:
        if model.weights is None:
            raise
    listener(Notice(f"The hub has no GGUF of {model.name}, so it is built from {model.weights}."))
    for file in ("config.json", "tokenizer_config.json", "tokenizer.json"):
        hub.download(model.weights, file, folder, ignore)
    hub.download(model.weights, "model.safetensors", folder, listener)

    from fsr_local.llm.convert import build_gguf

    built = _empty(folder / "built") / "model.gguf"
    hub.require_space(folder, int(model.size * _SPACE_TO_BUILD))
    listener(Notice(f"Quantizing {model.name}."))
    build_gguf(folder, built, model.name)
    return built


def _small_model(model: SmallModel, folder: Path, listener: Listener) -> Path:
    from fsr_local.llm import hub

    built = _empty(folder / "built")
    shutil.copy(hub.download(model.repository, "tokenizer.json", folder, ignore), built)
    if model.onnx:
        hub.download(model.repository, model.onnx, folder, listener).replace(built / "model.onnx")
    else:
        from fsr_local.llm.bert import build_onnx

        hub.download(model.repository, "config.json", folder, ignore)
        hub.download(model.repository, "model.safetensors", folder, listener)
        build_onnx(folder, built / "model.onnx")
    return built


def _empty(folder: Path) -> Path:
    """Drops what a killed build left."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder
