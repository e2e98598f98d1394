"""The shims, the launcher and the runner together, started as the CLIs start them."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from garrison.guard.distilling.shims import shim_text
from garrison.guard.install.launcher import launcher_text
from garrison.vendors.shelling import shell_of
from tests.support.noisy import FAILURE, SYNTAX, TALLY, runs, write_runner
from tests.support.running import eventually, garrison

BASH = shutil.which("bash")
# Claude Code's own has an `eval` too, and many words.
SET_UP = f"source /dev/null 2>/dev/null || true && {{ 'eval' ': make{' word' * 60}'; }} >/dev/null 2>&1 || :"


def executable(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


class Caller:
    """`interpreter` reads Claude Code's prefix, as /bin/sh would. With none, the caller is Codex."""

    def __init__(self, home, interpreter):
        self.home, self.interpreter = home, interpreter
        self.vendor = "claude" if interpreter else "codex"
        folder = home / "it's settings/garrison"
        folder.mkdir(parents=True)
        self.launcher = executable(folder / "run", launcher_text(home, os.environ))
        self.shim = folder / "shim"
        self.runner = write_runner(home)
        self.install()

    def install(self, previous=None):
        executable(self.shim, shim_text(self.vendor, previous and str(previous)))

    def start(self, command, *, guarded=True, variables=(), **options):
        env = {**os.environ, "SHELL": BASH, **dict(variables)}
        quoted = "'{}'".format(command.replace("'", "'\"'\"'"))
        if self.interpreter:
            script = f"{SET_UP} && eval {quoted} && pwd -P >| {self.home}/cwd"
            arguments = [*self.interpreter, self.shim, script] if guarded else [BASH, "-c", script]
        else:
            arguments = [BASH, "-c", f": snapshot\n\nexec '{BASH}' -c {quoted}"]
            env |= {"BASH_ENV": str(self.shim)} if guarded else {}
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen([*options.pop("within", ()), *arguments], env=env, text=True, **streams | options)

    def run(self, command, stdin="", **options):
        process = self.start(command, **options)
        return process.communicate(stdin, timeout=60)[0], process.returncode


@pytest.fixture(params=["dash", "bash --posix", ""], ids=["claude-dash", "claude-bash", "codex"])
def caller(request, home):
    if request.param and not shutil.which(request.param.split()[0]):
        pytest.skip(f"there is no {request.param}")
    return Caller(home, request.param.split())


@pytest.fixture
def claude(home):
    return Caller(home, ["/bin/sh"])


def read_until(process, text):
    seen = ""
    while text not in seen:
        line = process.stdout.readline()
        assert line, seen
        seen += line
    return seen


def test_a_failing_run_is_short_and_keeps_its_failure_exit_code_and_log(caller):
    output, exit_code = caller.run("./pytest")
    assert exit_code == 3
    assert len(output) < 7_600
    assert FAILURE in output
    assert TALLY in output
    (log,) = re.findall(r"FAILED, exit code 3. Full output: garrison log (\w+)\n$", output)
    assert runs(caller.runner) == 1
    assert garrison("log", log, "--raw").stdout == caller.run("./pytest", guarded=False)[0]


def test_shell_syntax_means_what_it_did(caller):
    for command in SYNTAX:
        assert caller.run(command) == caller.run(command, guarded=False), command


@pytest.mark.parametrize("program", ["./pytest do", "eval"], ids=["distilled", "passed"])
def test_stdin_the_environment_and_signal_dispositions_are_the_commands_own(caller, program, monkeypatch):
    monkeypatch.delenv("GARRISON_HOME")
    variables = {"LANG": "C", "word": "mine", "line": "mine", "SHLVL": "1"}
    command = f"""{program} 'cat; env | grep -v "^_=\\|^SHLVL" | sort; yes | head -n 1'"""
    guarded = caller.run(command, "typed\n", variables=variables)
    assert guarded == caller.run(command, "typed\n", variables=variables, guarded=False)
    assert guarded[0].startswith("typed\n")


def test_cd_holds(claude, home):
    (home / "lib").mkdir()
    assert "[garrison] exit code 0" in claude.run("cd lib && ../pytest green")[0]
    assert (home / "cwd").read_text() == f"{home}/lib\n"


