"""The pointer to a handoff that a new session gets."""

import os
import subprocess
import time
from itertools import count

import pytest

from garrison.guard.call import Call
from garrison.guard.rules import context
from garrison.guard.trouble import troubles
from garrison.handoff.baton import write_handoff
from garrison.vendors import IDS
from tests.support.payloads import Hooks
from tests.support.running import garrison, git

SECRET = "text-of-the-handoff"
_sessions = count()


@pytest.fixture(autouse=True)
def cart(repo):
    (repo / "src").mkdir()
    for name in ("cart.py", "cart_tax.py"):
        (repo / "src" / name).write_text("total = 0\n")
    git(repo, "add", ".")
    git(repo, "commit", "--message=Add the cart")
    yield repo / "src/cart.py"
    assert troubles() == []


def pointer(folder, source="startup"):
    hooks = Hooks("claude", folder, f"new-{next(_sessions)}")
    return hooks.send(hooks.start(source)).for_agent


def run(hooks, command):
    done = subprocess.run(command, shell=True, cwd=hooks.cwd, capture_output=True, check=False)
    hooks.send(hooks.after(hooks.shell(command), exit_code=done.returncode))


def touch_after_handoff(repo, path):
    """The kernel's clock for files moves in steps."""
    while path.stat().st_ctime <= (repo / "HANDOFF.md").stat().st_mtime:
        path.touch()


@pytest.mark.parametrize("vendor", IDS)
def test_a_new_session_gets_one_line_and_none_of_the_text(repo, vendor):
    assert garrison("handoff", "write", "--goal", SECRET, cwd=repo).returncode == 0
    hooks = Hooks(vendor, repo / "src")
    tool = hooks.after(hooks.shell("ls"))
    line = hooks.send(tool if vendor == "vibe" else hooks.start()).for_agent
    assert line == (
        f"Garrison: {repo}/HANDOFF.md was written on this machine and branch under a minute ago (fresh: no tracked "
        "file has changed since), and no session has picked it up; if you are to continue that work, run "
        "`garrison handoff resume`."
    )
    assert hooks.send(tool).raw == {}


def test_only_a_new_session_gets_it(repo):
    write_handoff(repo)
    sources = ("startup", "clear", "resume", "compact", "fork")
    assert [bool(pointer(repo, source)) for source in sources] == [True, True, False, False, False]


@pytest.mark.parametrize("vendor", IDS)
def test_an_agents_edit_counts(repo, vendor):
    hooks = Hooks(vendor, repo)
    (repo / "HANDOFF.md").write_text(SECRET)
    assert pointer(repo) is None
    assert hooks.send(hooks.after(hooks.edit(repo / "HANDOFF.md"))).raw == {}
    assert pointer(repo)


@pytest.mark.parametrize(
    ("command", "counts"),
    [
        ("echo next > HANDOFF.md", True),
        ("cat >>'HANDOFF.md' <<END\nnext\nEND", True),
        ("cd src && echo next | tee -a ../HANDOFF.md", True),
        ("echo next > src/HANDOFF.md", False),
        ("echo next > HANDOFF.md.old", False),
        ("echo next > OLD-HANDOFF.md", False),
        ("wc HANDOFF.md > count", False),
        ("git add HANDOFF.md && git status", False),
        ("echo garrison handoff write", False),
    ],
)
def test_a_redirect_counts(repo, command, counts):
    (repo / "HANDOFF.md").write_text("It came from elsewhere.\n")
    run(Hooks("claude", repo), command)
    assert bool(pointer(repo)) is counts


def test_our_commands_count_where_a_sandbox_kept_them_from_the_store(repo):
    (repo / "HANDOFF.md").write_text(SECRET)
    writer, reader = Hooks("claude", repo.parent, "writer"), Hooks("claude", repo, "reader")
    writer.send(writer.after(writer.shell("garrison handoff write -d shop"), exit_code=2))
    writer.send(writer.after(writer.shell("garrison handoff write -d shop --help")))
    assert pointer(repo) is None
    writer.send(writer.after(writer.shell("garrison handoff write -d shop")))
    assert pointer(repo)
    reader.send(reader.after(reader.shell("uvx garrison handoff resume")))
    assert pointer(repo) is None


