import pytest

from garrison.base.errors import UserError
from garrison.base.plumbing import Repository, find_repository, git
from tests.support import running


def test_input_goes_in_and_output_comes_back(repo):
    blob = git(repo, "hash-object", "-w", "--stdin", stdin=b"\xff\r\n").decode().strip()
    assert git(repo, "cat-file", "blob", blob) == b"\xff\r\n"


def test_a_failure_gives_gits_reason_unless_it_is_expected(repo):
    with pytest.raises(UserError, match="Needed a single revision"):
        git(repo, "rev-parse", "--verify", "nowhere")
    assert git(repo, "rev-parse", "--verify", "nowhere", ok=(128,)) == b""


def test_a_git_hooks_variables_are_dropped_but_the_callers_count(repo, home, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(running.new_repository(home / "other") / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(home / "theirs"))
    assert git(repo, "rev-parse", "--git-path", "index") == b".git/index\n"
    assert git(repo, "rev-parse", "--git-path", "index", env={"GIT_INDEX_FILE": "ours"}) == b"ours\n"


def test_the_repositorys_fsmonitor_is_not_run(repo, home):
    running.git(repo, "config", "core.fsmonitor", f"touch {home}/ran; false")
    git(repo, "status")
    assert not (home / "ran").exists()
    running.git(repo, "status")
    assert (home / "ran").exists()


def test_without_git_the_message_says_so(repo, home, monkeypatch):
    monkeypatch.setenv("PATH", str(home))
    with pytest.raises(UserError, match="Install git"):
        git(repo, "status")
    assert find_repository(home) is None


def test_a_repository_is_found_from_below_and_through_a_link(repo, home):
    (repo / "src").mkdir()
    (home / "link").symlink_to(repo / "src")
    assert find_repository(home / "link") == Repository(repo, repo / ".git", repo / ".git")


def test_worktrees_share_the_common_dir(repo, home):
    running.git(repo, "worktree", "add", "-b", "side", home / "side")
    assert find_repository(home / "side") == Repository(home / "side", repo / ".git/worktrees/side", repo / ".git")


def test_a_name_may_hold_a_line_end(home):
    odd = running.new_repository(home / "two\nlines ")
    assert find_repository(odd) == Repository(odd, odd / ".git", odd / ".git")


def test_a_missing_folder_and_a_broken_repository_are_not_taken_for_no_repository(repo, home):
    with pytest.raises(UserError, match="is not a folder"):
        find_repository(home / "missing")
    (repo / ".git/config").write_text("[broken")
    with pytest.raises(UserError, match="bad config"):
        find_repository(repo)
