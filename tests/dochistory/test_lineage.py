"""Documents through renames, deletions and merges."""

import random
from collections import Counter

import pytest

from garrison.base.errors import UserError
from garrison.diet.history.engine import read_history
from tests.dochistory.support import Special, Story, link, lives, prose, repository, run, tree_sizes
from tests.support.full_disk import no_room

TEXT = prose("rule")
N = len(TEXT)


@pytest.mark.parametrize(
    ("commits", "expected"),
    [
        pytest.param(
            [{"docs/a.md": TEXT}, {"docs/a.md": None, "docs/b.md": TEXT + "x"}],
            [[("docs/a.md", N), ("docs/b.md", N + 1)]],
            id="renamed and edited",
        ),
        pytest.param(
            [{"docs/a.md": "one"}, {"docs/a.md": None}, {"docs/a.md": "again"}],
            [[("docs/a.md", 3), ("docs/a.md", "removed"), ("docs/a.md", 5)]],
            id="deleted and made again",
        ),
        pytest.param(
            [{"docs/a.md": TEXT}, {"docs/a.md": None, "docs/b.md": TEXT}, {"docs/a.md": "new"}],
            [[("docs/a.md", 3)], [("docs/a.md", N), ("docs/b.md", N)]],
            id="the old name is used again",
        ),
        pytest.param(
            [{"docs/a.md": TEXT, "docs/b.md": "b"}, {"docs/b.md": None}, {"docs/a.md": None, "docs/b.md": TEXT}],
            [[("docs/b.md", 1), ("docs/b.md", "removed")], [("docs/a.md", N), ("docs/b.md", N)]],
            id="renamed to a deleted file's name",
        ),
        pytest.param(
            [{"a.md": TEXT}, {"a.md": None, "docs/a.md": TEXT}, {"docs/a.md": None, "old/a.md": TEXT}],
            [[("docs/a.md", N), ("docs/a.md", "removed")]],
            id="moved in and out",
        ),
        pytest.param(
            [{"CLAUDE.md": TEXT}, {"AGENTS.md": TEXT, "CLAUDE.md": link("AGENTS.md")}],
            [[("CLAUDE.md", N), ("AGENTS.md", N)]],
            id="moved, leaving a symlink",
        ),
        pytest.param(
            [{"AGENTS.md": "one"}, {"AGENTS.md": Special("100755", "one")}],
            [[("AGENTS.md", 3)]],
            id="only the mode changed",
        ),
        pytest.param(
            [{"AGENTS.md": "one"}, {"AGENTS.md": b"\0\1"}],
            [[("AGENTS.md", 3), ("AGENTS.md", "removed")]],
            id="turned binary",
        ),
    ],
)
def test_lives(home, commits, expected):
    assert lives(read_history(repository(home / "r", *commits))) == expected


def test_a_named_file_is_followed_through_names_that_were_not_asked_for(home):
    folder = repository(
        home / "r",
        {"notes.txt": TEXT},
        {"notes.txt": None, "CLAUDE.md": TEXT + "x"},
        {"notes.txt": "a stranger"},
        {"CLAUDE.md": None, "AGENTS.md": TEXT + "xy"},
    )
    history = read_history(folder, ["AGENTS.md"])
    assert lives(history) == [[("notes.txt", N), ("CLAUDE.md", N + 1), ("AGENTS.md", N + 2)]]
    assert [total.raw_bytes for total in history.totals] == [N, N + 1, N + 2]


def test_a_branch_counts_when_it_is_merged_and_as_it_was_resolved(home):
    story = Story(home / "r")
    base = story.commit({"AGENTS.md": "1"})
    side = story.commit({"AGENTS.md": "theirs", "docs/a.md": "new"}, branch="side", parents=[base])
    ours = story.commit({"AGENTS.md": "ours"})
    story.commit({"AGENTS.md": "resolved", "docs/a.md": "new"}, parents=[ours, side])
    history = read_history(story.save())
    assert [total.raw_bytes for total in history.totals] == [1, 4, 11]
    assert history.totals[-1].commit_sha == run(story.folder, "rev-parse", "HEAD").decode().strip()