def test_one_that_came_by_a_clone_or_a_pull_does_not_count(repo, home):
    write_handoff(repo, goal="Mine")
    git(repo, "add", ".")
    git(repo, "commit", "--message=Hand off")
    git(home, "clone", repo, "clone")
    assert pointer(home / "clone") is None
    assert "though HEAD has moved" in pointer(repo)
    (home / "clone/HANDOFF.md").write_text("Theirs\n")
    git(home / "clone", "commit", "--all", "--message=Replace it")
    git(repo, "pull", home / "clone", "main")
    assert pointer(repo) is None


def test_it_belongs_to_its_branch_and_worktree(repo, home):
    git(repo, "worktree", "add", home / "side", "-b", "side")
    write_handoff(home / "side")
    assert (bool(pointer(home / "side")), pointer(repo)) == (True, None)
    git(home / "side", "switch", "-c", "other")
    assert pointer(home / "side") is None
    git(home / "side", "switch", "side")
    git(repo, "pack-refs", "--all")
    assert "(fresh: no tracked file has changed since)" in pointer(home / "side")


@pytest.mark.parametrize("how", ["resume", "read", "cat"])
def test_it_is_claimed_by_reading_it_but_not_by_its_writer(repo, how):
    writer, reader = Hooks("claude", repo, "writer"), Hooks("claude", repo, "reader")
    run(writer, "echo next > HANDOFF.md")
    run(writer, "cat HANDOFF.md")
    assert pointer(repo)
    if how == "resume":
        assert garrison("handoff", "resume", cwd=repo).returncode == 0
    elif how == "read":
        reader.send(reader.after(reader.tool("Read", {"file_path": str(repo / "HANDOFF.md")})))
    else:
        run(reader, "cat HANDOFF.md")
    assert pointer(repo) is None
    write_handoff(repo)
    assert pointer(repo)


def test_it_says_its_age_and_lapses(repo):
    write_handoff(repo)
    hooks, said = Hooks("claude", repo), []
    for hours in (0.5, 1.5, 167, 169):
        call = Call(hooks.parse(hooks.start()), now=time.time() + hours * 3600)
        context.apply(call)
        call.store.close()
        said += [line.partition("branch ")[2].partition(" (")[0] for line in call.reply.for_agent]
    assert said == ["30 minutes ago", "1 hour ago", "6 days ago"]


@pytest.mark.parametrize("version", [2, 3, 4])
def test_it_says_what_has_changed(repo, cart, version):
    (repo / "planned.py").touch()
    git(repo, "add", *(["--intent-to-add"] if version > 2 else []), "planned.py")
    git(repo, "update-index", "--index-version", version)
    write_handoff(repo)
    assert "(fresh" in pointer(repo)
    touch_after_handoff(repo, cart)
    assert "(may be stale: 1 tracked file changed since)" in pointer(repo)
    os.unlink(repo / "src/cart_tax.py")
    git(repo, "commit", "--allow-empty", "--message=Go on")
    assert "(may be stale: 2 tracked files changed since, and HEAD has moved)" in pointer(repo)


def test_files_outside_a_sparse_checkout_have_not_changed(repo):
    git(repo, "sparse-checkout", "set", "docs")
    write_handoff(repo)
    (repo / "untracked").touch()
    touch_after_handoff(repo, repo)
    assert "(fresh" in pointer(repo)


def test_freshness_is_not_guessed_from_an_index_that_cannot_be_read(repo):
    write_handoff(repo)
    git(repo, "update-index", "--split-index")
    assert "(freshness unknown)" in pointer(repo)


def test_a_damaged_machine_store_costs_no_handoff(repo, config):
    (config.parent / "machine.db").write_text("not a database" * 100)
    assert garrison("handoff", "write", cwd=repo).returncode == 0
    assert garrison("handoff", "resume", cwd=repo).returncode == 0
