"""Where fsr keeps its own files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

Place = str | os.PathLike[str]


def home() -> Path:
    """The folder of the library and, by default, of workspaces. It may not exist yet."""
    return Path(os.environ.get("FSR_HOME") or "~/.fsr").expanduser().absolute()


def models() -> Path:
    """The folder of downloaded models. It may not exist yet."""
    return Path(os.environ.get("FSR_MODELS") or home() / "models").expanduser().absolute()


def config() -> Path:
    return home() / "config.toml"


def workspaces() -> Path:
    """The default folder of workspaces. It may not exist yet."""
    return home() / "workspaces"


@contextmanager
def replacing(target: Path, drafts: Path | None = None) -> Iterator[Path]:
    """A private file to write, which then takes the target's place in one step. It is made among `drafts`."""
    import tempfile

    handle, name = tempfile.mkstemp(".draft", ".", drafts or target.parent)
    os.close(handle)
    draft = Path(name)
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
