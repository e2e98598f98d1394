"""`exec` and `distill` as processes: what the command gets, and what its caller sees."""

import json
import os
import pty
import random
import resource
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from garrison.base.saving import locked
from garrison.distill import logs
from tests.distill.outputs import log_id
from tests.support.running import COMMAND, eventually, garrison

NOISE = "for n in range(3000): print('step', n)\n"


def python(script):
    return sys.executable, "-u", "-c", script


@pytest.fixture
def start(spawn):
    """`exec` in a process group of its own, once the command has made the file `ready`."""

    def start(*command, **options):
        process = spawn(*COMMAND, "exec", "--", *command, stdout=subprocess.PIPE, start_new_session=True, **options)
        eventually(Path("ready").exists)
        return process

    return start


@pytest.mark.parametrize("separator", [["--"], []])
def test_arguments_and_stdin_are_the_commands_own(separator):
    arguments = ["", "two words", "--help", "--max-bytes", "--", "$HOME", "*", "é\n", os.fsdecode(b"\xff")]
    script = "import json, sys; print(json.dumps([sys.argv[1:], sys.stdin.read()]))"
    result = garrison("exec", *separator, *python(script), *arguments, input="typed\n")
    assert json.loads(result.stdout) == [arguments, "typed\n"]


@pytest.mark.parametrize("locale", [{}, {"LC_CTYPE": "C"}, {"LANG": "C.UTF-8"}])
def test_the_environment_is_the_commands_own(locale):
    given = {"PATH": os.environ["PATH"], "ODD.NAME": "a=b", **locale}
    assert sorted(garrison("exec", "--", "env", env=given).stdout.splitlines()) == sorted(map("=".join, given.items()))


def test_ignored_and_blocked_signals_and_open_files_are_the_commands_own():
    def as_nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])

    def seen(*wrapper):
        commands = ["grep", "-E", "Sig(Ign|Blk)", "/proc/self/status"], ["ls", "/proc/self/fd"]
        lines = b"".join(subprocess.check_output([*wrapper, *c], preexec_fn=as_nohup) for c in commands).split()
        # glibc's spawn leaves its own two real-time signals ignored.
        return [int(word, 16) & 0x7FFFFFFF if len(word) == 16 else word for word in lines]

    assert seen(*COMMAND, "exec", "--") == seen()


@pytest.mark.parametrize("exit_code", [0, 1, 2, 255, *random.Random(5).sample(range(3, 255), 3)])
def test_the_exit_code_is_kept(exit_code):
    ran = garrison("exec", "--", *python(f"{NOISE}exit({exit_code})"))
    piped = garrison("distill", "--exit-code", exit_code, input="a line\n" * 900)
    for result in (ran, piped):
        assert result.returncode == exit_code
        assert f"exit code {exit_code}. Full output: garrison log {log_id(result.stdout)}" in result.stdout


@pytest.mark.parametrize("exit_code", [256, -9])
def test_an_exit_code_that_is_no_byte_is_still_a_failure(exit_code):
    assert garrison("distill", f"--exit-code={exit_code}", input="").returncode == 1


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSEGV, signal.SIGPIPE])
def test_death_by_a_signal_is_kept(number):
    result = garrison("exec", "--shell", f"ulimit -c 0; seq 3000; kill -{int(number)} $$")
    assert result.returncode == -number
    assert f"FAILED, exit code {128 + number} (killed by {number.name})" in result.stdout


