"""Completion, in each of the real shells."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

from garrison.cli.help import walk
from garrison.cli.main import garrison
from tests.support.running import TOOLS, require
from tests.support.tmux import Tmux

SHELLS = TOOLS / "shells/bin"


@pytest.fixture(autouse=True)
def garrison_on_path(home, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def test_every_command_completes_its_flags_before_its_arguments_are_typed():
    completer = ShellComplete(garrison, {}, "garrison", "_GARRISON_COMPLETE")
    for words, command in walk(garrison):
        if not words:
            continue
        flags = {flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")}
        assert {item.value for item in completer.get_completions(list(words), "--")} == {*flags, "--help"}


def test_completion_in_bash():
    if subprocess.run(["bash", "-c", "((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404))"]).returncode:
        pytest.skip("completion needs bash 4.4, and macOS comes with 3.2")
    script = """
        eval "$(garrison completion bash)"
        read -r _ _ _ _ function _ < <(complete -p garrison)
        tab() { COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY=(); $function garrison; echo "${COMPREPLY[*]}"; }
        tab garrison do
        tab garrison handoff a
        tab garrison install c
        tab garrison exec --m
    """
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["dochistory doctor", "accept", "claude codex", "--max-bytes"], done.stderr


def test_completion_in_fish():
    script = """
        garrison completion fish | source
        for line in do "handoff a" "install c" "exec --m"
            echo (complete --do-complete "garrison $line" | cut -f 1)
        end
    """
    done = subprocess.run([require(SHELLS / "fish"), "--no-config", "-c", script], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["dochistory doctor", "accept", "claude codex", "--max-bytes"], done.stderr


def test_completion_in_zsh(home):
    """It completes only on a terminal."""
    (home / ".zshrc").write_text('autoload compinit; compinit -u\neval "$(garrison completion zsh)"\nPS1="ready "\n')
    with Tmux(home / "tmux") as tmux:
        pane = tmux.open(require(SHELLS / "zsh"), "--no-globalrcs")
        tmux.wait_for(pane, "ready")
        for typed, shown in (("doc", ("dochistory", "doctor")), ("handoff a", ("accept",)), ("exec --m", ("-bytes",))):
            tmux.press(pane, "C-u", f"garrison {typed}", "Tab")
            tmux.wait_for(pane, *shown)
