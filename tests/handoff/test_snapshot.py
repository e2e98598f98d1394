import os
import subprocess

import pytest

from garrison.handoff.snapshot import changed_paths, tree_id
from tests.handoff.shop import CACHE, refusal
from tests.support.running import git, new_repository


def head_tree(root):
    return subprocess.check_output(["git", "-C", root, "rev-parse", "HEAD^{tree}"], text=True).strip()


def changes(root, edit):
    before = tree_id(root)
    edit()
    return changed_paths(root, before, tree_id(root))


def test_a_clean_worktree_is_the_tree_of_head_from_any_of_its_folders(shop):
    assert tree_id(shop) == tree_id(shop / "src") == head_tree(shop)


def test_edits_deletions_modes_and_untracked_files_count_and_ignored_ones_do_not(shop):
    def edit():
        (shop / "src/cache.py").write_text("")
        (shop / "README.md").unlink()
        (shop / "README.md").mkdir()
        (shop / "README.md/né w\n.txt").write_text("x")
        (shop / "src/cart.py").chmod(0o755)
        (shop / "run.log").write_text("x")

    assert changes(shop, edit) == ("README.md", "README.md/né w\n.txt", "src/cache.py", "src/cart.py")


def test_committing_changes_no_snapshot(shop):
    (shop / "new.py").write_text("x")
    before = tree_id(shop)
    git(shop, "add", ".")
    git(shop, "commit", "--message=More")
    assert tree_id(shop) == before == head_tree(shop)


@pytest.mark.parametrize("split", [False, True])
def test_nothing_of_git_changes_but_its_objects_and_no_hook_runs(shop, split):
    if split:
        git(shop, "config", "core.splitIndex", "true")
    (shop / "src/cart.py").write_text("staged")
    git(shop, "add", ".")
    (shop / "src/cart.py").write_text("unstaged")
    (shop / "new.py").write_text("x")
    hook = shop / ".git/hooks/post-index-change"
    hook.write_text("#!/bin/sh\ntouch .git/hook-ran\n")
    hook.chmod(0o755)

    def state():
        index = shop / ".git/index"
        return index.read_bytes(), index.stat().st_mtime_ns, sorted(os.listdir(shop / ".git"))

    before = state()
    assert changed_paths(shop, head_tree(shop), tree_id(shop)) == ("new.py", "src/cart.py")
    assert state() == before


def test_an_edit_in_the_second_of_the_index_is_seen(shop):
    """Same size, same mtime: only the index's own age tells git to read the file again."""
    file, long_ago = shop / "src/cache.py", (1e9, 1e9)
    while True:
        file.write_text(CACHE)
        os.utime(file, long_ago)
        git(shop, "add", ".")
        staged_s = int(file.stat().st_ctime)
        file.write_text(CACHE.replace("300", "999"))
        os.utime(file, long_ago)
        if int(file.stat().st_ctime) == staged_s:
            break
    os.utime(shop / ".git/index", long_ago)
    assert changed_paths(shop, head_tree(shop), tree_id(shop)) == ("src/cache.py",)


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_a_file_that_git_was_told_to_overlook_still_counts(shop, mark):
    git(shop, "update-index", mark, "src/cache.py")
    assert tree_id(shop) == head_tree(shop)
    assert changes(shop, lambda: (shop / "src/cache.py").write_text("x")) == ("src/cache.py",)


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_what_a_sparse_checkout_leaves_out_is_not_deleted(shop, index):
    git(shop, "sparse-checkout", "set", "--cone", index, "docs")
    assert not (shop / "src").exists()
    assert tree_id(shop) == head_tree(shop)
    assert changes(shop, lambda: (shop / "README.md").write_text("x")) == ("README.md",)


def test_a_branch_with_no_commit_has_snapshots(home):
    git(home, "init", "fresh")
    assert changes(home / "fresh", lambda: (home / "fresh/a.py").write_text("x")) == ("a.py",)


def test_a_merge_in_conflict_has_snapshots(shop):
    for branch in ("left", "right"):
        git(shop, "checkout", "-b", branch, "main")
        (shop / "README.md").write_text(branch)
        git(shop, "commit", "--all", "--message=Change")
    with pytest.raises(subprocess.CalledProcessError):
        git(shop, "merge", "left")
    assert changes(shop, lambda: (shop / "README.md").write_text("both")) == ("README.md",)


def test_each_edit_within_a_submodule_counts(shop, home):
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", new_repository(home / "lib"), "lib")
    git(shop, "config", "submodule.lib.ignore", "all")
    git(shop, "commit", "--message=Add lib")
    assert tree_id(shop) == head_tree(shop)
    for text in ("one", "two"):
        assert changes(shop, lambda text=text: (shop / "lib/a.py").write_text(text)) == ("lib",)
    (shop / "lib/a.py").unlink()
    assert tree_id(shop) == head_tree(shop)


def test_an_untracked_repository_counts_even_with_no_commit(shop):
    git(shop, "init", "scratch")
    assert changes(shop, lambda: (shop / "scratch/a.py").write_text("x")) == ("scratch",)


def test_a_linked_worktree_has_its_own_snapshot_even_inside_the_checkout(shop):
    linked = shop / "trees/fix"
    git(shop, "worktree", "add", linked)
    assert changes(linked, lambda: (linked / "README.md").write_text("x")) == ("README.md",)
    assert tree_id(shop) == head_tree(shop)


def test_a_pruned_tree_gives_no_answer_rather_than_no_changes(shop):
    (shop / "new.py").write_text("x")
    old = tree_id(shop)
    (shop / "new.py").unlink()
    git(shop, "gc", "--prune=now")
    assert changed_paths(shop, old, tree_id(shop)) is None


def test_a_folder_outside_git_is_refused(home):
    assert "is not in a git repository" in refusal(tree_id, home)
