"""Repositories that are unusual, incomplete or oddly configured."""

import re
import shlex

import pytest

from garrison.base.errors import UserError
from garrison.diet.history.engine import read_history
from tests.dochistory.support import Story, lives, prose, repository, run

TEXT = prose("rule")
N = len(TEXT)
COMMITS = {"docs/a.md": "one"}, {"docs/a.md": TEXT}, {"docs/a.md": None, "docs/b.md": TEXT}
WHOLE = [[("docs/a.md", 3), ("docs/a.md", N), ("docs/b.md", N)]]


def clone(home, *options):
    origin = repository(home / "origin", *COMMITS)
    run(origin, "config", "uploadpack.allowFilter", "true")
    run(home, "clone", *options, origin.as_uri(), "clone")
    return home / "clone"


def follow_advice(folder, advice):
    for command in re.findall("`git (.*?)`", advice):
        run(folder, *shlex.split(command))


def objects(folder):
    return sorted((folder / ".git/objects").rglob("*"))


@pytest.mark.parametrize("option", ["--object-format=sha256", "--bare"])
def test_other_kinds_of_repository(home, option):
    folder = repository(home / "r", *COMMITS, options=[option])
    assert lives(read_history(folder)) == lives(read_history(folder, ["docs/b.md"])) == WHOLE


def test_a_linked_worktree_has_its_own_head(home):
    run(repository(home / "r", *COMMITS), "worktree", "add", "--detach", home / "older", "HEAD~")
    assert lives(read_history(home / "older")) == [WHOLE[0][:2]]


def test_no_commits(home):
    history = read_history(repository(home / "r"), ["AGENTS.md"])
    assert (history.documents, history.notes) == ([], ["This branch has no commits yet."])


def test_a_shallow_clone_says_so(home):
    folder = clone(home, "--depth=1")
    history = read_history(folder)
    assert lives(history) == [[("docs/b.md", N)]]
    follow_advice(folder, *history.notes)
    assert (lives(read_history(folder)), read_history(folder).notes) == (WHOLE, [])


def test_what_a_partial_clone_lacks_is_unknown_and_is_not_fetched(home):
    folder = clone(home, "--filter=blob:none")
    before = objects(folder)
    history = read_history(folder, ["docs/b.md"])
    assert lives(history) == [[("docs/a.md", None), *WHOLE[0][1:]]]
    assert [total.raw_bytes for total in history.totals] == [None, N, N]
    assert objects(folder) == before
    follow_advice(folder, *history.notes)
    assert (lives(read_history(folder)), read_history(folder).notes) == (WHOLE, [])


def test_a_clone_without_trees_says_what_to_fetch(home):
    folder = clone(home, "--filter=tree:0")
    before = objects(folder)
    with pytest.raises(UserError, match="lack older trees") as error:
        read_history(folder)
    assert objects(folder) == before
    follow_advice(folder, error.value.hint)
    assert lives(read_history(folder)) == WHOLE


def test_a_lost_blob_is_unknown(home):
    folder = repository(home / "r", *COMMITS[:2])
    blob = run(folder, "rev-parse", "HEAD~:docs/a.md").decode().strip()
    (folder / ".git/objects" / blob[:2] / blob[2:]).unlink()
    history = read_history(folder)
    assert lives(history) == [[("docs/a.md", None), ("docs/a.md", N)]]
    assert history.notes == ["Versions that git cannot find, whose sizes are unknown: 1. Run `git fsck`."]


def test_a_date_that_no_calendar_has(home):
    story = Story(home / "r")
    story.commit({"AGENTS.md": "one"}, zone="+51800")
    story.commit({"AGENTS.md": "three"}, zone="-0330")
    times = [total.commit_time.isoformat() for total in read_history(story.save()).totals]
    assert times == ["1970-01-01T00:00:00+00:00", "2025-01-03T08:30:00-03:30"]


SETTINGS = """
[color]
ui = always
[core]
abbrev = 4
[diff]
renames = false
renameLimit = 1
orderFile = /no/such/file
relative = true
[format]
pretty = fuller
[i18n]
logOutputEncoding = UTF-16
[log]
follow = true
showRoot = false
showSignature = true
diffMerges = combined
decorate = full
"""


def sign_head(folder):
    signature = b"\ngpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----\n\n"
    signed = run(folder, "cat-file", "commit", "HEAD").replace(b"\n\n", signature, 1)
    run(folder, "update-ref", "HEAD", run(folder, "hash-object", "-wtcommit", "--stdin", stdin=signed).strip())


@pytest.mark.parametrize("typed", [[], ["docs"], ["docs/d.md"]])
def test_the_users_settings_change_nothing(home, typed):
    story = Story(home / "r")
    base = story.commit({"docs/a.md": TEXT, "docs/b.md": prose("other")})
    side = story.commit({"a.py": "x"}, branch="side", parents=[base])
    moves = {"docs/a.md": None, "docs/b.md": None, "docs/c.md": TEXT + "x", "docs/d.md": prose("other") + "x"}
    story.commit(moves, parents=[base, side])
    folder = story.save()
    sign_head(folder)
    plain = read_history(folder, typed).documents
    assert {len(document.snapshots) for document in plain} == {2}

    (home / "gpg").write_text(f"#!/bin/sh\ntouch {home}/ran\n")
    (home / "gpg").chmod(0o755)
    (home / ".gitconfig").write_text(f"{SETTINGS}[gpg]\nprogram = {home}/gpg\n")
    assert read_history(folder, typed).documents == plain
    assert not (home / "ran").exists()


def test_inside_a_hook_of_another_repository(home, repo, monkeypatch):
    folder = repository(home / "r", *COMMITS)
    monkeypatch.setenv("GIT_DIR", str(repo / ".git"))
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    assert lives(read_history(folder)) == WHOLE
