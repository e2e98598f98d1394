"""Teardown, cancelling, and a supervisor that is killed."""

import os
import signal
import socket
import sys
from pathlib import Path

import pytest

from garrison.handoff.api import Handoffs
from garrison.handoff.records import Site
from garrison.sprint import cancelling
from tests.sprint.conftest import PATIENCE_S, names, purposes
from tests.support.running import eventually

STUCK = "add_test(); (desk / 'port').write_text(str(daemon())); hang()"


def is_free(shop):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", int((shop.desk / "port").read_text()))) != 0


def test_a_daemon_is_gone_before_the_next_worker_starts_and_is_reported(shop):
    reviewer = (
        "import socket; port = int((desk / 'port').read_text()); socket.create_server(('127.0.0.1', port)); report()"
    )
    account = shop.run(writer="fix(); (desk / 'port').write_text(str(daemon())); report()", reviewer=reviewer)
    ending, port = account["workers"][0]["ending"], int((shop.desk / "port").read_text())

    assert (ending["confirmed"], ending["left"], ending["ports_held"]) == (True, [], [])
    assert [each["ports"] for each in ending["stopped"]] == [[port]]
    assert str(port) in account["shared"][0]
    assert shop.processes() == []


def test_cancel_stops_every_descendant_and_reports_what_it_inspected(shop):
    process = shop.start(writer=STUCK)
    (worker,) = shop.hanging()
    assert (len(shop.processes()), is_free(shop)) == (2, False)
    assert worker.assignment in shop.cli("status").stdout
    done = shop.cli("cancel")
    account = shop.finish(process, 1)

    assert done.code == 0
    assert (account["state"], shop.processes(), is_free(shop)) == ("cancelled", [], True)
    for words in ("Processes left: none.", "Ports held: none.", "A tests/test_discount.py", "Stopped: python"):
        assert words in done.stdout
    assert Path(account["worktrees"]["writer"], "tests/test_discount.py").exists()
    assert Handoffs(shop.root).accept(worker.assignment).status == "SUPERSEDED"

    assert shop.json("clean", account["sprint"]) == {"removed": [account["worktrees"]["writer"]]}
    assert (shop.worktrees(), shop.git("worktree", "list").count("\n")) == ([], 0)


def test_a_last_word_after_the_cancel_does_not_count(shop):
    writer = "import signal; fix(); signal.signal(signal.SIGTERM, lambda *_: (report(), os._exit(0))); hang()"
    process = shop.start(writer=writer)
    (worker,) = shop.hanging()
    os.killpg(process.pid, signal.SIGINT)
    account = shop.finish(process, 130)

    assert (account["state"], account["branch"], purposes(account)) == ("cancelled", None, ["baseline", "probe"])
    assert Handoffs(shop.root).reports(worker.assignment) == []


def test_one_candidate_can_be_cancelled_while_the_other_goes_on(shop):
    writer = f"""
        if name == "writer-1":
            {STUCK}
        emit(usage=dict(tool_calls=1)); wait_for(desk / "go"); fix(); report()
    """
    process = shop.start(writer=writer, candidates=2)
    first, _ = shop.hanging(2)
    result = shop.json("cancel", first.assignment)
    (shop.desk / "go").touch()
    account = shop.finish(process, 0)

    assert (result["state"], [each["name"] for each in result["inspected"]]) == ("running", ["writer-1"])
    assert [each["state"] for each in account["workers"]] == ["stopped", "finished", "finished"]
    assert list(account["worktrees"]) == ["writer-1"]


def test_cancelling_one_researcher_leaves_the_other_its_snapshot_and_blocks_the_writer(shop):
    two = [{"question": "Where is it lost?"}, {"question": "Why is that not tested?"}]
    researcher = "emit(usage=dict(tool_calls=1)); wait_for(desk / 'go'); open('cart.py'); report(findings=cite())"
    process = shop.start(researcher=researcher, research=two)
    shop.json("cancel", shop.hanging(2)[0].assignment)
    (shop.desk / "go").touch()

    assert "researcher-1 is missing" in shop.finish(process, 1)["reason"]
    assert names(shop.json("resume")) == ["researcher-1", "researcher-2", "researcher-1", "writer", "reviewer"]


def test_a_supervisor_that_does_not_answer_leaves_the_stop_unconfirmed(shop):
    process = shop.start(writer="hang()")
    shop.hanging()
    process.send_signal(signal.SIGSTOP)
    result = cancelling.cancel(Site(shop.root), None, patience_s=0.2)
    process.send_signal(signal.SIGCONT)

    assert (result.confirmed, [each.ending for each in result.inspected]) == (False, [None])
    assert shop.finish(process, 1)["state"] == "cancelled"


