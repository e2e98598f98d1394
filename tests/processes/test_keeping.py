import fcntl
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from garrison.processes import keeping
from garrison.processes.confinement import Level, Walls, confined
from garrison.processes.keeping import Ending, Straggler, ending_of
from garrison.processes.keeping_record import Trail, load, save, trail_path
from garrison.processes.tree import system
from garrison.processes.vitals import Identity
from tests.support.running import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has subreapers")

PATIENCE_S = 60
CLEAN = Ending(exit_code=0, confirmed=True)
# Leaves a `sleep` with no parent in a session of its own, and goes on once that is what it is.
DAEMON = """
(setsid sh -c 'echo $$ > daemon; exec sleep 600' &)
until [ -s daemon ] && [ "$(cat /proc/$(cat daemon)/comm)" = sleep ]; do sleep 0.02; done
"""
POLITE = "trap 'echo asked > asked; exit' TERM; echo $$ > ready; while :; do sleep 0.05; done"
LOCKING = f"exec 9> lock; flock 9; {DAEMON} {POLITE}"
SERVER = """
import os, socket, time
server, database, journal = socket.create_server(("127.0.0.1", 0)), open("a.sqlite3", "w"), open("a.sqlite3-wal", "w")
print(server.getsockname()[1], file=open("port", "w"), flush=True)
while not os.path.exists("go"):
    time.sleep(0.02)
"""
SUPERVISOR = """
import os, signal, sys, time
from pathlib import Path
from garrison.processes.keeping import Kept
for number in (signal.SIGHUP, signal.SIGINT):
    signal.signal(number, signal.SIG_DFL)
kept = Kept(sys.argv[1:], cwd=Path.cwd(), environ=os.environ, stdin=None, stdout=Path("out"), stderr=Path("out"),
            record=Path("record"), grace_s=60)
print(kept.pid, file=open("keeper", "w"), flush=True)
"""


def number_in(name):
    return int(eventually(lambda: Path(name).exists() and Path(name).read_text(), PATIENCE_S))


def programs(stragglers):
    return [straggler.program for straggler in stragglers]


def is_locked(path):
    """Only while something lives that has inherited the lock, in whichever pid namespace."""
    with path.open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def await_trail(record, holds):
    eventually(lambda: holds(load(trail_path(record), Trail)), PATIENCE_S)


def await_member(record, pid):
    await_trail(record, lambda trail: pid in [member.pid for member in trail.members])


@pytest.mark.parametrize(
    ("command", "code", "said"),
    [
        ("echo one; echo two >&2; echo three; exit 3", 3, "one\ntwo\nthree\n"),
        ("kill -KILL $$", 137, ""),
        ("kill 0", 143, ""),
        (["no-such-program"], 127, "garrison: cannot run no-such-program: No such file or directory\n"),
        (["/"], 126, "garrison: cannot run /: Permission denied\n"),
        (["echo", "\0"], 126, "garrison: cannot run echo: embedded null byte\n"),
    ],
)
def test_the_exit_code_is_a_shells(keep, home, command, code, said):
    (home / "out").write_text("from an earlier run")
    assert keep(command).wait() == Ending(exit_code=code, confirmed=True)
    assert (home / "out").read_text() == said


def test_a_missing_folder_is_named(keep, home):
    assert keep("true", cwd=home / "gone").wait().exit_code == 126
    assert f"cannot start in {home / 'gone'}" in (home / "out").read_text()


def test_the_command_gets_its_input_and_exactly_its_variables(keep, home):
    (home / "in").write_text("brief")
    environ = {"ODD": "\udcff é", **{f"BIG{n}": "x" * 100_000 for n in range(5)}}
    assert keep(["cat", "-", "/proc/self/environ"], stdin=home / "in", environ=environ).wait() == CLEAN
    assert (home / "out").read_bytes() == os.fsencode("brief" + "".join(f"{k}={v}\0" for k, v in environ.items()))


def test_the_command_inherits_no_signal_settings_and_no_descriptors(keep, home):
    before = signal.signal(signal.SIGUSR2, signal.SIG_IGN), signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    try:
        kept = keep(["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"])
    finally:
        signal.signal(signal.SIGUSR2, before[0])
        signal.pthread_sigmask(signal.SIG_SETMASK, before[1])
    kept.wait()
    # The C library keeps signals 32 and 33 to itself.
    assert [int(mask, 16) & ~(3 << 31) for mask in (home / "out").read_text().split()[1::2]] == [0, 0]
    keep("ls /proc/$$/fd").wait()
    assert (home / "out").read_text().split() == ["0", "1", "2"]


def test_the_keeper_imports_nothing_from_the_commands_folder_or_path(keep, home, monkeypatch):
    for name in ("garrison", "msgspec", "select", "sitecustomize"):
        (home / f"{name}.py").write_text("raise SystemExit(9)")
    monkeypatch.setenv("PYTHONPATH", str(home))
    assert keep("true").wait() == CLEAN


