import errno
import os
import shutil
import signal

import pytest

from garrison.base.errors import UserError
from garrison.handoff import receipts
from garrison.handoff.records import Site
from garrison.tickets import (
    Reason,
    Refused,
    Status,
    block_ticket,
    close_ticket,
    list_tickets,
    open_ticket,
    read_ticket,
    start_ticket,
)
from tests.support.postgres import ledger_rows
from tests.tickets.support import put, race, sibling

pytestmark = pytest.mark.usefixtures("engine")


@pytest.fixture
def side(repo):
    put(repo, "001-shared.md")
    return sibling(repo)


def refusal(change, root, *arguments, **options):
    """Also checks that a refusal changes nothing."""
    before = read_ticket(root, 1)
    with pytest.raises(Refused) as caught:
        change(root, 1, *arguments, **options)
    assert read_ticket(root, 1) == before
    return caught.value


def winners(spawn, roots, options=""):
    claim = "try: print(start_ticket({!r}, 1, by='c{}', {}).claim.by)\nexcept Refused as no: print(no.reason)"
    _, outputs = race(spawn, [claim.format(str(root), caller, options) for caller, root in enumerate(roots)])
    return [said for (said,) in outputs if said != "claimed"]


def test_of_racing_callers_in_two_worktrees_one_wins_and_so_does_one_rescuer(repo, side, spawn):
    assert winners(spawn, [repo, side] * 3) == [read_ticket(repo, 1).claim.by]
    assert {read_ticket(root, 1).status for root in (repo, side)} == {Status.OPEN, Status.IN_PROGRESS}
    dead = read_ticket(side, 1).claim.id
    assert winners(spawn, [repo, side] * 3, f"take_over={dead!r}") == [read_ticket(repo, 1).claim.by]
    assert read_ticket(side, 1).claim.id != dead


def test_without_git_one_caller_wins(home, spawn):
    put(home, "001-t.md")
    assert winners(spawn, [home] * 4) == [read_ticket(home, 1).claim.by]


def test_a_claim_holds_in_a_sibling_until_it_is_given_up(repo, side):
    claim = start_ticket(repo, 1, by="cart-fix").claim
    assert list_tickets(side, ready=True).tickets == ()
    lost = refusal(start_ticket, side)
    assert (lost.reason, lost.ticket.claim) == (Reason.CLAIMED, claim)
    assert f"claimed by cart-fix in {repo}" in lost.message
    assert f"--take-over {claim.id}" in lost.hint
    for change in (open_ticket, block_ticket):
        assert refusal(change, side).reason is Reason.CLAIMED
    assert refusal(start_ticket, side, take_over="guess").reason is Reason.CLAIMED
    assert open_ticket(repo, 1).ready
    assert start_ticket(side, 1).claim.worktree == str(side)


def test_the_claim_of_a_removed_worktree_can_be_ended(repo, side):
    start_ticket(side, 1)
    shutil.rmtree(side)
    assert open_ticket(repo, 1, force=True).ready


def test_a_caller_killed_midway_leaves_a_whole_file_and_a_claim_to_take_over(repo, side, spawn, engine):
    # The first claim on a shared ledger also writes the notes that name the machine and the server.
    start_ticket(repo, 1)
    open_ticket(repo, 1)
    # As the ticket's file is replaced, which on this machine comes after the claim's.
    nth = 2 if engine == "sqlite" else 1
    codes, _ = race(spawn, [f"die_at('replace', {nth}); start_ticket({str(side)!r}, 1)"])
    assert (codes, read_ticket(side, 1).status) == ([-signal.SIGKILL], Status.OPEN)
    dead = refusal(start_ticket, repo).ticket.claim
    assert start_ticket(repo, 1, take_over=dead.id).status is Status.IN_PROGRESS


