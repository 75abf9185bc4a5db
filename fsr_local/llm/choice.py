"""Decides which language model a run uses, and sees that it and the small models are on disk."""

import os
from dataclasses import dataclass
from pathlib import Path

import psutil

from fsr_local.errors import ModelError, UsageError
from fsr_local.events import Listener, Notice
from fsr_local.llm import catalogue
from fsr_local.llm.catalogue import LanguageModel, Model
from fsr_local.llm.header import declared_languages
from fsr_local.llm.pull import fetch

# Qwen3 4B does 2.4 times the work of the reference model, which is bearable on 2 cores.
_CAPABLE_CORES = 4
# What a machine sold with 8 GB reports, less the share of a built-in GPU.
_CAPABLE_MEMORY = 7e9
_FOR_CAPABLE = ("qwen3-4b", "granite-3b", "qwen3-1.7b", "smollm2-1.7b")
_FOR_WEAK = ("smollm2-1.7b", "qwen3-1.7b")


class AbsentError(ModelError):
    """A model is not on disk, and may not be downloaded."""


@dataclass(frozen=True)
class Chosen:
    """A GGUF file on disk. `languages` are those that it writes, or None when that is unknown."""

    name: str
    path: Path
    languages: frozenset[str] | None


def obtain(model: str | None, *, language: str, offline: bool, listener: Listener) -> Chosen:
    """The model of that name or path, or without one the best for this machine and language."""
    named = _named(model) if model else None
    if isinstance(named, Chosen):
        chosen = named
    else:
        if named:
            _require(named, offline, listener)
        entry = named or _best(language, offline, listener)
        chosen = Chosen(entry.name, entry.path, entry.languages)
    obtain_encoders(language, offline=offline, listener=listener)
    return chosen


def obtain_encoders(language: str, *, offline: bool, listener: Listener) -> None:
    """See that the small models are on disk. Work can go on without the multilingual one."""
    for small in catalogue.ENGLISH_SMALL_MODELS:
        _require(small, offline, listener)
    try:
        _require(catalogue.encoder_for(language), offline, listener)
    except ModelError as error:
        listener(Notice(f"Text in this language is ranked by its words alone: {error}"))


def _require(model: Model, offline: bool, listener: Listener) -> None:
    if offline and not model.on_disk:
        raise AbsentError(
            f"{model.name} is not on disk and this run is offline. "
            f"Run `fsr models pull {model.name}` with a connection."
        )
    fetch(model, listener)


def _named(model: str) -> LanguageModel | Chosen:
    entry = catalogue.MODELS.get(model.lower())
    if isinstance(entry, LanguageModel):
        if not entry.on_disk:
            catalogue.require_memory(entry.name, entry.size)
        return entry
    # Unlike pathlib's, these two accept any text.
    path = Path(os.path.expanduser(model)).absolute()  # noqa: PTH111
    if not os.path.isfile(path):  # noqa: PTH113
        names = ", ".join(known.name for known in catalogue.LANGUAGE_MODELS)
        raise UsageError(f"{model!r} is no file and no language model. Give a .gguf file or one of: {names}.")
    for known in catalogue.LANGUAGE_MODELS:
        if known.on_disk and path.samefile(known.path):
            return known
    return Chosen(path.stem, path, declared_languages(path))


def _best(language: str, offline: bool, listener: Listener) -> LanguageModel:
    usable = {m.name: m for m in catalogue.LANGUAGE_MODELS if not m.for_tests and catalogue.fits(m.size)}
    on_disk = [model for model in usable.values() if model.on_disk]
    for model in on_disk:
        if language in model.languages:
            listener(Notice(f"Using {model.name}, the best model on disk for this language."))
            return model

    cores, memory = psutil.cpu_count(logical=False) or 1, psutil.virtual_memory().total
    machine = f"{cores} {'core' if cores == 1 else 'cores'} and {memory / 2**30:.0f} GB of memory"
    names = _FOR_CAPABLE if cores >= _CAPABLE_CORES and memory >= _CAPABLE_MEMORY else _FOR_WEAK
    suited = [usable[name] for name in names if name in usable]
    wanted = [model for model in suited if language in model.languages]
    if not on_disk:
        if not suited:
            raise ModelError(f"No model for research fits in {machine}. Give a smaller one with --model.")
        wanted += [model for model in suited if model not in wanted]
        if offline:
            _require(wanted[0], offline, listener)

    try:
        best = None if offline else _first_given(wanted, machine, listener)
    except ModelError as error:
        if not on_disk:
            raise
        listener(Notice(str(error)))
        best = None
    if not best and not on_disk:
        raise ModelError("The hub refuses every model. Give a GGUF file with --model, or set HF_ENDPOINT.")
    best = best or on_disk[0]
    if language not in best.languages:
        listener(Notice(f"Using {best.name}: no model that writes the language {language!r} can be had."))
    return best


def _first_given(models: list[LanguageModel], machine: str, listener: Listener) -> LanguageModel | None:
    from fsr_local.llm.hub import RefusedError

    for model in models:
        listener(Notice(f"Choosing {model.name} ({model.size / 1e9:.1f} GB), which suits {machine}."))
        try:
            fetch(model, listener)
        except RefusedError:
            listener(Notice(f"The hub refuses {model.name}."))
        else:
            return model
    return None
