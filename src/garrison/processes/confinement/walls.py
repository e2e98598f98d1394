"""What a confined command may touch, as rules that every level reads alike."""

import os
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple


class Walls(NamedTuple):
    """The deepest matching path decides. For one path named twice, the stricter does."""

    # Everything else is read-only.
    writable: tuple[Path, ...] = ()
    # Unreadable too.
    hidden: tuple[Path, ...] = ()
    # Readable, and never writable, although within a hidden or a writable folder or /tmp.
    shown: tuple[Path, ...] = ()


class Access(StrEnum):
    WRITABLE = "writable"
    SHOWN = "shown"
    HIDDEN = "hidden"
    # Empty, writable, and gone with the command.
    PRIVATE = "private"


# Real paths, each after the folders that hold it.
Rules = dict[Path, Access]

_PRIVATE_FOLDERS = ("/tmp", "/dev/shm")
_ORDINARY_ID = 1000


def rules(walls: Walls) -> Rules:
    named = {Access.WRITABLE: walls.writable, Access.SHOWN: walls.shown, Access.HIDDEN: walls.hidden}
    found = {path.resolve(): access for access, paths in named.items() for path in paths if os.path.exists(path)}
    return dict(sorted(found.items()))


def mounts(walls: Walls) -> Rules:
    """The rules for a level that has a mount namespace."""
    found = {Path(folder).resolve(): Access.PRIVATE for folder in _PRIVATE_FOLDERS if os.path.isdir(folder)}
    found |= rules(walls)
    # A mount point cannot be renamed. Any other folder on the way to a protected path could be, and then replaced.
    protected = (path for path, access in found.items() if access in (Access.SHOWN, Access.HIDDEN))
    pins = {up: Access.WRITABLE for path in protected for up in path.parents if _access(found, up) is Access.WRITABLE}
    return dict(sorted((pins | found).items()))


def lost_links(walls: Walls, cwd: Path) -> dict[Path, str]:
    """The symlinks on the way to what is to be seen that vanish with an emptied folder, and their targets."""
    found = mounts(walls)
    links = (link for path in (*walls.writable, *walls.shown, cwd) if os.path.exists(path) for link in _links(path))
    return {link: os.readlink(link) for link in links if _access(found, link) in (Access.HIDDEN, Access.PRIVATE)}


def inner_ids() -> tuple[int, int]:
    """User and group. A nested bubblewrap cannot map uid 0 without capabilities."""
    return os.geteuid() or _ORDINARY_ID, os.getegid() or _ORDINARY_ID


def kernel_controls() -> list[str]:
    """What root may write in /proc even with no capabilities, and under another uid."""
    paths = ("/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus")
    return [path for path in paths if os.path.exists(path) and os.stat(path).st_uid == os.geteuid()]


def _access(found: Rules, path: Path) -> Access:
    return next((found[up] for up in (path, *path.parents) if up in found), Access.SHOWN)


def _links(path: Path) -> Iterator[Path]:
    for step in (path.absolute(), *path.absolute().parents):
        if step.is_symlink():
            link = step.parent.resolve() / step.name
            yield link
            yield from _links(link.parent / link.readlink())
