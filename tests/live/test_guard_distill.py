"""Distilling in the real CLIs, set up by the real `garrison install`."""

import json
import os
import re
import shlex
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from garrison.rehearsal.model import Hold, Then
from garrison.vendors.script import Run, Say, Tool, Use
from tests.live.stage import PATIENCE_S
from tests.support import mcp_server
from tests.support.noisy import FAILURE, SYNTAX, TALLY, runs, write_runner
from tests.support.running import eventually

pytestmark = pytest.mark.live

FOOTER = "[garrison] FAILED, exit code 3"
# How each CLI itself gives the exit code.
EXIT_CODES = {"claude": "Exit code 3", "codex": '"exit_code":3', "gemini": "Exit Code: 3", "deepseek": "[exit code: 3]"}


@pytest.fixture(autouse=True)
def runner(stage, repo):
    # OpenCode drops what it has not yet read when a command exits, with or without Garrison.
    stage.environment("opencode")["COPIED_TO"] = str(stage.home / ".local/share/opencode/tool-output")
    return write_runner(repo)


def tool_results(value):
    """What the model was given for each call, in any of the wire formats."""
    if isinstance(value, list):
        return [result for item in value for result in tool_results(item)]
    if not isinstance(value, dict):
        return []
    if "functionResponse" in value:
        return ["".join(value["functionResponse"]["response"].values())]
    if value.get("type") in ("tool_result", "custom_tool_call_output") or value.get("role") == "tool":
        said = value.get("content", value.get("output"))
        return [said if isinstance(said, str) else "".join(part.get("text", "") for part in said)]
    return tool_results(list(value.values()))


class Listener:
    """A last step that keeps the results of those before it."""

    def __init__(self):
        self.results = None
        self.step = Then(self._keep)

    def _keep(self, request):
        self.results = tool_results(request.body)
        return Say()


def play(stage, vendor, *steps, flags=()):
    listener = Listener()
    stage.run(vendor, *(Run(step) if isinstance(step, str) else step for step in steps), listener.step, flags=flags)
    assert len(listener.results) == len(steps)
    return listener.results


def change_json(path, **sections):
    path.write_text(json.dumps(json.loads(path.read_text()) | sections))


def configure(stage, vendor, **sections):
    stage.environment(vendor)
    name = ".config/opencode/opencode.json" if vendor == "opencode" else f".{vendor}/settings.json"
    change_json(stage.home / name, **sections)


def assert_distilled(vendor, result):
    assert len(result.encode()) < 8_000
    for part in (FAILURE, TALLY, FOOTER, EXIT_CODES.get(vendor, "")):
        assert part in result


def essence(vendor, result):
    if vendor != "codex":
        return result
    told = json.loads(result[result.index("{") :])
    return told["output"], told["exit_code"]


@pytest.mark.parametrize("vendor", ["claude", "codex", "gemini", "vibe", "opencode", "deepseek"])
def test_a_failing_run_of_5000_lines_reaches_the_model_short_and_what_it_asked_to_read_whole(stage, runner, vendor):
    (stage.project / "notes").write_text("".join(f"note {n}\n" for n in range(600)))
    stage.install(vendor)
    failing, green, read = play(stage, vendor, "./pytest", "./pytest green", "cat notes")
    assert_distilled(vendor, failing)
    assert "[garrison] exit code 0" in green
    assert (len(green) < 8_000, read.count("note "), runs(runner)) == (True, 600, 2)
    # The command that the footer gives works for the agent, also from inside a sandbox.
    (show,) = re.findall(r"Full output: ((?:GARRISON_HOME=\S+ )?garrison log \w+)", failing)
    path = f"{Path(sys.executable).parent}:{os.defpath}"
    shown = subprocess.check_output(f"{show} --raw", shell=True, env=stage.environment(vendor) | {"PATH": path})
    assert shown.count(b"PASSED") == 4_997


def allow_pytest_and_deny_make(stage, vendor):
    """Returns the flags under which nothing else may run."""
    stage.environment(vendor)
    if vendor == "claude":
        configure(stage, vendor, permissions={"allow": ["Bash(./pytest:*)"], "deny": ["Bash(./make:*)"]})
        return "--permission-mode", "default"
    if vendor == "opencode":
        configure(stage, vendor, permission={"bash": {"*": "deny", "./pytest *": "allow"}})
        return ("--print-logs",)
    if vendor == "gemini":
        rule = '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "{}"\ndecision = "{}"\npriority = 100\n'
        (policy := stage.home / "policy.toml").write_text(
            rule.format("./pytest", "allow") + rule.format("./make", "deny")
        )
        return "--policy", str(policy)
    rule = 'prefix_rule(pattern=["{}"], decision="{}")\n'
    (stage.home / ".codex/rules").mkdir()
    (stage.home / ".codex/rules/own.rules").write_text(
        rule.format("./pytest", "allow") + rule.format("./make", "forbidden")
    )
    return "-s", "read-only"