def test_a_daemon_is_stopped_and_named(keep, home):
    ending = keep(DAEMON).wait()
    assert ending == Ending(exit_code=0, confirmed=True, stopped=(Straggler(number_in("daemon"), "sleep"),))
    assert system.vitals(number_in("daemon")) is None
    assert ending_of(home / "record0") == ending
    assert [path.name for path in home.glob("record*")] == ["record0"]


def test_one_that_ignores_term_is_killed(keep):
    ending = keep(f"trap '' TERM; {DAEMON}", grace_s=0.1).wait()
    assert (ending.confirmed, programs(ending.stopped), ending.left) == (True, ["sleep"], ())
    assert system.vitals(number_in("daemon")) is None


def test_suspended_ones_still_get_to_stop_politely(keep, home):
    kept = keep(POLITE)
    os.kill(number_in("ready"), signal.SIGSTOP)
    os.kill(kept.pid, signal.SIGSTOP)
    assert kept.poll() is None
    kept.stop()
    kept.stop()
    ending = eventually(kept.poll, PATIENCE_S)
    kept.stop()
    assert (ending.exit_code, ending.confirmed, ending.left) == (None, True, ())
    assert (home / "asked").exists()


def test_a_stop_at_once_is_not_lost(keep):
    kept = keep(["sleep", "600"])
    kept.stop()
    assert eventually(kept.poll, PATIENCE_S / 2).exit_code is None


@pytest.mark.parametrize("each_time", ["pass", "os.setsid()"])
def test_one_that_keeps_forking_is_caught(keep, home, each_time):
    hopper = f"""
import fcntl, os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
lock, end = open("lock", "w"), time.time() + 30
fcntl.flock(lock, fcntl.LOCK_EX)
while time.time() < end and not os.fork():
    {each_time}
os._exit(0)
"""
    ending = keep([sys.executable, "-S", "-c", hopper], grace_s=0.1).wait()
    assert (ending.exit_code, ending.confirmed, ending.left) == (0, True, ())
    assert not is_locked(home / "lock")


def test_stopping_one_leaves_the_others(keep, spawn):
    first, second, bystander = keep(["sleep", "600"]), keep(f"{DAEMON} {POLITE}"), spawn()
    number_in("ready")
    first.stop()
    assert first.wait().confirmed
    assert (second.poll(), bystander.poll()) == (None, None)
    assert system.vitals(number_in("daemon"))


def test_a_server_left_behind_is_named_with_its_port_and_database(keep, home):
    kept = keep(["sh", "-c", '"$@" & until [ -s port ]; do sleep 0.02; done', "sh", sys.executable, "-c", SERVER])
    ending, port = kept.wait(), number_in("port")
    assert [(s.program, s.ports) for s in ending.stopped] == [(Path(sys.executable).resolve().name, (port,))]
    assert (ending.ports, ending.ports_held, ending.databases) == ((port,), (), (str(home / "a.sqlite3"),))


def test_a_port_is_remembered_and_found_held_by_another(keep, home):
    kept = keep(["sh", "-c", '"$@"; echo 1 > closed; exec sleep 600', "sh", sys.executable, "-c", SERVER])
    port = number_in("port")
    await_trail(home / "record0", lambda trail: trail.ports)
    (home / "go").touch()
    number_in("closed")
    with socket.create_server(("127.0.0.1", port)):
        kept.stop()
        assert (kept.wait().ports, kept.wait().ports_held) == ((port,), (port,))


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGHUP, signal.SIGINT])
def test_a_supervisors_death_stops_everything_politely(home, spawn, number):
    code = f"{SUPERVISOR}time.sleep(600)"
    supervisor = spawn(sys.executable, "-c", code, "sh", "-c", f"{DAEMON} {POLITE}", start_new_session=True)
    number_in("ready")
    assert ending_of(home / "record", timeout_s=0) == Ending(exit_code=None, confirmed=False)
    os.killpg(supervisor.pid, number)
    ending = ending_of(home / "record", PATIENCE_S)
    assert (ending.exit_code, ending.confirmed, ending.left) == (None, True, ())
    assert Straggler(number_in("daemon"), "sleep") in ending.stopped
    assert (home / "asked").exists()


