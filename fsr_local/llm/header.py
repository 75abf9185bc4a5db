"""Reads the start of a GGUF file. The gguf package would parse the whole vocabulary first."""

import io
import struct
from pathlib import Path

from fsr_local.errors import ModelError, UsageError

# Writers put the general facts first, in a few thousand bytes.
_START = 1 << 16
_STRING, _ARRAY = 8, 9
_WIDTHS = {0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 6: 4, 7: 1, 10: 8, 11: 8, 12: 8}


def declared_languages(path: Path) -> frozenset[str] | None:
    """The ISO 639-1 codes in `general.languages`, or None when it is absent or says anything else."""
    try:
        with path.open("rb") as file:
            start = io.BytesIO(file.read(_START))
    except OSError as error:
        raise ModelError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    if start.read(4) != b"GGUF":
        raise UsageError(f"{path} is not a GGUF model. Give a .gguf file or a name from `fsr models list`.")
    try:
        _version, _tensors, facts = struct.unpack("<IQQ", start.read(20))
        for _ in range(facts):
            key = _string(start)
            values = _strings(start, *struct.unpack("<I", start.read(4)))
            if key == "general.languages":
                codes = frozenset(value.lower().partition("-")[0] for value in values)
                return codes if codes and all(len(code) == 2 for code in codes) else None
    except (struct.error, KeyError):
        pass  # Whether the file is damaged is for llama.cpp to say.
    return None


def _strings(start: io.BytesIO, kind: int) -> list[str]:
    """Pass over one value, and return the strings in it."""
    count = 1
    if kind == _ARRAY:
        kind, count = struct.unpack("<IQ", start.read(12))
    if kind == _STRING:
        return [_string(start) for _ in range(count)]
    start.read(min(_WIDTHS[kind] * count, _START))
    return []


def _string(start: io.BytesIO) -> str:
    (length,) = struct.unpack("<Q", start.read(8))
    return start.read(min(length, _START)).decode(errors="replace")
