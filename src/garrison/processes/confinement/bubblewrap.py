"""Confinement by `bwrap`."""

import os
import shutil
from pathlib import Path

from garrison.processes.confinement.walls import Access, Walls, inner_ids, kernel_controls, lost_links, mounts


def prefix(walls: Walls, cwd: Path) -> list[str]:
    user, group = inner_ids()
    # Without --die-with-parent, which would kill a daemon unreported, and the command without its grace.
    words = [os.path.abspath(found) if (found := shutil.which("bwrap")) else "bwrap"]
    words += ["--unshare-user", "--unshare-pid", "--new-session", "--cap-drop", "ALL"]
    words += ["--uid", str(user), "--gid", str(group), "--ro-bind", "/", "/", "--proc", "/proc"]
    if controls := kernel_controls():
        words += [word for path in controls for word in ("--ro-bind", path, path)]
        # A nested sandbox may mount /proc only if one is mounted uncovered somewhere. The next /dev buries this one.
        words += ["--tmpfs", "/dev", "--bind", "/proc", "/dev/proc"]
    words += ["--dev", "/dev"]
    sealed = []
    for path, access in mounts(walls).items():
        if access in (Access.WRITABLE, Access.SHOWN):
            words += ["--bind" if access is Access.WRITABLE else "--ro-bind", str(path), str(path)]
        elif path.is_dir():
            words += ["--tmpfs", str(path)]
            sealed += ["--remount-ro", str(path)] if access is Access.HIDDEN else []
        else:
            # Mounted without devices, so it cannot be opened.
            words += ["--ro-bind", os.devnull, str(path)]
    for link, target in lost_links(walls, cwd).items():
        words += ["--symlink", target, str(link)]
    return [*words, *sealed, "--chdir", str(cwd.resolve()), "--"]
