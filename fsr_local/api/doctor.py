"""Looks at this machine, and says what would stop or slow a run."""

import os
import platform
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Literal

import psutil

from fsr_local import extras, paths
from fsr_local.api import config
from fsr_local.api.engines import Engines, is_served
from fsr_local.api.library import holdings
from fsr_local.errors import FsrError, explained
from fsr_local.events import ignore
from fsr_local.llm import catalogue
from fsr_local.llm.engine import LARGE_MODEL, Message, Request
from fsr_local.settings import Settings

# A report of 1,000 words by the reference model takes as long as this many of the trial's calls.
_TRIALS_A_THOUSAND_WORDS = 52
_TRIAL = (
    "Restate in one sentence: Engineers who saw 212 road bridges over three winters found that de-icing "
    "salt, carried by water from blocked drains, was the main cause of corrosion in their steel decks, "
    "while heavy trucks caused most of the fatigue cracks."
)
_LEAST_MEMORY, _LEAST_DISK = 3e9, 1e9


@dataclass(frozen=True)
class Diagnosis:
    """A "fault" stops a run. A "note" is about something optional."""

    subject: str
    state: Literal["ok", "note", "fault"]
    found: str
    remedy: str = ""


def doctor(*, offline: bool = False, model: str | None = None) -> list[Diagnosis]:
    """With `offline`, whatever a run would have to download is a fault. Nothing is downloaded."""
    found = [*_machine()]
    settings = Settings("doctor")

    def configured() -> Iterator[Diagnosis]:
        nonlocal settings
        settings = replace(settings, **(given := config.defaults()))
        yield Diagnosis("Config", "ok", f"{paths.config()}: {', '.join(given) or 'no settings'}")

    steps: dict[str, Callable[[], Iterator[Diagnosis]]] = {
        "Config": configured,
        "Library": lambda: _library(offline),
        "llama.cpp": _build,
        "Models": lambda: _models(settings.updated(model=model), offline),
    }
    for subject, step in steps.items():
        try:
            found.extend(step())
        except (FsrError, OSError) as error:
            found.append(Diagnosis(subject, "fault", explained(error)))
    for extra, (purpose, _) in extras.EXTRAS.items():
        have = extras.is_installed(extra)
        state = Diagnosis(f"Extra {extra}", "note", f"{purpose}: not installed", extras.remedy(extra))
        found.append(replace(state, state="ok", found=purpose, remedy="") if have else state)
    return found


def _machine() -> Iterator[Diagnosis]:
    memory, cores = psutil.virtual_memory().total, psutil.cpu_count(logical=False)
    about = f"{platform.system()} {platform.machine()}, {cores} cores, {memory / 2**30:.0f} GB of memory"
    if memory < _LEAST_MEMORY:
        yield Diagnosis("Machine", "fault", about, "Use a model server on another machine: --model URL.")
    else:
        yield Diagnosis("Machine", "ok", f"{about}, Python {platform.python_version()}")
    home = next(folder for folder in (paths.home(), *paths.home().parents) if folder.exists())
    free = shutil.disk_usage(home).free
    usable = free >= _LEAST_DISK and os.access(home, os.W_OK)
    remedy = "" if usable else "Set FSR_HOME to a folder with 1 GB free that you can write to."
    yield Diagnosis(
        "Disk", "ok" if usable else "fault", f"{free / 1e9:.1f} GB free at {paths.home()}", remedy
    )
    with closing(sqlite3.connect(":memory:")) as db:
        try:
            db.execute("CREATE VIRTUAL TABLE t USING fts5(x, tokenize=trigram)")
        except sqlite3.OperationalError:
            yield Diagnosis(
                "SQLite", "fault", "It lacks FTS5 with trigrams", "Use a Python with SQLite 3.35 or newer."
            )


def _library(offline: bool) -> Iterator[Diagnosis]:
    held = holdings()
    found = f"{len(held.folders)} folders, {len(held.pages):,} cached pages"
    if offline and not held.pages:
        yield Diagnosis("Library", "note", found, "To research the web offline, fill the cache: `fsr cache`.")
    else:
        yield Diagnosis("Library", "ok", found)


def _build() -> Iterator[Diagnosis]:
    try:
        import llama_cpp
    except (ImportError, RuntimeError) as error:
        yield Diagnosis(
            "llama.cpp", "fault", str(error), "python -m pip install --force-reinstall llama-cpp-python"
        )
        return
    if llama_cpp.llama_supports_gpu_offload():
        yield Diagnosis("GPU", "ok", f"llama-cpp-python {llama_cpp.__version__} can use it")
    else:
        remedy = 'If you have one, see "Prebuilt and GPU builds" in docs/models.md.'
        yield Diagnosis(
            "GPU", "note", f"llama-cpp-python {llama_cpp.__version__} runs on the CPU only", remedy
        )


def _models(settings: Settings, offline: bool) -> Iterator[Diagnosis]:
    held = [model.name for model in catalogue.MODELS.values() if model.on_disk]
    missing = [model.name for model in catalogue.ENGLISH_SMALL_MODELS if not model.on_disk]
    named = catalogue.MODELS.get(settings.model.lower())
    if named and not named.on_disk:
        missing.append(named.name)
    usable = settings.model or any(
        model.on_disk and not model.for_tests for model in catalogue.LANGUAGE_MODELS
    )
    if missing or not usable:
        pulling = " ".join(["fsr models pull", *(missing if usable else [])])
        absent = ", ".join(missing + ["a language model"] * (not usable))
        yield Diagnosis(
            "Models",
            "fault" if offline else "note",
            f"Not on disk: {absent}",
            f"With a connection, run `{pulling}`.",
        )
        return
    yield Diagnosis("Models", "ok", ", ".join(held))
    if not (many := catalogue.MULTILINGUAL_ENCODER).on_disk:
        yield Diagnosis(
            "Other languages", "note", "Ranked by their words alone", f"`fsr models pull {many.name}`"
        )
    trial = replace(
        settings, language=settings.language or "en", offline=offline or not is_served(settings.model)
    )
    with Engines() as engines:
        loaded = engines.load(trial, ignore)
        text = {"type": "string", "pattern": r"^[^\x00-\x1f\\]{150,160}$"}
        schema = {
            "type": "object",
            "properties": {"text": text},
            "required": ["text"],
            "additionalProperties": False,
        }
        began = time.perf_counter()
        loaded.engine.complete(Request((), (Message("user", _TRIAL),), schema, 60))
        seconds = (time.perf_counter() - began) * _TRIALS_A_THOUSAND_WORDS * settings.words / 1000
        seconds *= 1.5 if loaded.engine.parameters >= LARGE_MODEL else 1
    yield Diagnosis(
        "Speed",
        "ok",
        f"About {max(1, round(seconds / 60))} min for {settings.words:,} words with {loaded.name}",
    )