def test_python_is_not_started_for_what_is_plainly_not_noisy(caller, home):
    executable(caller.launcher, f"#!/bin/sh\necho asked >> {home}/asked")
    for command in ("echo hello", "git log", "grep -c pytest pytest", "cat Makefile", "python3 -V", "true " * 2000):
        assert caller.run(command) == caller.run(command, guarded=False)
    assert not (home / "asked").exists()
    caller.run("true && git status")
    assert (home / "asked").read_text() == "asked\n"


def test_hooks_and_servers_pass_through_with_their_streams_apart(claude):
    done = subprocess.run([claude.shim, "./pytest; cat; exit 2"], input=b"payload", capture_output=True)
    assert (done.returncode, done.stderr) == (2, f"E   {FAILURE}\n".encode())
    assert done.stdout.count(b"\n") == 4_999
    assert done.stdout.endswith(b"payload")


@pytest.mark.parametrize(
    ("settings", "command", "is_distilled"),
    [
        ('[guard]\ndistill_commands = ["./audit"]', "./audit", True),
        ("guard.distill_commands = [\r\n  'x[y]', # [one]\r\n  'cat big',\r\n]\r\n", "cat big", True),
        ('guard.distill_except = ["pytest"]', "./pytest", False),
        ("guard.distill = false", "./pytest", False),
    ],
)
def test_settings_apply_without_installing_again(caller, config, home, settings, command, is_distilled):
    shutil.copy(caller.runner, home / "audit")
    (home / "big").write_text("a line\n" * 5000)
    config.write_text(settings)
    assert ("[garrison]" in caller.run(command)[0]) is is_distilled


@pytest.mark.parametrize(
    "launcher",
    [None, "exit 0", "exit 127", f"exec {sys.executable} -c 'import nothing_of_the_kind'", "kill -KILL $$", "cat"],
)
def test_without_a_working_garrison_the_command_runs_once_as_usual(caller, launcher):
    executable(caller.launcher, f"#!/bin/sh\n{launcher}") if launcher else caller.launcher.unlink()
    result = caller.run("./pytest do cat; ./pytest", "typed\n")
    assert runs(caller.runner) == 2
    assert result == caller.run("./pytest do cat; ./pytest", "typed\n", guarded=False)


@pytest.mark.parametrize("part", ["Capture", "Narrator", "Narrator.finish"])
def test_a_bug_before_or_after_the_start_costs_only_the_distilling(claude, part):
    code = (
        f"from garrison.guard.distilling import runner; runner.{part} = None; import garrison.__main__ as m; m.main()"
    )
    executable(claude.launcher, f'#!/bin/sh\nexec {sys.executable} -c "{code}" "$@"')
    result = claude.run("./pytest")
    assert runs(claude.runner) == 1
    assert result == claude.run("./pytest", guarded=False)
    assert "a bug in Garrison" in Path(os.environ["GARRISON_HOME"], "hook-trouble.jsonl").read_text()


def test_the_users_own_prefix_or_startup_file_is_still_used(caller, home):
    runs_it = '\nexec bash -c "$1"' if caller.interpreter else ""
    caller.install(executable(home / "the user's own", f"#!/bin/sh\nexport MINE=yes{runs_it}"))
    assert caller.run("echo $MINE") == caller.run("./pytest do 'echo $MINE'") == ("yes\n", 0)
    assert "[garrison] FAILED" in caller.run("./pytest")[0]
    if caller.interpreter:
        assert subprocess.check_output([caller.shim, "echo $MINE"]) == b"yes\n"
    else:
        assert caller.run("unset MINE; bash -c 'echo $MINE'") == ("yes\n", 0)
        caller.install("$HOME/the user's own")
        assert caller.run("echo $MINE") == ("yes\n", 0)


def test_a_prefix_with_options_is_split_as_claude_code_splits_it(claude, home):
    own = executable(home / "my - own", '#!/bin/sh\nexport MINE="$1|$2|$3"\nexec bash -c "$4"')
    claude.install(f"{own} -a $HOME 'b c'")
    assert claude.run("echo $MINE") == claude.run("./pytest do 'echo $MINE'") == (f"-a|{home}|b c\n", 0)
    assert subprocess.check_output([claude.shim, "echo $MINE"], text=True) == f"-a|{home}|b c\n"


