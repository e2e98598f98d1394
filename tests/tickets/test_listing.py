import os

import pytest

from garrison.base.errors import UserError
from garrison.tickets import list_tickets, read_ticket, start_ticket
from tests.tickets.support import put


def numbers(listing):
    return [ticket.number for ticket in listing.tickets]


def test_ready_tickets_are_open_and_wait_for_nothing(home):
    put(home, "archive/001-shelved.md", "Open")
    put(home, "002-closed.md", "Closed — fixed")
    put(home, "003-free.md", "Open", "**Depends**: 1, 2")
    put(home, "004-waits.md", "Open", "**Depends**: 2, 3")
    for number, status in enumerate(["Draft", "Blocked", "In Progress"], 5):
        put(home, f"{number:03}-other.md", status)
    put(home, "1000-late.md")
    put(home, "README.md")
    ready = list_tickets(home, ready=True)
    assert (numbers(ready), ready.cycles, ready.problems) == ([3, 1000], (), ())
    assert numbers(list_tickets(home)) == [3, 4, 5, 6, 7, 1000]
    assert numbers(list_tickets(home, done=True)) == [1, 2, 3, 4, 5, 6, 7, 1000]
    assert read_ticket(home, 4).waiting_for == (3,)


def test_each_cycle_is_named_in_order_and_the_rest_is_still_listed(home):
    for number, depends in {1: "3", 2: "4", 3: "2", 4: "3", 5: "5", 6: "", 7: "6 8", 8: "6"}.items():
        put(home, f"{number:03}-t.md", "Open", f"**Depends**: {depends}")
    ready = list_tickets(home, ready=True)
    assert (numbers(ready), ready.cycles) == ([6], ((2, 4, 3), (5,)))


def test_a_closed_ticket_breaks_a_cycle(home):
    put(home, "001-a.md", "Open", "**Depends**: 2")
    put(home, "002-b.md", "Closed", "**Depends**: 1")
    ready = list_tickets(home, ready=True)
    assert (numbers(ready), ready.cycles) == ([1], ())


def test_a_missing_dependency_holds_a_ticket_back_and_an_unknown_status_is_named(home):
    put(home, "001-a.md", "Open", "**Depends**: 9")
    put(home, "002-b.md", "Simmering")
    ready = list_tickets(home, ready=True)
    assert numbers(ready) == []
    assert ready.problems == (
        "001 depends on 009, which is not in this worktree.",
        "002 has none of the statuses Draft, Open, In Progress, Blocked, Closed.",
    )


def test_a_number_used_twice_is_never_guessed_at(home):
    put(home, "001-a.md")
    put(home, "archive/0001-b.md", "Closed")
    put(home, "002-c.md", "Open", "**Depends**: 1")
    ready = list_tickets(home, ready=True)
    assert numbers(ready) == []
    assert ready.problems == ("The number 001 is used by issues/001-a.md and issues/archive/0001-b.md.",)
    with pytest.raises(UserError, match="is used by"):
        start_ticket(home, 1)


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (lambda path: path.symlink_to(put(path.parents[2], "001-secret.md")), "leads out of"),
        (lambda path: path.symlink_to("nowhere"), "is not a file"),
        (os.mkfifo, "is not a file"),
        (lambda path: path.write_bytes(b"x" * (2**20 + 1)), "over the limit of 1 MiB"),
        (lambda path: path.write_bytes(b"\xff\xfex"), "damaged UTF-16"),
    ],
    ids=["outside", "dangling", "pipe", "huge", "damaged"],
)
def test_a_file_that_cannot_be_read_is_refused_by_name_and_hides_no_other(repo, make, problem):
    put(repo, "002-waits.md", "Open", "**Depends**: 1")
    put(repo, "003-fine.md")
    make(repo / "issues/001-bad.md")
    ready = list_tickets(repo, ready=True)
    assert numbers(ready) == [3]
    assert [("001-bad.md" in said, problem in said) for said in ready.problems] == [(True, True)]
    with pytest.raises(UserError, match=problem):
        start_ticket(repo, 1)


@pytest.mark.usefixtures("engine")
def test_a_link_within_the_repository_stays_a_link(repo):
    target = put(repo / "docs", "notes.md")
    (repo / "issues").mkdir()
    (repo / "issues/001-linked.md").symlink_to(target)
    start_ticket(repo, 1)
    assert "In Progress" in target.read_text()
    assert (repo / "issues/001-linked.md").is_symlink()
