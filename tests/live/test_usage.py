"""What the scripted model has billed the real CLIs is what `garrison usage` counts."""

import json

import pytest

from garrison.vendors.script import Run, Say
from tests.live.stage import COMMANDS_ALLOWED, PATIENCE_S, PROGRAMS
from tests.support.running import garrison

pytestmark = pytest.mark.live

# The flags of each later run. Vibe's third and fourth turns push the first out of its journal.
AGAIN = {
    "claude": [("--continue",), ("--continue", "--fork-session")],
    "gemini": [("--resume", "latest")],
    "vibe": [("-c",)] * 3,
    "opencode": [("-c",), ("-c", "--fork")],
}
SESSIONS = {"claude": 2, "opencode": 2}


@pytest.mark.parametrize("vendor", PROGRAMS)
def test_resumed_and_forked_sessions_are_counted_once(stage, vendor):
    def counted():
        done = garrison("usage", "--by", "session", "--json", env=stage.environment(vendor))
        report = json.loads(done.stdout)
        assert (report["problems"], report["bad_lines"]) == ([], 0)
        return report

    stage.run(vendor, Run("true"), Say(), prompt_tokens=20_000)
    billed = 2 * 20_000
    if vendor != "vibe":
        counted()
    for number, flags in enumerate(AGAIN.get(vendor, ()), 1):
        prompt = stage.prompt(Say(), prompt_tokens=20_000 + number)
        assert stage.headless(vendor, prompt, *COMMANDS_ALLOWED[vendor], *flags).wait(PATIENCE_S) == 0
        billed += 20_000 + number
    if vendor == "codex":
        stage.command("codex", "exec", "resume", "--last", stage.prompt(Say(), prompt_tokens=20_001))
        billed += 20_001
    report = counted()
    total = report["total"]

    assert total["input"] + total["cache_read"] + total["cache_write"] == billed
    assert total["output"] == 10 * (billed // 20_000)
    assert [(row["vendor"], row["project"]) for row in report["rows"]] == [(vendor, str(stage.project))] * SESSIONS.get(
        vendor, 1
    )
