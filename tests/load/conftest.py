import pytest

from garrison.base import log
from tests.support.sysfs import Machine


@pytest.fixture
def machine(tmp_path):
    yield Machine(tmp_path / "machine")
    # An errand turns a bug into an unknown figure, which many of these tests expect for other reasons.
    assert not log.log_file().exists(), log.log_file().read_text()
