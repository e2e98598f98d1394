"""Leases and branches, in real git repositories."""

import os

import pytest

from tests.support.running import git, new_repository
from tests.support.worlds import find, kinds, sensor
from tests.support.writers import Claude, Codex


def both_edit(home, first, second):
    """Each of `first` and `second` is a session's folder and the file that it edits."""
    for kind, (cwd, file) in ((Claude, first), (Codex, second)):
        agent = kind(home, cwd)
        agent.prompt()
        agent.edit(file)


def test_linked_worktrees_are_separate_even_inside_the_main_one(watch, home, repo):
    linked = repo / ".worktrees/fix"
    git(repo, "worktree", "add", "-b", "fix/données", linked)
    both_edit(home, (repo, repo / "a.py"), (linked, linked / "a.py"))
    world = watch()()
    assert kinds(world) == []
    assert {(s.worktree, s.repository, s.branch) for s in world.sessions} == {
        (str(repo), str(repo), "main"),
        (str(linked), str(repo), "fix/données"),
    }


def test_symlinked_paths_are_one_worktree(watch, home, repo):
    (home / "alias").symlink_to(repo)
    both_edit(home, (repo, repo / "src/a.py"), (home / "alias", home / "alias/src/a.py"))
    (alert,) = watch()().alerts
    assert (alert.worktree, alert.files) == (str(repo), (str(repo / "src/a.py"),))


def test_the_lease_is_on_the_files_worktree_and_not_the_sessions(watch, home, repo):
    other = new_repository(home / "other")
    both_edit(home, (repo / "deep/down", repo / "a.py"), (other, repo / "b.py"))
    assert [alert.worktree for alert in watch()().alerts] == [str(repo)]


def test_a_folder_without_git_is_a_worktree_but_a_scratch_file_has_none(watch, home, repo):
    both_edit(home, (home / "notes", home / "notes/a.md"), (home / "notes", home / "notes/b.md"))
    both_edit(home, (repo, home / "scratch/a"), (repo, home / "scratch/b"))
    assert [alert.worktree for alert in watch()().alerts] == [str(home / "notes")]


def test_plans_in_an_agents_home_hold_no_lease_on_a_dotfiles_repository(watch, home, repo):
    git(home, "init")
    both_edit(home, (repo, home / ".claude/plans/a.md"), (repo, home / ".codex/memories/b.md"))
    assert watch()().leases == ()


def test_the_branch_follows_head_without_running_git(watch, home, repo, monkeypatch):
    agent, look, path = Codex(home, repo), watch(), os.environ["PATH"]
    seen = []
    for switch in (["main"], ["-c", os.fsdecode(b"caf\xe9")], ["--detach"]):
        monkeypatch.setenv("PATH", path)
        git(repo, "switch", *switch)
        monkeypatch.setenv("PATH", "")
        seen.append(find(look(), agent).branch)
    assert seen == ["main", "caf?", (repo / ".git/HEAD").read_text()[:8]]


def test_a_repository_sets_the_goal_of_its_own_sessions_only(watch, home, repo):
    (repo / "garrison.toml").write_text("[context]\nhandoff_goal_tokens = 100_000\n")
    inside, outside = Codex(home, repo / "src"), Codex(home, home / "elsewhere")
    world = watch()()
    assert (find(world, inside).context_goal, find(world, outside).context_goal) == (100_000, 250_000)


@pytest.mark.parametrize("text", ["[context]\nhandoff_goal = 5\n", '[homes]\nclaude = ["/etc"]\n', "[context"])
def test_a_mistake_in_a_repositorys_file_is_named_and_stops_nothing(watch, home, repo, text):
    (repo / "garrison.toml").write_text(text)
    agent, look = Codex(home, repo), watch()
    assert find(look(), agent).context_goal == 250_000
    assert str(repo / "garrison.toml") in sensor(look(), "settings").problem
    (repo / "garrison.toml").unlink()
    assert sensor(look(), "settings").health == "ok"


def test_the_user_can_name_a_models_window(watch, home, repo, config):
    config.write_text(f'{config.read_text()}context.windows."local-7.1b" = 32_000\n')
    agent = Claude(home, repo)
    agent.model = "local-7.1b"
    agent.finish(30_000)
    session = find(watch()(), agent)
    assert (session.context_window, session.context_stage) == (32_000, "rot")


def test_a_session_that_enters_a_worktree_is_shown_there(watch, home, repo):
    linked = repo / ".claude/worktrees/feature"
    git(repo, "worktree", "add", "-b", "feature", linked)
    agent, look = Claude(home, repo), watch()
    agent.prompt()
    agent.cwd = str(linked)
    agent.finish()
    session = find(look(), agent)
    assert (session.cwd, session.worktree, session.branch) == (str(repo), str(linked), "feature")


def test_a_lease_names_the_repository_of_the_worktree_that_was_edited(watch, home, repo):
    other = new_repository(home / "billing")
    git(other, "worktree", "add", home / "billing-vat")
    Claude(home, repo).edit(home / "billing-vat/vat.py")
    (lease,) = watch()().leases
    assert (lease.worktree, lease.repository) == (str(home / "billing-vat"), str(other))
