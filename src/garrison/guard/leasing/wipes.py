"""Which leased files a shell command would take back to what git has, or delete. Git itself is never run."""

import os
import re
from collections.abc import Collection, Iterator, Sequence

from garrison.base.roots import find_root, git_line, is_within
from garrison.guard.leasing.shell import UNKNOWN, commands, resolve
from garrison.ledger.leases import StoredLease

_EVERYTHING = (":/",)
_MAX_PATHSPECS = 1_000
_GLOBAL_VALUES = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
# Each command that can wipe, with those of its options that take a value.
_VALUES = {
    "stash": ("-m", "--message"),
    "reset": (),
    "clean": ("-e", "--exclude"),
    "restore": ("-s", "--source"),
    "checkout": ("-b", "-B", "--orphan"),
    "switch": ("-c", "-C", "--create", "--force-create", "--orphan"),
}


def wiped(script: str, cwd: str, leases: Collection[StoredLease]) -> list[StoredLease]:
    """Those of the leases whose edits are uncommitted, and in the way of a git command in the script."""
    found: dict[StoredLease, str] = {}
    steps = list(_git_commands(script, cwd))
    for folder, name, arguments in steps:
        if checkout := find_root(folder):
            root, git_dir = checkout
            pathspecs = _pathspecs(name, _Arguments(arguments, _VALUES[name]), folder, git_dir)
            theirs = [lease for lease in leases if lease.worktree == root]
            matching = _matching(theirs, pathspecs, folder, root)
            found |= {lease: git_dir for lease in theirs if lease in matching}
    if not found:
        return []
    from garrison.guard.leasing.commits import is_committed, tracked_among

    # It spares tracked files, unless another step, such as a reset, takes them out of the index first.
    if [name for _, name, _ in steps] == ["clean"]:
        spared = tracked_among((lease.file for lease in found), root, git_dir)
        found = {lease: git_dir for lease in found if lease.file not in spared}
    return [lease for lease, git_dir in found.items() if not is_committed(lease.file, lease.edited_at, git_dir)]


def _git_commands(script: str, cwd: str) -> Iterator[tuple[str, str, list[str]]]:
    """Each that can wipe: its real folder, its name and its arguments."""
    for (program, *words), folder in commands(script, cwd):
        while program == "git" and words and words[0].startswith("-") and words[0] not in ("-h", "--help"):
            option, attached, value = words.pop(0).partition("=")
            if option in _GLOBAL_VALUES and not attached and words:
                value = words.pop(0)
            if option in ("-C", "--work-tree"):
                folder = resolve(folder, value)
        if program == "git" and words and words[0] in _VALUES and UNKNOWN not in folder:
            yield os.path.realpath(folder), words[0], words[1:]


class _Arguments:
    def __init__(self, words: Sequence[str], take_values: Collection[str]) -> None:
        self._options: set[str] = set()
        # The operands before `--`, and those after it.
        self.operands: list[str] = []
        self.paths: list[str] = []
        rest = iter(words)
        for word in rest:
            if word == "--":
                self.paths = list(rest)
            elif word.startswith("--"):
                self._options.add(word.partition("=")[0])
                if word in take_values:
                    next(rest, None)
            elif word.startswith("-") and word != "-":
                for place, letter in enumerate(word[1:], 2):
                    self._options.add(f"-{letter}")
                    if f"-{letter}" in take_values:
                        if place == len(word):
                            next(rest, None)
                        break
            else:
                self.operands.append(word)

    def has(self, *options: str) -> bool:
        return not self._options.isdisjoint(options)


def _pathspecs(name: str, given: _Arguments, folder: str, git_dir: str) -> Sequence[str]:
    """What the command would wipe. Empty for its harmless forms."""
    named = [*given.operands, *given.paths, *(_EVERYTHING if given.has("--pathspec-from-file") else ())]
    if given.has("-h", "--help"):
        return ()
    match name, given.operands:
        case "stash", [] | ["push", *_]:
            return [*given.operands[1:], *given.paths] or _EVERYTHING
        case "stash", ["save" | "branch", *_]:
            return _EVERYTHING
        case "reset", _ if given.has("--hard", "--merge"):
            return _EVERYTHING
        case "clean", _ if not given.has("-n", "--dry-run"):
            return named or ["."]
        case "restore", _ if given.has("-W", "--worktree") or not given.has("-S", "--staged"):
            return named
        case "checkout", _ if given.paths or len(given.operands) > 1:
            # A first operand that names a commit matches no file.
            return given.paths or named
        case "checkout", [operand] if _is_path(operand, folder, git_dir):
            return named
        case "checkout" | "switch", _:
            forced = given.has("-f", "--force", "--discard-changes", "-p", "--patch", "--pathspec-from-file")
            empties = name == "switch" and given.has("--orphan")
            here = ("HEAD", "@", git_line(os.path.join(git_dir, "HEAD")).removeprefix("ref: refs/heads/"))
            return _EVERYTHING if forced or empties or any(target not in here for target in named) else ()
    return ()


def _is_path(operand: str, folder: str, git_dir: str) -> bool:
    """As `git checkout` takes it: a branch, if there is one of that name."""
    if UNKNOWN in operand or operand.startswith(":") or "*" in operand:
        return True
    common = os.path.join(git_dir, git_line(os.path.join(git_dir, "commondir")))
    is_branch = os.path.isfile(os.path.join(common, "refs/heads", operand))
    return os.path.lexists(os.path.join(folder, operand)) and not is_branch


def _matching(leases: Collection[StoredLease], pathspecs: Sequence[str], folder: str, root: str) -> set[StoredLease]:
    """A pathspec that cannot be worked out is taken to match, and so are too many to work out in time."""
    if not (leases and pathspecs) or len(pathspecs) > _MAX_PATHSPECS:
        return set(leases if pathspecs else ())
    included: list[Collection[StoredLease]] = []
    excluded: set[StoredLease] = set()
    for pathspec in pathspecs:
        parts = re.fullmatch(r"(?s)(?::(?:\(([^)]*)\)|([/!^]*):?))?(.*)", pathspec)
        assert parts
        magic, signs, pattern = parts[1] or "", parts[2] or "", parts[3]
        path = resolve(root if "/" in signs or "top" in magic else folder, pattern)
        is_clear = UNKNOWN not in path and "{" not in pattern and "icase" not in magic
        if signs.strip("/") or "exclude" in magic:
            excluded.update(_covered(leases, path) if is_clear else ())
        else:
            included.append(_covered(leases, path) if is_clear else leases)
    return set[StoredLease]().union(*included or [leases]) - excluded


def _covered(leases: Collection[StoredLease], path: str) -> list[StoredLease]:
    real = os.path.realpath(path)
    if not any(sign in path for sign in "*?["):
        return [lease for lease in leases if is_within(lease.file, real) or is_within(lease.file, path)]
    from fnmatch import fnmatchcase

    return [
        lease
        for lease in leases
        if is_within(lease.file, real) or fnmatchcase(lease.file, path) or fnmatchcase(lease.file, f"{path}/*")
    ]
