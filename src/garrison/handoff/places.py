"""Paths as briefs and reports give them: from the root of the repository, and never outside it."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from garrison.base.errors import UserError
from garrison.base.git import real

MAX_CHARS = 1_000


def inside(root: Path, path: str, what: str) -> str:
    """`path` in its plain form. `what` names it in a refusal, as in "The scope"."""
    path = path.strip()
    if not path or len(path) > MAX_CHARS or any(character < " " for character in path):
        raise UserError(
            f"{what} {path[:100]!r} is not a path.",
            hint=f"Give one line of 1 to {MAX_CHARS:,} characters, from the root of the repository.",
        )
    try:
        target = None if path.startswith("~/") else resolved(root, path)
    except UnicodeEncodeError as error:
        raise UserError(f"{what} {path} cannot be spelled in this locale.", hint="Set LC_ALL=C.UTF-8.") from error
    if target is None:
        how = " through a symlink" if _lexical(root, path) and not path.startswith("~/") else ""
        raise UserError(f"{what} {path} leaves the repository{how}.", hint=f"Give a path within {root}.")
    if ".git" in PurePosixPath(target).parts:
        raise UserError(f"{what} {path} is in git's own folder.", hint="Give a file of the project.")
    # A symlink keeps its own name, unless dropping a `..` after it would make the path mean another file.
    plain = _lexical(root, path)
    return plain if plain and resolved(root, plain) == target else target


def resolved(root: Path, path: str) -> str | None:
    """Where `path` leads once symlinks are followed; None if that is outside `root`."""
    target = real(root / path)
    return target.relative_to(root).as_posix() if target.is_relative_to(root) else None


def with_targets(root: Path, paths: Iterable[str]) -> tuple[str, ...]:
    """An edit to what a symlink points at is an edit to the symlink's file."""
    return tuple(dict.fromkeys(name for path in paths for name in (path, resolved(root, path)) if name))


def overlaps(path: str, places: Iterable[str]) -> bool:
    """Whether `path` is one of `places`, lies within one, or holds one, as a changed submodule holds its files."""
    return any(
        "." in (path, place) or f"{path}/".startswith(f"{place}/") or place.startswith(f"{path}/") for place in places
    )


def share_ground(paths: Iterable[str], others: tuple[str, ...]) -> bool:
    return any(overlaps(path, others) for path in paths)


def _lexical(root: Path, path: str) -> str | None:
    plain = Path(os.path.normpath(root / path))
    return plain.relative_to(root).as_posix() if plain.is_relative_to(root) else None
