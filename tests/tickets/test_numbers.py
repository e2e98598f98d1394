import fcntl
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from garrison.base.errors import UserError
from garrison.base.plumbing import git as git_output
from garrison.tickets import Status, list_tickets, next_number, read_ticket, reserve_ticket
from tests.support.running import git
from tests.tickets.support import commit, put, race, sibling


@pytest.mark.usefixtures("sqlite_only")
def test_200_reservations_from_16_processes_in_two_worktrees_differ_though_other_callers_are_killed(repo, spawn):
    roots = [repo, sibling(repo)]

    def reserve(caller, times):
        return f"for n in range({times}): print(reserve_ticket({str(roots[caller % 2])!r}, f'c{caller} {{n}}').number)"

    survivors = [reserve(caller, 13 if caller < 8 else 12) for caller in range(16)]
    # Each dies under both locks, in its second reservation: before its draft is in place, or before that is noted.
    deaths = [("fsync", 3), ("replace", 3), ("fsync", 4), ("replace", 4)]
    victims = [f"die_at{death}\n{reserve(caller, 2)}" for caller, death in enumerate(deaths, 16)]
    codes, outputs = race(spawn, survivors + victims)

    assert codes == [0] * 16 + [-signal.SIGKILL] * 4
    assert len({number for output in outputs[:16] for number in output}) == 200
    drafts = [ticket for root in roots for ticket in list_tickets(root).tickets]
    assert sorted(ticket.number for ticket in drafts) == list(range(1, 200 + 4 + 2 + 1))
    assert {ticket.status for ticket in drafts} == {Status.DRAFT}
    told = {f"c{caller} {n}": int(number) for caller, output in enumerate(outputs) for n, number in enumerate(output)}
    assert told.items() <= {ticket.title: ticket.number for ticket in drafts}.items()
    for root in roots:
        assert all(line.endswith(b".md") for line in git_output(root, "status", "--short", "-uall").splitlines())


def test_without_git_reservations_still_differ(home, spawn):
    _, outputs = race(spawn, [f"for n in range(5): print(reserve_ticket('.', 'c{c}').number)" for c in range(4)])
    assert sorted(int(number) for output in outputs for number in output) == list(range(1, 21))


@pytest.mark.usefixtures("engine")
def test_asking_changes_nothing(repo):
    before = sorted(repo.rglob("*"))
    assert (next_number(repo), next_number(repo)) == (1, 1)
    assert sorted(repo.rglob("*")) == before


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("041-gap.md", 42),
        ("archive/041-old.md", 42),
        ("999-last-of-three.md", 1000),
        ("1041-four.md", 1042),
        ("041.md", 42),
        ("041_Shouted.MD", 42),
        ("README.md", 3),
        ("41-short.md", 3),
        ("041-picture.png", 3),
        ("2025-01-31-minutes.md", 3),
        ("attachments/041-log.md", 3),
    ],
)
def test_the_next_number_is_the_highest_plus_one(repo, name, expected):
    put(repo, "002-first.md")
    put(repo, name)
    assert next_number(repo) == expected


@pytest.mark.usefixtures("engine")
def test_a_siblings_uncommitted_ticket_counts_and_a_vanished_sibling_is_no_error(repo):
    side = sibling(repo)
    put(side, "archive/007-theirs.md")
    assert next_number(repo) == 8
    shutil.rmtree(side)
    assert next_number(repo) == 1


@pytest.mark.parametrize("hash_name", ["sha1", "sha256"])
@pytest.mark.parametrize(
    "keep", ["branch old", "tag -a -m Old old", "update-ref refs/remotes/origin/old HEAD"], ids=lambda k: k.split()[0]
)
def test_a_ticket_that_only_a_ref_holds_counts(home, hash_name, keep):
    git(home, "init", "--initial-branch=main", f"--object-format={hash_name}")
    commit(home)
    git(home, "switch", "--detach")
    put(home, "003-é.md")
    put(home, "archive/020-日本.md")
    commit(home)
    git(home, *keep.split())
    git(home, "switch", "main")
    assert not (home / "issues").exists()
    assert next_number(home) == 21


