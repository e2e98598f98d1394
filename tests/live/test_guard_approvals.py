"""What installed hooks tell the monitor: approvals that leave no trace in a vendor's files, processes and calls."""

import json
from threading import Event

import psutil
import pytest

from garrison.ledger import events
from garrison.rehearsal.model import Hold
from garrison.vendors.script import Run, Write
from tests.live.stage import COMMANDS_ALLOWED, PRIVATE
from tests.support.running import eventually, garrison
from tests.support.telemetry import dump, stored

pytestmark = pytest.mark.live

WAITING = {"activity": "awaiting_input", "waiting_for": "approval"}


def status(session):
    """As a command with no server behind it sees it."""
    return next(s for s in json.loads(garrison("status", "--json").stdout)["sessions"] if s["id"] == session["id"])


def approve_and_see_it_run(stage, terminal, session, repo):
    assert status(session)["waiting_for"] == "approval"
    stage.press(terminal, "Enter")
    eventually((repo / "running").exists, 30)
    stage.session(id=session["id"], activity="working")
    assert (status(session)["activity"], stage.alert_kinds()) == ("working", [])
    hooked = stored(events.hooked_sessions)[session["id"]]
    command = psutil.Process(int((repo / "running").read_text()))
    assert (hooked.pid, hooked.shared) == (session["pid"], False)
    # The worker, and not the launcher above it.
    assert hooked.pid in (command.ppid(), command.parent().ppid())
    (repo / "running").unlink()


def command(before=""):
    """It runs for as long as the file is there."""
    return f"{before}echo $$ > pid; mv pid running; while [ -e running ]; do sleep 0.1; done; echo {PRIVATE}"


def test_codex_without_its_daemon(stage, repo):
    stage.install("codex")
    # On a slow machine Codex leaves the command in the background, and would go on to the second too soon.
    release = Event()
    prompt = stage.prompt(Run(command(), escalate=True), Hold(release), Run("echo second", escalate=True))
    terminal = stage.terminal("codex", prompt, "--no-daemon")
    stage.await_screen(terminal, "Would you like to run")
    session = stage.session(**WAITING, activity_source="vendor", process_shared=False)
    approve_and_see_it_run(stage, terminal, session, repo)

    release.set()
    stage.await_screen(terminal, "$ echo second")
    stage.session(**WAITING)
    stage.press(terminal, "Escape")
    stage.session(activity="idle")
    assert PRIVATE not in dump()


def test_gemini_with_an_edit_a_command_and_a_refusal(stage, repo, monkeypatch):
    monkeypatch.setattr("garrison.vendors.gemini.dialect._EDITS_ALLOWED", [])
    stage.install("gemini")
    release = Event()
    prompt = stage.prompt(Write(repo / "a.py"), Hold(release), Run(command()), Write(repo / "refused.py"))
    terminal = stage.terminal("gemini", prompt)
    stage.await_screen(terminal, "Apply this change")
    session = stage.session(**WAITING, activity_source="vendor", tool="edit")
    stage.press(terminal, "Enter")
    stage.session(activity="working", edited_files=[str(repo / "a.py")])

    release.set()
    stage.await_screen(terminal, "Allow execution")
    stage.session(**WAITING, activity_source="vendor", tool="shell")
    approve_and_see_it_run(stage, terminal, session, repo)

    stage.await_screen(terminal, "Apply this change")
    stage.session(**WAITING, tool="edit")
    stage.press(terminal, "Escape")
    stage.session(activity="idle")
    assert [lease["files"] for lease in stage.world()["leases"]] == [[str(repo / "a.py")]]
    calls = stored(events.tool_calls)
    assert [(call.tool, call.outcome) for call in calls] == [("edit", "done"), ("shell", "done"), ("edit", "unknown")]
    assert (calls[1].output_bytes, calls[1].duration_ms > 0) == (len(PRIVATE), True)
    assert PRIVATE not in dump()


def test_opencode_with_its_log_turned_down(stage, repo):
    """Its log is the only other trace of an approval."""
    stage.install("opencode")
    prompt = stage.prompt(Run(command("rm -rf build; ")), Run("rm -rf second"))
    terminal = stage.terminal("opencode", prompt, "--log-level", "ERROR")
    stage.await_screen(terminal, "Permission required")
    session = stage.session(**WAITING, activity_source="vendor", context_window=200_000, context_window_assumed=False)
    approve_and_see_it_run(stage, terminal, session, repo)

    stage.await_screen(terminal, "rm -rf second")
    stage.session(**WAITING)
    stage.press(terminal, "Escape")
    stage.session(activity="idle")
    assert PRIVATE not in dump()


@pytest.mark.parametrize("vendor", ["claude", "vibe", "deepseek"])
def test_the_hooks_find_the_process_that_the_vendors_files_name(stage, vendor):
    stage.install(vendor)
    prompt = stage.prompt(Run(f"echo {PRIVATE}"), Run("ls missing"), Hold(Event()))
    stage.headless(vendor, prompt, *COMMANDS_ALLOWED[vendor])
    stage.await_steps(prompt)
    outcomes = [("shell", "done"), ("shell", "failed")]
    eventually(lambda: [(c.tool, c.outcome) for c in stored(events.tool_calls)] == outcomes, 20, dump)
    (hooked,) = stored(events.hooked_sessions).values()
    stage.session(id=hooked.session, pid=hooked.pid, activity="working")
    assert hooked.pid
    assert PRIVATE not in dump()


def test_codexs_daemon_is_known_for_one_and_is_denied_by_an_unguarded_session(stage, repo):
    stage.install("codex")
    stage.headless("claude", stage.prompt(Write(repo / "a.py"), Hold(Event())))
    holder = stage.session(vendor="claude", edited_files=[str(repo / "a.py")])
    prompt = stage.prompt(Write(repo / "a.py"), Hold(Event()))
    stage.terminal("codex", prompt)
    stage.await_heard(prompt, f"{holder['name']} (another claude session)")
    eventually(lambda: [call.outcome for call in stored(events.tool_calls)] == ["denied"], 20, dump)
    (hooked,) = stored(events.hooked_sessions).values()
    stage.session(id=hooked.session, pid=hooked.pid, process_shared=True)
    assert (hooked.shared, stage.alert_kinds()) == (True, [])