@pytest.mark.parametrize(
    "place", ["setup", "baseline", "researcher", "writer", "gate", "old_code", "reviewer", "apply", "probe"]
)
def test_a_killed_supervisor_leaves_no_worker_and_resume_repeats_no_finished_work(shop, place):
    def stall(here):
        return f"{here == place} and not (desk / 'again').exists() and (daemon(), hang()); "

    # The tests are run in a known order, so a counter tells which run this is.
    runs = {"setup": 1, "baseline": 2, "probe": 3, "gate": 5, "old_code": 6, "apply": 7}
    counting = f"""
        (log := desk / "runs").open("a").write("x")
        len(log.read_text()) == {runs.get(place)} and (daemon(), (desk / "stalled").touch(), hang())
    """
    step = f"echo 'as run for' | {' '.join(shop.agent('step', counting)['command'])}"
    process = shop.start(
        "--apply",
        setup=step,
        test=f"{step}; {sys.executable} -m unittest",
        researcher=f"{stall('researcher')}report(findings=cite())",
        writer=f"fix(); {stall('writer')}report()",
        reviewer=f"{stall('reviewer')}report()",
    )
    eventually((shop.desk / "stalled").exists, PATIENCE_S) if place in runs else shop.hanging()
    assert shop.processes()
    process.kill()
    eventually(lambda: not shop.processes(), PATIENCE_S)
    assert shop.json("status")["sprints"][0]["state"] == "interrupted"
    (shop.desk / "again").touch()
    account = shop.json("resume")

    finished = [each["role"] for each in account["workers"] if each["state"] == "finished"]
    assert finished == ["researcher", "writer", "reviewer"]
    assert [each["role"] for each in account["workers"] if each["state"] == "stopped"] == [place] * (place not in runs)
    tests = [run["purpose"] for run in account["runs"] if run["exit_code"] is not None and run["purpose"] != "setup"]
    assert tests == ["baseline", "probe", "gate", "old_code", "combination"]
    assert all(each["ending"]["confirmed"] for each in (*account["workers"], *account["runs"]))
    assert ("- discount" in (shop.root / "cart.py").read_text(), shop.worktrees()) == (True, [])


@pytest.mark.parametrize("step", ["claiming.close", "landing.point_branch", "applying._write"])
def test_a_kill_just_after_a_step_of_the_commit_or_the_apply_loses_and_doubles_nothing(shop, spawn, step):
    shop.commit({"issues/001-discount.md": "# 001 - Discount\n\n**Status**: Open\n"})
    module, function = step.split(".")
    dying = f"""
import os, signal
from garrison.cli.main import run
from garrison.sprint import {module}
real = {step}
def last(first, *others):
    real(first, *others)
    if {function != "point_branch"} or first.sprint.tip:
        os.kill(os.getpid(), signal.SIGKILL)
{step} = last
run()
"""
    command = (sys.executable, "-c", dying, "sprint", "run", shop.plan(), "--ticket", "1", "--apply")
    assert spawn(*command, cwd=shop.root).wait(PATIENCE_S) == -signal.SIGKILL
    account = shop.json("resume")

    assert names(account) == ["writer", "reviewer"]
    assert shop.git("log", "--format=%s", f"main..{account['branch']}").split("\n") == ["Close ticket 001", "Discount"]
    assert shop.git("diff", account["branch"], "--", "cart.py", "issues") == ""


def test_cancel_after_a_kill_reports_what_the_keepers_found(shop):
    process = shop.start(writer=STUCK)
    shop.hanging()
    process.kill()
    process.wait()
    result = shop.json("cancel")
    (inspected,) = result["inspected"]

    assert (result["state"], result["confirmed"], is_free(shop)) == ("cancelled", True, True)
    assert inspected["changed"] == [{"status": "A", "path": "tests/test_discount.py"}]
    assert shop.worktrees() == [os.path.basename(inspected["kept_in"])]


def test_two_sprints_at_once_keep_apart_and_both_apply(shop):
    meet = "(desk / '{}').touch(); wait_for(desk / '{}'); ".format
    other = "write('tax.py', 'RATE = 19'); add_test('tax', 'import tax'); report()"
    first = shop.start("--apply", writer=meet("a", "b") + "fix(); report()")
    second = shop.start("--apply", writer=meet("b", "a") + other, name="second")
    accounts = [shop.finish(process, 0) for process in (first, second)]

    assert [[each["path"] for each in account["tasks"][0]["changes"]] for account in accounts] == [
        *(["cart.py", "tests/test_discount.py"], ["tax.py", "tests/test_tax.py"])
    ]
    assert len(shop.git("status", "--porcelain").split("\n")) == 4


def test_a_running_sprint_gets_no_second_supervisor_and_is_not_cleaned_away(shop):
    shop.start(writer="hang()")
    shop.hanging()
    id = shop.json("status")["sprints"][0]["sprint"]

    for done in (shop.cli("resume"), shop.cli("clean", id)):
        assert (done.code, f"{id} is running" in done.stderr) == (2, True)
    assert shop.json("cancel")["confirmed"]
