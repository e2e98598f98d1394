"""What git leaves out of a new worktree: ignored files and submodules."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.base.plumbing import git
from garrison.base.saving import writing
from garrison.base.text import decode_saved

INCLUDE_FILE = ".worktreeinclude"
MAX_INCLUDE_BYTES = 1_000_000
# A checkout in a partial clone needs its blobs.
MAY_FETCH = {"GIT_NO_LAZY_FETCH": "0"}


def included_files(source: Path) -> list[str]:
    """Those that `.worktreeinclude` names and git ignores. Git does the matching, so the syntax is its own."""
    if not (patterns := _patterns(source / INCLUDE_FILE)):
        return []
    with writing(), tempfile.NamedTemporaryFile() as file:
        file.write(patterns.encode())
        file.flush()
        named = _names(git(source, "ls-files", "-z", "--others", "--ignored", f"--exclude-from={file.name}"))
    ignored = set(_names(git(source, "ls-files", "-z", "--others", "--ignored", "--exclude-standard")))
    # A name that ends in a slash is a repository of its own.
    return [name for name in named if name in ignored and not name.endswith("/")]


def copy_files(names: Iterable[str], source: Path, worktree: Path) -> Iterator[str]:
    """With their modes, and links as links. Nothing that was checked out is replaced, or written through."""
    for name in names:
        target = worktree / name
        if os.path.lexists(target) or real(target.parent) != target.parent:
            continue
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source / name, target, follow_symlinks=False)
        except OSError as error:
            raise UserError(
                f"{source / name} cannot be copied: {error.strerror or error}.",
                hint=f"Check its permissions, or leave it out of {INCLUDE_FILE}.",
            ) from error
        yield name


def add_submodules(source: Path, worktree: Path) -> Iterator[str]:
    """Each comes from the source's own copy if that has the commit, which needs no network and no push."""
    if not (worktree / ".gitmodules").is_file():
        return
    listed = git(worktree, "config", "-z", "--file=.gitmodules", "--get-regexp", r"^submodule\..*\.path$", ok=(0, 1))
    entries = (entry.split(maxsplit=3) for entry in _names(git(worktree, "ls-files", "-z", "--stage")))
    commits = {path: commit for mode, commit, _, path in entries if mode == "160000"}
    for key, _, path in (entry.partition("\n") for entry in _names(listed)):
        if path not in commits:
            continue
        url_key, local, pathspec = f"{key.removesuffix('.path')}.url", source / path, f":(literal){path}"
        git(worktree, "submodule", "--quiet", "init", "--", pathspec)
        at_hand = (local / ".git").exists() and git(local, "cat-file", "-t", commits[path], ok=(0, 1, 128))
        detour = ("-c", "protocol.file.allow=always", "-c", f"{url_key}={local}") if at_hand else ()
        git(worktree, *detour, "submodule", "--quiet", "update", "--", pathspec, env=MAY_FETCH)
        # It is missing if the repository says `update = none`.
        if (worktree / path / ".git").exists():
            if at_hand:
                (url,) = _names(git(worktree, "config", "-z", "--get", url_key))
                git(worktree / path, "config", "--", "remote.origin.url", url)
            yield path
            yield from (f"{path}/{inner}" for inner in add_submodules(local, worktree / path))


def _patterns(path: Path) -> str:
    try:
        if not path.exists():
            return ""
        if not path.is_file() or path.stat().st_size > MAX_INCLUDE_BYTES:
            raise UserError(f"{path} is not a text file under 1 MB.", hint="Move it out of the way.")
        return "\n".join(line.rstrip("\t") for line in decode_saved(path.read_bytes()).split("\n"))
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.", hint="Check its permissions.") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text.", hint="Save it as UTF-8.") from error


def _names(output: bytes) -> list[str]:
    return [os.fsdecode(name) for name in output.split(b"\0") if name]
