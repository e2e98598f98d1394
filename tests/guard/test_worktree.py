import json
import subprocess

import pytest

from garrison.base.errors import UserError
from garrison.worktrees import new_worktree
from tests.support.full_disk import no_room
from tests.support.running import garrison, git, new_repository


def said(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True, check=True).stdout.strip()


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def commit(repo, files):
    write(repo, files)
    git(repo, "add", *files)
    git(repo, "commit", "-m", "Add")


def traces(repo):
    return sorted(repo.parent.iterdir()), said(repo, "branch"), said(repo, "worktree", "list")


def add_submodule(repo, origin, path):
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", origin, path)
    git(repo, "-c", "protocol.file.allow=always", "submodule", "update", "--init", "--recursive")
    git(repo, "commit", "-m", "Add a submodule")


def test_a_new_worktree_is_usable_at_once(repo, home):
    commit(
        repo,
        {
            ".gitignore": ".env*\nbuild/\nconf/\n",
            ".worktreeinclude": "# Keys\n.env*\n!.env.prod\nconf/\nnotes.txt\n",
            "garrison.toml": "worktree.setup = 'echo noise; cat .env > made; echo $GARRISON_SOURCE >> made'\n",
        },
    )
    write(repo, dict.fromkeys([".env", ".env.prod", "web/.env.dév", "conf/a/b", "build/out", "notes.txt"], "key\n"))
    (repo / ".env").chmod(0o600)
    (repo / "conf/link").symlink_to("a/b")
    done = garrison("worktree", "new", "fix/cart", "-d", repo / "web", "--json")
    made = home / "shop-fix-cart"
    assert (done.returncode, done.stderr) == (0, "noise\n")
    assert json.loads(done.stdout) == {
        "path": str(made),
        "branch": "fix/cart",
        "commit": said(repo, "rev-parse", "HEAD"),
        "copied": [".env", "conf/a/b", "conf/link", "web/.env.dév"],
        "submodules": [],
        "setup": "echo noise; cat .env > made; echo $GARRISON_SOURCE >> made",
    }
    assert (made / "made").read_text() == f"key\n{repo}\n"
    assert (made / ".env").stat().st_mode & 0o777 == 0o600
    assert (made / "conf/link").is_symlink()
    assert (said(made, "branch", "--show-current"), said(repo, "branch", "--show-current")) == ("fix/cart", "main")


@pytest.mark.parametrize("saved", [b"\xef\xbb\xbf.env\r\n", ".env\n".encode("utf-16"), b".env  \r", b".env\t"])
def test_the_include_file_is_read_however_it_was_saved(repo, saved):
    write(repo, {".gitignore": ".env\n", ".env": ""})
    (repo / ".worktreeinclude").write_bytes(saved)
    assert new_worktree(repo, "a").copied == (".env",)


def test_a_copy_replaces_nothing_and_follows_no_link(repo, home):
    (home / "outside").mkdir()
    (repo / "conf").symlink_to(home / "outside")
    git(repo, "add", "conf")
    commit(repo, {".env": "tracked"})
    git(repo, "rm", "conf", ".env")
    commit(repo, {".gitignore": ".env\nconf/\n", ".worktreeinclude": "*\n"})
    write(repo, {".env": "ignored", "conf/key": ""})
    assert new_worktree(repo, "old", base="HEAD~1").copied == ()
    assert ((home / "shop-old/.env").read_text(), list((home / "outside").iterdir())) == ("tracked", [])


def test_submodules_come_from_the_copies_at_hand_and_keep_their_remotes(repo, home):
    inner, library = new_repository(home / "inner"), new_repository(home / "library")
    commit(inner, {"deep.py": ""})
    add_submodule(library, inner, "inner")
    add_submodule(repo, library, "my lib")
    commit(repo / "my lib", {"unpushed.py": ""})
    git(repo, "commit", "-am", "Move the submodule on")
    library.rename(home / "offline")
    assert new_worktree(repo, "a").submodules == ("my lib", "my lib/inner")
    made = home / "shop-a"
    assert (made / "my lib/unpushed.py").exists()
    assert (made / "my lib/inner/deep.py").exists()
    assert said(made / "my lib", "remote", "get-url", "origin") == str(library)
    assert said(made, "status", "--short") == ""


def test_from_a_linked_worktree_it_is_named_after_the_main_one(repo, home):
    new_worktree(repo, "a")
    commit(home / "shop-a", {"a.py": ""})
    assert new_worktree(home / "shop-a", "b").path == str(home / "shop-b")
    assert (home / "shop-b/a.py").exists()


def test_a_failed_setup_leaves_nothing_behind(repo, home):
    add_submodule(repo, new_repository(home / "library"), "library")
    write(repo, {"garrison.toml": "worktree.setup = 'mkdir -p a/b; chmod 500 a; echo no luck; exit 3'"})
    before = traces(repo)
    done = garrison("worktree", "new", "a", cwd=repo)
    assert done.returncode == 2
    assert "no luck" in done.stderr
    assert "exit code 3" in done.stderr
    assert traces(repo) == before
    assert garrison("worktree", "new", "a", "--no-setup", cwd=repo).stdout.endswith(f"cd {home}/shop-a\n")


@pytest.mark.parametrize("signal", ["INT", "TERM"])
def test_an_interruption_leaves_nothing_behind(repo, signal):
    write(repo, {"garrison.toml": f"worktree.setup = 'kill -{signal} $PPID'"})
    before = traces(repo)
    assert garrison("worktree", "new", "a", cwd=repo).returncode != 0
    assert traces(repo) == before


def test_a_submodule_that_cannot_be_had_leaves_nothing_behind(repo, home):
    add_submodule(repo, new_repository(home / "library"), "library")
    git(repo, "submodule", "deinit", "library")
    (home / "library").rename(home / "offline")
    before = traces(repo)
    with pytest.raises(UserError, match="library"):
        new_worktree(repo, "a")
    assert traces(repo) == before


@pytest.mark.parametrize(
    ("name", "base", "refusal"),
    [
        *((name, "HEAD", "cannot name a branch") for name in ("", "-f", "../up", "a b", "a..b", "a//b", "a/", "HEAD")),
        ("x" * 300, "HEAD", "cannot name a branch"),
        ("main", "HEAD", "There is a branch main already"),
        ("main/sub", "HEAD", "refs/heads/main"),
        ("taken", "HEAD", "shop-taken is there already"),
        ("a", "--nonsense", "is not a commit"),
    ],
)
def test_a_refusal_changes_nothing(repo, home, name, base, refusal):
    write(home, {"shop-taken/mine": ""})
    before = traces(repo)
    with pytest.raises(UserError, match=refusal):
        new_worktree(repo, name, base=base)
    assert traces(repo) == before


def test_it_needs_a_repository_with_a_commit(home):
    with pytest.raises(UserError, match="not in a git repository"):
        new_worktree(home, "a")
    git(home, "init")
    with pytest.raises(UserError, match="no commit yet"):
        new_worktree(home, "a")


def test_a_full_disk_is_named_and_leaves_nothing_behind(repo):
    commit(repo, {".worktreeinclude": ".env\n"})
    before = traces(repo)
    with pytest.raises(UserError, match="free space"), no_room():
        new_worktree(repo, "cart")
    assert traces(repo) == before
