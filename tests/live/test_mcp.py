"""The real Claude Code, as a client of `garrison mcp`."""

import json
import os
from threading import Event

import pytest

from garrison.handoff.api import Handoffs
from garrison.rehearsal.model import Hold, Then
from garrison.vendors.claude.dialect import UseWith
from garrison.vendors.script import Say, texts
from tests.live.stage import PATIENCE_S
from tests.mcp.samples import BRIEF, REPORT, assignment_in
from tests.support.running import COMMAND, eventually

pytestmark = pytest.mark.live


def tool_results(request):
    """What Claude Code has told its model of each call."""
    blocks = (block for m in request.body["messages"] if isinstance(m["content"], list) for block in m["content"])
    return [(b.get("is_error", False), texts(b["content"])[0]) for b in blocks if b["type"] == "tool_result"]


def use(tool, arguments):
    """A call whose arguments come from the results so far, as a model's would."""
    return Then(lambda request: UseWith("garrison", tool, arguments([text for _, text in tool_results(request)])))


def marker_in(text):
    return next(line for line in text.splitlines() if line.startswith("ROLE_DONE"))


def test_claude_code_completes_brief_report_and_accept(stage, repo, home):
    (repo / "cache.py").write_text("def key(page, locale):\n    return page\n")
    state = f"GARRISON_HOME={os.environ['GARRISON_HOME']}"
    stage.command("claude", "mcp", "add", "garrison", "-e", state, "--", *COMMAND, "mcp")
    seen = []

    def finish(request):
        seen.extend(tool_results(request))
        return Say()

    connected = Event()
    prompt = stage.prompt(
        Hold(connected),
        use("handoff_brief", lambda _: {"brief": BRIEF}),
        use("handoff_accept", lambda said: {"assignment": assignment_in(said[0])}),
        use("handoff_submit", lambda said: {"assignment": assignment_in(said[0]), "report": REPORT}),
        use("handoff_marker", lambda said: {"assignment": assignment_in(said[0]), "message": marker_in(said[2])}),
        use("handoff_accept", lambda said: {"assignment": assignment_in(said[0])}),
        use("fleet_status", lambda _: {}),
        Then(finish),
    )
    claude = stage.headless("claude", prompt, "--allowedTools", "mcp__garrison")

    def has_connected():
        logs = home.glob(".cache/claude-cli-nodejs/*/mcp-logs-garrison/*")
        return any("Successfully connected" in log.read_text() for log in logs)

    eventually(has_connected, PATIENCE_S)
    connected.set()
    assert claude.wait(PATIENCE_S) == 0

    assert [failed for failed, _ in seen] == [False] * 6, json.dumps(seen)
    brief, early, _, marker, digest, fleet = (text for _, text in seen)
    assert "PENDING" in early
    assert marker.startswith("VALID")
    assert digest.startswith("COMPLETE")
    assert "cache.py:2: return page" in digest
    assert f"in {repo}" in fleet
    assert Handoffs(repo).assignment(assignment_in(brief)).verdict == "COMPLETE"
