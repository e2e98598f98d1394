"""What a hook call leaves in the ledger."""

import json
import shlex
import subprocess
import sys
from contextlib import closing, suppress
from itertools import permutations

import pytest

from garrison.guard.trouble import troubles
from garrison.ledger import appending, events
from garrison.ledger.machine import MachineStore
from garrison.ledger.retention import RETENTION_S, SETTLING_S
from garrison.processes.table import ProcessTable
from garrison.vendors import IDS
from tests.support.payloads import Hooks
from tests.support.running import COMMAND, eventually
from tests.support.telemetry import begin, dump, stored, tell
from tests.support.writers import Claude

SECRET = "planted-4e1d"


def calls(*fields):
    return [tuple(getattr(call, field) for field in fields) for call in stored(events.tool_calls)]


@pytest.mark.parametrize("vendor", IDS)
def test_a_call_has_its_kind_outcome_and_bytes_outside_any_repository(home, vendor):
    hooks = Hooks(vendor, home)
    good, bad = hooks.shell("ls", call="1"), hooks.shell("false", call="2")
    tell(hooks, good, bad, hooks.after(good, "né"), hooks.after(bad, "no", 1), hooks.shell("sleep 9", call="3"))
    # Codex does not tell its hooks a command's exit code.
    outcomes = ["unknown"] * 3 if vendor == "codex" else ["done", "failed", "unknown"]
    assert calls("tool", "outcome") == [("shell", outcome) for outcome in outcomes]
    first, _, unfinished = stored(events.tool_calls)
    assert (first.input_bytes, first.output_bytes, first.duration_ms >= 0) == (len('{"command":"ls"}'), 3, True)
    assert (unfinished.duration_ms, unfinished.output_bytes, troubles()) == (None, None, [])


def test_the_vendors_own_duration_wins(home):
    hooks = Hooks("claude", home)
    tell(hooks, call := hooks.shell("ls"), hooks.after(call) | {"duration_ms": 4321})
    assert calls("duration_ms") == [(4321,)]


@pytest.mark.parametrize("order", list(permutations(range(4)))[::3])
def test_calls_with_no_id_are_paired_in_whatever_order_they_arrive(home, order):
    hooks = Hooks("gemini", home)
    slow, quick = hooks.shell("sleep 5"), hooks.shell("ls")
    stores = [begin(hooks, p)[1] for p in (slow, quick, hooks.after(slow, "x", 1), hooks.after(quick, "yyy"))]
    for index in order:
        stores[index]()
    assert calls("input_bytes", "outcome", "output_bytes") == [(21, "failed", 1), (16, "done", 3)]


def test_a_refused_call_with_no_id_does_not_take_the_end_of_its_repeat(home):
    hooks = Hooks("gemini", home)
    tell(hooks, call := hooks.shell("make"), call, hooks.after(call))
    assert calls("outcome") == [("unknown",), ("done",)]


def test_a_call_that_is_announced_twice_is_one(repo):
    hooks = Hooks("codex", repo)
    tell(hooks, hooks.shell("ls"), edit := hooks.edit(repo / "a.py"), hooks.after(edit, "Exit code: 0\n"))
    assert calls("outcome") == [("done",)]


def test_a_denial_and_each_guards_last_firing(home, repo, monkeypatch):
    monkeypatch.setattr("garrison.guard.leasing.judging.STATUS_WAIT_S", 60)
    holder = Claude(home, repo)
    holder.prompt()
    holder.edit(repo / "a.py")
    claude, gemini = Hooks("claude", repo, holder.id), Hooks("gemini", repo)
    tell(claude, edit := claude.edit(repo / "a.py"), claude.after(edit))
    assert tell(gemini, gemini.edit(repo / "a.py")).denied
    tell(gemini, gemini.shell("ls"))
    assert calls("vendor", "outcome", "acted")[:2] == [("claude", "done", ()), ("gemini", "denied", ("leases",))]
    firings = stored(events.last_firings)
    assert firings["claude", "leases"].acted_at is None
    assert firings["gemini", "leases"].acted_at < firings["gemini", "leases"].ran_at
    assert ("gemini", "distill") not in firings


def test_output_that_a_shim_distilled_counts_as_that_guard_acting(home):
    hooks = Hooks("claude", home)
    tell(hooks, hooks.after(hooks.shell("pytest"), "1 failed\n[garrison] Exit 1. 5,000 lines: garrison log ab12\n"))
    assert stored(events.last_firings)["claude", "distill"].acted_at


def planted(value):
    """In every text but the words that say which event and tool this is, and the ids and paths that are kept."""
    kept = ("hook_event_name", "session_id", "parent_session_id", "tool_name", "notification_type", "type", "cwd")
    kept += ("agent_id", "tool_use_id", "tool_call_id")
    if isinstance(value, dict):
        return {name: part if name in kept else planted(part) for name, part in value.items()} | {SECRET: SECRET}
    return f"{value}{SECRET}" if isinstance(value, str) else value


