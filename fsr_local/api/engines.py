"""Finds and loads the language model that some settings ask for."""

import re
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Self

from fsr_local import paths
from fsr_local.errors import ModelError
from fsr_local.events import Listener, Notice
from fsr_local.llm import choice
from fsr_local.llm.catalogue import MODELS
from fsr_local.llm.engine import Engine
from fsr_local.settings import Settings


@dataclass(frozen=True)
class Loaded:
    """`fluent` tells whether it writes the report's language, and `name` is how a later run can name it."""

    engine: Engine
    fluent: bool
    name: str


class Engines:
    """Keeps the last model loaded, so that several runs in a row load it once."""

    def __init__(self) -> None:
        self._open = ExitStack()
        self._last: tuple[str, Engine] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._last = None
        self._open.close()

    def load(self, settings: Settings, listener: Listener) -> Loaded:
        try:
            return self._load(settings, settings.offline or bool(settings.proxy), listener)
        except choice.AbsentError as error:
            if settings.offline:
                raise
            raise ModelError(
                "A model is missing, and a download would not go through --proxy. "
                "Run `fsr models pull` first, with ALL_PROXY set if you wish."
            ) from error

    def _load(self, settings: Settings, no_download: bool, listener: Listener) -> Loaded:
        language = settings.language
        if is_served(settings.model):
            from fsr_local.llm.server import ServerEngine

            self.__exit__()
            served = self._open.enter_context(
                closing(ServerEngine(settings.model.split(","), settings.offline, listener))
            )
            choice.obtain_encoders(language, offline=no_download, listener=listener)
            return Loaded(served, True, settings.model)

        from fsr_local.llm.llama import LlamaEngine

        chosen = choice.obtain(
            settings.model or None, language=language, offline=no_download, listener=listener
        )
        fluent = chosen.languages is None or language in chosen.languages
        if not fluent:
            listener(Notice(f"{chosen.name} does not write {language!r}, so the report quotes its sources."))
        name = (
            chosen.name
            if chosen.name in MODELS and chosen.path.parent == paths.models()
            else str(chosen.path)
        )
        if not self._last or self._last[0] != name:
            self.__exit__()
            self._last = name, self._open.enter_context(closing(LlamaEngine(chosen.path)))
        return Loaded(self._last[1], fluent, name)


class Given(Engines):
    """An engine that the caller has made, for every run."""

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self._engine = engine

    def load(self, settings: Settings, listener: Listener) -> Loaded:
        return Loaded(self._engine, True, settings.model)


def is_served(model: str) -> bool:
    return bool(re.match(r"https?://", model))
