"""Sprints over tickets."""

import pytest

from garrison import tickets
from tests.sprint.conftest import names

# Each ticket's module needs the one before it.
WRITER = """
    n = int(re.search(r"Step (\\d)", brief)[1])
    n == 3 and (desk / "stuck").exists() and sys.exit(1)
    write(f"step{n}.py", f"import step{n - 1}" if n > 1 else "")
    add_test(f"step{n}", f"import step{n}")
    report()
"""


def ticket(number, step, *fields):
    lines = "".join(f"**{field}\n" for field in ("Status**: Open", *fields))
    return {f"issues/{number:03}-step.md": f"# {number:03} - Step {step}\n\n{lines}\nDo it.\n"}


@pytest.fixture
def chain(shop):
    shop.commit(ticket(80, 1) | ticket(78, 2, "Depends**: 080") | ticket(79, 3, "Depends**: 078"))


def test_tickets_run_in_dependency_order_each_from_the_last_ones_commit(shop, chain):
    account = shop.run("--ticket", 78, 79, 80, "--apply", writer=WRITER)

    assert shop.git("log", "--reverse", "--format=%s", f"main..{account['branch']}").split("\n") == [
        *("Step 1", "Close ticket 080", "Step 2", "Close ticket 078", "Step 3", "Close ticket 079")
    ]
    assert names(account) == ["writer", "reviewer"] * 3
    assert [len(task["changes"]) for task in account["tasks"]] == [2, 2, 2]
    assert tickets.list_tickets(shop.root).tickets == ()


def test_a_failed_ticket_keeps_the_earlier_ones_and_is_free_again(shop, chain):
    (shop.desk / "stuck").touch()
    shop.run("--ticket", 78, 79, 80, writer=WRITER, repairs=0, code=1)
    claims = [tickets.read_ticket(shop.root, number).claim for number in (80, 78, 79)]
    (shop.desk / "stuck").unlink()

    assert [claim and claim.closed for claim in claims] == [True, True, None]
    assert shop.git("status", "--porcelain") == ""
    assert len(shop.json("resume", "--repairs", 1)["workers"]) == 7


def test_a_ticket_in_one_sprint_is_refused_to_another_until_that_is_cancelled(shop, chain):
    shop.start("--ticket", "80", writer="hang()")
    shop.hanging()
    refused = shop.cli("run", shop.plan(name="second"), "--ticket", 80)
    shop.json("cancel")

    assert (refused.code, "claimed by sprint-" in refused.stderr) == (2, True)
    assert tickets.read_ticket(shop.root, 80).ready


@pytest.mark.parametrize(
    ("files", "numbers", "words"),
    [
        ({}, [78], "078 depends on 080, which is not done"),
        ({}, [5], "no ticket 005"),
        (ticket(80, 1, "Depends**: 079"), [78, 79, 80], "wait for each other"),
        ({"issues/080-step.md": "# 080 - Step\n\n**Status**: Closed\n"}, [80], "080 is done"),
    ],
)
def test_tickets_that_cannot_be_done_are_refused_at_once(shop, chain, files, numbers, words):
    shop.write(files)
    done = shop.cli("run", shop.plan(), "--ticket", *numbers)

    assert (done.code, words in done.stderr) == (2, True), done.stderr
    assert shop.json("status") == {"sprints": []}


def test_a_writer_cannot_reword_its_ticket(shop, chain):
    account = shop.run("--ticket", 80, writer="write('issues/080-step.md', '# 080 - Anything'); fix(); report()")

    assert "Step 1" in shop.git("show", f"{account['branch']}:issues/080-step.md")


def test_a_ticket_that_needs_a_live_check_stays_open(shop):
    shop.commit(ticket(1, 1, "Verification**: live"))
    account = shop.run("--ticket", 1, "--apply", writer=WRITER)

    assert tickets.read_ticket(shop.root, 1).ready
    assert any("live verification" in line for line in account["not_checked"])


def test_tickets_that_git_ignores_are_closed_in_the_checkout(shop):
    shop.commit({".gitignore": "issues/\n"})
    shop.write(ticket(1, 1))
    shop.run("--ticket", 1, writer="report('failed')", repairs=0, code=1)
    assert tickets.read_ticket(shop.root, 1).ready

    shop.run("--ticket", 1, writer=WRITER)
    assert tickets.read_ticket(shop.root, 1).done
