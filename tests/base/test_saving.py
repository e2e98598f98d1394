import errno
import fcntl
import os
import subprocess
import sys

import pytest

from garrison.base.errors import UserError
from garrison.base.saving import DRAFT_PATTERN, locked, replace_file, writing


def mode_of(path):
    return path.stat().st_mode & 0o777


def test_a_file_keeps_its_mode_and_its_link(home):
    (home / "real").write_bytes(b"old")
    (home / "real").chmod(0o751)
    (home / "link").symlink_to("real")
    replace_file(home / "link", b"new", mode=0o600)
    assert (home / "link").is_symlink()
    assert ((home / "real").read_bytes(), mode_of(home / "real")) == (b"new", 0o751)
    assert sorted(os.listdir(home)) == ["link", "real"]


def test_a_new_file_gets_the_given_mode_or_the_usual_one(home):
    (home / "usual").touch()
    replace_file(home / ("n" * 255), b"")
    replace_file(home / "private", b"", mode=0o600)
    assert (mode_of(home / ("n" * 255)), mode_of(home / "private")) == (mode_of(home / "usual"), 0o600)


def test_a_full_disk_leaves_the_old_file_and_names_it(home, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (home / "notes").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match="notes cannot be changed: No space"), writing():
        replace_file(home / "notes", b"new")
    assert {path.name: path.read_bytes() for path in home.iterdir()} == {"notes": b"old"}


def is_locked(path):
    with path.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def test_a_lock_lasts_for_its_block(home):
    with locked(home / "lock"):
        assert is_locked(home / "lock")
    assert not is_locked(home / "lock")


def test_a_lock_dies_with_its_owner(home, spawn):
    script = "from garrison.base.saving import locked\nwith locked('lock'): print(flush=True); input()"
    with spawn(sys.executable, "-c", script, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        owner.stdout.readline()
        assert is_locked(home / "lock")
        owner.kill()
    assert not is_locked(home / "lock")


def test_a_lock_creates_nothing_through_a_link(home):
    (home / "lock").symlink_to("elsewhere")
    with pytest.raises(OSError, match="symbolic links"), locked(home / "lock"):
        pass
    assert not (home / "elsewhere").exists()


def test_a_lock_file_that_its_last_owner_removed_is_locked_anew(home, monkeypatch):
    flock = fcntl.flock

    def granted_after_removal(descriptor, operation):
        monkeypatch.setattr(fcntl, "flock", flock)
        (home / "lock").unlink()
        flock(descriptor, operation)

    monkeypatch.setattr(fcntl, "flock", granted_after_removal)
    with locked(home / "lock"):
        assert is_locked(home / "lock")


def test_a_kill_in_mid_write_leaves_the_old_file_and_a_draft(home):
    script = """
import os, pathlib
from garrison.base.saving import replacing
with replacing(pathlib.Path("notes")) as file:
    file.write(b"half")
    file.flush()
    os.kill(os.getpid(), 9)
"""
    (home / "notes").write_bytes(b"old")
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert [path.read_bytes() for path in (home / "notes", *home.glob(DRAFT_PATTERN))] == [b"old", b"half"]
