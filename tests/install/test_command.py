"""`garrison install` and `garrison uninstall`, as typed."""

import json
import os
import pty
import re
import shlex
import shutil
from importlib.resources import files
from pathlib import Path

import click
import pytest

from garrison.cli import main
from tests.support.running import garrison

SECRETS = {"token": "sk-first", "hooks": {"Stop": [{"hooks": [{"command": "sk-middle"}]}]}, "env": {"KEY": "sk-last"}}


@pytest.fixture(autouse=True)
def no_agents_on_path(monkeypatch, tmp_path):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))


def test_it_installs_for_those_found_and_keeps_a_backup(machine, home, config):
    path = machine.write(".codex/hooks.json", "{ }")
    before = machine.files()
    done = json.loads(garrison("install", "--yes", "--json").stdout)
    assert (done["vendors"], done["applied"]) == (["codex"], True)
    assert "Hooks need review" in done["steps"][0]["text"]
    copy = Path(done["backup"], path.relative_to("/"))
    assert (copy.read_text(), copy.stat().st_mode & 0o777) == ("{ }", 0o600)
    assert garrison("install").stdout.startswith("Nothing to change")
    shutil.rmtree(config.parent)
    assert json.loads(garrison("uninstall", "--yes", "--json").stdout)["applied"]
    assert machine.files() == before


@pytest.mark.parametrize(("flags", "code", "words"), [(["--dry-run", "--yes"], 0, ""), ([], 2, "Add --yes")])
def test_without_consent_it_only_shows(machine, flags, code, words):
    done = garrison("install", "claude", *flags, input="y\n")
    assert (done.returncode, machine.files()) == (code, {})
    assert '+    "PreToolUse": [' in done.stdout
    assert "Nothing was changed" in done.stdout + done.stderr
    assert words in done.stderr


@pytest.mark.parametrize(("answer", "code"), [(b"y\n", 0), (b"\n", 1)])
def test_it_asks_at_a_terminal(machine, answer, code):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    done = garrison("install", "gemini", stdin=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, bool(machine.files())) == (code, not code)


@pytest.mark.parametrize("indent", [None, 2])
def test_the_diff_shows_no_secret(machine, indent):
    machine.write(".claude/settings.json", json.dumps(SECRETS, indent=indent))
    for command in (["install", "--dry-run", "--json"], ["install", "--yes"], ["uninstall", "--yes"]):
        shown = garrison(*command).stdout
        assert "hook claude" in shown
        assert "sk-" not in shown


def test_a_project_is_its_repositorys_root(machine, home, repo):
    (repo / "src").mkdir()
    assert garrison("install", "gemini", "--project", "--yes", cwd=repo / "src").returncode == 0
    assert (repo / ".gemini/settings.json").exists()
    assert garrison("uninstall", "-d", repo, "--yes").returncode == 0
    assert machine.files() == {}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [([], "No agent was found"), (["cursor"], "cursor"), (["vibe", "--project"], "is your home"), (["-d", "no"], "no")],
)
def test_mistakes(arguments, words):
    done = garrison("install", "--yes", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


@pytest.mark.parametrize("skill", ["handoff", "orchestrate", "fresh-sprint", "garrison-exec"])
def test_the_skills_name_only_real_commands_and_options(skill):
    text = (files("garrison.guard.install") / f"texts/{skill}.md").read_text()
    lines = re.findall(r"(?:`|^ *)garrison ([^`\n#]+)", text, re.MULTILINE)
    assert lines

    for words in (shlex.split(line.partition(" -- ")[0]) for line in lines):
        command = main.garrison
        while isinstance(command, click.Group):
            command = command.commands[words.pop(0)]
        assert {word for word in words if word.startswith("--")} <= {name for p in command.params for name in p.opts}
