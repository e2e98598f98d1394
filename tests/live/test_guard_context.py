"""The context note and the handoff's pointer, in the real CLIs."""

import shlex

import pytest

from garrison.vendors import IDS
from garrison.vendors.script import Run, Write
from tests.support.running import COMMAND

pytestmark = pytest.mark.live

NOTE = "bring your handoff up to date"
POINTER = "no session has picked it up"
SECRET = "text-of-the-handoff-7d1e"


@pytest.mark.parametrize("vendor", IDS)
def test_a_full_session_is_told_once_and_the_next_is_pointed_to_its_handoff(stage, repo, vendor):
    (repo / "garrison.toml").write_text("context.handoff_goal_tokens = 40000\n")
    stage.install(vendor)
    work = [Run(f"echo step {number}") for number in range(3)]
    # The others may run commands in a sandbox that keeps them out of the home.
    by_command = Run(shlex.join([*COMMAND, "handoff", "write", "--goal", SECRET]))
    hands_off = by_command if vendor in ("claude", "gemini") else Write(repo / "HANDOFF.md", f"{SECRET}\n")

    first = stage.run(vendor, *work, hands_off, prompt_tokens=35_000)
    assert first.count(NOTE) == 1
    assert "35,000 tokens, near the handoff goal of 40,000" in first
    assert POINTER not in first
    stage.session(vendor=vendor, context_tokens=35_000, context_goal=40_000, context_stage="handoff")

    second = stage.run(vendor, *work[:2])
    assert second.count(POINTER) == 1
    assert "fresh: no tracked file has changed since" in second
    assert SECRET not in second
    assert NOTE not in second


@pytest.mark.parametrize("vendor", ["claude", "codex"])
def test_the_person_sees_the_warning(stage, repo, vendor):
    (repo / "garrison.toml").write_text("context.handoff_goal_tokens = 40000\n")
    stage.install(vendor)
    terminal = stage.terminal(
        vendor, stage.prompt(Run("sleep 1"), prompt_tokens=45_000), *(["--no-daemon"] if vendor == "codex" else [])
    )
    stage.await_screen(terminal, "Garrison: context rot")
