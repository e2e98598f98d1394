import pytest

from tests.dochistory.support import Story


@pytest.fixture
def grown(home):
    """Two folders over three months, with a quiet one between them."""
    story = Story(home / "grown")
    story.commit({"AGENTS.md": "a" * 400, "docs/old.md": "o" * 400}, day=0)
    story.commit({"AGENTS.md": "a" * 4800, "docs/guide.md": "g" * 1200}, day=35)
    story.commit({"AGENTS.md": "a" * 2400, "docs/guide.md": "g" * 1600, "docs/old.md": None}, day=100)
    return story.save()


@pytest.fixture
def odd(home):
    story = Story(home / "odd")
    names = ["<img src=x onerror=alert(1)>", "[bold]:smile:", "\x1b[2J\n\u202e", "日本語", "\udcfe", "\udcff"]
    story.commit({f"docs/{name}/{name}.md": name.encode(errors="replace") * 4 for name in names})
    return story.save()
