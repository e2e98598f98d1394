"""What each call of a thread cost, and its context tax: the part that carried history beyond the handoff goal."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

import msgspec

from garrison.base.config import Settings, with_repository
from garrison.base.errors import UserError
from garrison.ledger.usage import SLOT_S
from garrison.usage import prices
from garrison.usage.tariffs import Tariff
from garrison.vendors.accounting import Model
from garrison.vendors.windows import assumed_window
from garrison.world.context import handoff_goal

_CALLS = """
SELECT model, count(*), max(at), sum(input), sum(output), sum(cache_read), sum(cache_write), sum(long_write),
    max(context)
FROM call WHERE thread = ? GROUP BY at / ?, model, CASE WHEN context > ? THEN key END ORDER BY 3, 9
"""


class Charge(NamedTuple):
    """Of one call, or of several in one slot that are too small for a tax or a dearer tier."""

    model: int
    calls: int
    at: int
    input: int
    output: int
    cache_read: int
    cache_write: int
    context: int
    goal: int
    cost: float | None
    tax_tokens: int
    tax: float | None


class Charges:
    def __init__(self, index: Connection, settings: Settings) -> None:
        self._index, self._settings = index, settings
        self._models: dict[int, tuple[Model, Tariff | None]] = {}
        self._goals: dict[str, int] = {}

    def of(self, thread: int, project: str, summed_up_to: int = -1) -> Iterator[Charge]:
        """Oldest first. Calls with a context of at most `summed_up_to` are left for SQLite to add up."""
        rows = self._index.execute(_CALLS, (thread, SLOT_S * 1000, summed_up_to)).fetchall()
        peaks: dict[int, int] = {}
        goals: dict[int, int] = {}
        for model, calls, at, fresh, output, read, write, long_write, context in rows:
            if context > peaks.get(model, -1):
                peaks[model], goals[model] = context, self._goal_for(model, project, context)
            tariff, goal = self.model(model)[1], goals[model]
            cost = tariff.cost(at // 1000, fresh, output, read, write, long_write, context) if tariff else None
            excess = max(0, context - goal)
            tax = None if excess else 0.0
            if excess and tariff and cost is not None:
                # History is what the cache holds, so that is what a handoff would have dropped first.
                kept_read, kept_write = max(0, read - excess), max(0, min(write, read + write - excess))
                kept_fresh = max(0, min(fresh, read + write + fresh - excess))
                lighter = kept_fresh, output, kept_read, kept_write, min(long_write, kept_write)
                tax = cost - tariff.cost(at // 1000, *lighter, goal)
            yield Charge(model, calls, at, fresh, output, read, write, context, goal, cost, excess, tax)

    def model(self, id: int) -> tuple[Model, Tariff | None]:
        if id not in self._models:
            query = 'SELECT name, provider, "window", speed, tariff FROM model WHERE id = ?'
            *fields, stored = self._index.execute(query, (id,)).fetchone()
            model = Model(*fields)
            if stored is None:
                tariff = prices.tariff_of(model, self._settings.prices)
            else:
                tariff = msgspec.json.decode(stored, type=Tariff | None)
            self._models[id] = model, tariff
        return self._models[id]

    def settle(self) -> None:
        """Bring the totals up to date with the calls, the prices and the goals."""
        index = self._index
        projects = [project for (project,) in index.execute("SELECT DISTINCT project FROM thread")]
        configured = self._settings.handoff_goal_tokens
        own_goals = {project: goal for project in sorted(projects) if (goal := self._goal(project)) != configured}
        wanted = {
            "prices": json.dumps([prices.table_version(), self._settings.prices]),
            "goals": json.dumps([configured, self._settings.windows, own_goals]),
        }
        known = dict(index.execute("SELECT name, value FROM basis"))
        if known != wanted:
            index.execute("UPDATE model SET tariff = NULL WHERE ?", (known.get("prices") != wanted["prices"],))
            index.execute("UPDATE thread SET stale = 1")
            index.executemany("INSERT OR REPLACE INTO basis VALUES (?, ?)", wanted.items())
        for (id,) in index.execute("SELECT id FROM model WHERE tariff IS NULL").fetchall():
            index.execute("UPDATE model SET tariff = ? WHERE id = ?", (msgspec.json.encode(self.model(id)[1]), id))
        stale = index.execute("SELECT id, project FROM thread WHERE stale").fetchall()
        floors = {project: self._floor(project) for project in {project for _, project in stale}}
        for thread, project in stale:
            index.execute("DELETE FROM total WHERE thread = ?", (thread,))
            totals = _totals(thread, self.of(thread, project, floors[project]))
            index.executemany(f"INSERT INTO total VALUES ({', '.join('?' * 13)})", totals)
            index.execute("UPDATE thread SET stale = 0 WHERE id = ?", (thread,))
        index.commit()

    def _floor(self, project: str) -> int:
        """Up to this context, no model's call is taxed or in a dearer tier."""
        ids = [id for (id,) in self._index.execute("SELECT id FROM model")]
        periods = (period for id in ids if (tariff := self.model(id)[1]) for period in tariff.periods)
        thresholds = (threshold for period in periods for threshold, _ in period.tiers[1:])
        return min((*thresholds, *(self._goal_for(id, project, 0) for id in ids)), default=0)

    def _goal_for(self, id: int, project: str, peak: int) -> int:
        model = self.model(id)[0]
        window = model.window or self._settings.windows.get(model.name) or assumed_window(model.name)
        # A request that is larger than a window proves that window wrong, from then on.
        return handoff_goal(self._goal(project), window if window and peak <= window else None)

    def _goal(self, project: str) -> int:
        if project not in self._goals:
            self._goals[project] = self._settings.handoff_goal_tokens
            # A mistake in one repository's file is no reason to refuse a report on all of them.
            with suppress(UserError, ValueError):
                if project.startswith("/"):
                    self._goals[project] = with_repository(self._settings, Path(project)).handoff_goal_tokens
        return self._goals[project]


def _totals(thread: int, charges: Iterator[Charge]) -> Iterator[tuple[object, ...]]:
    slots: dict[tuple[int, int], list[Charge]] = {}
    for charge in charges:
        slots.setdefault((charge.at // 1000 // SLOT_S, charge.model), []).append(charge)
    for (slot, model), within in slots.items():
        _, calls, times, *tokens, contexts, _, costs, excesses, taxes = zip(*within, strict=True)
        cost, tax = (None if None in dollars else sum(dollars) for dollars in (costs, taxes))
        yield thread, slot, model, sum(calls), *map(sum, tokens), cost, sum(excesses), tax, max(contexts), times[-1]