def test_a_start_that_cannot_be_written_claims_nothing(repo, side, monkeypatch):
    def replace(draft, target, real=os.replace):
        if str(target).endswith(".md"):
            raise OSError(errno.ENOSPC, "No space left on device")
        real(draft, target)

    monkeypatch.setattr(os, "replace", replace)
    with pytest.raises(UserError, match="No space left"):
        start_ticket(repo, 1)
    assert read_ticket(side, 1).ready


def test_a_ticket_marked_in_progress_by_hand_is_taken(repo):
    put(repo, "001-t.md", "in progress")
    assert refusal(start_ticket, repo).reason is Reason.CLAIMED
    open_ticket(repo, 1)
    assert start_ticket(repo, 1).status is Status.IN_PROGRESS


def test_blocking_gives_up_the_claim_and_keeps_its_reason(repo, side):
    start_ticket(repo, 1)
    block_ticket(repo, 1, "no tax\ntable")
    blocked = block_ticket(repo, 1)
    assert (blocked.status, blocked.note, blocked.claim) == (Status.BLOCKED, "no tax table", None)
    assert start_ticket(repo, 1).note is None


def test_a_closed_ticket_is_not_started_again_from_an_older_copy(repo, side):
    start_ticket(side, 1)
    closed = close_ticket(side, 1, "fixed")
    assert close_ticket(side, 1) == closed
    assert (read_ticket(repo, 1).status, read_ticket(repo, 1).ready) == (Status.OPEN, False)
    assert {refusal(start_ticket, root).reason for root in (repo, side)} == {Reason.CLOSED}
    assert refusal(block_ticket, side).reason is Reason.CLOSED


def test_a_closed_ticket_is_reopened_by_hand_or_after_a_merge(repo, side):
    close_ticket(side, 1)
    put(side, "001-shared.md", "Open")
    assert read_ticket(side, 1).ready
    put(repo, "001-shared.md", "Closed")
    assert open_ticket(repo, 1).ready


def test_reopening_a_closed_copy_does_not_end_a_newer_claim(repo, side):
    close_ticket(repo, 1)
    start_ticket(side, 1, take_over=read_ticket(side, 1).claim.id)
    assert refusal(open_ticket, repo).reason is Reason.CLAIMED


def test_an_archived_ticket_stays_done(repo):
    put(repo, "archive/001-t.md")
    assert {refusal(change, repo).reason for change in (start_ticket, open_ticket, block_ticket)} == {Reason.CLOSED}


def test_a_wrong_number_creates_nothing(repo):
    with pytest.raises(UserError, match="no ticket 004"):
        start_ticket(repo, 4)
    assert os.listdir(repo) == [".git"]


def test_a_damaged_claim_is_not_taken_for_none(repo, side, engine):
    start_ticket(repo, 1)
    if engine == "sqlite":
        (repo / ".git/garrison/tickets/claim-1.json").write_text("{")
    else:
        ledger_rows("UPDATE ticket SET body = '{'")
    with pytest.raises(UserError, match=r"delete .*claim-1\.json"):
        start_ticket(side, 1)


def test_live_verification_takes_a_passing_live_receipt_for_this_very_tree(repo, home):
    def run(script, log=home / "debug.log"):
        return receipts.run(Site(repo), ["sh", "-c", f"echo up >> {home}/debug.log; {script}"], log)

    put(repo, "001-t.md", "Open", "**Verification**: live")
    for not_enough in (
        lambda: None,
        lambda: run("true", log=None),
        lambda: run("false"),
        lambda: run("true") and (repo / "edited").touch(),
    ):
        not_enough()
        assert refusal(close_ticket, repo).reason is Reason.NEEDS_LIVE_RECEIPT
    receipt = run("true")
    closed = close_ticket(repo, 1, "fixed")
    assert (closed.status, closed.note) == (Status.CLOSED, f"fixed; verified live, {receipt.id}")


def test_without_git_a_live_ticket_stays_open(home):
    put(home, "001-t.md", "Open", "**Live**: yes")
    with pytest.raises(UserError, match="git init"):
        close_ticket(home, 1)
