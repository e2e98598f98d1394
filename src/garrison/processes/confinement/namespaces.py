"""What bubblewrap does for us, for machines without it. Needs Linux 5.12.

Three processes: the first stays outside and exits as the command does. The second is process 1 of the new namespace,
which builds the mounts and lasts as long as anything inside, so that the keeper can report a daemon. The third is
the command.
"""

import os
import struct
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from garrison.processes.confinement import helper
from garrison.processes.confinement.walls import Access, Walls, inner_ids, kernel_controls, lost_links, mounts
from garrison.processes.keeper_launch import WRAPPER, become, give_up, libc, prctl, reset_signals, shell_code

_CLONE_NEWNS, _CLONE_NEWUSER, _CLONE_NEWPID = 0x2_0000, 0x1000_0000, 0x2000_0000
_MS_NOSUID, _MS_NODEV, _MS_NOEXEC, _MS_REC, _MS_PRIVATE = 2, 4, 8, 0x4000, 0x4_0000
# These system calls have the same numbers on every common architecture.
_OPEN_TREE, _MOVE_MOUNT, _MOUNT_SETATTR = 428, 429, 442
_AT_FDCWD, _AT_EMPTY_PATH, _AT_RECURSIVE = -100, 0x1000, 0x8000
_OPEN_TREE_CLONE, _MOVE_MOUNT_F_EMPTY_PATH = 1, 4
_READ_ONLY, _NO_DEVICES = 1, 4
_PR_SET_NAME = 15
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty")
_DEVICE_LINKS = {
    "/dev/fd": "/proc/self/fd",
    "/dev/stdin": "/proc/self/fd/0",
    "/dev/stdout": "/proc/self/fd/1",
    "/dev/stderr": "/proc/self/fd/2",
    "/dev/ptmx": "pts/ptmx",
}


def prefix(walls: Walls, cwd: Path) -> list[str]:
    return helper.prefix(__name__, walls, cwd)


def main() -> NoReturn:
    try:
        job = helper.job()
        reset_signals()
        prctl(_PR_SET_NAME, WRAPPER)
        controls = kernel_controls()
        _unshare()
        reading, writing = os.pipe()
        if (init := os.fork()) == 0:
            os.close(reading)
            _build(job.walls, job.cwd, controls)
            _be_init(job, writing)
        os.close(writing)
        code = os.read(reading, 1)
        os._exit(code[0] if code else shell_code(os.waitpid(init, 0)[1]))
    except OSError as error:
        give_up("cannot set up namespaces", error)


def _unshare() -> None:
    outer, inner = (os.geteuid(), os.getegid()), inner_ids()
    libc("unshare", _CLONE_NEWUSER | _CLONE_NEWNS | _CLONE_NEWPID)
    Path("/proc/self/setgroups").write_bytes(b"deny")
    Path("/proc/self/uid_map").write_bytes(b"%d %d 1" % (inner[0], outer[0]))
    Path("/proc/self/gid_map").write_bytes(b"%d %d 1" % (inner[1], outer[1]))


def _be_init(job: helper.Job, report: int) -> NoReturn:
    os.setsid()
    helper.drop_privileges()
    os.chdir(job.cwd)
    command = os.fork() or become(job.command, job.environ)
    # Whoever reads the command's output must not have to wait for this process too.
    os.closerange(0, 3)
    with suppress(ChildProcessError):
        while True:
            pid, status = os.wait()
            if pid == command:
                # Process 1 is spared SIGPIPE, which would end all that is left inside.
                with suppress(BrokenPipeError):
                    os.write(report, bytes([shell_code(status)]))
    os._exit(0)


def _build(walls: Walls, cwd: Path, controls: list[str]) -> None:
    libc("mount", None, b"/", None, _MS_REC | _MS_PRIVATE, None)
    rules, links = mounts(walls), lost_links(walls, cwd)
    # Copies are taken first, while everything is still in sight and as writable as it was.
    copies = {path: _copy_for(path, access) for path, access in rules.items()}
    devices = {Path(path): _copy(path, _READ_ONLY) for path in _DEVICES if os.path.exists(path)}
    _restrict(Path("/"), _READ_ONLY | _NO_DEVICES, _AT_RECURSIVE)
    _build_proc(controls)
    _build_dev(devices)
    for path, copy in copies.items():
        if copy is None:
            _mount("tmpfs", path)
        else:
            _attach(copy, path)
    for link, target in links.items():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(target)
    for path, access in rules.items():
        if access is Access.HIDDEN:
            _restrict(path, _READ_ONLY)


def _build_proc(controls: list[str]) -> None:
    _mount("proc", Path("/proc"), _MS_NODEV | _MS_NOEXEC, options=None)
    for path in controls:
        _attach(_copy(path, _READ_ONLY), Path(path))
    if controls:
        # A nested sandbox may mount /proc only if one is mounted uncovered somewhere. The next /dev buries this one.
        _mount("tmpfs", Path("/dev"))
        _mount("proc", Path("/dev/proc"), _MS_NODEV | _MS_NOEXEC, options=None)


def _build_dev(devices: dict[Path, int]) -> None:
    """A read-only mount does not protect a disk's device, so only the harmless ones are there."""
    _mount("tmpfs", Path("/dev"))
    for path, copy in devices.items():
        _attach(copy, path)
    _mount("devpts", Path("/dev/pts"), _MS_NOEXEC, b"newinstance,ptmxmode=0666,mode=620")
    for link, target in _DEVICE_LINKS.items():
        os.symlink(target, link)


def _copy_for(path: Path, access: Access) -> int | None:
    """What is to be mounted there. None stands for an empty folder."""
    if access in (Access.WRITABLE, Access.SHOWN):
        return _copy(path, _NO_DEVICES | (_READ_ONLY if access is Access.SHOWN else 0))
    return None if path.is_dir() else _copy(os.devnull, _READ_ONLY | _NO_DEVICES)


def _copy(path: Path | str, attributes: int) -> int:
    flags = _OPEN_TREE_CLONE | _AT_RECURSIVE | os.O_CLOEXEC
    copy = libc("syscall", _OPEN_TREE, _AT_FDCWD, os.fsencode(path), flags, doing=f"open_tree {path}")
    _set_attributes(copy, b"", attributes, _AT_EMPTY_PATH | _AT_RECURSIVE)
    return copy


def _attach(copy: int, path: Path) -> None:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        (path.mkdir if os.path.isdir(copy) else path.touch)()
    target = os.fsencode(path)
    libc("syscall", _MOVE_MOUNT, copy, b"", _AT_FDCWD, target, _MOVE_MOUNT_F_EMPTY_PATH, doing=f"move_mount {path}")
    os.close(copy)


def _mount(kind: str, path: Path, flags: int = _MS_NODEV, options: bytes | None = b"mode=755") -> None:
    path.mkdir(parents=True, exist_ok=True)
    libc("mount", kind.encode(), os.fsencode(path), kind.encode(), _MS_NOSUID | flags, options, doing=f"mount {path}")


def _restrict(path: Path, attributes: int, flags: int = 0) -> None:
    _set_attributes(_AT_FDCWD, os.fsencode(path), attributes, flags)


def _set_attributes(base: int, path: bytes, attributes: int, flags: int) -> None:
    change = struct.pack("4Q", attributes, 0, 0, 0)
    libc("syscall", _MOUNT_SETATTR, base, path, flags, change, len(change), doing="mount_setattr")
