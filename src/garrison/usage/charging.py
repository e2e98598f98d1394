"""What each call of a thread cost, and its context tax: the part that carried history beyond the handoff goal."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

import msgspec

from garrison.base.config import Settings, with_repository
from garrison.base.errors import UserError
from garrison.ledger.usage import SLOT_S
from garrison.usage import prices
from garrison.usage.tariffs import Tariff
from garrison.vendors.accounting import Model
from garrison.vendors.windows import assumed_window
from garrison.world.context import handoff_goal

# Time, model, input, output, cache read, cache write, context, goal, cost, tokens beyond the goal, and their cost.
Charge = tuple[int, int, int, int, int, int, int, int, float | None, int, float | None]


class Charges:
    def __init__(self, index: Connection, settings: Settings) -> None:
        self._index, self._settings = index, settings
        self._models: dict[int, tuple[Model, Tariff | None]] = {}
        self._goals: dict[str, int] = {}

    def of(self, thread: int, project: str) -> Iterator[Charge]:
        """In the order of the calls."""
        calls = self._index.execute(
            "SELECT at, model, input, output, cache_read, cache_write, long_write, context FROM call "
            "WHERE thread = ? ORDER BY at, position",
            (thread,),
        ).fetchall()
        terms = {model: self._terms(model, project, calls) for model in {call[1] for call in calls}}
        for at, model, fresh, output, read, write, long_write, context in calls:
            tariff, goal = terms[model]
            cost = tariff.cost(at, fresh, output, read, write, long_write, context) if tariff else None
            excess = max(0, context - goal)
            tax = None if excess else 0.0
            if excess and tariff and cost is not None:
                # History is what the cache holds, so that is what a handoff would have dropped first.
                less_read = min(excess, read)
                less_write = min(excess - less_read, write)
                lighter = (
                    max(0, fresh - (excess - less_read - less_write)),
                    output,
                    read - less_read,
                    write - less_write,
                )
                tax = cost - tariff.cost(at, *lighter, min(long_write, write - less_write), goal)
            yield at, model, fresh, output, read, write, context, goal, cost, excess, tax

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
        for thread, project in index.execute("SELECT id, project FROM thread WHERE stale").fetchall():
            index.execute("DELETE FROM total WHERE thread = ?", (thread,))
            index.executemany(f"INSERT INTO total VALUES ({', '.join('?' * 13)})", self._totals(thread, project))
            index.execute("UPDATE thread SET stale = 0 WHERE id = ?", (thread,))
        index.commit()

    def _totals(self, thread: int, project: str) -> Iterator[tuple[object, ...]]:
        slots: dict[tuple[int, int], list[Charge]] = {}
        for charge in self.of(thread, project):
            slots.setdefault((charge[0] // SLOT_S, charge[1]), []).append(charge)
        for (slot, model), charges in slots.items():
            times, _, *tokens, contexts, _, costs, excesses, taxes = zip(*charges, strict=True)
            cost, tax = (None if None in dollars else sum(dollars) for dollars in (costs, taxes))
            yield (
                thread,
                slot,
                model,
                len(charges),
                *map(sum, tokens),
                cost,
                sum(excesses),
                tax,
                max(contexts),
                times[-1],
            )

    def _terms(self, id: int, project: str, calls: list[tuple[int, ...]]) -> tuple[Tariff | None, int]:
        model, tariff = self.model(id)
        window = model.window or self._settings.windows.get(model.name) or assumed_window(model.name)
        # A request that is larger than a window proves that window wrong.
        if window and any(call[-1] > window for call in calls if call[1] == id):
            window = None
        return tariff, handoff_goal(self._goal(project), window)

    def _goal(self, project: str) -> int:
        if project not in self._goals:
            self._goals[project] = self._settings.handoff_goal_tokens
            # A mistake in one repository's file is no reason to refuse a report on all of them.
            with suppress(UserError, ValueError):
                if project.startswith("/"):
                    self._goals[project] = with_repository(self._settings, Path(project)).handoff_goal_tokens
        return self._goals[project]
