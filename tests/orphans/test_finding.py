"""Which real processes are orphans, and which are not."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta

import psutil
import pytest

from garrison.sensors import descendants
from tests.live.stage import TMUX
from tests.orphans.yard import ENDED, LISTEN, child_of, orphans, running
from tests.support.running import COMMAND, eventually, require
from tests.support.worlds import find, kinds
from tests.support.writers import Claude, Codex, Gemini
from tests.support.writers.base import SECRET


def test_a_double_forked_child_is_its_sessions_until_that_ends(yard, watch, repo):
    agent, look = yard.claude(), watch()
    pid = agent.start(detach=True)
    assert psutil.Process(pid).ppid() == os.getpid()
    assert look().processes == ()
    (generator,) = look(seconds=61).processes
    assert (generator.pid, generator.session, generator.orphaned_at) == (pid, agent.session.id, None)

    agent.kill()
    assert orphans(look()) == set(), "it has one scan in which to follow its agent"
    world = look()
    (orphan,), (alert,) = world.processes, world.alerts
    assert (orphan.pid, orphan.program, orphan.vendor, orphan.worktree) == (pid, "sleep", "claude", str(repo))
    assert (orphan.cpu_percent, orphan.memory_bytes) == (0, pytest.approx(psutil.Process(pid).memory_info().rss, 0.5))
    assert (alert.kind, alert.sessions) == ("OrphanProcess", (agent.session.id,))
    assert f"`garrison orphans inspect {pid}`" in alert.advice

    os.kill(pid, 9)
    eventually(lambda: look().processes == ())


def test_a_restarted_garrison_knows_a_child_that_has_no_variables(yard, watch):
    agent = yard.claude()
    seen = agent.start(marks={})
    watch()()
    unseen = agent.start(marks={})
    agent.kill()
    (orphan,) = watch()().processes
    assert (orphan.pid, orphan.session, running(unseen)) == (seen, agent.session.id, True)
    assert watch()(minutes=5).processes[0].orphaned_at == orphan.orphaned_at


@pytest.mark.parametrize(
    ("marks", "vendor", "session"),
    [
        (ENDED, "claude", "ended-long-ago"),
        ({"CLAUDE_CODE_SESSION_ID": "a"}, "claude", "a"),
        ({"CODEX_SESSION_ID": "root", "CODEX_THREAD_ID": "subagent"}, "codex", "root"),
        ({"GEMINI_CLI": "1"}, "gemini", None),
        ({"VIBE_APP_SERVER_BIN": "/bin/vibe-app-server", "NO_TTY": "1"}, "vibe", None),
        ({"DSH_SESSION_ID": "session-1"}, "deepseek", "session-1"),
        ({"OPENCODE_PID": "99999999"}, "opencode", None),
        (ENDED | {"CLAUDE_CODE_SESSION_ID": "\x1b[2J not an id"}, "claude", None),
    ],
)
def test_one_from_before_garrison_is_found_by_its_variables(yard, watch, repo, marks, vendor, session):
    pid = yard.leave(marks=marks)
    (orphan,) = watch()().processes
    assert (orphan.pid, orphan.vendor, orphan.session, orphan.worktree) == (pid, vendor, session, str(repo))


@pytest.mark.parametrize(
    "marks",
    [{}, {"CLAUDECODE": "1"}, {"VIBE_APP_SERVER_BIN": "/x"}, {"CLAUDE_PID": "-1"}, {"MY_DSH_SESSION_ID": "a"}],
)
def test_the_users_own_job_is_nobodys_orphan(yard, watch, marks):
    yard.leave(marks=marks)
    assert watch()(minutes=2).processes == ()


def test_no_argument_and_no_other_variable_is_shown_or_stored(yard, watch, cleanup, config):
    tool = yard.home / "vite"
    tool.write_text("import time; time.sleep(600)")
    tool.chmod(0o755)
    marks = ENDED | {"ANTHROPIC_API_KEY": SECRET}
    pids = [
        yard.leave(sys.executable, tool, SECRET, marks=marks),
        yard.leave(sys.executable, "-c", f"import time; time.sleep(600) # /{SECRET}", marks=marks),
        # As npm and Chrome do, it has its whole command line for a name.
        retitled := yard.leave("bash", "-c", f"exec -a 'npm run dev --key /{SECRET}' sleep 600", marks=marks),
    ]
    # In the middle of an exec, a command line is empty.
    eventually(lambda: "".join(psutil.Process(retitled).cmdline()).startswith("npm"))
    world, inspection = watch()(), cleanup().inspect(pids)
    assert {p.program for p in world.processes} == {"vite", os.path.basename(sys.executable), "npm"}
    report = cleanup().stop(inspection.token)
    stored = b"".join(file.read_bytes() for file in config.parent.iterdir()).decode(errors="replace")
    assert ("ended-long-ago" in stored, inspection.token in stored) == (True, False)
    assert SECRET not in f"{world} {inspection} {report} {stored}"


def test_a_rewritten_title_shows_no_argument_and_gives_away_a_daemon(yard, watch):
    shown = {
        f"worker\t--token={SECRET}": "worker",
        f"app(token=a/{SECRET})": "app",
        f"queue[{SECRET}]": "queue",
        f"job={SECRET}": "job",
        shutil.copy("/bin/sleep", f"{yard.home}/tool (1)"): "tool (1)",
        "bazel build": "bazel",
        "bazel(shop)": None,
        "PM2 v5.4.2: God Daemon (/home/ada/.pm2)": None,
    }
    pids = {title: yard.leave("bash", "-c", f"exec -a '{title}' sleep 600") for title in shown}
    eventually(lambda: all(psutil.Process(pid).cmdline()[:1] == [title] for title, pid in pids.items()))
    programs = {process.pid: process.program for process in watch()().processes}
    assert {title: programs.get(pid) for title, pid in pids.items()} == shown


def test_a_tree_is_one_alert_with_its_childs_port(yard, watch):
    command, said = yard.python(LISTEN)
    top = yard.leave("bash", "-c", f"{shlex.join(map(str, command))} & sleep 600 & wait")
    port, _ = said(), child_of(top, "sleep")
    world, python = watch()(), os.path.basename(sys.executable)
    assert {p.program: p.ports for p in world.processes} == {"bash": (), python: (port,), "sleep": ()}
    assert [alert.summary for alert in world.alerts] == [
        f"bash (pid {top}) was left running by an earlier session, with {python} and 1 more, on port {port}"
    ]


@pytest.mark.parametrize("seen_before", [True, False])
def test_a_cleared_session_hands_its_processes_to_the_next(yard, watch, seen_before):
    agent, look = yard.claude(), watch()
    first, pids = agent.session, {agent.start(), agent.start(detach=True)}
    if seen_before:
        look()
    yard.begin_session(agent)
    look()
    world = look(minutes=2)
    assert find(world, first).activity == "ended"
    assert {(p.pid, p.session, p.orphaned_at) for p in world.processes} == {(p, agent.session.id, None) for p in pids}


@pytest.mark.parametrize("how", ["its server runs", "its server has ended", "the old session left no transcript"])
def test_what_an_mcp_server_detaches_after_a_clear_is_the_running_agents(yard, watch, how):
    agent = yard.agent("claude")
    agent.start("true")
    if how != "the old session left no transcript":
        yard.begin_session(agent)
    marks = {"CLAUDE_CODE_SESSION_ID": agent.session.id if agent.session else "unwritten"}
    if how != "its server has ended":
        agent.start(marks=marks)
    yard.begin_session(agent)
    # A start time is reckoned from the boot time, which is known only to the second.
    time.sleep(1.1)
    pid = agent.start(marks=marks, detach=True)
    assert orphans(watch()()) == set()
    agent.kill()
    assert pid in orphans(watch()())


def test_a_claude_that_was_in_one_session_all_along_did_not_start_anothers_server(yard, watch):
    yard.claude()
    time.sleep(1.1)
    (ended := yard.claude()).kill()
    pid = yard.leave(marks={"CLAUDE_CODE_SESSION_ID": ended.session.id})
    assert orphans(watch()()) == {pid}


@pytest.mark.parametrize(("minutes", "is_orphan"), [(3, True), (6, False)])
def test_one_that_began_long_after_its_sessions_last_record_is_the_users(yard, watch, home, repo, minutes, is_orphan):
    session = Claude(home, repo, start=datetime.now(UTC) - timedelta(minutes=minutes))
    session.prompt()
    pid = yard.leave(marks=ENDED | {"CLAUDE_CODE_SESSION_ID": session.id})
    assert orphans(watch()()) == ({pid} if is_orphan else set())


def test_a_session_that_is_resumed_has_its_process_back(yard, watch):
    agent = yard.claude()
    pid = agent.start(detach=True)
    agent.kill()
    look = watch()
    assert orphans(look()) == {pid}
    yard.claude(agent.session.id)
    assert kinds(look()) == []


def test_the_agents_pid_counts_only_if_that_process_is_the_older(yard, watch):
    """An agent whose home Garrison does not read is known by nothing but its pid."""
    older = yard.agent()
    older.start(marks=ENDED | {"CLAUDE_PID": str(older.pid)}, detach=True)
    # It takes the variable when it becomes `sleep`, by which time a younger process has that pid.
    late, _ = yard.python(
        "time.sleep(0.05); younger = subprocess.Popen(['sleep', '600'])\n"
        "os.execvpe('sleep', ['sleep', '601'], os.environ | {'CLAUDE_PID': str(younger.pid)})"
    )
    pid = yard.leave(*late, marks={})
    eventually(lambda: psutil.Process(pid).cmdline() == ["sleep", "601"])
    assert orphans(watch()()) == {pid, child_of(pid, "sleep")}


def test_with_no_session_id_any_older_agent_of_that_vendor_may_be_the_owner(yard, watch):
    gemini = yard.agent("gemini")
    pid = gemini.start(marks={"GEMINI_CLI": "1"}, detach=True)
    assert orphans(watch()()) == set()
    gemini.kill()
    yard.agent("gemini").start("true")
    assert orphans(watch()()) == {pid}


def test_an_mcp_server_is_an_orphan_though_an_older_claude_runs_in_another_terminal(yard, watch):
    """It is told no pid, and the other one might have been cleared since it started it."""
    other = yard.agent("claude")
    other.start("true")
    command, said = yard.python(
        "import pty\nshell, keys = pty.fork()\nif not shell: os.execvp('sh', ['sh'])\n"
        "os.write(keys, b'(CLAUDE_CODE_SESSION_ID=ended sleep 600 &)\\n'); said = shell"
    )
    yard.leave(*command, marks={})
    doubtful = yard.leave(marks={"CLAUDE_CODE_SESSION_ID": "cleared"})
    shell, look = said(), watch()
    (pid,) = eventually(lambda: orphans(look()))
    assert (os.getsid(pid), running(doubtful)) == (shell, True)


def test_a_shared_daemons_children_go_by_their_own_sessions(yard, watch, home, repo):
    first, second = Codex(home, repo), Codex(home, repo)
    first.prompt()
    second.prompt()
    (home / ".codex/thread-writer-locks").mkdir()
    with first.path.open() as one, second.path.open() as two:
        daemon = yard.agent("codex", pass_fds=(one.fileno(), two.fileno()))
        held = one.fileno()
    (home / ".codex/app-server-daemon").mkdir()
    (home / ".codex/app-server-daemon/daemon.pid").write_text(f'{{"pid": {daemon.pid}}}')
    ours, theirs = (daemon.start(marks={"CODEX_SESSION_ID": session.id}) for session in (first, second))
    loose, connector = daemon.start(marks={"CODEX_SESSION_ID": first.id}, detach=True), daemon.start()
    look = watch()
    owners = {ours: first.id, loose: first.id, theirs: second.id, connector: None}
    world = look(minutes=2)
    assert ({p.pid: p.session for p in world.processes}, orphans(world)) == (owners, set())

    daemon.let_go(held)
    look()
    assert orphans(look()) == {ours, loose}
    assert orphans(watch()()) == {ours, loose}


def test_jobs_in_a_tmux_that_an_agent_started_are_the_users(yard, watch, home):
    def tmux(*arguments):
        subprocess.run([require(TMUX), "-S", home / "tmux", "-f", os.devnull, *arguments], env=marked, check=True)

    marked, orphan = os.environ | ENDED | {"SHELL": "/bin/sh"}, yard.leave()
    tmux("new-session", "-d")
    tmux("send-keys", "sleep 701 & (sleep 702 &); setsid -f sleep 703", "Enter")

    def jobs():
        found = [p for p in psutil.Process().children(True) if running(p.pid) and "".join(p.cmdline()[1:2])[:2] == "70"]
        return found if len(found) == 3 else None

    assert all(job.environ()["CLAUDE_PID"] == ENDED["CLAUDE_PID"] for job in eventually(jobs))
    assert orphans(watch()()) == {orphan}
    tmux("kill-server")
    assert orphans(watch()()) == {orphan}


def test_an_editor_that_gemini_started_hides_neither_a_turns_leftovers_nor_later_ones(yard, watch, home, repo):
    marks, nvim = {"GEMINI_CLI": "1"}, shutil.copy("/bin/sleep", home / "nvim")
    Gemini(home, repo, start=datetime.now(UTC) - timedelta(minutes=10)).prompt()  # It crashed in that turn.
    editor, job = yard.leave(nvim, "600", marks=marks), yard.leave(marks=marks)
    assert orphans(watch()()) == set()

    time.sleep(1.1)
    (session := Gemini(home, repo)).prompt()
    time.sleep(1.1)
    leftover = yard.leave(marks=marks)
    time.sleep(1.1)
    session.finish()
    assert orphans(watch()()) == {leftover}

    for pid in (editor, job):
        os.kill(pid, 9)
        os.waitpid(pid, 0)
        assert orphans(watch()()) == {leftover}
    later = yard.leave(marks=marks)
    assert orphans(watch()()) == {leftover, later}


def test_a_terminal_of_no_known_name_is_told_by_its_shell(yard, watch):
    command, said = yard.python(
        "import pty\nshell, keys = pty.fork()\nif not shell: os.execvp('sh', ['sh'])\n"
        "os.write(keys, b'sleep 600\\n'); said = shell"
    )
    yard.leave(*command)
    child_of(said(), "sleep")
    assert watch()().processes == ()


@pytest.mark.parametrize(
    ("program", "argument", "is_orphan"),
    [
        ("ssh-agent", "", False),
        ("java", "org.gradle.launcher.daemon.bootstrap.GradleDaemon", False),
        ("java", "com.example.Server", True),
        ("codex", "app-server", False),
        ("nvim", "", False),
        ("firefox", "https://example.invalid", False),
        ("chrome", "--headless=new", True),
        ("chromium-browser", "", False),
        ("my-daemon-2", "", False),
    ],
)
def test_shared_programs_and_their_children_are_no_orphans(yard, watch, config, program, argument, is_orphan):
    config.write_text(config.read_text() + 'orphans.shared = ["my-daemon-*"]\n')
    pid = yard.leave(shutil.copy("/bin/bash", yard.home / program), "-c", "sleep 600 & wait", "x" * 5000, argument)
    child = child_of(pid, "sleep")
    assert orphans(watch()()) == ({pid, child} if is_orphan else set())


def test_neither_garrison_nor_a_live_session_nor_their_launchers_are_orphans(yard, watch):
    link = yard.home / "link"
    yard.leave("bash", "-c", f"{shlex.join(COMMAND)} up --no-open --port 0 >{link}; true")
    agent = yard.claude()
    agent.kill()
    launcher = yard.leave("bash", "-c", "sleep 600; true")
    agent.session.status(child_of(launcher, "sleep"), "idle")
    eventually(lambda: link.exists() and link.read_text(), 30)
    assert orphans(watch()()) == set()


def test_nothing_outside_the_root_is_seen(yard, watch, cleanup, config, spawn):
    pid = yard.leave()
    assert orphans(watch()()) == {pid}
    token = cleanup().inspect([pid]).token
    config.write_text(f"processes.root_pid = {spawn().pid}\n")
    assert watch()().processes == ()
    assert "No process" in cleanup().inspect([pid]).refusals[0].reason
    assert ("root_pid" in cleanup().stop(token).refusals[0].reason, running(pid)) == (True, True)


def test_a_sessions_figures_cover_its_tree_and_no_other(yard, watch):
    busy, idle, look = yard.claude(), yard.claude(), watch()
    command, said = yard.python("held = b'x' * 100_000_000")
    busy.start(*command, detach=True)
    idle.start()
    said()
    assert find(look(), busy.session).cpu_percent is None
    # Its work is done by a child that comes and goes between two readings.
    command, said = yard.python("if not os.fork():\n while time.process_time() < 0.3: pass\n os._exit(0)\nos.wait()")
    busy.start(*command)
    said()
    world = look()
    heavy, light = find(world, busy.session), find(world, idle.session)
    assert heavy.memory_bytes > 100_000_000 > light.memory_bytes > 0
    assert (heavy.cpu_percent > 3, light.cpu_percent) == (True, 0)
    assert find(look(), busy.session).cpu_percent == 0


def test_an_idle_scan_reads_only_a_few_processes(yard, watch, monkeypatch):
    monkeypatch.setattr(descendants, "MEASURE_EVERY", timedelta(hours=1))
    monkeypatch.setattr("garrison.processes.tree._YOUNG_S", -1)
    agent, look, read = yard.claude(), watch(), []
    for _ in range(40):
        agent.start()
    look()
    look()
    vitals = descendants.system.vitals
    monkeypatch.setattr(descendants.system, "vitals", lambda pid: read.append(pid) or vitals(pid))
    look()
    assert agent.pid in read
    assert len(set(read) & {child.pid for child in psutil.Process(agent.pid).children()}) < 10
