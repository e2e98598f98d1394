"""The cost of the lease hook, as Claude Code runs it once installed, and how long a broken one holds up a tool."""

import json
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.harness import report, use_home
from garrison.guard.install import install
from garrison.guard.trouble import trouble_file, troubles
from tests.support.payloads import Hooks, read_answer
from tests.support.running import new_repository
from tests.support.writers import Claude

STARTS = 100
FEW_STARTS = 5
BUSY_SESSIONS = 10
TRANSCRIPT_BYTES = 10 << 20


def timed(command, data=b""):
    """Seconds until it has exited and closed its output, as a vendor waits; and that output."""
    # What the hook leaves running for afterwards holds this pipe, and must not slow the next start.
    over, held = os.pipe()
    started = time.perf_counter()
    done = subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True, pass_fds=[held])
    seconds = time.perf_counter() - started
    os.close(held)
    os.read(over, 1)
    os.close(over)
    return seconds, done.stdout


def installed_hook(home):
    install(["claude"], home=home, environ=os.environ)
    (group,) = json.loads((home / ".claude/settings.json").read_text())["hooks"]["PreToolUse"]
    return ["/bin/sh", "-c", group["hooks"][0]["command"]]


def encoded(payload):
    return json.dumps(payload).encode()


def usual_calls(hook, home, repo, ledger):
    files = Claude(home, repo)
    files.prompt()
    files.edit(repo / "cart.py")
    agent = Hooks("claude", repo, files.id, transcript=files.path)
    edit, shell = agent.edit(repo / "src/cart.py"), agent.shell("git log -1")
    calls = {
        "before an edit": encoded(edit),
        "after an edit": encoded(agent.after(edit)),
        "before a git command": encoded(shell),
        "after a command": encoded(agent.after(shell, "commit 1")),
    }
    bare, taken = [], {name: [] for name in calls}
    for _ in range(STARTS):
        bare.append(timed([sys.executable, "-c", "pass"])[0])
        for name, data in calls.items():
            seconds, reply = timed(hook, data)
            assert not reply, reply
            taken[name].append(seconds)
    assert not troubles(), troubles()
    with closing(sqlite3.connect(ledger)) as connection:
        assert connection.execute("SELECT session FROM lease").fetchall() == [(files.id,)]
    yield "python -c pass", statistics.median(bare) * 1000, None, "ms"
    for name, seconds in taken.items():
        yield f"{name}, over that", statistics.median(seconds) / statistics.median(bare), 3, "times"


def denial(hook, home, repo):
    """The holder is one of several sessions with long transcripts."""
    for _ in range(BUSY_SESSIONS):
        files = Claude(home, repo)
        files.prompt()
        while files.path.stat().st_size < TRANSCRIPT_BYTES:
            files.clock = files.clock or files.now().replace(year=files.now().year - 1)
            files.user([{"type": "tool_result", "tool_use_id": files.call("read"), "content": "text " * 1000}])
        files.clock = None
        files.prompt()
    files.status(os.getpid(), "busy")
    holder, other = Hooks("claude", repo, files.id), Hooks("claude", repo, "other")
    timed(hook, encoded(holder.after(holder.edit(repo / "tax.py"))))
    runs = [timed(hook, encoded(other.edit(repo / "tax.py"))) for _ in range(FEW_STARTS)]
    assert all(read_answer(json.loads(reply)).denied for _, reply in runs)
    yield f"a denial, with {BUSY_SESSIONS} long transcripts", max(seconds for seconds, _ in runs), 1, "s"
    yield "  holders not read in time", len(troubles()), 0, "calls"


@contextmanager
def locked(ledger):
    with closing(sqlite3.connect(ledger)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        yield


def failures(hook, repo, ledger):
    def longest(data, command=hook):
        trouble_file().unlink(missing_ok=True)
        runs = [timed(command, data) for _ in range(FEW_STARTS)]
        assert troubles()
        assert not any(reply for _, reply in runs)
        return max(seconds for seconds, _ in runs), 1, "s"

    agent = Hooks("claude", new_repository(repo.with_name("lab")), "unlucky")
    edit = encoded(agent.edit(agent.cwd / "till.py"))
    yield "an empty payload", *longest(b"")
    yield "garbage", *longest(os.urandom(100_000))
    yield "a payload of 50 MB", *longest(edit.replace(b"new", b"n" * 50_000_000))
    with locked(ledger):
        yield "a locked ledger", *longest(edit)
    for path in ledger.parent.glob("machine.db*"):
        path.chmod(0o400)
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    yield "a read-only ledger", *longest(edit, [*as_user, *hook])
    for path in ledger.parent.glob("machine.db*"):
        path.chmod(0o600)
        path.write_bytes(os.urandom(100_000))
    yield "a corrupt ledger", *longest(edit)


def figures(home, scratch):
    hook, repo, ledger = installed_hook(home), new_repository(home / "shop"), scratch / "machine.db"
    yield from usual_calls(hook, home, repo, ledger)
    yield from denial(hook, home, repo)
    yield from failures(hook, repo, ledger)


def main():
    with tempfile.TemporaryDirectory() as folder:
        home, scratch = Path(folder, "home").resolve(), Path(folder, "garrison")
        home.mkdir()
        scratch.mkdir()
        use_home(home, scratch)
        return report(figures(home, scratch))


if __name__ == "__main__":
    sys.exit(main())
