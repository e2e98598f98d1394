import json
import os
import subprocess
import sys
from datetime import datetime

import pytest

from garrison import __version__
from tests.support.running import COMMAND, garrison
from tests.support.worlds import T0
from tests.support.writers import SECRET, WRITERS, Claude, Codex

WORLD_FIELDS = {"schema", "now", "weather", "sessions", "alerts"}
SESSION_FIELDS = {
    *("vendor", "id", "name", "parent_id", "host", "pid", "cwd", "worktree", "model", "edited_files", "activity"),
    *("context_tokens", "context_window", "context_stage"),
}


def test_with_no_agents_it_says_where_it_looked(config):
    report = garrison("status").stdout
    assert report.startswith("No agents running")
    for place in ("~/.claude", "~/.codex", "~/.gemini", "~/.vibe", "~/.dsh", "~/.local/share/opencode/opencode.db"):
        assert place in report
    assert f"[homes] in {config}" in " ".join(report.split())


def test_status_puts_the_collision_first(home, repo):
    for agent in (Claude(home, repo), Codex(home, repo)):
        agent.prompt()
        agent.edit(repo / "cart.py", tokens=210_000)
    world = json.loads(garrison("status", "--json").stdout)
    assert world.keys() >= WORLD_FIELDS
    assert world["sessions"][0].keys() >= SESSION_FIELDS
    assert datetime.fromisoformat(world["now"]).tzinfo

    report = garrison("status").stdout
    names = {session["vendor"]: session["name"] for session in world["sessions"]}
    first, second = names["claude"], names["codex"]
    assert report.startswith("3 need you, 2 working")
    assert f"{first} and {second} are editing the same worktree, and both touched cart.py" in report.splitlines()[2]
    assert "210k handoff" in report


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_names_cannot_steer_the_terminal(home, flags):
    folder = home / "[red]:fire:\x1b]0;x\x07\x9b2J\u202e"
    for agent in (Claude(home, folder), Claude(home, folder)):
        agent.branch = agent.model = "[/b]\x1b[2J\n"
        agent.edit(folder / "[link=x]\r.py")
    run = garrison("status", *flags)
    assert run.returncode == 0
    assert all(line.isprintable() for line in run.stdout.split("\n"))
    assert all(text in run.stdout for text in ("[red]:fire:", "[/b]", "[link=x]"))


def test_no_private_text_reaches_any_output_or_file(home, repo, config, monkeypatch):
    monkeypatch.setenv("GARRISON_DEBUG", "1")
    for kind in WRITERS:
        agent = kind(home, repo)
        agent.prompt()
        agent.edit(repo / "HANDOFF.md", tokens=150_000)
        agent.raw(f'{{"type": "user", "timestamp": "{SECRET}", "time": "{SECRET}"\n'.encode())
        agent.call("shell", f"git commit -m {SECRET}")
        agent.fail(500)
    now = datetime.now().astimezone().isoformat()
    runs = [
        garrison(*command, *flag)
        for command in (["status"], ["replay", home, "--at", now])
        for flag in ([], ["--json"])
    ]
    stored = {path.name: path.read_bytes() for path in config.parent.iterdir()}
    assert [len(json.loads(run.stdout)["sessions"]) for run in runs[1::2]] == [6, 6]
    assert stored.keys() >= {"garrison.log", "machine.db"}
    assert SECRET not in "".join(run.stdout + run.stderr for run in runs)
    assert SECRET.encode() not in b"".join(stored.values())


def test_replay_takes_local_time_and_ignores_home_variables(home, repo, monkeypatch):
    Claude(home, repo, start=T0).finish()
    monkeypatch.setenv("TZ", "JST-9")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "elsewhere"))
    world = json.loads(garrison("replay", ".", "--at", "2026-03-01 18:05", "--json").stdout)
    assert (world["now"], len(world["sessions"])) == ("2026-03-01T09:05:00Z", 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["stats"], "No such command"),
        (["replay", "."], "--at"),
        (["replay", ".", "--at", "noon"], "Write it like"),
        (["replay", ".", "--at", "0001-01-01"], "Write it like"),
        (["replay", "missing", "--at", "2026-03-01"], "does not exist"),
        (["--port", "70000"], "garrison up --help"),
        (["alert", "mute", "nope"], "garrison status"),
        (["rename", "nope", "Ada"], "There is no session 'nope'"),
        (["rename", "nope"], "either a NAME or --reset"),
        (["rename", "nope", "Ada", "--reset"], "either a NAME or --reset"),
    ],
)
def test_a_mistake_is_one_line_and_exit_2(arguments, message):
    run = garrison(*arguments)
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (2, "", 1)
    assert message in run.stderr


def test_a_wrong_setting_in_this_repository_is_named(repo):
    (repo / "garrison.toml").write_text("[context]\ngoal = 1\n")
    run = garrison("status", cwd=repo)
    assert run.returncode == 2
    assert f"{repo / 'garrison.toml'}: context.goal" in run.stderr


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_closed_pipe_is_no_error_message(flags):
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run([*COMMAND, "status", *flags], stdout=writer, stderr=subprocess.PIPE).stderr == b""
    os.close(writer)


def test_a_command_loads_no_other_commands_libraries():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "status", "--json"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "msgspec" in loaded
    assert not loaded & {"rich", "starlette", "uvicorn", "websockets"}


def test_version():
    assert __version__ in garrison("--version").stdout
