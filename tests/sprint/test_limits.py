"""The budget, a usage limit, and what a worker is kept from."""

import json
import os
import sys

import pytest

from garrison.handoff.api import Handoffs
from tests.sprint.conftest import names


def spending(**usage):
    return f"fix(); emit(usage={usage}); (desk / 'richer').exists() or time.sleep(600); report()"


@pytest.mark.parametrize(
    ("measure", "limit", "usage", "words"),
    [
        ("tool_calls", 10, {"tool_calls": 11}, "11 of 10 tool calls"),
        ("tokens", 1000, {"tokens": 5000}, "5,000 of 1,000 tokens"),
        ("command_minutes", 10, {"command_seconds": 900}, "of 10 command minutes"),
    ],
)
def test_a_blown_budget_stops_the_worker_and_keeps_its_edits(shop, measure, limit, usage, words):
    account = shop.run(writer=spending(**usage), budget={measure: limit}, code=1)
    (worker,) = account["workers"]

    assert (account["state"], worker["state"], shop.processes()) == ("over_budget", "stopped", [])
    assert words in account["reason"]
    assert os.path.exists(f"{account['worktrees']['writer']}/tests/test_discount.py")
    assert Handoffs(shop.root).assignment(worker["assignment"]).state == "superseded"

    (shop.desk / "richer").touch()
    assert names(shop.json("resume", code=1)) == ["writer"]
    assert shop.json("resume", f"--{measure.replace('_', '-')}", limit * 100)["verified"]


@pytest.mark.parametrize(("measure", "test"), [("minutes", "true"), ("command_minutes", "sleep 600")])
def test_time_is_enforced_on_whoever_reports_nothing(shop, measure, test):
    account = shop.run(writer="time.sleep(600)", test=test, waive_copy_proof="No tests", budget={measure: 0.04}, code=1)

    assert (account["state"], shop.processes()) == ("over_budget", [])
    assert f"of 0.04 {measure.replace('_', ' ')}" in account["reason"]


def test_research_has_to_leave_the_reserve(shop):
    two = [{"question": "Where is it lost?"}, {"question": "Why is that not tested?"}]
    researcher = "emit(usage={'tokens': 250}); time.sleep(600)"
    account = shop.run(researcher=researcher, research=two, budget={"tokens": 1000}, code=1)

    assert "500 of 1,000 tokens are spent, and researchers must stop at 400" in account["reason"]


def test_retries_and_reviewers_draw_on_the_same_budget(shop):
    account = shop.run(
        writer="(fix if again else add_test)(); report(usage={'tool_calls': 4})",
        reviewer="report(usage={'tool_calls': 4})",
        budget={"tool_calls": 10},
        code=1,
    )

    assert (account["state"], account["branch"]) == ("over_budget", None)
    assert account["budget"]["tool_calls"]["spent"] == 12


def test_usage_that_is_not_reported_is_unknown(shop):
    account = shop.run(writer="fix(); report(usage={'tokens': 700})")
    text = shop.cli("report").stdout

    assert account["budget"]["tokens"] == {"limit": 1e7, "spent": None, "at_least": 700, "unreported_by": ["reviewer"]}
    assert account["single_session"]["estimated_tokens"] is None
    assert "unknown, at least 700, of 10,000,000 tokens" in text
    assert "The tokens of reviewer: not reported" in text


def test_the_estimate_for_one_session_carries_what_earlier_workers_added(shop):
    requests = "emit(usage={'context_tokens': 100}); emit(usage={'context_tokens': 400, 'tokens': 520}); report()"
    shop.run(writer=f"fix(); {requests}", reviewer=requests)

    assert f"Estimate for one long session: {2 * 520 + 2 * 300:,} tokens" in shop.cli("report").stdout


def test_a_usage_limit_pauses_it_and_costs_no_repair(shop):
    writer = "add_test(); (fix(), report()) if (desk / 'later').exists() else emit(limit='Resets at five')"
    paused = shop.run(writer=writer, repairs=0, code=1)
    (shop.desk / "later").touch()

    assert (paused["state"], paused["tasks"][0]["objections"]) == ("paused", [])
    assert "usage limit: Resets at five" in paused["reason"]
    assert shop.json("resume")["verified"]


def test_a_worker_gets_its_own_variables_and_none_of_a_parent_session(shop, monkeypatch):
    for name in ("CLAUDE_CODE_SESSION_ID", "CLAUDECODE", "CODEX_THREAD_ID", "GIT_INDEX_FILE", "ANTHROPIC_BASE_URL"):
        monkeypatch.setenv(name, "inherited")
    account = shop.run(writer="fix(); (desk / 'env').write_text(json.dumps(dict(os.environ))); report()")
    environ, worker = json.loads((shop.desk / "env").read_text()), account["workers"][0]

    assert [name for name, value in environ.items() if value == "inherited"] == ["ANTHROPIC_BASE_URL"]
    assert (environ["GARRISON_ROLE"], environ["GARRISON_ASSIGNMENT"]) == ("writer", worker["assignment"])
    assert environ["TMPDIR"] == worker["scratch"]


@pytest.mark.parametrize("words", ["handoff submit $GARRISON_ASSIGNMENT -", "sprint run {plan}"])
def test_a_worker_cannot_store_its_own_report_or_start_a_sprint(shop, words):
    command = f"{sys.executable} -m garrison {words.format(plan=shop.plan(name='inner'))}"
    writer = f"""
        fix()
        done = subprocess.run({command!r}, shell=True, input='{{"status": "complete", "summary": "Mine"}}',
                              text=True, capture_output=True)
        report(summary=done.stderr)
    """
    account = shop.run(writer=writer)

    assert "does not write to the ledger" in shop.summary(account["workers"][0])
    assert len(shop.json("status")["sprints"]) == 1
