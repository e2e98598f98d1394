"""Which commands count as wiping a holder's edits. Real git is the judge of the table."""

import os
import subprocess
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from garrison.guard.leasing.wipes import wiped
from garrison.guard.rules.leases import may_wipe
from garrison.ledger.leases import StoredLease
from tests.support.running import git, new_repository

# The holder has changed `src/cart.py`, and made `src/new.py`.
WIPING = [
    "git stash",
    "git stash -u",
    "git stash push -m wip",
    "git stash push -m 'my work' -- src",
    "git stash save list",
    "git stash -m list",
    "git reset --hard",
    "git reset -q --hard HEAD~1",
    "git clean -fd",
    "git clean -f -e '*.n' src",
    "git restore .",
    "git restore src/cart.py",
    "git restore -SW src",
    "git restore --source HEAD --staged --worktree :/",
    "git restore '*.py'",
    "git restore -- ':!docs'",
    "git checkout -- .",
    "git checkout src/cart.py",
    "git checkout HEAD src",
    "git checkout other -- src/cart.py",
    "git checkout -f",
    "git checkout -f other",
    "git switch --discard-changes other",
    "cd src && git restore cart.py",
    "cd docs; git stash",
    "cd docs && git restore ../src",
    "cd docs && git restore :/src",
    "cd ../lab && cd - && git stash",
    "(cd ../lab && git status) && git stash",
    "cd ../lab; git -C ../shop stash",
    "git -C src -C .. -c core.pager=cat --no-pager reset --hard",
    "cd ~/shop && git stash",
    'cd docs && cd "$(git rev-parse --show-toplevel)" && git clean -f',
    "cd ../link && git restore src",
    "true || false\ngit stash >/dev/null 2>&1",
    "git \\\n  stash",
    "if true; then git stash; fi",
    "LANG=C env -u X timeout 9 git stash # tidy",
    "bash -c 'cd src && git checkout .'",
    'eval "git stash"',
    'echo "$(git stash)"',
    "echo `git stash`",
    "git diff --name-only | xargs git checkout --",
    'for f in src/cart.py; do git restore "$f"; done',
    "cat <<EOF\ntext\nEOF\ngit stash",
    "'git' \"stash\"",
]
# These carry the edits along if they can, which leaves the holder on another branch.
SWITCHING = ["git switch other", "git checkout other", "git checkout -b new other", "git switch -c new other"]
HARMLESS = [
    "git status",
    "git stash list",
    "git stash show -p",
    "git stash create",
    "git stash push -- docs",
    "git stash -h",
    "git reset",
    "git reset --soft HEAD~1",
    "git reset -- --hard",
    "git clean -n",
    "git clean -fdn",
    "git clean -f --dry-run",
    "git clean -f docs",
    "cd docs && git clean -fd",
    "git restore --staged .",
    "git restore -S src/cart.py",
    "git restore docs/guide.md",
    "git restore docs 2>/dev/null",
    "git restore src/cart",
    "git restore '*.md'",
    "git restore . ':!src'",
    "cd docs && git restore .",
    "git checkout",
    "git checkout main",
    "git checkout docs",
    "git checkout other -- docs",
    "git checkout -b new",
    "git checkout -b new HEAD",
    "git checkout --orphan new",
    "git switch -c new",
    "git switch -cnew",
    "git switch --create new main",
    "git switch --detach",
    "git -C ../lab reset --hard",
    "cd ../lab && git stash",
    'cd "$(mktemp -d -p ..)" && git stash',
    "echo git stash",
    "echo 'git reset --hard; git stash'",
    'echo "then; git stash"',
    "git log --grep stash",
    "git status # ; git stash",
    "cat <<'EOF'\ngit stash\nEOF",
    "git commit --allow-empty -m \"$(cat <<'EOF'\nDon't (ever)\ngit reset --hard\nEOF\n)\"",
]


@pytest.fixture
def shop(repo, home):
    for name in ("src/cart.py", "docs/guide.md"):
        (repo / name).parent.mkdir()
        (repo / name).write_text("old\n")
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Add")
    git(repo, "branch", "other")
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    new_repository(home / "lab")
    (home / "link").symlink_to(repo)
    return repo


def edit(shop, *names):
    for name in names:
        (shop / name).write_text("new\n")
    # A file's time comes from a coarser clock than ours.
    return [StoredLease(str(shop), str(shop / n), "a", "claude", (shop / n).stat().st_mtime + 1e-6) for n in names]


