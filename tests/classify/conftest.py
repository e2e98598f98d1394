import pytest

from garrison.classify.local.fetching import REPOSITORY, REVISION
from tests.classify.desk import RUBRIC
from tests.support.running import TOOLS, require
from tests.support.typesafe import Service


@pytest.fixture(autouse=True)
def service(home, monkeypatch):
    """For every test, since without an address of its own the SDK would call the paid service."""
    with Service() as service:
        for name, value in service.variables.items():
            monkeypatch.setenv(name, value)
        yield service


@pytest.fixture(autouse=True)
def model(home, monkeypatch):
    folder = require(TOOLS / "models" / f"models--{REPOSITORY.replace('/', '--')}" / "snapshots" / REVISION)
    monkeypatch.setenv("GARRISON_MODEL_DIR", str(folder))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return folder


@pytest.fixture
def rubric(home):
    path = home / "desk.toml"
    path.write_text(RUBRIC)
    return path
