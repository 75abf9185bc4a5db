"""Where fsr keeps its own files."""

import os
from pathlib import Path


def home() -> Path:
    """The folder of the library and, by default, of workspaces. It may not exist yet."""
    return Path(os.environ.get("FSR_HOME") or "~/.fsr").expanduser().absolute()


def models() -> Path:
    """The folder of downloaded models. It may not exist yet."""
    return Path(os.environ.get("FSR_MODELS") or home() / "models").expanduser().absolute()
