"""A server that is new, wrong, away or frozen."""

import json
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from garrison import classify, tickets
from garrison.base.errors import UserError
from garrison.guard.doctor.checkup import examine
from garrison.guard.trouble import troubles
from garrison.handoff.api import Handoffs
from garrison.ledger import postgres as driver
from garrison.ledger.migrations import WORK_MIGRATIONS
from garrison.ledger.work import SUPERVISED, WorkStore
from tests.guard.conversations import Conversation
from tests.handoff.shop import brief, refusal, report
from tests.ledger.team import leaks, using
from tests.support.postgres import Relay, ledger_rows
from tests.support.running import garrison
from tests.tickets.support import put

pytestmark = [pytest.mark.postgres, pytest.mark.usefixtures("postgres")]


def open_store():
    with WorkStore().connected() as connection:
        return connection.format_version(WORK_MIGRATIONS)


@pytest.mark.parametrize("begun", [0, 2])
def test_racing_migrations_run_each_step_once(begun):
    if begun:
        older = driver.ServerConnection(WorkStore().address, 5)
        older.migrate(WORK_MIGRATIONS[:begun])
        older.close()
    start = threading.Barrier(8)
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: (start.wait(), open_store())[1], range(8))) == {len(WORK_MIGRATIONS)}
    assert ledger_rows("SELECT count(*) FROM garrison_format") == [(len(WORK_MIGRATIONS),)]


def test_a_migration_that_fails_leaves_nothing_behind():
    ledger_rows("CREATE TABLE item (name TEXT)")
    assert "Give Garrison an empty database" in refusal(open_store)
    assert ledger_rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == [("item",)]


def test_a_newer_format_is_refused_and_left_as_it_is(handoffs):
    open_store()
    ledger_rows("INSERT INTO garrison_format VALUES (99)")
    assert "written by a newer Garrison" in refusal(handoffs.brief, brief())
    assert ledger_rows("SELECT count(*) FROM assignment") == [(0,)]


def test_each_refusal_has_its_next_step_and_no_password(postgres):
    postgres.administer(
        "DROP DATABASE IF EXISTS latin", "CREATE DATABASE latin OWNER ada ENCODING LATIN1 TEMPLATE template0"
    )
    bare = f"postgresql://ada@127.0.0.1:{postgres.port}/team"
    for url, words in {
        postgres.url_of(password="hunter2"): "Check the user and the password in GARRISON_LEDGER",
        f"{bare}?password=hunter2": "Check the user and the password",
        bare: "Add the password",
        postgres.url_of(database="none"): "Create it with `createdb`",
        postgres.url_of(database="postgres"): "the right to create tables",
        postgres.url_of(database="latin"): "encoded in LATIN1",
        f"{postgres.url}?sslmode=require": "Check `sslmode`",
        f"{postgres.url}?options=-cdefault_transaction_read_only%3Don": "Name the primary server",
        f"{bare}?password=hunter2&swordfish": "not a valid PostgreSQL URL",
        postgres.url.replace("%40", "%zz"): "not a valid PostgreSQL URL",
        postgres.url.replace("%40", "%ff"): "not a valid PostgreSQL URL",
    }.items():
        with using(url), pytest.raises(UserError, match=words) as raised:
            open_store()
        # Without this file's own lines, which hold the secrets.
        assert leaks("".join(traceback.format_exception(raised.value.with_traceback(None)))) == []


def test_a_missing_certificate_is_not_taken_for_a_missing_database(monkeypatch):
    def connect(**options):
        # As libpq words it for `sslmode=verify-full`, to a server that speaks TLS.
        raise psycopg.OperationalError('connection failed: root certificate file "root.crt" does not exist')

    monkeypatch.setattr(psycopg, "connect", connect)
    assert "Check `sslmode`" in refusal(open_store)


def test_a_user_who_may_only_read_runs_no_gate(handoffs, shop):
    handoffs.brief(brief())
    ledger_rows("REVOKE INSERT, UPDATE ON receipt FROM ada")
    assert "permission denied for table receipt" in refusal(handoffs.run_gate, ["touch", "ran"])
    assert not (shop / "ran").exists()


def test_text_that_postgresql_cannot_hold_is_no_failure(handoffs):
    id = handoffs.brief(brief()).id
    handoffs.submit(id, report(summary="a\0b 100% ? 𠀀"))
    assert handoffs.reports(id)[0].report.summary == "a\0b 100% ? 𠀀"
    assert "has no assignment" in refusal(handoffs.assignment, "a\0\udcff")
    assert handoffs.artifacts(limit=2**70, offset=2**70) == []


