import pytest

from garrison.handoff.api import Handoffs
from tests.handoff.shop import CACHE
from tests.support.running import git


@pytest.fixture
def shop(repo):
    (repo / "src").mkdir()
    (repo / "src/cache.py").write_text(CACHE)
    (repo / "src/cart.py").write_text("def total(items):\n    return sum(items)\n")
    (repo / "README.md").write_text("# Shop\n")
    (repo / ".gitignore").write_text("build/\n*.log\n")
    git(repo, "add", ".")
    git(repo, "commit", "--message=Open the shop")
    return repo


@pytest.fixture
def handoffs(shop):
    return Handoffs(shop)