def test_hundreds_of_refs_take_no_more_processes_than_one(repo, monkeypatch):
    def processes_for(refs):
        stream = "".join(
            f"commit refs/heads/b{n}\ncommitter T <t@example.invalid> 0 +0000\ndata 0\n"
            f"M 100644 inline issues/{n:03}-t.md\ndata 0\n\n"
            for n in range(1, refs + 1)
        )
        git_output(repo, "fast-import", "--force", stdin=stream.encode())
        started.clear()
        assert next_number(repo) == refs + 1
        return len(started)

    started, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda *given, **options: started.append(given) or run(*given, **options))
    assert processes_for(1) == processes_for(400)


@pytest.mark.usefixtures("engine")
def test_a_number_is_not_given_again_when_its_draft_is_out_of_sight(repo):
    reserve_ticket(repo, "Stashed")
    git(repo, "stash", "--include-untracked")
    assert reserve_ticket(repo).number == 2


@pytest.mark.usefixtures("sqlite_only")
def test_a_branch_without_commits_and_a_folder_below_the_root_will_do(home):
    git(home, "init")
    (home / "src").mkdir()
    assert reserve_ticket(home / "src", "First").path == str(home / "issues/001-first.md")


@pytest.mark.parametrize(
    ("title", "name"),
    [
        (None, "001-reserved.md"),
        ("  Fix: the CART!  ", "001-fix-the-cart.md"),
        ("../../etc/passwd", "001-etc-passwd.md"),
        ("Größe ändern", "001-größe-ändern.md"),
        ("भारत 日本語", "001-भारत-日本語.md"),
        ("⚠️ 🎉", "001-reserved.md"),
        ("𠀀" * 300, f"001-{'𠀀' * 56}.md"),
    ],
    ids=range(7),
)
def test_a_draft_is_named_after_its_title(repo, title, name):
    draft = reserve_ticket(repo, title)
    assert (draft.path, draft.title) == (str(repo / "issues" / name), (title or "Reserved").strip())
    assert read_ticket(repo, 1) == draft


def test_a_title_cannot_make_its_ticket_look_like_a_dated_note(repo):
    put(repo, "2024-last.md")
    assert Path(reserve_ticket(repo, "01-31 release").path).name == "2025-reserved.md"


def test_a_title_cannot_pose_as_a_field_or_be_endless(repo):
    assert reserve_ticket(repo, "Sly\n**Status**: Closed").status is Status.DRAFT
    with pytest.raises(UserError, match="title has 301 characters; the limit is 300"):
        reserve_ticket(repo, "x" * 301)


@pytest.mark.usefixtures("engine")
def test_the_lock_that_harnez_takes_is_held_while_a_draft_is_written(repo, monkeypatch):
    def sync(_):
        with (repo / "issues/.reserve.lock").open() as lock, pytest.raises(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        tried.append(True)

    tried = []
    monkeypatch.setattr(os, "fsync", sync)
    reserve_ticket(repo)
    assert tried


def test_the_users_own_excludes_stay_and_ours_are_added_once(repo):
    (repo / ".git/info/exclude").write_text("mine")
    reserve_ticket(repo)
    once = (repo / ".git/info/exclude").read_text()
    reserve_ticket(repo)
    assert (repo / ".git/info/exclude").read_text() == once
    assert once.splitlines()[0] == "mine"


@pytest.mark.parametrize("link", ["issues", "issues/archive", "issues/.reserve.lock"])
def test_nothing_is_written_through_a_link_that_leaves_the_repository(repo, home, link):
    (home / "outside").mkdir()
    (repo / link).parent.mkdir(exist_ok=True)
    (repo / link).symlink_to(home / "outside" / ("lock" if "lock" in link else ""))
    with pytest.raises(UserError, match=link):
        reserve_ticket(repo)
    assert os.listdir(home / "outside") == []


def test_issues_may_be_a_link_within_the_repository(repo):
    git(repo, "switch", "-c", "linked")
    put(repo / "docs", "004-there.md")
    (repo / "issues").symlink_to("docs/issues")
    commit(repo)
    git(repo, "switch", "main")
    assert next_number(repo) == 5
    git(repo, "switch", "linked")
    reserve_ticket(repo, "New")
    assert (repo / "docs/issues/005-new.md").is_file()


def test_a_file_called_issues_is_left_alone(repo):
    (repo / "issues").write_text("mine")
    with pytest.raises(UserError, match="issues cannot be changed"):
        reserve_ticket(repo)
    assert (repo / "issues").read_text() == "mine"
