"""Whatever is wrong, the real hook exits 0, lets the tool run, and leaves word for `doctor`."""

import ctypes
import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from garrison.guard.leasing import judging
from garrison.guard.trouble import trouble_file, troubles
from garrison.vendors import IDS
from tests.support.payloads import Hooks
from tests.support.running import COMMAND
from tests.support.writers import SECRET, Claude


def lets_run(data, arguments=("claude",), **options):
    """The problems that `doctor` can then report."""
    done = subprocess.run([*COMMAND, "hook", *arguments], input=data, capture_output=True, timeout=60, **options)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    return " ".join(trouble.problem for trouble in troubles())


@pytest.fixture
def ledger(config):
    return config.with_name("machine.db")


@pytest.fixture
def intrusion(home, repo, spawn, ledger):
    """An edit that is denied while all is well."""
    files = Claude(home, repo)
    files.prompt()
    files.status(spawn().pid, "busy")
    holder, other = Hooks("claude", repo, files.id), Hooks("claude", repo)
    for hooks in (holder, other):
        # Through a pipe that stays open until the hook's work for afterwards is done too.
        done, held = os.pipe()
        answer = hooks.send(hooks.edit(repo / "cart.py"), pass_fds=[held])
        os.close(held)
        assert os.read(done, 1) == b""
        os.close(done)
    assert answer.denied
    return json.dumps(other.edit(repo / "cart.py")).encode()


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        pytest.param(b"", "empty", id="empty"),
        pytest.param(b"\xff\x00{" + SECRET.encode(), "not JSON", id="garbage"),
        pytest.param(b'{"session_id": "a', "not JSON", id="cut off"),
        pytest.param(b"[" * 200_000, "not JSON", id="deep"),
        pytest.param(b"[1]", "not a JSON object", id="a list"),
    ],
)
def test_a_bad_payload(data, problem):
    assert problem in lets_run(data)
    assert SECRET not in trouble_file().read_text()


def test_a_payload_of_50_mb(intrusion):
    assert "over 16 MB" in lets_run(intrusion.replace(b"new", b"n" * 50_000_000))


def test_a_payload_that_never_ends(spawn):
    process = spawn(*COMMAND, "hook", "claude", stdin=subprocess.PIPE)
    assert process.wait(60) == 0
    assert troubles()


@pytest.mark.parametrize("arguments", [[], ["nobody"], ["--json"], ["--nonsense", "claude"], ["../os"]])
def test_bad_flags(arguments):
    assert "no vendor" in lets_run(b"{}", arguments)


@pytest.mark.parametrize("text", ["guard.leases = 'sometimes'", "guard.leases = [", "\udcff"])
def test_bad_settings(intrusion, config, text):
    config.write_bytes(os.fsencode(text))
    assert str(config) in lets_run(intrusion)


def test_a_locked_ledger(repo, intrusion, ledger):
    with closing(sqlite3.connect(ledger, timeout=30)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        assert "locked" in lets_run(intrusion.replace(b"cart.py", b"tax.py"))


def test_a_corrupt_ledger(intrusion, ledger):
    for path in ledger.parent.glob("machine.db*"):
        path.write_bytes(b"not a database " * 500)
    assert str(ledger) in lets_run(intrusion)
    assert ledger.read_bytes() == b"not a database " * 500


def test_a_newer_ledger(intrusion, ledger):
    with closing(sqlite3.connect(ledger, timeout=30)) as connection:
        connection.execute("PRAGMA user_version = 999")
    assert "newer Garrison" in lets_run(intrusion)


def without_roots_right_to_write():
    pr_capbset_drop, cap_dac_override = 24, 1
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(pr_capbset_drop, cap_dac_override, 0, 0, 0) == 0


def test_a_read_only_ledger(intrusion, ledger):
    for path in ledger.parent.glob("machine.db*"):
        path.chmod(0o400)
    edit = intrusion.replace(b"cart.py", b"tax.py")
    assert str(ledger) in lets_run(edit, preexec_fn=without_roots_right_to_write)


def test_nowhere_to_leave_word(home, repo, monkeypatch):
    (home / "file").touch()
    monkeypatch.setenv("GARRISON_HOME", str(home / "file/garrison"))
    assert lets_run(json.dumps(Hooks("claude", repo).edit(repo / "cart.py")).encode()) == ""


HEAVY = {"click", "dataclasses", "inspect", "msgspec", "pathlib", "platformdirs", "subprocess", "tomllib", "typing"}
HEAVY |= {"datetime", "json", "re", "sqlite3"}
HEAVY |= {f"garrison.base.{name}" for name in ("config", "git", "paths")}
# With no `site`, whose .pth files may import anything.
IMPORTS = """
import sys
import time
sys.path[:0] = sys.argv[2:]
from garrison.cli.quick import run_quickly
from garrison.guard.hook import answer
answer(sys.argv[1], sys.stdin.buffer.read())
print(*sys.modules)
"""


@pytest.mark.parametrize("vendor", IDS)
def test_a_call_with_nothing_to_act_on_imports_nothing_heavy(repo, vendor):
    neighbour, hooks = Hooks(vendor, repo, "neighbour"), Hooks(vendor, repo)
    edit, shell = hooks.edit(repo / "cart.py"), hooks.shell("git log -1")
    # The first calls make the ledger, and tell of the neighbour.
    for payload in (neighbour.after(neighbour.edit(repo / "tax.py")), edit, hooks.after(edit)):
        hooks.send(payload)
    for payload in (edit, hooks.after(edit), shell, hooks.after(shell, "commit 1")):
        command = [sys.executable, "-S", "-c", IMPORTS, vendor, *sys.path]
        done = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True, check=True)
        modules = set(done.stdout.split())
        assert "garrison.guard.rules.leases" in modules
        assert modules & HEAVY == set()


def test_a_time_limit_that_strikes_in_a_finalizer_still_holds():
    class Slow:
        def __del__(self):
            time.sleep(30)

    def work():
        Slow()
        time.sleep(30)

    with pytest.raises(judging._TooSlow), judging._time_limit(0.1):
        work()
