import os
from pathlib import Path

import pytest
from hypothesis import settings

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
