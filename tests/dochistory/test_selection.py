import pytest

from garrison.base.errors import UserError
from garrison.diet.history.engine import read_history
from tests.dochistory.support import link, paths, repository, run

DEFAULTS = [
    ".agents/skills/ship/SKILL.md",
    ".agents/skills/ship/reference.md",
    ".claude/rules/style.md",
    "AGENTS.md",
    "AGENTS.override.md",
    "app/CLAUDE.md",
    "docs/[id]/a.md",
    "docs/api/b.rst",
    "docs/guide.md",
    "docs/i/a.md",
]
OTHERS = [".agents/skills/ship/run.py", "README.md", "docs/logo.svg", "prompts/a.j2", ":odd.md", "-x.md", "MYAGENTS.md"]


@pytest.fixture
def folder(home):
    files = {path: path for path in DEFAULTS + OTHERS}
    folder = repository(home / "r", files | {"GEMINI.md": link("AGENTS.md"), "gone/a.md": "a"}, {"gone/a.md": None})
    run(folder, "checkout", "main", "--", ".")
    return folder


@pytest.mark.parametrize(
    ("within", "typed", "expected"),
    [
        (".", [], DEFAULTS),
        ("app", [], DEFAULTS),
        (".", ["README.md", "prompts/a.j2"], ["README.md", "prompts/a.j2"]),
        (".", ["docs/api/"], ["docs/api/b.rst"]),
        (".", [".agents"], DEFAULTS[:2]),
        (".", ["gone"], ["gone/a.md"]),
        (".", ["docs/*.md"], ["docs/guide.md"]),
        (".", ["docs/**/*.md"], ["docs/[id]/a.md", "docs/guide.md", "docs/i/a.md"]),
        (".", ["**/CLAUDE.md"], ["app/CLAUDE.md"]),
        (".", ["prompts/**"], ["prompts/a.j2"]),
        (".", ["*/api"], ["docs/api/b.rst"]),
        (".", ["docs/[id]/a.md"], ["docs/[id]/a.md"]),
        (".", [":odd.md", "-x.md"], ["-x.md", ":odd.md"]),
        (".", ["GEMINI.md"], ["AGENTS.md"]),
        ("docs", ["guide.md", "../README.md"], ["README.md", "docs/guide.md"]),
        ("docs/api", ["."], ["docs/api/b.rst"]),
        ("docs/[id]", ["*.md"], ["docs/[id]/a.md"]),
        ("app", ["../READ*"], ["README.md"]),
    ],
)
def test_paths(folder, within, typed, expected):
    assert paths(read_history(folder / within, typed)) == expected


def test_the_top_folder_stands_for_all_prose(home):
    folder = repository(home / "r", {"README.md": "a", "src/a.py": "b", "src/NOTES.TXT": "c"})
    assert paths(read_history(folder, ["."])) == ["README.md", "src/NOTES.TXT"]


def test_an_absolute_path_may_lead_through_a_symlink(folder, home):
    (home / "shortcut").symlink_to(folder)
    assert paths(read_history(home / "shortcut", [f"{home}/shortcut/README.md"])) == ["README.md"]


@pytest.mark.parametrize(
    ("typed", "problem"),
    [
        ("READNE.md", "READNE.md matches no document in the history of HEAD"),
        ("prompts", "prompts matches no document .* quote a glob"),
        ("../else.md", "../else.md is outside the repository"),
    ],
)
def test_one_bad_path_is_an_error(folder, typed, problem):
    with pytest.raises(UserError, match=problem):
        read_history(folder, ["AGENTS.md", typed])
