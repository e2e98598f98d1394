"""The part of `base.git` that a hook needs on every edit, in plain strings since it cannot afford `pathlib`."""

import os

from garrison.base.files import first_line


def find_root(folder: str) -> tuple[str, str] | None:
    """The root and git folder of the nearest checkout at or above a real path, which itself need not exist."""
    while True:
        git_dir = os.path.join(folder, ".git")
        pointer = git_line(git_dir)
        if pointer.startswith("gitdir: "):
            return folder, os.path.join(folder, pointer.removeprefix("gitdir: "))
        if git_line(os.path.join(git_dir, "HEAD")):
            return folder, git_dir
        if folder == (folder := os.path.dirname(folder)):
            return None


def is_within(path: str, folder: str) -> bool:
    """For two normalised paths. A folder is within itself."""
    return path == folder or path.startswith(os.path.join(folder, ""))


def git_line(path: str) -> str:
    """What one of git's one-line files holds; empty if there is no such file."""
    return os.fsdecode(first_line(path).replace(b"\0", b""))