@pytest.mark.parametrize(
    "script",
    [
        "printf 'b\\na\\n' | sort | head -1",
        'true && false || echo "it\'s \\"$((6 * 7))\\"" && exit 3',
        "cat <<'END'\n$HOME 'one' \"two\" `three`\nEND\necho after >&2",
        "yes | head -1; [[ -n x ]] && echo bash",
        "echo relayed > >(cat); wait $!",
        "",
    ],
)
def test_a_script_does_what_it_does_without_garrison(script):
    plain = subprocess.run(["bash", "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    wrapped = garrison("exec", "--shell", script)
    assert (wrapped.returncode, wrapped.stdout, wrapped.stderr) == (plain.returncode, plain.stdout, "")


def test_a_command_that_cannot_start_exits_as_in_a_shell():
    Path("notes").write_text("echo ran with $1\n")
    missing, refused = garrison("exec", "--", "no-such-program"), garrison("exec", "--", "./notes")
    assert (missing.returncode, refused.returncode) == (127, 126)
    assert "'no-such-program': command not found" in missing.stderr
    Path("notes").chmod(0o755)
    assert garrison("exec", "--", "./notes", "no first line").stdout == "ran with no first line\n"


@pytest.mark.parametrize(
    "arguments",
    [
        ["exec"],
        ["exec", "--"],
        ["exec", "--shell", "a", "b"],
        ["exec", "--max-bytes", "0", "--", "true"],
        ["distill", "x"],
    ],
)
def test_bad_usage_is_one_message(arguments):
    result = garrison(*arguments, input="")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)


def test_distill_does_not_wait_on_a_terminal():
    ours, terminal = pty.openpty()
    with open(ours), open(terminal) as stdin:
        assert "Pipe one in" in garrison("distill", stdin=stdin).stderr


def test_a_background_child_is_not_waited_for_and_can_go_on_writing():
    child = "until [ -e go ]; do echo chatter; sleep 0.01; done; seq 100000 && touch survived"
    try:
        assert "started" in garrison("exec", "--shell", f"({child}) & echo started").stdout
    finally:
        Path("go").touch()
    eventually(Path("survived").exists)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_when_stopped_it_first_prints_what_it_has(start, send, number):
    process = start("sh", "-c", "seq 3000; echo 'error: so far'; touch ready; exec sleep 600")
    send(process.pid, number)
    text = process.communicate(timeout=30)[0].decode()
    assert process.returncode == -number
    assert "error: so far" in text
    assert f"FAILED, exit code {128 + number}" in text.splitlines()[-1]


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_command_that_handles_a_signal_gets_it_once_and_decides_for_itself(start, send):
    script = f"""import signal, sys
signal.signal(signal.SIGINT, lambda *_: print('error: interrupted'))
{NOISE}open('ready', 'w'); sys.stdin.read(); print('cleaned up'); exit(7)"""
    process = start(*python(script), stdin=subprocess.PIPE)
    send(process.pid, signal.SIGINT)
    # This is there before the command ends, so a KILL from now on would lose nothing.
    early = b""
    while b"[garrison]" not in early:
        early += os.read(process.stdout.fileno(), 65_536)
    assert b"INTERRUPTED by SIGINT, and still running" in early
    late = process.communicate(timeout=30)[0]
    assert process.returncode == 7
    assert b"cleaned up\n[garrison] FAILED, exit code 7 (after SIGINT)" in late
    assert logs.find_log(log_id(late.decode())).path.read_text().count("interrupted") == 1


def test_a_signal_to_the_group_is_not_passed_on_a_second_time(start):
    """The command has left the group, so whatever it gets was passed on."""
    script = """import os, signal
os.setpgid(0, 0); wanted = {signal.SIGINT, signal.SIGUSR1}; signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print('waiting'); open('ready', 'w'); print(signal.sigwait(wanted).name)"""
    process = start(*python(script))
    os.killpg(process.pid, signal.SIGINT)
    assert os.read(process.stdout.fileno(), 7) == b"waiting"
    os.kill(process.pid, signal.SIGUSR1)
    assert process.communicate(timeout=30)[0] == b"\nSIGUSR1\n"


def test_an_interrupted_pipe_prints_what_it_has(spawn):
    process = spawn(*COMMAND, "distill", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    os.write(process.stdin.fileno(), b"a line\n" * 900 + b"error: so far\n")
    eventually(logs.saved_logs)
    process.terminate()
    assert b"error: so far\n[garrison] FAILED, exit code 143 (interrupted by SIGTERM)" in process.stdout.read()
    assert process.wait() == -signal.SIGTERM


def test_a_reader_that_left_does_not_change_the_exit_code(spawn):
    process = spawn(*COMMAND, "exec", "--shell", "seq 3000; exit 5", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 5)


@pytest.mark.parametrize(
    "before", ["exec >&-", "exec <&- >&- 2>&-", "for n in $(seq 1100); do exec {fd}</dev/null; done"]
)
def test_closed_or_many_descriptors_do_not_change_the_exit_code(before):
    script = f'ulimit -n 2000; {before}; exec "$@" exec --shell "seq 3000; exit 5"'
    assert subprocess.run(["bash", "-c", script, "bash", *COMMAND], capture_output=True, timeout=30).returncode == 5


def test_a_lock_that_is_never_given_up_holds_no_command():
    with locked(logs.make_folder() / "totals.lock"):
        assert log_id(garrison("exec", "--", "seq", 3_000).stdout)


def test_each_signal_prints_what_has_come_since(start):
    script = (
        "trap 'echo error: reloaded' HUP; trap 'echo error: stopping' TERM; touch ready; while :; do sleep 0.01; done"
    )
    process = start("sh", "-c", script)
    try:
        for number, said in ((signal.SIGHUP, b"error: reloaded\n"), (signal.SIGTERM, b"error: stopping\n")):
            # On a busy machine the command may answer only after the report.
            def reported(number=number):
                os.kill(process.pid, number)
                return select.select([process.stdout], [], [], 1)[0] and os.read(process.stdout.fileno(), 4096)

            eventually(lambda said=said, reported=reported: said in (reported() or b""))
    finally:
        os.killpg(process.pid, signal.SIGKILL)


def test_with_no_folder_for_logs_it_runs_and_cites_none(monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("GARRISON_HOME", "file/garrison")
    result = garrison("exec", "--shell", "seq 3000; echo 'error: kept'; exit 3")
    assert (result.returncode, result.stderr) == (3, "")
    assert result.stdout.endswith(
        "kept\n[garrison] FAILED, exit code 3. The full output was not saved (Not a directory).\n"
    )


def test_when_the_disk_fills_it_runs_on_and_leaves_no_half_log():
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    result = garrison("exec", "--shell", "seq 90000; echo 'error: kept'; exit 3", preexec_fn=small_disk)
    assert (result.returncode, result.stderr) == (3, "")
    assert "error: kept\n[garrison] FAILED, exit code 3. The full output was not saved" in result.stdout
    assert logs.saved_logs() == []


def test_a_log_that_was_removed_meanwhile_is_not_cited():
    folder = logs.folder()
    result = garrison("exec", "--shell", f"seq 3000; until rm '{folder}'/*.log 2>/dev/null; do sleep 0.01; done")
    assert "not saved (it was removed meanwhile)" in result.stdout


@pytest.mark.parametrize("arguments", [["exec", "--", "true"], ["exec", "--shell", "true"], ["distill"]])
def test_a_short_run_imports_little_and_writes_nothing(arguments):
    def imported(*arguments):
        command = [sys.executable, "-X", "importtime", *arguments]
        lines = subprocess.run(command, input="", capture_output=True, text=True, check=True).stderr.splitlines()
        return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}

    ours = imported("-m", "garrison", *arguments) - imported("-c", "import runpy, signal, select, errno")
    assert ours <= {"garrison", "atexit", "gc"}
    assert not logs.folder().exists()
