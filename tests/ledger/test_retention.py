"""What expires from `machine.db`, and what a wrong clock does to that."""

from contextlib import closing
from datetime import timedelta

import pytest

from garrison.ledger import appending
from garrison.ledger.descendants import Descendant, DescendantStore, Memory, Origin
from garrison.ledger.guards import GuardStore
from garrison.ledger.machine import MachineStore
from garrison.world.observations import Milestone, Named, Silenced
from garrison.world.terms import Silence
from tests.support.worlds import T0

TABLES = "event", "hooked", "memo", "note", "milestone", "silence", "name", "descendant"


def rows_after(*days):
    """How many rows the tables hold, once each has had a new one on each of these days."""
    with closing(MachineStore()) as store, closing(GuardStore()) as guards:
        for day in days:
            now, id = T0 + timedelta(days=day), str(day)
            with guards as connection:
                appending.append_event(connection, now.timestamp(), "codex", id, "prompt", {})
                appending.note_session(connection, now.timestamp(), "codex", id)
            guards.remember_once(id, "told", now.timestamp())
            guards.hold_notes(id, "parent", ["Note"], now.timestamp())
            store.add_milestones([Milestone(id, now, "/HANDOFF.md")], now)
            store.silence(Silenced(id, Silence.SNOOZED, now, now))
            store.change_names(lambda stored, id=id, now=now: [*stored, Named(id, id, now)], now)
            DescendantStore(store, id).update(Memory(), Memory({(7, "70"): Descendant(Origin("codex"))}), now)
        return {table: guards.read(f"SELECT count(*) FROM {table}")[0][0] for table in TABLES}


@pytest.mark.parametrize("jump", [20, 45, 30_000])
def test_a_clock_that_is_ahead_for_some_hours_expires_nothing(jump):
    assert rows_after(0, 29, 29 + jump, 29.5 + jump, 29.6) == dict.fromkeys(TABLES, 5)


def test_after_a_long_absence_old_rows_go_on_the_second_day():
    assert rows_after(0, 1, 90, 91) == dict.fromkeys(TABLES, 2)


def test_a_row_from_the_future_does_not_keep_the_others():
    assert rows_after(0, 30_000, 1, 40, 41) == dict.fromkeys(TABLES, 3)
