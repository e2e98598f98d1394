"""The hook's command line and the launcher, run as a vendor runs them."""

import json
import os
import subprocess
import sys

import pytest

from garrison import __version__

BARE = {"PATH": "/usr/bin:/bin"}


def run(home, command, payload=b"", **variables):
    """Also fails if the payload is not read to its end."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(["/bin/sh", "-c", command], env={**BARE, "HOME": str(home), **variables}, **pipes) as shell:
        shell.stdin.write(payload)
        output, errors = shell.communicate(timeout=60)
    return shell.returncode, output.decode(), errors.decode()


def command_in(path):
    return json.loads(path.read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]


@pytest.fixture
def launcher(machine, home):
    machine.install("codex")
    return home / ".codex/garrison/run"


def forget(launcher, path):
    launcher.write_text(launcher.read_text().replace(path, "/gone"))


@pytest.mark.parametrize(
    "spoil",
    [
        os.remove,
        lambda launcher: launcher.chmod(0o644),
        lambda launcher: forget(launcher, sys.executable),
        lambda launcher: forget(launcher, "/garrison/__main__.py"),
        lambda launcher: forget(launcher, "garrison.__main__"),
    ],
)
def test_whatever_is_missing_the_hook_is_silent(home, launcher, spoil):
    spoil(launcher)
    assert run(home, command_in(home / ".codex/hooks.json"), b" " * (1 << 20)) == (0, "", "")


def test_nothing_is_imported_from_the_agents_folder(machine, home, launcher):
    for name in ("json.py", "garrison/__init__.py", "sitecustomize.py"):
        machine.write(name, "raise SystemExit('imported')")
    code, output, _ = run(home, f"{launcher} --version", PYTHONPATH=str(home))
    assert (code, __version__ in output) == (0, True)


def test_the_state_folder_is_pinned(home, launcher, config):
    assert run(home, command_in(home / ".codex/hooks.json"), b"garbage") == (0, "", "")
    assert "not JSON" in (config.parent / "hook-trouble.jsonl").read_text()


def test_a_moved_garrison_is_found_on_path_but_not_in_the_agents_folder(machine, home, launcher):
    assert run(home, f"{launcher} --check") == (0, "", "")
    forget(launcher, sys.executable)
    machine.write("bin/garrison", '#!/bin/sh\necho "moved $*"\n').chmod(0o755)
    assert run(home, f"{launcher} --check", PATH="bin")[0] == 127
    assert run(home, f"{launcher} --check", PATH=f"{home}/bin") == (0, "", "")
    assert run(home, f"{launcher} hook codex", PATH=f"{home}/bin") == (0, "moved hook codex\n", "")


def test_a_projects_hook_stands_down_for_the_users(machine, home, repo, config):
    trouble = config.parent / "hook-trouble.jsonl"
    machine.install("codex", project=repo)
    command = command_in(repo / ".codex/hooks.json")
    run(home, command, b"garbage")
    machine.install("codex")
    assert run(home, command, b"garbage") == (0, "", "")
    assert len(trouble.read_text().splitlines()) == 1