def survives(command, shop, leases):
    subprocess.run(["bash", "-c", command], cwd=shop, capture_output=True, stdin=subprocess.DEVNULL)
    kept = all(os.path.exists(lease.file) and (shop / lease.file).read_text() == "new\n" for lease in leases)
    return kept and "other" not in (shop / ".git/HEAD").read_text()


@pytest.mark.parametrize("command", [*WIPING, *HARMLESS])
def test_a_command_is_recognised_exactly_if_git_wipes_the_edits(shop, command):
    leases = edit(shop, "src/cart.py", "src/new.py")
    assert bool(wiped(command, str(shop), leases)) == (command in WIPING)
    assert may_wipe(command) or command in HARMLESS
    assert survives(command, shop, leases) == (command in HARMLESS)


@pytest.mark.parametrize("command", [*SWITCHING, "git switch -", "git checkout -", "git switch --orphan new"])
def test_a_switch_of_branch_counts(shop, command):
    assert wiped(command, str(shop), edit(shop, "src/cart.py"))


def test_a_name_that_is_both_a_branch_and_a_folder_is_the_branch(shop):
    git(shop, "branch", "docs")
    assert wiped("git checkout docs", str(shop), edit(shop, "src/cart.py"))


def test_a_clean_reaches_only_what_git_does_not_track_by_then(shop):
    cart, new = leases = edit(shop, "src/cart.py", "src/new.py")
    assert wiped("git clean -fdx", str(shop), leases) == [new]
    assert survives("git clean -fdxe new.py", shop, [cart])
    git(shop, "add", "src/new.py")
    assert wiped("git clean -fd", str(shop), leases) == []
    assert new in wiped("git reset; git clean -fd", str(shop), leases)
    assert not survives("git reset; git clean -fd", shop, [new])


def test_only_the_files_in_the_way_are_named(shop):
    cart, _ = leases = edit(shop, "src/cart.py", "docs/guide.md")
    assert wiped("git restore src", str(shop), leases) == [cart]


@pytest.mark.parametrize("version", ["2", "4"])
def test_a_committed_edit_has_nothing_to_lose(shop, version):
    git(shop, "update-index", "--index-version", version)
    cart, guide = leases = edit(shop, "src/cart.py", "docs/guide.md")
    cart.edited_at = guide.edited_at = time.time() - 1
    git(shop, "add", "src")
    git(shop, "commit", "-m", "Mend")
    assert wiped("git stash", str(shop), leases) == [guide]


def test_an_edit_that_was_staged_or_made_after_the_commit_is_not_committed(shop):
    (cart,) = edit(shop, "src/cart.py")
    cart.edited_at -= 1
    git(shop, "commit", "--allow-empty", "-m", "Other work")
    git(shop, "add", "src")
    assert wiped("git reset --hard", str(shop), [cart]) == [cart]
    git(shop, "commit", "-m", "Mend")
    assert wiped("git reset --hard", str(shop), [cart]) == []
    cart.edited_at = time.time() + 1
    assert wiped("git reset --hard", str(shop), [cart]) == [cart]


PIECES = ["git ", "stash", "restore ", "checkout ", "cd ", "eval ", "sh -c ", "-C ", "<<", "$(", "${", ":(", "--", "x"]


@given(st.lists(st.sampled_from([*PIECES, *"'\"`\\$()<>&|;#~\n \0*[\ud800"]), max_size=25).map("".join))
def test_any_text_is_read_to_its_end(repo, text):
    lease = StoredLease(str(repo), str(repo / "a"), "a", "claude", 1)
    assert wiped(f"git stash; {text}", str(repo), [lease]) == [lease]


@pytest.mark.parametrize("piece", ["(", "$(", "eval ", '"`', "a "])
def test_deep_or_long_scripts_end(repo, piece):
    lease = StoredLease(str(repo), str(repo / "a"), "a", "claude", 1)
    assert wiped(f"git stash; {piece * 100_000}", str(repo), [lease]) == [lease]


def test_half_a_character_in_a_path_hides_no_wipe(repo):
    lease = StoredLease(str(repo), str(repo / "new.py"), "holder", "claude", time.time())
    assert wiped("git restore \ud800; git clean -f", str(repo), [lease]) == [lease]


@pytest.mark.parametrize(("count", "is_wiped"), [(1_000, False), (1_001, True)])
def test_too_many_pathspecs_are_taken_to_match(repo, count, is_wiped):
    lease = StoredLease(str(repo), str(repo / "new.py"), "holder", "claude", time.time())
    script = "git restore " + " ".join(f"other-{number}" for number in range(count))
    assert wiped(script, str(repo), [lease]) == [lease] * is_wiped
