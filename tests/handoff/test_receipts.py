import sys

import pytest

from garrison.handoff import artifacts
from garrison.handoff.api import Handoffs
from garrison.handoff.receipts import passing_receipt
from garrison.handoff.snapshot import tree_id
from tests.handoff.shop import refusal
from tests.support.running import git, new_repository

# Its result hangs on a file outside the tree.
FLAKY = ["test", "-e", "../weather"]


@pytest.mark.usefixtures("engine")
def test_a_receipt_holds_until_any_edit_and_again_once_that_is_undone(handoffs, shop):
    assert handoffs.check_gate().reason == "No receipt has been recorded."
    receipt = handoffs.run_gate(["true"])
    assert (receipt.command, receipt.exit_code, receipt.tree) == (("true",), 0, tree_id(shop))
    (shop / "ignored.log").write_text("x")
    assert passing_receipt(shop) == receipt
    (shop / "HANDOFF.md").write_text("x")
    assert handoffs.check_gate().reason == "The last receipt is void: HANDOFF.md changed after `true` ran."
    (shop / "HANDOFF.md").unlink()
    assert handoffs.check_gate().passed


@pytest.mark.parametrize(("script", "code"), [("exit 3", 3), ("kill -TERM $$", 143)])
def test_a_failing_run_is_recorded_and_proves_nothing(handoffs, script, code):
    assert handoffs.run_gate(["sh", "-c", script]).exit_code == code
    assert f"failed with exit code {code}" in handoffs.check_gate().reason


def test_a_run_that_changes_the_tree_holds_for_neither_tree(handoffs, shop):
    receipt = handoffs.run_gate(["touch", "made"])
    assert (receipt.exit_code, receipt.passed, receipt.changed) == (0, False, ("made",))
    assert "the tree changed while it ran (made)" in handoffs.check_gate().reason
    (shop / "made").unlink()
    assert not handoffs.check_gate().passed


@pytest.mark.usefixtures("engine")
def test_the_latest_run_of_a_command_decides(handoffs, home):
    for weather in (True, False, True):
        (home / "weather").touch() if weather else (home / "weather").unlink()
        handoffs.run_gate(FLAKY)
        assert handoffs.check_gate().passed is weather


def test_a_failure_of_another_command_is_shown_and_outweighs_nothing(handoffs):
    handoffs.run_gate(["true"])
    handoffs.run_gate(["false"])
    gate = handoffs.check_gate()
    assert (gate.passed, [receipt.exit_code for receipt in gate.receipts]) == (True, [1, 0])
    assert handoffs.check_gate(["true"]).passed
    assert not handoffs.check_gate(["false"]).passed
    assert handoffs.check_gate(["pytest"]).reason == "This tree has no receipt for `pytest`."


def test_it_runs_in_the_folder_given_and_covers_the_whole_worktree(shop):
    receipt = Handoffs(shop / "src").run_gate(["test", "-e", "cache.py"])
    assert (receipt.passed, receipt.directory) == (True, "src")
    (shop / "README.md").write_text("x")
    assert passing_receipt(shop / "src") is None


@pytest.mark.usefixtures("engine")
def test_receipts_are_shared_by_worktrees_and_not_by_repositories(repo, home):
    receipt = Handoffs(repo).run_gate(["true"])
    git(repo, "worktree", "add", home / "linked")
    assert passing_receipt(home / "linked") == receipt
    assert tree_id(new_repository(home / "other")) == receipt.tree
    assert passing_receipt(home / "other") is None


@pytest.mark.usefixtures("engine")
def test_a_live_receipt_keeps_the_end_of_its_debug_log(handoffs, shop, home, monkeypatch):
    monkeypatch.setattr(artifacts, "MAX_BYTES", 14)
    handoffs.run_gate(["true"])
    assert handoffs.check_gate(live=True).reason == "This tree has a passing receipt, but not a live one."
    write = f"open({str(home / 'debug')!r}, 'wb').write(b'old lines\\nhook fired \\xff\\0\\n')"
    receipt = handoffs.run_gate([sys.executable, "-c", write], live_log=home / "debug")
    assert passing_receipt(shop, live=True) == receipt
    assert handoffs.read_artifact(receipt.log).text == "hook fired \ufffd\ufffd\n"


@pytest.mark.parametrize("script", ["true", ": > ../debug", "rm ../debug", "rm ../debug; mkfifo ../debug"])
def test_a_log_that_the_run_did_not_write_makes_no_live_receipt(handoffs, shop, home, script):
    (home / "debug").write_text("from yesterday\n")
    receipt = handoffs.run_gate(["sh", "-c", script], live_log=home / "debug")
    assert (receipt.passed, receipt.live, passing_receipt(shop, live=True)) == (True, False, None)


def test_a_command_that_cannot_start_leaves_no_receipt(handoffs):
    assert "no-such-program cannot be run" in refusal(handoffs.run_gate, ["no-such-program"])
    assert "no command" in refusal(handoffs.run_gate, [])
    assert handoffs.check_gate().receipts == ()
