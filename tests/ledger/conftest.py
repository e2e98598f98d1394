import pytest

from garrison.ledger import outages
from tests.classify.conftest import rubric, service
from tests.handoff.conftest import handoffs, shop
from tests.ledger.team import Seat
from tests.support.running import git

__all__ = ["handoffs", "rubric", "service", "shop"]


@pytest.fixture
def bob(shop, home):
    """Another machine, with a clone of the shop."""
    git(home, "clone", shop, home / "bobs")
    return Seat(home.parent / "bobs-garrison", home / "bobs")


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(outages, "PATIENCE_S", 0.3)
