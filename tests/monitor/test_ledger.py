import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from shutil import copyfile

import pytest

from garrison.base.errors import UserError
from garrison.ledger import appending, events
from garrison.ledger.descendants import Descendant, DescendantStore, Memory, Origin
from garrison.ledger.machine import MachineStore
from garrison.ledger.stops import Plan, StopStore
from garrison.world.observations import LedgerRead, Milestone, Named, Silenced
from garrison.world.terms import Silence
from tests.support.worlds import T0, find, minutes, sensor
from tests.support.writers import Claude


@pytest.fixture
def path(config):
    return config.with_name("machine.db")


def hand_off(home, repo, minutes_ago):
    agent = Claude(home, repo, start=datetime.now(UTC) - timedelta(minutes=minutes_ago))
    agent.edit(repo / "HANDOFF.md", tokens=150_000)
    return agent


def test_the_streak_and_the_link_outlive_restarts_and_transcripts(watch, home, repo, path):
    first = hand_off(home, repo, 9)
    assert [watch()().handoff_streak for _ in range(2)] == [1, 1]
    first.path.unlink()
    reader = Claude(home, repo, start=datetime.now(UTC) - timedelta(minutes=8))
    reader.read(repo / "HANDOFF.md")
    hand_off(home, repo, 7)
    world = watch()()
    assert (world.handoff_streak, find(world, reader).handoff_from) == (2, first.id)

    reader.wait(minutes=2)
    reader.finish(300_000)
    assert watch()().handoff_streak == 0
    reader.path.unlink()
    hand_off(home, repo, 1)
    assert watch()().handoff_streak == 1
    assert path.stat().st_mode & 0o777 == 0o600


def newer(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 999")


@pytest.mark.parametrize(
    ("spoil", "advice"), [(newer, "Upgrade"), (lambda path: path.write_bytes(b"x" * 5000), "move it")]
)
def test_an_unusable_ledger_is_left_alone_and_sessions_still_show(watch, home, repo, path, spoil, advice):
    spoil(path)
    before = path.read_bytes()
    hand_off(home, repo, 1)
    world = watch()()
    assert (len(world.sessions), world.handoff_streak, path.read_bytes()) == (1, 1, before)
    assert str(path) in sensor(world, "ledger").problem
    assert advice in sensor(world, "ledger").problem


def test_writers_that_start_together_lose_nothing(path):
    def write(number):
        with closing(MachineStore(path)) as store:
            store.add_milestones([Milestone(str(number), T0)], T0)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(8)))
    with closing(MachineStore(path)) as store:
        assert len(store.read().milestones) == 8


def test_old_milestones_go_unless_the_streak_rests_on_them(path):
    kept = [
        Milestone("rot", minutes(2)),
        Milestone("clean", minutes(3), "/HANDOFF.md", clean=True),
        Milestone("recent", T0 + timedelta(days=31), "/HANDOFF.md"),
    ]
    dropped = [
        Milestone("broken", minutes(1), "/HANDOFF.md", clean=True),
        Milestone("early", minutes(4), "/HANDOFF.md"),
    ]
    with closing(MachineStore(path)) as store:
        store.add_milestones(kept + dropped, T0 + timedelta(days=32))
        assert set(store.read().milestones) == set(kept)


def test_a_file_of_version_1_opens_whole_and_takes_names(path):
    """The file was written by the Garrison whose ledger had that format."""
    copyfile(Path(__file__).with_name("machine-v1.db"), path)
    handoff = Milestone("clean", minutes(2), "/shop/HANDOFF.md", clean=True)
    name = Named("clean", "Ada", minutes(5))
    with closing(MachineStore(path)) as store:
        assert store.read() == LedgerRead(
            (Milestone("rot", minutes(1)), handoff),
            (Silenced("0000000a", Silence.MUTED, minutes(3)), Silenced("0000000b", Silence.SNOOZED, T0, minutes(15))),
        )
        store.change_names(lambda stored: [name], minutes(5))
        store.add_milestones([replace(handoff, worktree="/shop")], minutes(5))
    with closing(MachineStore(path)) as store:
        stored = store.read()
    assert ([m.worktree for m in stored.milestones], len(stored.silences), stored.names) == (
        [None, "/shop"],
        2,
        (name,),
    )
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (4,)


def test_a_file_of_version_3_opens_whole_and_takes_events(path):
    """The file was written by the Garrison whose ledger had that format, with a row in every table."""
    copyfile(Path(__file__).with_name("machine-v3.db"), path)
    with closing(MachineStore(path)) as store:
        with store.open() as connection, connection:
            appending.append_event(connection, 1.0, "codex", "clean", "prompt", {})
            assert [event.kind for event in events.events_after(connection, 0)] == ["prompt"]
        assert store.read() == LedgerRead(
            (Milestone("clean", T0, "/shop/HANDOFF.md", clean=True, worktree="/shop"),),
            (Silenced("0000000a", Silence.MUTED, T0),),
            (Named("clean", "Ada", T0),),
        )
        orphan = Descendant(Origin("codex", "clean", "/shop", (6, "60")), T0)
        assert DescendantStore(store, "boot").read() == Memory({(7, "70"): orphan}, {(7, "70")}, {"codex clean ": "65"})
        assert StopStore(store).redeem("ab" * 12) == (Plan("boot", (), {7: "70"}, frozenset({8080})), T0, False)
        assert [stop.at for stop in StopStore(store).latest(5)] == [T0]


def test_the_version_moves_with_anyones_milestones_and_not_with_hooks_writes(path):
    with closing(MachineStore(path)) as store, closing(MachineStore(path)) as other:
        other.add_milestones([Milestone("a", T0)], T0)
        version, last_write = store.version(), store.last_write()
        with other.open() as connection, connection:
            appending.append_event(connection, 1.0, "codex", "a", "prompt", {})
        assert (store.version() == version, store.last_write() == last_write) == (True, False)
        other.add_milestones([Milestone("b", T0)], T0)
        assert store.version() != version


def test_renames_that_start_together_see_each_other(path):
    def add(number):
        with closing(MachineStore(path)) as store:
            store.change_names(lambda stored: [*stored, Named(str(number), f"Name {len(stored)}", T0)], T0)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(8)))
    with closing(MachineStore(path)) as store:
        assert {named.name for named in store.read().names} == {f"Name {number}" for number in range(8)}


def test_a_refused_rename_changes_nothing_and_a_granted_one_drops_names_long_unused(path):
    def refuse(stored):
        raise UserError("No.", hint="Never.")

    old, recent = Named("a", "Ada", T0), Named("b", "Bo", T0 + timedelta(days=31))
    with closing(MachineStore(path)) as store:
        store.change_names(lambda stored: [old, recent], recent.at)
        with pytest.raises(UserError):
            store.change_names(refuse, T0 + timedelta(days=32))
        assert store.read().names == (old, recent)
        store.change_names(list, T0 + timedelta(days=32))
        assert store.read().names == (recent,)


def test_a_first_write_waits_for_one_that_is_making_the_file(path, monkeypatch):
    """SQLite's own timeout does not cover the switch to WAL."""
    with closing(sqlite3.connect(path)) as other, closing(MachineStore(path)) as store:
        other.execute("BEGIN IMMEDIATE")
        monkeypatch.setattr("time.sleep", lambda seconds: other.rollback())
        store.add_milestones([Milestone("a", T0)], T0)
        assert store.read().milestones == (Milestone("a", T0),)
