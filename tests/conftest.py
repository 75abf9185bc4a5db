import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import settings

from tests.web.loopback import Site

ROOT = Path(__file__).parent.parent
MODELS = Path(os.environ.get("FSR_MODELS") or ROOT / "models").absolute()

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty FSR_HOME, and so no models."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("FSR_HOME", str(folder))
    monkeypatch.delenv("FSR_MODELS", raising=False)
    monkeypatch.delenv("FSR_MODEL", raising=False)
    return folder


@pytest.fixture(scope="session")
def models_folder():
    """The folder of real models: the 135M test model and the English encoders."""
    if not all((MODELS / name).exists() for name in ("smollm2-135m.gguf", "entailer-en")):
        from fsr_local.events import ignore
        from fsr_local.llm.pull import pull

        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("FSR_MODELS", str(MODELS))
            pull("smollm2-135m", ignore)
    return MODELS


@pytest.fixture
def models(home, models_folder, monkeypatch):
    """The same folder, as FSR_MODELS."""
    monkeypatch.setenv("FSR_MODELS", str(models_folder))
    return models_folder


@pytest.fixture(scope="session")
def evaluation():
    folder = ROOT.parent / "shared" / "evaluation"
    if not folder.is_dir():
        pytest.skip("the evaluation data is not beside this checkout")
    return folder


@pytest.fixture
def serve():
    """Starts servers on loopback."""
    with ExitStack() as stack:
        yield lambda routes=None: stack.enter_context(Site(routes or {}))


@pytest.fixture
def hurried(monkeypatch):
    """No pauses between requests, and no proxy from this machine's settings."""
    from fsr_local.web import client, engines, searcher

    monkeypatch.setattr(searcher, "WAITS", (0.01, 0.01, 0.01))
    monkeypatch.setattr(client, "_CRAWL_PAUSE", 0)
    for engine in engines.Engine.__subclasses__():
        monkeypatch.setattr(engine, "pace", 0)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def finished(tmp_path_factory, models_folder):
    """A folder with docs/ and a finished work/. Tests that change it take a copy."""
    from tests.agents.scripted import run

    root = tmp_path_factory.mktemp("finished")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FSR_MODELS", str(models_folder))
        patch.setenv("FSR_HOME", str(root / "home"))
        run(root)
    return root


@pytest.fixture
def work(finished, models, tmp_path):
    return shutil.copytree(finished / "work", tmp_path / "work")


def program(name):
    """The path of a program that a test needs. CI installs them all, so there none may be missing."""
    found = shutil.which(name)
    if not found:
        (pytest.fail if os.environ.get("FSR_TEST_ALL") else pytest.skip)(f"{name} is not installed")
    return found
