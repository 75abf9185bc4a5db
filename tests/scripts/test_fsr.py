"""scripts/fsr, in a checkout whose package is a few lines that pip can install without an index."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the scripts need a POSIX shell")

PROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import zipfile

FILES = {
    "echo.py": "import os, sys\\ndef main(): print(os.getcwd(), os.environ['FSR_MODELS'], sys.argv[1:])",
    "echo-1.dist-info/METADATA": "Metadata-Version: 2.1\\nName: echo\\nVersion: 1",
    "echo-1.dist-info/WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any",
    "echo-1.dist-info/entry_points.txt": "[console_scripts]\\nfsr = echo:main",
    "echo-1.dist-info/RECORD": "",
}

def build_editable(folder, *arguments, **options):
    with zipfile.ZipFile(f"{folder}/echo-1-py3-none-any.whl", "w") as wheel:
        for name, text in FILES.items():
            wheel.writestr(name, text)
    return "echo-1-py3-none-any.whl"
"""


def test_it_installs_once_and_again_only_when_the_pins_change(tmp_path):
    root = tmp_path / "a checkout"
    shutil.copytree(Path(__file__).parents[2] / "scripts", root / "scripts")
    for name, text in {"pyproject.toml": PROJECT, "backend.py": BACKEND, "constraints.txt": ""}.items():
        (root / name).write_text(text)
    (tmp_path / "link").symlink_to(root / "scripts" / "fsr")
    settings = {**os.environ, "PIP_NO_INDEX": "1", "PYTHON": sys.executable}

    def run(*arguments):
        return subprocess.run(
            ["./link", *arguments], cwd=tmp_path, env=settings, capture_output=True, text=True
        )

    assert "not installed yet" in run("--offline").stderr
    assert not (root / ".venv").exists()

    first, second = run("two words", "*"), run("two words", "*")
    assert first.stdout == second.stdout == f"{tmp_path} {root / 'models'} ['two words', '*']\n"
    assert "Installing" in first.stderr
    assert not second.stderr

    (root / "constraints.txt").write_text("not a pin!\n")
    assert run("--offline").returncode == 0
    assert "installation failed" in run().stderr