def test_a_fork_of_the_supervisor_does_not_keep_the_command_alive(home, spawn):
    code = f"{SUPERVISOR}os.fork(); print(flush=True); sys.stdin.read()"
    supervisor = spawn(sys.executable, "-c", code, "sh", "-c", POLITE, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with supervisor.stdin, supervisor.stdout:
        supervisor.stdout.readline()
        supervisor.kill()
        assert ending_of(home / "record", PATIENCE_S).confirmed


def test_after_a_killed_keeper_what_was_seen_is_ended_unconfirmed(keep, home):
    kept = keep(f"{DAEMON} {POLITE}")
    await_member(home / "record0", number_in("daemon"))
    number_in("ready")
    os.kill(kept.pid, signal.SIGKILL)
    ending = kept.wait()
    assert (ending.exit_code, ending.confirmed, ending.left) == (None, False, ())
    assert (system.vitals(number_in("daemon")), system.vitals(number_in("ready"))) == (None, None)
    assert ending_of(home / "record0") == ending


def test_after_a_killed_keeper_and_supervisor_the_next_process_clears_up(home, spawn):
    supervisor = spawn(sys.executable, "-c", f"{SUPERVISOR}time.sleep(600)", "sh", "-c", f"{DAEMON} {POLITE}")
    await_member(home / "record", number_in("daemon"))
    os.kill(number_in("keeper"), signal.SIGKILL)
    supervisor.kill()
    assert not ending_of(home / "record", PATIENCE_S).confirmed
    assert system.vitals(number_in("daemon")) is None


@pytest.mark.parametrize("stale", ["boot", "start"])
def test_an_old_trail_does_not_end_the_process_that_has_its_pid_now(home, spawn, stale):
    bystander = spawn()
    member = Identity(bystander.pid, "1" if stale == "start" else system.vitals(bystander.pid).start)
    save(trail_path(home / "record"), Trail("another" if stale == "boot" else system.boot(), member, (member,)))
    assert ending_of(home / "record") == Ending(exit_code=None, confirmed=False)
    assert bystander.poll() is None


def test_no_record_or_a_torn_one_confirms_nothing(home):
    (home / "torn").write_text('{"exit_code": 0, "conf')
    assert ending_of(home / "none") == ending_of(home / "torn") == Ending(exit_code=None, confirmed=False)


def test_without_a_subreaper_what_was_sampled_is_ended_unconfirmed(keep, home, monkeypatch):
    *python, code = keeping.module_command("garrison.processes.keeper")
    as_on_macos = code.replace("; from", "; import psutil; sys.platform = 'darwin'; from")
    monkeypatch.setattr(keeping, "module_command", lambda _: [*python, as_on_macos])
    kept = keep("setsid sleep 600 & echo $! > daemon; until [ -e go ]; do sleep 0.02; done")
    await_member(home / "record0", number_in("daemon"))
    (home / "go").touch()
    assert kept.wait() == Ending(exit_code=0, confirmed=False, stopped=(Straggler(number_in("daemon"), "sleep"),))


def test_a_daemon_inside_a_confinement_is_named_and_the_wrappers_are_not(keep, home, level):
    ending = keep(confined(level, Walls((home,)), ["sh", "-c", f"{DAEMON} exit 3"], home)).wait()
    assert (ending.exit_code, ending.confirmed, programs(ending.stopped), ending.left) == (3, True, ["sleep"], ())


def test_a_confined_command_gets_its_grace(keep, home, level):
    kept = keep(confined(level, Walls((home,)), ["sh", "-c", POLITE.replace("'echo", "'sleep 0.2; echo")], home))
    number_in("ready")
    kept.stop()
    assert (kept.wait().confirmed, (home / "asked").exists()) == (True, True)


def test_a_stop_while_the_confinement_is_being_built_is_not_lost(keep, home, level):
    kept = keep(confined(level, Walls((home,)), ["sleep", "600"], home))
    await_trail(home / "record0", lambda trail: trail.members)
    kept.stop()
    ending = eventually(kept.poll, PATIENCE_S / 2)
    assert (ending.exit_code, ending.confirmed, ending.left) == (None, True, ())


def test_a_killed_supervisor_leaves_nothing_inside_a_confinement(home, spawn, level):
    command = confined(level, Walls((home,)), ["sh", "-c", LOCKING], home)
    supervisor = spawn(sys.executable, "-c", f"{SUPERVISOR}time.sleep(600)", *command)
    number_in("ready")
    assert is_locked(home / "lock")
    supervisor.kill()
    ending = ending_of(home / "record", PATIENCE_S)
    assert (ending.confirmed, ending.left, is_locked(home / "lock")) == (True, (), False)


@pytest.mark.parametrize("level", [Level.BUBBLEWRAP, Level.NAMESPACES], indirect=True)
def test_a_killed_keeper_leaves_nothing_inside_a_pid_namespace(keep, home, level):
    kept = keep(confined(level, Walls((home,)), ["sh", "-c", LOCKING], home))
    number_in("ready")
    (wrapper,) = system.children(kept.pid)
    await_member(home / "record0", *system.children(wrapper))
    os.kill(kept.pid, signal.SIGKILL)
    assert (kept.wait().confirmed, is_locked(home / "lock")) == (False, False)


def test_on_a_full_disk_the_command_is_still_cleared_up_and_its_ending_is_unknown(keep, home):
    (home / "record0.tmp").symlink_to("/dev/full")
    ending = keep(DAEMON).wait()
    assert (ending.exit_code, ending.confirmed, (home / "out").read_text()) == (None, False, "")
    assert system.vitals(number_in("daemon")) is None
