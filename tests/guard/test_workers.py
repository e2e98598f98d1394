"""In a sprint's worker the real hook keeps leases and distils, and says nothing else."""

import sqlite3
from contextlib import closing

import pytest

from garrison.guard.trouble import troubles
from garrison.handoff import Handoffs
from garrison.handoff.baton import write_handoff
from garrison.vendors import IDS
from tests.guard.conversations import Conversation
from tests.guard.test_distill_output import FAILING
from tests.guard.test_failing_open import without_roots_right_to_write
from tests.support.noisy import FAILURE
from tests.support.payloads import Hooks
from tests.support.writers import Claude


@pytest.fixture
def as_worker(monkeypatch):
    def as_worker():
        monkeypatch.setenv("GARRISON_ASSIGNMENT", "asg-9be04c7a11f3")
        monkeypatch.setenv("GARRISON_ROLE", "writer")

    return as_worker


@pytest.mark.parametrize("vendor", IDS)
def test_it_hears_of_no_handoff_and_no_full_context(home, repo, as_worker, vendor):
    write_handoff(repo)
    as_worker()
    worker = Conversation(vendor, home, repo)
    if vendor != "vibe":
        assert worker.send(worker.hooks.start()).raw == {}
    assert worker.step(tokens=900_000).raw == {}


def test_one_variable_makes_no_worker(repo, monkeypatch):
    write_handoff(repo)
    monkeypatch.setenv("GARRISON_ROLE", "writer")
    hooks = Hooks("claude", repo)
    assert "HANDOFF.md" in hooks.send(hooks.start()).for_agent


def test_it_meets_no_marker_check_or_barrier_and_never_opens_the_work_store(home, repo, config, as_worker):
    brief = {"agent": "scout", "task": "Read the cart.", "scope": ["."], "output_format": "A line."}
    assignment = Handoffs(repo).brief(brief, wave="carts")
    # Opening it would now leave word for `doctor`, which `send` looks for.
    for path in config.parent.glob("work.db*"):
        path.write_bytes(b"not a database " * 500)
    as_worker()
    worker = Conversation("claude", home, repo)
    assert worker.subagent(assignment.text).end("No marker.").raw == {}
    for payload in (worker.hooks.shell("garrison wave merge carts"), worker.hooks.stop()):
        assert worker.send(payload).raw == {}


def test_it_keeps_off_anothers_lease(home, repo, spawn, as_worker):
    holder = Claude(home, repo)
    holder.prompt()
    holder.status(spawn().pid, "busy")
    theirs, ours = Hooks("claude", repo, holder.id), Hooks("claude", repo)
    theirs.send(theirs.edit(repo / "cart.py"))
    as_worker()
    assert ours.send(ours.edit(repo / "cart.py")).denied


def test_a_read_only_ledger_is_left_alone_and_output_is_still_distilled(repo, config, as_worker):
    write_handoff(repo)
    as_worker()
    hooks = Hooks("vibe", repo)
    tests = hooks.after(hooks.shell("pytest"), FAILING, exit_code=1)
    with closing(sqlite3.connect(config.with_name("machine.db"), timeout=30)) as connection:
        # A hook that tried it would wait for this lock, and then leave word for `doctor`.
        connection.execute("BEGIN EXCLUSIVE")
        config.with_name("machine.db").chmod(0o400)
        edit, noisy = (
            hooks.send(payload, preexec_fn=without_roots_right_to_write).raw
            for payload in (hooks.edit(repo / "cart.py"), tests)
        )
    assert (edit, troubles()) == ({}, [])
    assert FAILURE in str(noisy)
    assert len(str(noisy)) < 10_000