def test_each_distinct_blob_is_measured_once(home):
    commits = {"AGENTS.md": "one", "CLAUDE.md": "one"}, {"AGENTS.md": "two"}, {"a.py": "x"}, {"AGENTS.md": "one"}
    stats = read_history(repository(home / "r", *commits)).stats
    assert (stats.commits, stats.blobs, stats.cache_hits) == (3, 2, 2)


def test_links_submodules_and_binary_files_are_named_and_not_counted(home):
    files = {"AGENTS.md": "one", "CLAUDE.md": link("AGENTS.md"), "a.png": b"\0", "lib": Special("160000", "1" * 40)}
    history = read_history(repository(home / "r", files), ["*"])
    assert lives(history) == [[("AGENTS.md", 3)]]
    assert history.notes == [
        "Not counted: CLAUDE.md (a symbolic link), a.png (binary, or over 64 MiB), lib (a submodule)."
    ]


DOCUMENTS = ["AGENTS.md", "CLAUDE.md", "app/GEMINI.md", "docs/a.md", "docs/b c.md", "docs/api/é\n.md", "docs/n.txt"]
OTHERS = ["README.md", "src/a.py", "docs/conf.py"]


def random_change(chance, tree):
    path, other = chance.sample(DOCUMENTS + OTHERS, 2)
    text = prose(chance.choice(["one", "two", "three"]), chance.randrange(30))
    return chance.choice(
        [
            {path: text},
            {path: text, other: text},
            {path: None},
            {path: link(other)},
            {path: None, other: tree.get(path)},
            {path: link(other), other: tree.get(path)},
            {path: tree.get(other), other: tree.get(path)},
        ]
    )


def random_history(folder, seed):
    chance, story, tree = random.Random(seed), Story(folder), {}
    marks = [story.commit({"AGENTS.md": "start"}, day=0)]
    for day in range(0, 400, 10):
        change, parents = random_change(chance, tree) | random_change(chance, tree), [marks[-1]]
        if chance.random() < 0.3:
            side = change | random_change(chance, tree)
            parents.append(story.commit(side, branch=f"side{day}", parents=[chance.choice(marks)], day=day))
        marks.append(story.commit(change, parents=parents, day=day + chance.randrange(-40, 40)))
        tree |= change
    return story.save()


@pytest.mark.parametrize("seed", range(6))
def test_totals_and_months_equal_ls_tree_at_every_commit(home, seed):
    folder = random_history(home / "r", seed)
    history = read_history(folder)
    totals = {total.commit_sha: (total.documents, total.raw_bytes, total.est_tokens) for total in history.totals}
    total, months = None, {}
    for line in run(folder, "log", "--first-parent", "--reverse", "--format=%H %cs").decode().splitlines():
        sha, day = line.split()
        sizes = {path: size for path, size in tree_sizes(folder, sha).items() if path in DOCUMENTS}
        total = totals.get(sha, total)
        assert total == (len(sizes), sum(sizes.values()), sum(size // 4 for size in sizes.values()))
        if sha in totals:
            months[day[:7]] = Counter()
            for path, size in sizes.items():
                months[day[:7]][path.rpartition("/")[0] or "root"] += size // 4
    assert [(month.month, month.categories) for month in history.months] == sorted(months.items())


def test_a_file_over_the_limit_is_stepped_over(home, monkeypatch):
    monkeypatch.setattr("garrison.diet.history.blobs.MAX_BYTES", 10)
    history = read_history(repository(home / "r", {"docs/a.md": "x" * 25, "docs/b.md": "x" * 10}))
    assert (lives(history), history.notes) == (
        [[("docs/b.md", 10)]],
        ["Not counted: docs/a.md (binary, or over 64 MiB)."],
    )


def test_no_room_for_temporary_files_is_named(home):
    folder = repository(home / "r", {"AGENTS.md": "one"})
    with pytest.raises(UserError, match="free space"), no_room():
        read_history(folder)