@pytest.mark.parametrize("vendor", IDS)
def test_no_text_is_stored(repo, config, vendor):
    # A lease names its file, and has tests of its own.
    config.write_text(f"guard.leases = 'off'\n{config.read_text()}")
    hooks, child = Hooks(vendor, repo), Hooks(vendor, repo, agent="child-1")
    in_folder = hooks.tool(
        hooks.shell("")["tool_name"], {"command": "ls", **dict.fromkeys(("workdir", "dir_path"), "x")}
    )
    tools = [in_folder, hooks.edit(repo / "a"), hooks.delegate("task"), hooks.mcp(SECRET, SECRET, {"a": "b"})]
    tools += [hooks.tool(SECRET, {"a": "b"}), child.shell("ls")]
    payloads = [*tools, *(hooks.after(tool, "out", code) for tool in tools for code in (0, 1))]
    for make in (
        lambda: hooks.start(model="m"),
        hooks.prompt,
        lambda: hooks.approval("rm x"),
        hooks.approval_answered,
        child.subagent_start,
        lambda: child.subagent_stop("report"),
        hooks.stop,
        hooks.end,
    ):
        with suppress(KeyError):
            payloads.append(make())
    tell(hooks, *map(planted, payloads))
    assert stored(events.last_id) == len(payloads)
    assert SECRET not in dump()


def test_events_go_by_age_and_by_number_and_firings_stay(monkeypatch):
    monkeypatch.setattr(appending, "MAX_EVENTS", 3)
    with closing(MachineStore()) as store, store.open() as connection:

        def add(*times):
            for at in times:
                appending.append_event(connection, at, "codex", "s", "prompt", {})
                appending.note_session(connection, at, "codex", f"s{at}")
            return [event.id for event in events.events_after(connection, 0)]

        appending.note_firings(connection, 1, "codex", ["leases"], ["leases"])
        assert add(1, 2, 3, 4, 5) == [3, 4, 5]
        monkeypatch.setattr(appending, "MAX_EVENTS", 100)
        assert add(RETENTION_S + 5, RETENTION_S + 5 + SETTLING_S) == [5, 6, 7]
        assert len(events.hooked_sessions(connection)) == 3
        assert events.last_firings(connection) == {("codex", "leases"): (1, 1)}


def test_a_word_that_only_a_newer_garrison_knows_still_moves_the_cursor():
    with closing(MachineStore()) as store, store.open() as connection:
        appending.append_event(connection, 1, "codex", "s", "before_tool", {"tool": "teleport"})
        assert [(event.id, event.details.tool) for event in events.events_after(connection, 0)] == [(1, None)]


def test_a_late_event_does_not_undo_the_end_of_a_session(repo):
    hooks = Hooks("claude", repo)
    late, end = (begin(hooks, payload)[1] for payload in (hooks.stop(), hooks.end()))
    end()
    late()
    assert stored(events.hooked_sessions)["session-1"].ended
    tell(hooks, hooks.start("resume"))
    assert not stored(events.hooked_sessions)["session-1"].ended


# Starts its arguments from `--` on, as a launcher would, or else runs the hook through a shell, as an agent would.
AGENT = """
import os, subprocess, sys
if "--" in sys.argv:
    subprocess.run([sys.executable, *sys.argv[sys.argv.index("--") + 1 :]])
else:
    subprocess.run(os.environ["HOOK"], shell=True, input=os.environ["PAYLOAD"].encode())
    print(os.getpid(), flush=True)
    sys.stdin.read()
"""


@pytest.mark.parametrize(
    ("vendor", "words", "found", "shared"),
    [
        ("gemini", "gemini -- gemini", True, False),
        ("codex", "codex app-server", True, True),
        ("codex", "codex exec app-server", True, False),
        ("opencode", "opencode serve", True, True),
        ("gemini", "gemini -- codex", False, False),
    ],
)
def test_the_real_hook_finds_the_nearest_agent_above_it(home, spawn, monkeypatch, vendor, words, found, shared):
    for name in ("gemini", "codex", "opencode"):
        (home / name).write_text(AGENT)
    monkeypatch.setenv("HOOK", f"{shlex.join(COMMAND)} hook {vendor} || true")
    monkeypatch.setenv("PAYLOAD", json.dumps(Hooks(vendor, home).prompt()))
    agent = spawn(sys.executable, *words.split(), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with agent.stdin, agent.stdout:
        worker = ProcessTable().get(int(agent.stdout.readline()))
        row = eventually(lambda: stored(events.hooked_sessions), 30)["session-1"]
    assert (row.pid, row.start) == ((worker.pid, worker.start) if found else (None, None))
    assert (row.shared, row.cwd) == (shared, str(home))


def test_a_session_that_moves_to_another_process_is_followed(home, spawn):
    hooks = Hooks("opencode", home)
    for process in (spawn(), spawn()):
        tell(hooks, hooks.shell("ls", pid=process.pid), parent=process)
        assert stored(events.hooked_sessions)["session-1"].pid == process.pid
