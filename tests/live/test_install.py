"""The real CLIs, with the files that `garrison install` writes."""

import json
import shutil
from threading import Event

import pytest

from garrison.guard.install import survey
from garrison.rehearsal.model import Hold, Then
from garrison.vendors import IDS
from garrison.vendors.deepseek import dialect as deepseek
from garrison.vendors.script import Run, Say, Use
from tests.live.stage import COMMANDS_ALLOWED, PATIENCE_S
from tests.support.running import garrison

pytestmark = pytest.mark.live

TITLE = "Round the total once"
COMMAND = "printf %s-ran 6007"
SERVER_ALLOWED = {"claude": ("mcp__garrison",), "gemini": ("--allowed-tools", "mcp_garrison_ticket_show")}


def surveyed(stage, vendor):
    return survey([vendor], home=stage.home, environ=stage.environment(vendor), project=stage.project)


def flags_for(vendor):
    return (*COMMANDS_ALLOWED[vendor], *SERVER_ALLOWED.get(vendor, ()))


@pytest.fixture(autouse=True)
def dsh_is_told_of_the_projects_patch(repo, monkeypatch):
    patch = repo / ".dsh/garrison.patch.yml"

    def headless(prompt):
        return ["headless", *(["--patch", patch] if patch.exists() else []), prompt]

    monkeypatch.setattr(deepseek, "DIALECT", deepseek.DIALECT._replace(headless=headless))


def spy_on_hooks(stage, vendor):
    """Has the launcher keep the payloads that it would dispatch. Returns a way to list those of COMMAND."""
    launcher, log = surveyed(stage, vendor)[0].launcher, stage.home / "payloads"
    log.write_text("")
    spy = f'[ "$1" = hook ] && {{ printf "%s\\n" "$(tr -d "\\n")" >> {log}; exit 0; }}\n'
    launcher.write_text(launcher.read_text().replace("if [ -x ", spy + "if [ -x ", 1))
    return lambda: [
        payload["hook_event_name"]
        for payload in map(json.loads, log.read_text().splitlines())
        if COMMAND in json.dumps(payload.get("tool_input")) and "tool" in payload["hook_event_name"].lower()
    ]


def check_all_parts(stage, vendor):
    """A command is dispatched once before and once after, both skills are listed, and the server answers."""
    assert garrison("ticket", "next", "--reserve", TITLE, cwd=stage.project).returncode == 0
    dispatched = spy_on_hooks(stage, vendor)
    # Some CLIs begin while their servers are still starting.
    tries = [Use("garrison", "ticket_show"), Run("sleep 1")] * 15
    steps = [Then(lambda request, step=step: Say() if TITLE in json.dumps(request.body) else step) for step in tries]
    heard = stage.run(vendor, Run(COMMAND), *steps, flags=flags_for(vendor))
    assert "6007-ran" in heard
    assert TITLE in heard, heard[-1500:]
    assert len(dispatched()) == len(set(dispatched())) == 2
    return heard


def lists(heard, skill, description):
    """Codex sends a skill's name and path, and the others its description."""
    return description in heard or f"{skill}/SKILL.md" in heard


@pytest.mark.parametrize("scopes", ["user", "project", "both"])
@pytest.mark.parametrize("vendor", IDS)
def test_hooks_skills_and_server_work(stage, vendor, scopes):
    for flags in {"user": [[]], "project": [["--project"]], "both": [["--project"], []]}[scopes]:
        stage.install(vendor, flags=["--with", "handoff", "--with", "distill", *flags])
    installed = [found for found in surveyed(stage, vendor) if found.parts["hooks"].state == "current"]
    assert [found.trusted for found in installed] == [vendor == "codex" or None] * (2 if scopes == "both" else 1)
    heard = check_all_parts(stage, vendor)
    assert lists(heard, "handoff", "Write HANDOFF.md for a fresh session")
    assert lists(heard, "orchestrate", "Decide whether to split work")
    assert lists(heard, "fresh-sprint", "done by fresh workers")
    assert not lists(heard, "garrison-exec", "cut down to the failures")
    assert "Eight mistakes" not in heard


@pytest.mark.parametrize("vendor", IDS)
def test_settings_work_on_a_machine_without_our_folder(stage, vendor):
    (stage.home / ".dotfiles").mkdir()
    stage.install(vendor, flags=["--with", "handoff", "--project"])
    stage.install(vendor, flags=["--with", "handoff"])
    shutil.rmtree(surveyed(stage, vendor)[0].launcher.parent)
    assert "6007-ran" in stage.run(vendor, Run(COMMAND), flags=flags_for(vendor))


def test_claude_code_goes_on_after_uninstalling_with_the_users_own_prefix(stage, home):
    stage.environment("claude")
    settings, prefix = home / ".claude/settings.json", home / "my-prefix"
    prefix.write_text('#!/bin/sh\nexport PREFIXED=by-the-user\nexec /bin/bash -c "$1"\n')
    prefix.chmod(0o755)
    settings.write_text(
        json.dumps(json.loads(settings.read_text()) | {"env": {"CLAUDE_CODE_SHELL_PREFIX": str(prefix)}})
    )
    original = settings.read_bytes()
    stage.install("claude")
    uninstalled = Event()
    prompt = stage.prompt(Run('echo "first $PREFIXED"'), Hold(uninstalled), Run('echo "second $PREFIXED"'))
    claude = stage.headless("claude", prompt, *COMMANDS_ALLOWED["claude"])
    stage.await_steps(prompt, left=1)
    assert garrison("uninstall", "--yes").returncode == 0
    assert settings.read_bytes() == original
    uninstalled.set()
    assert claude.wait(PATIENCE_S) == 0
    assert "first by-the-user" in stage.heard(prompt)
    assert "second by-the-user" in stage.heard(prompt)


def test_codex_still_trusts_a_hook_that_came_after_ours(stage, home):
    assert garrison("install", "codex", "--yes", env=stage.environment("codex")).returncode == 0
    assert surveyed(stage, "codex")[0].trusted is False
    file = home / ".codex/hooks.json"
    settings = json.loads(file.read_text())
    settings["hooks"]["PreToolUse"].append({"hooks": [{"type": "command", "command": f"cat > {home}/mine-ran"}]})
    file.write_text(json.dumps(settings))
    stage.trust_codex_hooks()
    assert surveyed(stage, "codex")[0].trusted is True
    assert garrison("uninstall", "--yes").returncode == 0
    assert "garrison/run" not in file.read_text()
    stage.run("codex", Run(COMMAND))
    assert COMMAND in (home / "mine-ran").read_text()