@pytest.mark.parametrize("vendor", ["claude", "codex", "gemini", "opencode"])
def test_permissions_neither_widen_nor_narrow(stage, runner, vendor):
    for name in ("make", "mypy"):
        (stage.project / name).symlink_to(runner)
    flags = allow_pytest_and_deny_make(stage, vendor)
    stage.install(vendor)
    allowed, denied, unlisted = play(stage, vendor, "./pytest all", "./make test", "./mypy src", flags=flags)
    assert_distilled(vendor, allowed)
    assert FAILURE not in denied
    # Each run leaves a file, which in Codex only the allowed one may write.
    assert [path.name for path in stage.project.glob("*.runs")] == ["pytest.runs"]
    if vendor == "codex":
        assert_distilled(vendor, unlisted)
        assert "not saved" in unlisted
    else:
        assert FAILURE not in unlisted


@pytest.mark.parametrize("vendor", ["claude", "codex"])
def test_commands_behave_the_same_before_garrison_with_it_and_once_it_is_deleted(stage, vendor):
    def observe(*more):
        results = play(stage, vendor, *SYNTAX, *more)
        return [essence(vendor, result) for result in results[: len(SYNTAX)]], *results[len(SYNTAX) :]

    (before,) = observe()
    assert "<g && eval h>" in str(before)
    stage.install(vendor)
    during, failing = observe("./pytest")
    assert_distilled(vendor, failing)
    launcher = stage.home / f".{vendor}/garrison/run"
    launcher.write_text(launcher.read_text().replace(sys.executable, "/deleted/python"))
    after, failing = observe("./pytest")
    assert before == during == after
    assert "test_case_1 PASSED" in failing
    assert "[garrison]" not in failing


def test_claude_keeps_cd_and_the_users_prefix_hooks_and_servers(stage):
    (stage.project / "lib").mkdir()
    seen, prefix = stage.home / "seen", stage.home / "own prefix"
    prefix.write_text(f'#!/bin/sh\nprintf "%s\\n" "$1" >> {seen}\nexec bash -c "$1"\n')
    prefix.chmod(0o755)
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]}
    configure(stage, "claude", env={"CLAUDE_CODE_SHELL_PREFIX": str(prefix)}, hooks=hooks)
    stage.command("claude", "mcp", "add", "stock", "--", sys.executable, mcp_server.__file__)
    stage.install("claude")
    steps = "cd lib && ../pytest green", "pwd", "../pytest", Use("stock", "count")
    green, place, failing, count = play(stage, "claude", *steps, flags=("--allowedTools", "Bash,mcp__stock"))
    assert "[garrison] exit code 0" in green
    assert place.startswith(f"{stage.project}/lib")
    assert_distilled("claude", failing)
    assert "seven" in count
    assert (stage.project / "hooked").exists()
    for part in ("../pytest green", "eval pwd", "touch hooked", mcp_server.__file__):
        assert part in seen.read_text()


def test_claude_gives_the_users_prefix_the_same_options_with_garrison_as_without(stage):
    prefix = stage.home / "my - prefix"
    prefix.write_text('#!/bin/sh\nexport MINE="$1|$2"\nexec bash -c "$3"\n')
    prefix.chmod(0o755)
    configure(stage, "claude", env={"CLAUDE_CODE_SHELL_PREFIX": f"{prefix} -a 'b c'"})
    before = play(stage, "claude", "printenv MINE")
    stage.install("claude")
    assert play(stage, "claude", "printenv MINE") == before == ["-a|b c"]


def test_codex_still_reads_the_users_own_startup_file(stage):
    stage.environment("codex")
    (own := stage.home / "own.sh").write_text("export MINE=yes\ngreet() { echo hello; }\n")
    with (stage.home / ".codex/config.toml").open("a") as config:
        config.write(f"\n[shell_environment_policy]\nset = {{ BASH_ENV = {json.dumps(str(own))} }}\n")
    stage.install("codex")
    plain, noisy, failing = play(stage, "codex", "greet", f"./pytest do {shlex.quote('echo $MINE')}", "./pytest")
    assert (essence("codex", plain), essence("codex", noisy)) == (("hello\n", 0), ("yes\n", 0))
    assert_distilled("codex", failing)


def test_a_background_call_in_claude_streams_and_ends_with_its_failure(stage):
    stage.install("claude")
    started, release = Listener(), threading.Event()
    call = Tool("Bash", {"command": "./pytest until go", "run_in_background": True})
    prompt = stage.prompt(call, Then(lambda request: started.step.choose(request) and Run("true")), Hold(release))
    stage.headless("claude", prompt, "--allowedTools", "Bash")
    (output,) = map(Path, set(re.findall(r"/\S+\.output", eventually(lambda: started.results, PATIENCE_S)[0])))
    eventually(lambda: "test_case_2500 PASSED" in output.read_text(), PATIENCE_S)
    (stage.project / "go").touch()
    eventually(lambda: FOOTER in output.read_text(), PATIENCE_S)
    assert FAILURE in output.read_text()


def test_claude_sees_how_a_slow_run_ended_and_how_far_one_got_that_it_killed(stage):
    stage.environment("claude")["CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"] = "1"
    stage.install("claude")
    slow = Run("./pytest do './pytest green; sleep 4; ./pytest'")
    killed = Tool("Bash", {"command": "./pytest until never", "timeout": 6_000})
    ended, cut_off = play(stage, "claude", slow, killed)
    assert "Still running" in ended
    assert_distilled("claude", ended)
    assert "test_case_2500 PASSED" in cut_off
    assert "garrison log" in cut_off
