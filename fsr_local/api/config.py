"""The user's defaults, in FSR_HOME/config.toml."""

from typing import Any

from fsr_local import paths
from fsr_local.errors import UsageError


def defaults() -> dict[str, Any]:
    """The settings that the file gives. Where to look is no default: a run names its own sources."""
    file = paths.config()
    if not file.exists():
        return {}
    import tomllib
    from dataclasses import fields

    from fsr_local.library.readers.decoding import decode
    from fsr_local.settings import Settings

    known = [
        each.name for each in fields(Settings) if each.name not in ("question", "docs", "web", "asked_in")
    ]
    try:
        given = {
            key.replace("-", "_"): value for key, value in tomllib.loads(decode(file.read_bytes())).items()
        }
        if unknown := given.keys() - known:
            raise UsageError(f"there is no setting {min(unknown)!r}. Choose from: {', '.join(known)}.")
        Settings("config", **given).checked()
    except (tomllib.TOMLDecodeError, UsageError) as error:
        raise UsageError(f"{file}: {error}") from error
    return given
