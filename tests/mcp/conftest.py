import pytest


@pytest.fixture
def shop(repo):
    (repo / "cache.py").write_text("def key(page, locale):\n    return page\n")
    return repo
