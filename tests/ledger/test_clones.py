"""One repository in several clones, on several machines."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from garrison import tickets
from garrison.handoff.api import Handoffs, Status
from garrison.handoff.records import Site
from garrison.ledger.origin import this_machine
from garrison.sprint import cancelling, store, supervisor
from garrison.sprint.watch import Silence
from tests.handoff.shop import brief, refusal, report
from tests.ledger.team import leaks
from tests.sprint.conftest import Shop
from tests.support.running import git, new_repository
from tests.tickets.support import commit, put, race

pytestmark = [pytest.mark.postgres, pytest.mark.usefixtures("postgres")]


def titles(folder):
    return [artifact.title for artifact in Handoffs(folder).artifacts()]


def test_clones_share_records_whatever_their_branch_and_other_repositories_do_not(handoffs, bob, home):
    handoffs.put_artifact("Text", title="Notes")
    git(bob.clone, "switch", "--orphan", "pages")
    commit(bob.clone)
    assert (titles(bob.clone), titles(new_repository(home / "other"))) == (["Notes"], [])


def test_a_fork_has_to_say_whether_it_shares(handoffs, shop, bob):
    git(shop, "remote", "add", "origin", "git@example.invalid:acme/shop.git")
    handoffs.put_artifact("Text", title="Notes")
    git(bob.clone, "remote", "set-url", "origin", "https://alias.invalid/acme/shop")
    assert titles(bob.clone) == ["Notes"]
    git(bob.clone, "remote", "set-url", "origin", "https://example.invalid/bob/blog")
    share, apart = (command.split()[1:] for command in refusal(titles, bob.clone).split("`")[1::2])
    git(bob.clone, *apart)
    assert titles(bob.clone) == []
    git(bob.clone, *share)
    assert titles(bob.clone) == ["Notes"]
    git(bob.clone, "config", "garrison.repository", "/a path")
    assert "cannot be '/a path'" in refusal(titles, bob.clone)


def test_a_shallow_clone_is_known_by_its_remote_or_not_at_all(handoffs, shop, home):
    git(shop, "remote", "add", "origin", "git@example.invalid:acme/shop.git")
    handoffs.put_artifact("Text", title="Notes")
    git(home, "clone", "--depth=1", shop.as_uri(), shallow := home / "shallow")
    assert "git fetch --unshallow" in refusal(titles, shallow)
    git(shallow, "remote", "set-url", "origin", "https://example.invalid/acme/shop")
    assert titles(shallow) == ["Notes"]


def test_a_report_from_another_clone_is_judged_by_the_files_of_whoever_accepts_it(handoffs, shop, bob):
    (shop / "brief.toml").write_text("Uncommitted, so that no other clone has this snapshot.")
    id = handoffs.brief(brief()).id
    with bob.at_work() as clone:
        (clone / "report.json").write_text("Nor has any this one.")
        marker = Handoffs(clone).submit(id, report()).marker
        assert Handoffs(clone).accept(id).status is Status.COMPLETE
        (clone / "src/cache.py").write_text("changed")
        assert Handoffs(clone).accept(id).changed == ("src/cache.py",)
    assert (handoffs.check_marker(id, marker).valid, handoffs.accept(id).status) == (True, Status.COMPLETE)
    with bob.at_work() as clone:
        assert Handoffs(clone).correct(id).worktree == str(clone)


@pytest.mark.parametrize("committed", [False, True])
def test_a_report_on_other_files_than_were_dispatched_is_stale(handoffs, shop, bob, committed):
    with (shop / "src/cache.py").open("a") as file:
        file.write("SIZE = 1\n")
    if committed:
        commit(shop)
    id = handoffs.brief(brief()).id
    with bob.at_work() as clone:
        Handoffs(clone).submit(id, report())
    digest = handoffs.accept(id)
    assert digest.status is Status.STALE
    assert "lacked the commit" in digest.reasons[0] if committed else digest.changed == ("src/cache.py",)


def test_a_writers_report_and_receipt_hold_once_its_edits_have_arrived(handoffs, shop, bob):
    id = handoffs.brief(brief(scope=["src/cart.py"], writes=True)).id
    with bob.at_work() as clone:
        (clone / "src/cart.py").write_text("mended")
        Handoffs(clone).run_gate(["true"])
        Handoffs(clone).submit(id, report(findings=[]))
    assert (handoffs.accept(id).status, handoffs.check_gate().passed) == (Status.STALE, False)
    commit(bob.clone)
    git(shop, "pull", bob.clone)
    assert (handoffs.accept(id).status, handoffs.check_gate().passed) == (Status.COMPLETE, True)


def test_racing_clones_get_different_numbers_and_one_claim(shop, bob):
    def start(clone):
        try:
            return tickets.start_ticket(clone, 1).claim.worktree
        except tickets.Refused:
            return None

    clones = [shop, bob.clone]
    for clone in clones:
        put(clone, "001-first.md")
    with ThreadPoolExecutor(6) as pool:
        assert sorted(ticket.number for ticket in pool.map(tickets.reserve_ticket, clones * 6)) == list(range(2, 14))
        (winner,) = filter(None, pool.map(start, clones * 3))
    assert [tickets.read_ticket(clone, 1).claim.worktree for clone in clones] == [winner] * 2


def test_a_caller_killed_after_writing_its_draft_has_used_its_number(shop, bob, spawn):
    tickets.reserve_ticket(shop)
    dying = "from garrison.tickets import numbers as n; write = n.replace_file\n"
    dying += f"n.replace_file = lambda *a: (write(*a), os.kill(os.getpid(), 9)); reserve_ticket({str(shop)!r})"
    assert race(spawn, [dying])[0] == [-signal.SIGKILL]
    assert ((shop / "issues/002-reserved.md").exists(), tickets.reserve_ticket(bob.clone).number) == (True, 3)


def test_the_same_path_on_another_machine_is_another_worktree(shop, bob):
    put(shop, "001-first.md")
    machine = this_machine()
    tickets.start_ticket(shop, 1)
    with bob.at_work():
        assert f"claimed in {shop} on {machine}" in refusal(tickets.block_ticket, shop, 1)
    assert tickets.block_ticket(shop, 1).claim is None


def test_a_sprint_rides_out_a_restart_and_is_only_watched_from_elsewhere(postgres, repo, spawn, home):
    shop, elsewhere = Shop(repo, spawn), home.parent / "bobs-garrison"
    writer = """
        import os, json, time
        (desk / 'environ').write_text(json.dumps(dict(os.environ)))
        while not (desk / 'go').exists():
            time.sleep(0.05)
        fix(); report()
    """
    process = shop.start(writer=writer)
    id = shop.until(lambda sprint: (shop.desk / "environ").exists()).id
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GARRISON_HOME", str(elsewhere))
        site = Site(repo)
        assert store.named(site, None).state == "running"
        assert "No sprint is under way" in refusal(cancelling.cancel, site, None)
        for message in (
            refusal(cancelling.cancel, site, id),
            refusal(cancelling.clean, site, id),
            refusal(supervisor.resume, site, id, Silence(), Event(), lambda sprint: None),
        ):
            assert f"{id} belongs to another clone" in message
    postgres.stop()
    postgres.start()
    (shop.desk / "go").touch()
    assert shop.finish(process, 0)["verified"]
    environ = (shop.desk / "environ").read_text()
    assert (json.loads(environ)["GARRISON_HOME"], leaks(environ)) == (os.environ["GARRISON_HOME"], [])
