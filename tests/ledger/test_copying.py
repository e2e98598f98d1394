"""`ledger copy` and `ledger backup`."""

import json
import shutil
import signal
import sqlite3
from contextlib import closing, nullcontext
from pathlib import Path
from unittest.mock import patch

import pytest

from garrison import classify, tickets
from garrison.handoff.api import Handoffs, State
from garrison.ledger import copying
from garrison.ledger.merging import Side
from garrison.ledger.origin import this_machine
from garrison.ledger.pouring import Pouring
from tests.classify.desk import QUICKLY, edit, numbered
from tests.handoff.shop import brief, refusal, report, reported
from tests.ledger.team import leaks, using
from tests.ledger.writes import killed
from tests.support.postgres import ledger_rows
from tests.support.running import garrison, new_repository
from tests.tickets.support import put

pytestmark = [pytest.mark.postgres, pytest.mark.usefixtures("postgres")]


def work(shop, rubric):
    """Something of each kind. Gives an open assignment."""
    handoffs = Handoffs(shop)
    put(shop, "001-first.md")
    tickets.start_ticket(shop, 1, by="ada")
    Path(tickets.reserve_ticket(shop).path).unlink()
    reported(handoffs)
    handoffs.run_gate(["true"])
    classify.run(rubric, numbered(3), **QUICKLY)
    with classify.review() as review:
        review.decide("billing")
    return handoffs.brief(brief(agent="second")).id


def view(shop):
    handoffs, claim = Handoffs(shop), tickets.read_ticket(shop, 1).claim
    return (
        handoffs.wave_status(closed=True),
        list(handoffs.export_artifacts()),
        handoffs.check_gate(),
        (claim and claim.id, tickets.next_number(shop)),
        classify.batches(),
        list(classify.results()),
    )


def changes(done):
    return done.added, done.updated


def test_data_goes_there_changes_and_comes_back_and_no_copy_doubles(shop, rubric, bob, monkeypatch):
    with using("local"):
        id = work(shop, rubric)
        before = view(shop)
    assert copying.copy("local", "shared", shop).added["assignment"] == 2
    assert (changes(copying.copy("local", "shared", shop)), view(shop)) == (({}, {}), before)
    assert tickets.read_ticket(shop, 1).claim.machine == this_machine()

    with bob.at_work() as clone:
        Handoffs(clone).submit(id, report())
        tickets.reserve_ticket(clone)
    tickets.open_ticket(shop, 1)
    with classify.review() as review:
        review.decide("account")
    after = view(shop)
    assert (changes(copying.copy("local", "shared", shop)), view(shop)) == (({}, {}), after)

    assert copying.copy("shared", "local", shop).updated == {"assignment": 1, "ticket": 2, "answer": 1}
    assert changes(copying.copy("shared", "local", shop))[1] == {}
    monkeypatch.delenv("GARRISON_LEDGER")
    assert view(shop) == after != before


@pytest.mark.parametrize("at_the_commit", [False, True])
def test_a_copy_that_is_killed_between_its_ticket_files_and_its_rows_is_finished_by_the_next(shop, at_the_commit):
    def copy(replace=Path.replace):
        with patch.object(Path, "replace", replace) if at_the_commit else nullcontext():
            copying.copy("shared", "local", shop)

    def files_are_written(connection):
        return claim.id in (shop / ".git/garrison/tickets/claim-1.json").read_text()

    with using("local"):
        put(shop, "001-first.md")
        tickets.start_ticket(shop, 1, by="ada")
    copying.copy("local", "shared", shop)
    tickets.open_ticket(shop, 1)
    claim = tickets.start_ticket(shop, 1, by="bo").claim
    Handoffs(shop).put_artifact("Text", title="Notes")
    assert killed(copy, shop, when=files_are_written) == -signal.SIGKILL
    copy()
    with using("local"):
        assert (tickets.read_ticket(shop, 1).claim, len(Handoffs(shop).artifacts())) == (claim, 1)


@pytest.mark.parametrize(("prefer", "state"), [(Side.SOURCE, State.CANCELLED), (Side.TARGET, State.REPORTED)])
def test_what_both_sides_changed_is_refused_whole_until_the_user_chooses(shop, prefer, state):
    with using("local"):
        id = Handoffs(shop).brief(brief()).id
    copying.copy("local", "shared", shop)
    Handoffs(shop).submit(id, report())
    with using("local"):
        Handoffs(shop).cancel(id)
        Handoffs(shop).put_artifact("Text", title="Notes")
    assert f"different versions of assignment {id}. Nothing was copied" in refusal(
        copying.copy, "local", "shared", shop
    )
    assert len(Handoffs(shop).artifacts()) == 1
    copying.copy("local", "shared", shop, prefer=prefer)
    assert (Handoffs(shop).assignment(id).state, len(Handoffs(shop).artifacts())) == (state, 2)


def test_copies_in_one_direction_follow_their_source(shop):
    id = Handoffs(shop).brief(brief()).id
    put(shop, "001-first.md")
    for change in (tickets.start_ticket, tickets.open_ticket) * 2:
        claim = change(shop, 1).claim
        copying.copy("shared", "local", shop)
        with using("local"):
            assert tickets.read_ticket(shop, 1).claim == claim
    Handoffs(shop).cancel(id)
    assert copying.copy("shared", "local", shop).updated == {"assignment": 1}


