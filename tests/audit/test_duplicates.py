"""Rules stated twice."""

import random
import time

import pytest

from garrison.diet.audit.duplicates import duplicates
from garrison.diet.audit.report import audit
from tests.audit.pairs import page, score
from tests.audit.planted import write

RULE, DRIFTED = "Always run the tests before committing.", "Never commit without running the test suite."


def places(found):
    return [[(place.path.rpartition("/")[2], place.line) for place in each.places] for each in found]


def test_the_pairs_it_was_tuned_on():
    scores = score("tuning")
    assert (scores["opposite"][0], scores["different"][0]) == (0, 0)
    assert scores["same"][0] >= 0.95 * scores["same"][1]


def test_both_places_are_named_across_levels(home, repo):
    user = write(home / ".claude/CLAUDE.md", f"---\nowner: me\n---\n<!-- two\nlines -->\n\n- {RULE}\n")
    project = write(
        repo / "CLAUDE.md", f"# Shop\n\nThe cart service\nowns all prices. The checkout only shows\nthem. {DRIFTED}\n"
    )
    (found,) = audit(["claude"], repo).duplicates
    assert [(place.path, place.line, place.text) for place in found.places] == [
        (str(user), 7, RULE),
        (str(project), 5, DRIFTED),
    ]


def test_a_symlinked_file_is_not_its_own_duplicate(home, repo):
    write(repo / "AGENTS.md", f"- {RULE}\n")
    for link in (repo / "CLAUDE.md", repo / "GEMINI.md", write(home / ".codex/x", "").with_name("AGENTS.md")):
        link.symlink_to(repo / "AGENTS.md")
    result = audit([], repo)
    assert (len(result.files), result.duplicates) == (7, ())


def test_only_what_one_vendor_loads_together_is_a_duplicate(repo):
    for name in ("CLAUDE.md", "GEMINI.md"):
        write(repo / name, f"- {RULE}\n")
    assert audit([], repo).duplicates == ()
    write(repo / "AGENTS.md", f"- {DRIFTED}\n")
    assert [each.vendors for each in audit([], repo).duplicates] == [("deepseek",)]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (f"{RULE}\n\n```\n{RULE}\n```\n\n<!-- {RULE} -->\n", []),
        (f"- {RULE}\n- Use tabs.\n  - {RULE}\n\n> {RULE}\n", [(1, 3), (1, 5)]),
        (f"| When | What |\n|-|-|\n| Git | {RULE} |\n\n{RULE}\n", [(3, 5)]),
        ("Never:\n\n- Edit the generated client\n\n# Git\n\nDo not edit the generated client.\n", [(3, 7)]),
        ("## Don'ts\n\n- Edit the generated client\n\n## Dos\n\n- Edit the generated client\n", []),
        ("Keep prices in whole cents\nUse tabs in every Makefile\nKeep prices in whole cents\n", [(1, 3)]),
    ],
)
def test_markdown_decides_what_a_statement_is(text, lines):
    assert [tuple(place.line for place in each.places) for each in duplicates([page("a", text)])] == lines


def test_time_follows_the_size_of_the_text():
    chance = random.Random(1)
    vocabulary = ["".join(chance.choices("bcdfghklmnp", k=6)) for _ in range(300)]
    text = "".join(f"- {' '.join(chance.sample(vocabulary, 9))}\n" for _ in range(3000))
    started = time.process_time()
    found = duplicates([page("a", f"- {RULE}\n{text}- {DRIFTED}\n")])
    assert places(found) == [[("a", 1), ("a", 3002)]]
    assert time.process_time() - started < 10
