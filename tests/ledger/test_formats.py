"""Stores of each released format, which every later Garrison must open whole. The files are never written again.

Each holds a row in every table, as Garrison wrote it at that format. `work-4.db` is the backup of a server.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from garrison import classify, tickets
from garrison.base.config import Settings
from garrison.classify import records
from garrison.classify.scoring import Validation
from garrison.handoff.api import Handoffs
from garrison.handoff.records import Site
from garrison.ledger import copying, events, leases
from garrison.ledger.batches import batch_store
from garrison.ledger.descendants import DescendantStore
from garrison.ledger.guards import GuardStore
from garrison.ledger.machine import MachineStore
from garrison.ledger.migrations import MIGRATIONS, WORK_MIGRATIONS
from garrison.ledger.stops import StopStore
from garrison.ledger.usage import USAGE_MIGRATIONS, index_path
from garrison.ledger.work import WorkStore
from garrison.sprint import store as sprints
from garrison.usage.api import open_usage
from garrison.usage.query import Query
from tests.handoff.shop import brief, refusal
from tests.support.running import git
from tests.tickets.support import put

FOLDER = Path(__file__).parent
OF_A_REPOSITORY = "wave", "assignment", "report", "artifact", "artifact_text", "receipt", "sprint"


def sql(path, statement, *values):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement, values).fetchall()


def holds(read, stored):
    """Whether every stored field was read. Later versions may add more."""
    if isinstance(stored, dict):
        return all(key in read and holds(read[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(read) == len(stored) and all(map(holds, read, stored))
    return read == stored


def decoded(repo):
    """By table, oldest first."""
    with Site(repo).records() as kept, batch_store() as store:
        batches = records.all_batches(store)[::-1]
        return {
            "wave": kept.waves.oldest(),
            "assignment": kept.assignments.oldest(),
            "report": kept.reports.oldest(),
            "artifact": kept.artifacts.oldest(),
            "receipt": kept.receipts.oldest(),
            "sprint": sprints.newest(Site(repo)),
            "batch": batches,
            "rubric": [records.rubric_of(store, batches[0])],
            "validation": [msgspec.json.decode(store.validation(batches[0].classifier), type=Validation)],
        }


@pytest.mark.parametrize(
    ("name", "steps"), [("work", WORK_MIGRATIONS), ("machine", MIGRATIONS), ("usage", USAGE_MIGRATIONS)]
)
def test_the_current_format_has_its_file_with_a_row_in_every_table(name, steps, home):
    path = shutil.copy(FOLDER / f"{name}-{len(steps)}.db", home)
    tables = sql(path, "SELECT name FROM sqlite_master WHERE type = 'table'")
    assert sql(path, "PRAGMA user_version") == [(len(steps),)]
    assert [table for (table,) in tables if not sql(path, f"SELECT 1 FROM {table}")] == []


@pytest.mark.parametrize("version", [3, 4])
def test_a_work_store_opens_whole(version, engine, shop, home):
    path = shutil.copy(FOLDER / f"work-{version}.db", home)
    for table in OF_A_REPOSITORY:
        sql(path, f"UPDATE {table} SET repository = ?", str(shop / ".git"))
    if engine == "sqlite":
        shutil.copy(path, WorkStore().path)
    else:
        copying.copy(path, "shared", shop)
    for table, values in decoded(shop).items():
        order = "number" if table in (*OF_A_REPOSITORY, "batch") else "rowid"
        stored = [json.loads(body) for (body,) in sql(path, f"SELECT body FROM {table} ORDER BY {order}")]
        assert holds(json.loads(msgspec.json.encode(values)), stored), table
    handoffs = Handoffs(shop)
    texts = {each["id"]: each["text"] for each in handoffs.export_artifacts()}
    assert texts == dict(sql(path, "SELECT id, body FROM artifact_text"))
    assert [(each.text, each.prediction) for each in classify.results()] == [
        ("bug 1", "bug"),
        ("account 2", "account"),
        ("billing 3", "billing"),
    ]
    assert [each.reviewed_as for each in classify.results() if each.reviewed_as] == ["billing"]
    assert all(status.cost_usd > 0 for status in classify.batches())
    assert "Wave search is stopped by agent_tennis" in refusal(handoffs.brief, brief())
    assert handoffs.run_gate(["true"]) == handoffs.check_gate().receipt


@pytest.mark.usefixtures("sqlite_only")
def test_the_tickets_of_a_servers_backup_are_restored(repo, home):
    path = shutil.copy(FOLDER / "work-4.db", home)
    git(repo, "config", "garrison.repository", sql(path, "SELECT name FROM repository")[0][0])
    put(repo, "001-first.md")
    copying.copy(path, "local", repo)
    claim = tickets.read_ticket(repo, 1).claim
    assert (claim.by, claim.machine, tickets.next_number(repo)) == ("ada", "laptop-0a1b2c3d", 3)


def test_a_usage_index_opens_whole_and_outlives_its_transcripts():
    shutil.copy(FOLDER / "usage-1.db", index_path())
    with open_usage(Settings()) as usage:
        stored = usage.report(Query(by="model"))
        usage.scan()
        scanned = usage.report(Query(by="model"))
    assert stored.total.known_cost_usd == pytest.approx(0.1823)
    for report in (stored, scanned):
        assert [(row.key, row.calls, row.input, row.output, row.cache_read) for row in report.rows] == [
            ("claude-opus-4-5", 2, 10, 200, 320_000),
            ("unpriced-1", 1, 5, 100, 20_000),
            ("gpt-5-codex", 1, 1_000, 100, 20_000),
        ]


def test_a_machine_store_opens_whole():
    at = 1_800_000_000.0
    shutil.copy(FOLDER / "machine-4.db", MachineStore().path)
    with closing(MachineStore()) as store:
        read, memory = store.read(), DescendantStore(store, "boot").read()
        assert (read.milestones[0].path, read.silences[0].silence, read.names[0].name) == (
            "/shop/HANDOFF.md",
            "muted",
            "Ada",
        )
        assert (memory.descendants[7, "70"].origin.session, memory.kept) == ("clean", {(7, "70")})
        assert memory.passed_on == {"codex clean ": "65"}
        assert StopStore(store).redeem("ab" * 12).plan.allowed_ports == {8080}
        assert len(StopStore(store).latest(5)) == 1
    with closing(GuardStore()) as store:
        with store as connection:
            assert [(each.at, each.kind) for each in events.events_after(connection, 0)] == [(at, "prompt")]
            assert events.hooked_sessions(connection)["clean"].transcript == "/home/ada/rollout.jsonl"
            assert events.last_firings(connection) == {("codex", "leases"): (at, at)}
            assert [each.key() for each in leases.read_leases(connection, at)] == [("/shop", "/shop/cart.py", "clean")]
        assert (store.recall("clean", "told"), store.take_notes("clean", "parent")) == ("yes", ["A note."])