def test_a_command_that_looks_like_codexs_outer_shell_keeps_its_pipes_whole(home):
    codex = Caller(home, [])
    command = "cat > start.sh <<END\nexec '/bin/bash' -c run\nEND\nbash -c ./pytest 2>&1 | wc -l"
    assert codex.run(command) == codex.run(command, guarded=False) == ("5000\n", 0)


def test_codexs_file_leaves_nothing_in_the_shell_or_its_children(home):
    codex, command = Caller(home, []), "compgen -v garrison -A function; echo $- ${BASH_ENV-unset} $0 $#"
    assert codex.run(command) == codex.run(command, guarded=False)
    script = executable(home / "script", "#!/bin/bash\nbash -c ./pytest | wc -l")
    assert codex.run(str(script))[0].split()[-1] == "4999"


def test_a_long_run_is_told_as_it_goes_and_still_ends_with_its_failure(claude, home):
    process = claude.start("./pytest until go")
    early = read_until(process, "Still running")
    assert "test_case_2500 PASSED" in early
    assert garrison("log", early.split()[-1], "--raw").stdout.count("PASSED") == 2_500
    (home / "go").touch()
    rest = process.stdout.read()
    assert process.wait() == 3
    assert len(early + rest) < 8_000
    assert FAILURE in rest
    assert TALLY in rest


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_reaches_the_command_once_and_what_it_wrote_is_printed(home, send):
    waits = "trap 'echo heard' TERM; echo begun; touch ready; until [ -e go ]; do sleep 0.02; done 2>&-; exit 5"
    process = Caller(home, []).start(f'./pytest do "{waits}"', start_new_session=True)
    eventually((home / "ready").exists)
    send(process.pid, signal.SIGTERM)
    seen = read_until(process, "heard")
    (home / "go").touch()
    assert (seen + process.stdout.read(), process.wait()) == ("begun\nheard\n", 5)


def test_death_by_a_signal_is_passed_on(home):
    output, exit_code = Caller(home, []).run("./pytest do 'seq 9000; kill -SEGV $$'")
    assert exit_code == -signal.SIGSEGV
    assert "exit code 139 (killed by SIGSEGV)" in output


def test_a_child_left_running_neither_holds_the_call_nor_dies(claude, home):
    child = "(until [ -e go ]; do sleep 0.02; done; echo late; touch lived) & echo started"
    assert claude.run(f"./pytest do '{child}'") == ("started\n", 0)
    (home / "go").touch()
    eventually((home / "lived").exists)


def test_a_terminal_is_left_to_the_command(caller):
    outer, inner = os.openpty()
    assert caller.start("./pytest do '[ -t 1 ]'", stdout=inner).wait() == 0
    os.close(outer), os.close(inner)


@pytest.mark.parametrize("has_scratch", [True, False])
def test_in_a_sandbox_the_log_goes_where_it_can_or_the_agent_is_told(caller, home, has_scratch):
    (scratch := home / "scratch").mkdir()
    bwrap = shutil.which("bwrap") or pytest.skip("there is no bwrap")
    within = [bwrap, "--ro-bind", "/", "/", "--dev", "/dev", *(["--bind", scratch, scratch] * has_scratch)]
    if subprocess.run([*within, "true"]).returncode:
        pytest.skip("namespaces are not allowed")
    output, exit_code = caller.run("./pytest", within=within, variables={"TMPDIR": str(scratch)})
    assert (exit_code, FAILURE in output, len(output) < 8_000) == (3, True, True)
    if has_scratch:
        ((folder, log),) = re.findall(r"GARRISON_HOME=(\S+) garrison log (\w+)", output)
        assert garrison("log", log, "--raw", env={"GARRISON_HOME": folder}).stdout.count("\n") == 5_000
    else:
        assert output.endswith("end the command with `| cat`.\n")


@pytest.mark.parametrize(
    ("argument", "command"),
    [
        ("a && eval pytest < /dev/null && pwd -P >| f", "pytest"),
        ("a && eval 'x && eval '\"'\"'y'\"'\"' && pwd -P >| z' && pwd -P >| f", "x && eval 'y' && pwd -P >| z"),
        ("a && eval 'pytest' < /dev/null '|' wc && pwd -P >| f", None),
        ("a && eval 'pytest && pwd -P >| f", None),
        ("pytest", None),
    ],
)
def test_claudes_command_is_taken_from_its_script(argument, command):
    assert shell_of("claude").command_in(argument) == command
