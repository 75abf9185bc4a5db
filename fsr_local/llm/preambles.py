"""The model's state after each fixed opening of a prompt, kept on disk between episodes and runs.

Loading one takes a fiftieth of the time of reading its tokens. It holds fsr's instructions, never a user's
text.
"""

import hashlib
import mmap
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import llama_cpp

from fsr_local import paths

# The preambles of one model, with room to spare. Each is up to 70 MB.
_KEPT = 8


class Preambles:
    def __init__(self, model: Path) -> None:
        stamp = model.stat()
        build = (llama_cpp.__version__, llama_cpp.llama_supports_gpu_offload())
        self._model = (str(model), stamp.st_size, stamp.st_mtime_ns, build)
        self._folder = paths.home() / "prompts"

    def get(self, tokens: Sequence[int]) -> mmap.mmap | None:
        with suppress(OSError, ValueError):
            os.utime(path := self._path(tokens))
            with path.open("rb") as file:
                return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        return None

    def put(self, tokens: Sequence[int], state: bytearray) -> None:
        # A full or read-only disk costs only the time saved.
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            for old in sorted(self._folder.iterdir(), key=lambda path: -path.stat().st_mtime)[_KEPT - 1 :]:
                old.unlink()
            draft = self._folder / f"{os.getpid()}.part"
            draft.write_bytes(state)
            draft.replace(self._path(tokens))

    def _path(self, tokens: Sequence[int]) -> Path:
        return self._folder / hashlib.sha256(repr((self._model, tuple(tokens))).encode()).hexdigest()[:32]