def test_a_teammates_wave_of_the_same_name_is_a_conflict(shop, bob):
    with using("local"):
        Handoffs(shop).brief(brief())
    copying.copy("local", "shared", shop)
    with bob.at_work() as clone:
        with using("local"):
            Handoffs(clone).brief(brief())
        assert "different versions of wave wave-1" in refusal(copying.copy, "local", "shared", clone)
        copying.copy("local", "shared", clone, prefer=Side.TARGET)
    assert [len(wave.assignments) for wave in Handoffs(shop).wave_status()] == [2]


def test_one_rubric_never_takes_the_place_of_another(shop, rubric):
    classify.run(rubric, ["one"], **QUICKLY)
    edit(rubric, "Route", "Sort")
    with using("local"):
        classify.run(rubric, ["one"], **QUICKLY)
        Handoffs(shop).put_artifact("Text", title="Notes")
    assert "--no-batches" in refusal(copying.copy, "local", "shared", shop, prefer=Side.SOURCE)
    assert copying.copy("local", "shared", shop, with_batches=False).added == {"artifact": 1, "artifact_text": 1}


def test_a_repository_that_cannot_be_placed_is_named_and_left_in_the_source(shop, home, bob):
    with using("local"):
        for folder in (shop, gone := new_repository(home / "gone")):
            Handoffs(folder).put_artifact("Text", title="Notes")
    shutil.rmtree(gone)
    done = copying.copy("local", "shared", home)
    assert ([each.repository for each in done.left_out], done.added["artifact"]) == ([str(gone / ".git")], 1)
    with bob.at_work() as clone:
        assert "Run this in one" in copying.copy("shared", "local", home).left_out[0].reason
        assert copying.copy("shared", "local", clone).added["artifact"] == 1


def test_many_pages_keep_their_order(shop):
    with using("local"), Handoffs(shop)._site.records(write=True) as records:
        for number in range(1_100, 0, -1):
            records.rows.add("sprint", f"s{number}", str(number))
    copying.copy("local", "shared", shop)
    assert ledger_rows("SELECT body FROM sprint ORDER BY number") == [(str(n),) for n in range(1_100, 0, -1)]


@pytest.mark.parametrize("ledger", ["local", "shared"])
def test_a_backup_is_one_moment_is_private_and_restores_all(postgres, shop, rubric, home, config, monkeypatch, ledger):
    def pour_while_others_write(self, table, repository=None):
        if table.name == "report":
            Handoffs(shop).submit(id, report())
        pour(self, table, repository)

    if ledger == "local":
        monkeypatch.setenv("GARRISON_LEDGER", "local")
    id, pour, file = work(shop, rubric), Pouring.pour, home / "backups/ledger.db"
    file.parent.mkdir()
    before = view(shop)
    with monkeypatch.context() as patch:
        patch.setattr(Pouring, "pour", pour_while_others_write)
        assert copying.backup(file, shop).rows["report"] == 1
    assert (len(Handoffs(shop).reports(id)), file.stat().st_mode & 0o777) == (1, 0o600)
    kept = file.read_bytes()
    assert "already exists" in refusal(copying.backup, file, shop)

    postgres.clear()
    shutil.rmtree(shop / ".git/garrison")
    for path in config.parent.glob("work.db*"):
        path.unlink()
    copying.copy(str(file), ledger, shop)
    assert (view(shop), file.read_bytes(), list(file.parent.iterdir())) == (before, kept, [file])
    copying.backup(file, shop, force=True)


def test_a_ledger_of_version_1_is_copied_and_not_changed(repo, home):
    old = Path(shutil.copy(Path(__file__).parents[1] / "handoff/work-1.db", home))
    with closing(sqlite3.connect(old)) as connection, connection:
        for table in ("wave", "assignment", "report", "artifact", "artifact_text", "receipt"):
            connection.execute(f"UPDATE {table} SET repository = ?", (str(repo / ".git"),))
    before = old.read_bytes()
    copying.copy(str(old), "shared", home)
    assert [each.wave for each in Handoffs(repo).wave_status(closed=True)] == ["search", "first"]
    assert old.read_bytes() == before


def test_wrong_ends_are_refused_without_a_password(postgres, home, config):
    (home / "notes.txt").write_text("not a database" * 100)
    with using("local"):
        classify.batches()
    for words, call, *arguments in (
        ("are both", copying.copy, "shared", postgres.url),
        ("is not a file", copying.copy, "none.db", "local"),
        ("cannot be read as a ledger", copying.copy, "notes.txt", "local"),
        ("cannot be copied to", copying.copy, "local", "new.db"),
        ("The source is not a valid", copying.copy, "postgres:/ada:hunter2@db", "local"),
        ("looks like a URL", copying.backup, Path(postgres.url)),
        ("cannot be written", copying.backup, home / "no/such.db"),
        ("own stores", copying.backup, config.parent / "work.db"),
    ):
        message = refusal(call, *arguments, home)
        assert (words in message, leaks(message)) == (True, [])


def test_the_commands(postgres, shop, home):
    with using("local"):
        Handoffs(shop).put_artifact("Text", title="Notes")
    copied = garrison("ledger", "copy", "local", postgres.url, "-d", shop)
    assert (copied.stdout.splitlines()[1:], leaks(copied.stdout)) == (["Added 1 artifact."], [])
    backed_up = json.loads(garrison("ledger", "backup", "--json").stdout)
    assert (backed_up["rows"]["artifact"], Path(backed_up["path"]).parent) == (1, home)
    wrong = garrison("ledger", "copy", "local", "shared", postgres.url)
    assert (wrong.returncode, leaks(wrong.stderr)) == (2, [])
