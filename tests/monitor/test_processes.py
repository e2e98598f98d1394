"""Who is running, with real processes standing in for the agents."""

import fcntl
import os
import sys
import termios
from datetime import UTC, datetime, timedelta

import pytest

from garrison.processes import portable, table
from tests.support.running import eventually
from tests.support.worlds import find, kinds
from tests.support.writers import Claude, Codex, DeepSeek, Gemini, OpenCode, Vibe


@pytest.fixture
def impostor(spawn, tmp_path):
    """A process that is named like an agent, and holds a file open as one would."""

    def impostor(name, cwd, holds=os.devnull):
        script = tmp_path / name
        script.write_text("import time; time.sleep(600)")
        with open(holds, "ab") as held:
            return spawn(sys.executable, script, cwd=cwd, stdout=held)

    return impostor


@pytest.fixture
def in_a_terminal(spawn):
    """Start a process in a new terminal, and get it with that terminal's name."""
    ends = []

    def start():
        ends.extend(os.openpty())
        process = spawn(stdin=ends[-1], start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        return process, os.ttyname(ends[-1]).removeprefix("/dev/")

    yield start
    for end in ends:
        os.close(end)


@pytest.mark.parametrize(
    ("status", "waiting_for", "activity", "need"),
    [
        ("busy", None, "working", None),
        ("idle", None, "idle", None),
        ("shell", None, "idle", None),
        ("waiting", "permission prompt", "awaiting_input", "approval"),
        ("waiting", "input needed", "awaiting_input", "question"),
        ("waiting", "dialog open", "awaiting_input", "dialog"),
        ("a-new-status", None, "working", None),
    ],
)
def test_claudes_own_status_wins(watch, home, repo, spawn, status, waiting_for, activity, need):
    process, agent = spawn(), Claude(home, repo)
    agent.call("shell")
    agent.status(process.pid, status, waiting_for)
    session = find(watch()(), agent)
    assert (session.activity, session.waiting_for, session.pid) == (activity, need, process.pid)


def test_a_wait_of_forty_minutes_is_still_shown_with_the_subagent_that_asks(watch, home, repo, spawn):
    process, agent = spawn(), Claude(home, repo)
    agent.call("delegate")
    child = agent.subagent()
    child.call("shell")
    agent.status(process.pid, "waiting", "permission prompt")
    (alert,) = watch()(minutes=40).alerts
    assert (alert.kind, alert.subagent, alert.age_s // 60) == ("AgentAwaitingInput", child.id, 40)


def test_a_killed_process_has_ended_though_its_file_says_busy_and_nobody_has_collected_it(watch, home, repo, spawn):
    process, agent, look = spawn(), Claude(home, repo), watch()
    agent.prompt()
    agent.status(process.pid, "busy")
    assert find(look(), agent).activity == "working"
    process.kill()
    eventually(lambda: find(look(), agent).activity == "ended")
    assert find(watch()(), agent).activity == "ended"


def test_a_reused_pid_is_not_the_session(watch, home, repo, spawn):
    agent = Claude(home, repo)
    agent.prompt()
    agent.status(spawn().pid, "busy", procStart="1")
    assert find(watch()(), agent).activity == "ended"


def test_a_session_in_another_pid_namespace_is_believed_but_has_no_pid(watch, home, repo):
    agent = Claude(home, repo)
    agent.prompt()
    agent.status(1, "busy", pidDomain="linux:0:pid:[1]")
    look = watch()
    assert (find(look(), agent).activity, find(look(), agent).pid) == ("working", None)
    assert look(minutes=31).sessions == ()


def test_claude_shows_before_its_first_prompt(watch, home, repo, spawn):
    agent, look = Claude(home, repo), watch()
    agent.path.unlink()
    agent.status(spawn().pid, "idle")
    session = find(look(), agent)
    assert (session.activity, session.context_stage, session.branch) == ("idle", "unknown", "main")
    agent.finish()
    assert (find(look(), agent).context_tokens, find(look(), agent).pid) == (20_000, session.pid)


def test_key_files_are_never_opened(watch, home, repo, spawn):
    process, agent, opened = spawn(), Claude(home, repo), []
    agent.status(process.pid, "idle")
    keys = [home / f".claude/sessions/{process.pid}.abc.key", home / ".claude/.credentials.json"]
    for writer, name in ((Codex, ".codex/auth.json"), (Gemini, ".gemini/oauth_creds.json"), (Vibe, ".vibe/.env")):
        writer(home, repo)
        keys.append(home / name)
    for key in keys:
        key.write_text("{}")
    sys.addaudithook(
        lambda event, details: event == "open" and str(home) in str(details[0]) and opened.append(details[0])
    )
    watch()()
    assert str(agent.path) in opened
    assert not set(map(str, keys)) & set(map(str, opened))


def owned_codex(home, repo, impostor):
    agent = Codex(home, repo)
    (home / ".codex/thread-writer-locks").mkdir()
    return agent, impostor("codex", repo, agent.path)


def owned_deepseek(home, repo, impostor):
    agent = DeepSeek(home, repo)
    return agent, impostor("dsh", home, agent.path.with_name("session.lock"))


def owned_vibe(home, repo, impostor):
    agent, active = Vibe(home, repo), home / ".vibe/logs/session/active"
    active.mkdir()
    process = impostor("vibe-app-server", repo, active / f"{agent.id}.lock")
    (active / f"{agent.id}.lock.json").write_text(f'{{"process_id": {process.pid}, "session_id": "{agent.id}"}}')
    return agent, process


def owned_gemini(home, repo, impostor):
    process = impostor("gemini", repo)
    return Gemini(home, repo), process


def owned_opencode(home, repo, impostor):
    process = impostor("opencode", repo)
    return OpenCode(home, repo), process


@pytest.mark.parametrize("start", [owned_codex, owned_deepseek, owned_vibe, owned_gemini, owned_opencode])
def test_a_session_lasts_as_long_as_its_process(watch, home, repo, impostor, start):
    agent, process = start(home, repo, impostor)
    agent.prompt()
    agent.call("ask")
    later = watch()(hours=3)
    assert (find(later, agent).pid, kinds(later)) == (process.pid, ["AgentAwaitingInput"])
    process.kill()
    process.wait()
    world = watch()()
    assert (find(world, agent).activity, kinds(world)) == ("ended", [])


def test_opencode_has_moved_on_from_all_but_the_last_session_of_a_run(watch, home, repo, impostor):
    process = impostor("opencode", repo)
    first, second, exited = (OpenCode(home, repo) for _ in range(3))
    for agent, run in ((first, "ours"), (second, "ours"), (exited, "headless")):
        agent.log(f"loop session.id={agent.id} step=0", run)
        agent.finish()
    world = watch()()
    assert [find(world, agent).pid for agent in (first, second, exited)] == [None, process.pid, None]


def test_a_session_that_writes_on_without_a_visible_process_is_not_ended(watch, home, repo):
    agent, look = Gemini(home, repo), watch()
    assert find(look(seconds=-1), agent).activity == "ended"
    agent.prompt()
    assert (find(look(), agent).activity, find(look(), agent).pid) == ("working", None)


@pytest.mark.parametrize("system", [table.system, portable], ids=["native", "portable"])
def test_the_table_describes_a_process_and_sees_only_below_its_root(home, impostor, monkeypatch, system):
    monkeypatch.setattr(table, "system", system)
    child, processes = impostor("agent", home, home / "held"), table.ProcessTable(os.getpid())
    (process,) = processes.running(lambda program: program.endswith("/agent"))
    assert (process.pid, processes.parent(process), processes.cwd(process)) == (child.pid, os.getpid(), str(home))
    assert str(home / "held") in processes.open_files(process)
    assert process in processes.children(processes.get(os.getpid()))
    assert abs(process.started_at - datetime.now(UTC)) < timedelta(minutes=1)
    assert processes.get(os.getppid()) is None
    child.kill()
    eventually(lambda: processes.get(child.pid) is None)


@pytest.mark.parametrize("system", [table.system, portable], ids=["native", "portable"])
def test_a_session_names_its_terminal_even_one_opened_later(
    watch, home, repo, spawn, in_a_terminal, monkeypatch, system
):
    monkeypatch.setattr(table, "system", system)
    look = watch()
    for start in (in_a_terminal, in_a_terminal, lambda: (spawn(start_new_session=True), None)):
        (process, terminal), agent = start(), Claude(home, repo)
        agent.prompt()
        agent.status(process.pid, "busy", startedAt=agent.ms())
        session = find(look(), agent)
        assert (session.pid, session.terminal) == (process.pid, terminal)


def test_a_codex_thread_first_seen_without_its_header_still_replaces_the_cleared_one(home, repo, watch, spawn):
    cleared, fresh, look = Codex(home, repo), Codex(home, repo), watch()
    (home / ".codex/tmp").mkdir()
    (home / "codex").write_text("import time; time.sleep(600)")
    with cleared.path.open("wb") as one, fresh.path.open("wb") as other:
        process = spawn(sys.executable, home / "codex", cwd=repo, stdout=one, stderr=other)

    def begin(thread):
        thread.line("session_meta", id=thread.id, cwd=thread.cwd, originator="codex-tui")
        thread.prompt()

    begin(cleared)
    cleared.finish()
    eventually(lambda: find(look(), cleared).pid == process.pid)
    begin(fresh)
    world = look()
    assert (find(world, cleared).activity, find(world, fresh).pid) == ("ended", process.pid)
