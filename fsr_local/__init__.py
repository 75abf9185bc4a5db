"""Deep research on a laptop, with every sentence checked against its source. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fsr_local.api.batch import batch as batch
    from fsr_local.api.config import defaults as defaults
    from fsr_local.api.doctor import doctor as doctor
    from fsr_local.api.engines import Engines as Engines
    from fsr_local.api.library import cache as cache
    from fsr_local.api.library import forget as forget
    from fsr_local.api.library import holdings as holdings
    from fsr_local.api.library import index as index
    from fsr_local.api.library import pack as pack
    from fsr_local.api.library import search as search
    from fsr_local.api.library import unpack as unpack
    from fsr_local.api.models import list_models as list_models
    from fsr_local.api.models import pull_model as pull_model
    from fsr_local.api.models import remove_model as remove_model
    from fsr_local.api.reports import ask as ask
    from fsr_local.api.reports import export as export
    from fsr_local.api.reports import verify as verify
    from fsr_local.api.research import research as research
    from fsr_local.api.research import resume as resume
    from fsr_local.api.workspace import grep as grep
    from fsr_local.api.workspace import status as status
    from fsr_local.settings import Settings as Settings

# Each name is imported on first use, so that `fsr --help` loads no model's library.
_HOMES = {
    "api.batch": "batch",
    "api.config": "defaults",
    "api.doctor": "doctor",
    "api.engines": "Engines",
    "api.library": "cache forget holdings index pack search unpack",
    "api.models": "list_models pull_model remove_model",
    "api.reports": "ask export verify",
    "api.research": "research resume",
    "api.workspace": "grep status",
    "settings": "Settings",
}

if not TYPE_CHECKING:
    __all__ = sorted(name for names in _HOMES.values() for name in names.split())

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
