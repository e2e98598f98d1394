import json
import time
from datetime import datetime

import pytest

from garrison.vendors.script import Delegate, Run, Tool
from tests.live.stage import PATIENCE_S
from tests.support.running import eventually, garrison

pytestmark = pytest.mark.live


@pytest.fixture
def headers(stage, monkeypatch):
    """What the scripted model adds to its replies from now on."""
    added, answer = {}, stage.model.answer

    def with_headers(request):
        status, response = answer(request)
        return status, response._replace(headers={name: str(value) for name, value in added.items()})

    monkeypatch.setattr(stage.model, "answer", with_headers)
    return added


def codex_window(name, percent, minutes, resets_at):
    return {f"x-{name}-used-percent": percent, f"x-{name}-window-minutes": minutes, f"x-{name}-reset-at": resets_at}


def claude_window(name, fraction, resets_at):
    prefix = f"anthropic-ratelimit-unified-{name}"
    return {f"{prefix}-utilization": fraction, f"{prefix}-reset": resets_at}


def seconds(moment):
    return datetime.fromisoformat(moment).timestamp()


def figures(world):
    quotas = world["quotas"]
    return [(q["vendor"], q["limit"], q["window_minutes"], q["used_percent"], seconds(q["resets_at"])) for q in quotas]


def await_figures(stage, *expected):
    eventually(lambda: figures(stage.world()) == list(expected), PATIENCE_S, lambda: stage.world()["quotas"])


def status():
    return json.loads(garrison("status", "--json").stdout)


def test_codex_reports_the_quota_in_its_replies_headers(stage, headers):
    soon, later = int(time.time()) + 3600, int(time.time()) + 300_000
    headers |= codex_window("codex-primary", 12.5, 300, soon) | codex_window("codex-secondary", 40, 10_080, later)
    stage.run("codex", Delegate(stage.prompt()), Tool("wait_agent", {"timeout_ms": 60_000}))
    main = [("codex", None, 300, 12.5, soon), ("codex", None, 10_080, 40, later)]
    await_figures(stage, *main)
    read_at = status()["quotas"][0]["read_at"]

    # Neither a resumed thread that hears no figures nor another limit makes that reading any younger.
    headers.clear()
    stage.command("codex", "exec", "resume", "--last", stage.prompt(Run("true")))
    headers |= codex_window("codex-other-primary", 77, 60, soon)
    stage.run("codex")
    await_figures(stage, *main, ("codex", "codex_other", 60, 77, soon))
    assert figures(status()) == figures(stage.world())
    assert status()["quotas"][0]["read_at"] == read_at


def test_claude_shows_the_users_status_line_and_its_quota_is_recorded(stage, headers, home):
    environment = stage.environment("claude")
    # With an API key it reports no quota.
    environment["CLAUDE_CODE_OAUTH_TOKEN"] = environment.pop("ANTHROPIC_API_KEY")
    settings = home / ".claude/settings.json"
    mine = {"type": "command", "command": 'cat >~/input; echo "mine $(cat ~/word)"', "refreshInterval": 1}
    settings.write_text(before := json.dumps(json.loads(settings.read_text()) | {"statusLine": mine}))
    (home / "word").write_text("first")
    stage.install("claude", flags=["--with", "quota"])
    soon, later = int(time.time()) + 3600, int(time.time()) + 300_000
    headers |= {"anthropic-ratelimit-unified-status": "allowed"}
    headers |= claude_window("5h", 0.29, soon) | claude_window("7d", 0.5, later)
    idle = stage.terminal("claude", stage.prompt())
    stage.await_screen(idle, "mine first")
    await_figures(stage, ("claude", None, 300, 29, soon), ("claude", None, 10_080, 50, later))
    eventually(lambda: '"used_percentage":29' in (home / "input").read_text())

    headers |= claude_window("5h", 0.31, soon)
    stage.terminal("claude", stage.prompt())
    newer = [("claude", None, 300, 31, soon), ("claude", None, 10_080, 50, later)]
    await_figures(stage, *newer)
    reading = status()["quotas"]

    # Both go on redrawing, the first with its old figures.
    (home / "word").write_text("second")
    stage.await_screen(idle, "mine second")
    assert status()["quotas"] == reading
    assert "on, last reading" in garrison("doctor", "claude", env=environment).stdout

    (home / ".claude/garrison/run").unlink()
    (home / "word").write_text("third")
    stage.await_screen(idle, "mine third")
    assert garrison("uninstall", "--yes", env=environment).returncode == 0
    assert settings.read_text() == before