def test_while_it_is_down_commands_say_so_and_keep_no_second_copy(postgres, handoffs, shop, config, monkeypatch):
    id, ticket = handoffs.brief(brief()).id, put(shop, "001-first.md")
    before = ticket.read_text()
    postgres.stop()
    for call, *arguments in (
        (handoffs.brief, brief()),
        (handoffs.run_gate, ["touch", "ran"]),
        (tickets.reserve_ticket, shop),
        (tickets.start_ticket, shop, 1),
        (tickets.list_tickets, shop),
        (classify.batches,),
    ):
        assert "is not available: Connection refused" in refusal(call, *arguments)
    assert f"submit it to {id} again" in refusal(handoffs.submit, id, report())
    monkeypatch.setenv("GARRISON_DEBUG", "1")
    doctor, status = garrison("doctor", "--json"), garrison("status", "--json")
    assert (doctor.returncode, status.returncode) == (1, 0)
    assert "is not available" in json.loads(doctor.stdout)["problems"][0]["cause"]
    files = [path for folder in (config.parent, shop) for path in folder.rglob("*") if path.is_file()]
    assert leaks(doctor.stdout + doctor.stderr + "".join(path.read_text(errors="replace") for path in files)) == []
    assert {"work.db", "ran", "002-reserved.md"} & {path.name for path in files} == set()
    assert ticket.read_text() == before
    postgres.start()
    assert handoffs.submit(id, report()).late is None


def test_a_process_without_the_setting_is_refused_unless_it_asks_for_the_local_ledger(handoffs, shop, monkeypatch):
    handoffs.brief(brief())
    monkeypatch.delenv("GARRISON_LEDGER")
    for message in (refusal(Handoffs(shop).brief, brief()), refusal(tickets.reserve_ticket, shop)):
        assert "GARRISON_LEDGER is not set here" in message
    assert "GARRISON_LEDGER is not set here" in examine([], shop).problems[0].cause
    with using("local"):
        assert Handoffs(shop).wave_status() == []
    monkeypatch.setenv(SUPERVISED, str(WorkStore().path))
    assert refusal(Handoffs(shop).wave_status).startswith("A sprint's worker does not write to the ledger")


def test_doctor_names_the_server_makes_no_table_and_warns_of_a_variable_alone(postgres, shop, config):
    found = examine([], shop)
    assert (found.ok, found.shared_ledger.format, leaks(repr(found))) == (True, 0, [])
    assert "as `ledger.url`" in found.warnings[0].fix
    config.write_text(f'ledger.url = "{postgres.url}"\n')
    assert (examine([], shop).warnings, examine([], shop).shared_ledger.format) == ((), 0)


def test_a_receipt_waits_for_a_server_that_went_away_during_the_run(postgres, shop):
    def on_query(data):
        if data.endswith(b"COMMIT\0") and (shop / "build").exists() and not notes:
            return "cut"
        return None

    notes = []
    with Relay(postgres, on_query) as relay, using(relay.url):
        receipt = Handoffs(shop).run_gate(["mkdir", "build"], on_note=notes.append)
    assert "Trying again for up to 60 s" in notes[0]
    assert ledger_rows("SELECT id FROM receipt") == [(receipt.id,)]


@pytest.mark.usefixtures("impatient")
def test_a_receipt_that_cannot_be_stored_says_what_to_run_again(postgres, shop):
    with Relay(postgres, lambda data: "cut" if (shop / "build").exists() else None) as relay, using(relay.url):
        message = refusal(Handoffs(shop).run_gate, ["mkdir", "build"])
    assert message.startswith("`mkdir build` exited with 0, but has no receipt.")
    assert message.endswith("run `garrison gate run -- mkdir build` again.")


def test_a_frozen_server_is_given_up_on(postgres, shop, monkeypatch):
    open_store()
    monkeypatch.setattr(driver, "_SILENCE_S", 1)
    with Relay(postgres, lambda data: "hang" if b"BEGIN" in data else None) as relay, using(relay.url):
        assert "did not answer in time" in refusal(Handoffs(shop).artifacts)


def test_a_hook_checks_a_marker_on_the_server(home, shop, handoffs):
    assignment = handoffs.brief(brief())
    child = Conversation("claude", home, shop).subagent(assignment.text)
    marker = handoffs.submit(assignment.id, report()).marker
    assert child.end(marker.replace("complete", "failed")).denied.endswith(marker)


@pytest.mark.parametrize("hangs_at", [b"", b"FROM assignment"], ids=["login", "query"])
def test_no_edit_waits_for_a_hanging_server_and_other_hooks_give_up_soon(postgres, home, shop, handoffs, hangs_at):
    child = Conversation("claude", home, shop).subagent(handoffs.brief(brief()).text)
    hooks = child.hooks
    with Relay(postgres, lambda data: "hang" if hangs_at in data else None) as relay, using(relay.url):
        edit = hooks.edit(shop / "src/cart.py")
        assert (child.send(edit).denied, child.send(hooks.after(edit)).raw, relay.connections) == (None, {}, 0)
        began = time.monotonic()
        assert hooks.send(hooks.after(hooks.shell("ls"))).raw == {}
        assert time.monotonic() - began < 8
        asked = relay.connections
        assert (hooks.send(hooks.after(hooks.shell("ls"))).raw, relay.connections) == ({}, asked)
    (trouble,) = troubles()
    assert ("did not answer in time" in trouble.problem, leaks(trouble.problem)) == (True, [])
