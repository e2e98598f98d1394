"""Confinement by Landlock, for machines that allow no user namespaces.

Landlock can only allow, and what it allows for a folder holds for all below. So a folder with something stricter
inside gets only the rights common to both, and its other entries get theirs one by one.
"""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from garrison.processes.confinement import helper
from garrison.processes.confinement.walls import Access, Rules, Walls, rules
from garrison.processes.keeper_launch import become, give_up, libc

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _REFER, _TRUNCATE = 1, 2, 4, 8, 1 << 13, 1 << 14
_OF_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
# By the first version that knows them. Without REFER, no file can move between two folders.
_KNOWN_SINCE = {1: _REFER - 1, 2: _REFER, 3: _TRUNCATE}
_SCOPE_SIGNAL, _SCOPES_SINCE = 2, 6
_RIGHTS = {
    # Hiding names too would make every folder above unlistable, and runtimes list those as they start.
    Access.HIDDEN: _READ_DIR,
    Access.SHOWN: _READ_DIR | _READ_FILE | _EXECUTE,
    Access.WRITABLE: sum(_KNOWN_SINCE.values()),
}
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts")
_OWN_OUTPUT = ("/proc/self/fd/1", "/proc/self/fd/2")


def prefix(walls: Walls, cwd: Path) -> list[str]:
    return helper.prefix(__name__, walls, cwd)


def main() -> NoReturn:
    try:
        job = helper.job()
        restrict(job.walls, libc("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION, doing="landlock_create_ruleset"))
        os.chdir(job.cwd)
    except OSError as error:
        give_up("cannot set up Landlock", error)
    become(job.command, job.environ)


def restrict(walls: Walls, version: int) -> None:
    """Confine this process for good, with what that version of Landlock knows."""
    handled = sum(rights for since, rights in _KNOWN_SINCE.items() if version >= since)
    # An older kernel accepts the fields that it does not know, as long as they are zero.
    wanted = struct.pack("3Q", handled, 0, _SCOPE_SIGNAL if version >= _SCOPES_SINCE else 0)
    ruleset = libc("syscall", _CREATE_RULESET, wanted, len(wanted), 0, doing="landlock_create_ruleset")
    for path, rights in _grants(Path("/"), Access.SHOWN, rules(walls)):
        _allow(ruleset, path, rights & handled)
    for name in (*_DEVICES, *filter(os.path.isfile, _OWN_OUTPUT)):
        _allow(ruleset, Path(name), (_READ_FILE | _WRITE_FILE | _TRUNCATE) & handled)
    helper.drop_privileges()
    libc("syscall", _RESTRICT_SELF, ruleset, 0, doing="landlock_restrict_self")
    os.close(ruleset)


def _grants(path: Path, inherited: Access, found: Rules) -> Iterator[tuple[Path, int]]:
    access = found.get(path, inherited)
    deeper = {other: rule for other, rule in found.items() if path in other.parents}
    # Each set of rights holds the smaller ones.
    common = min(_RIGHTS[rule] for rule in (access, *deeper.values()))
    yield path, common
    entries = {path / other.relative_to(path).parts[0] for other in deeper}
    if common != _RIGHTS[access]:
        with suppress(OSError), os.scandir(path) as listing:
            # A symlink is judged by where it leads.
            entries |= {Path(entry) for entry in listing if not entry.is_symlink()}
    for entry in entries:
        yield from _grants(entry, access, deeper)


def _allow(ruleset: int, path: Path, rights: int) -> None:
    # What has vanished, or cannot take a rule, stays forbidden.
    with suppress(OSError):
        descriptor = helper.open_path(path)
        try:
            rule = struct.pack("=Qi", rights if os.path.isdir(descriptor) else rights & _OF_FILES, descriptor)
            libc("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
        finally:
            os.close(descriptor)
