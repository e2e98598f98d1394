"""The state of each configured MCP server, from passive evidence. Nothing is started and no URL is called.

Each running session gives a verdict on each server that it has, and the worst of them is the connector's state.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from garrison.processes.table import ProcessTable
from garrison.sensors.connectors_catalogue import Catalogue, Entry
from garrison.sensors.connectors_processes import Traces
from garrison.sensors.health import reading
from garrison.vendors.contract import Site, Vendor
from garrison.vendors.servers import mcp_of, spelled
from garrison.world import observations as o
from garrison.world.contacts import Verdict, judge, was_reached
from garrison.world.family import Family, families
from garrison.world.state import State
from garrison.world.terms import ConnectorState, Evidence

NAME = "connectors"
LOOK_EVERY = timedelta(seconds=5)
_EVER = datetime.fromtimestamp(0, UTC)
_WORST_FIRST = (ConnectorState.DOWN, ConnectorState.DEGRADED, ConnectorState.UP, ConnectorState.UNKNOWN)


class _Use(NamedTuple):
    session: str
    verdict: Verdict
    process: o.Process | None


class ConnectorSensor:
    def __init__(
        self, sites: Sequence[tuple[Vendor, Site]], processes: ProcessTable, folders: Sequence[str] = ()
    ) -> None:
        """`folders` count as projects even with no session in them."""
        self.catalogue = Catalogue(sites)
        self._processes, self._folders = processes, folders
        self._traces: dict[tuple[str, o.Process], Traces] = {}
        self._told: dict[str, o.ConnectorSeen] = {}
        self._problems: dict[str, str] = {}
        self._looked_at: datetime | None = None
        self._looked_with: object = None

    def poll(self, state: State, now: datetime) -> Iterable[o.Observation]:
        news = [(s.id, s.cwd, s.ended, s.owner and s.owner.process, s.heard) for s in state.sessions.values()]
        if news == self._looked_with and self._looked_at and abs(now - self._looked_at) < LOOK_EVERY:
            return ()
        everyone = families(state.sessions)
        self.catalogue.refresh({*self._folders, *(family.root.cwd for family in everyone if family.root.cwd)})
        uses = self._uses([family for family in everyone if not family.root.ended], now)
        self._looked_at, self._looked_with = now, news
        return [*self._changes(uses, now), *self._health(now)]

    def close(self) -> None:
        pass

    def _uses(self, running: list[Family], now: datetime) -> dict[str, list[_Use]]:
        uses = defaultdict(list)
        owners = Counter(family.root.owner.process for family in running if family.root.owner)
        earlier, self._traces = self._traces, {}
        for family in running:
            root, owner = family.root, family.root.owner
            entries = [
                entry
                for entry in self.catalogue.at(root.cwd)
                if entry.vendor == root.vendor and entry.server.off is not Evidence.DISABLED
            ]
            heard, traces = _heard(family, entries), None
            if entries and owner and owner.process:
                traces = self._traces[root.id, owner.process] = earlier.get((root.id, owner.process)) or Traces(
                    owner.process, mcp_of(root.vendor), self._processes, found_running=self._looked_at is None
                )
                launches = {entry.id: entry.server.launch for entry in entries}
                # A subagent may have had a process of its own, which ended with it.
                reached = {key for key in launches if was_reached(f for f in heard[key] if f.session == root.id)}
                others = [member.started_at for member in family.members if member is not root]
                is_shared = owner.shared or owners[owner.process] > 1
                traces.look(launches, reached, now, _EVER if is_shared else min(others, default=None))
            for entry in entries:
                trace = traces.of.get(entry.id) if traces else None
                process = trace.process if trace else None
                verdict = judge(heard[entry.id], process, trace.absence if trace else None)
                # A headless run can start what nobody approved, but such an entry is never at fault.
                if entry.server.off is None or verdict.state is ConnectorState.UP:
                    uses[entry.id].append(_Use(root.id, verdict, process))
        return uses

    def _changes(self, uses: dict[str, list[_Use]], now: datetime) -> Iterator[o.Observation]:
        told, self._told = self._told, {}
        yield from (o.ConnectorGone(key) for key in told if key not in self.catalogue.entries)
        for key, entry in self.catalogue.entries.items():
            seen = self._told[key] = _seen(entry, uses.get(key, []), now)
            if key not in told or replace(told[key], at=now) != seen:
                yield seen

    def _health(self, now: datetime) -> Iterator[o.SensorRead]:
        """A file is listed among the sensors from when it first gives trouble."""
        before, self._problems = self._problems, dict(self.catalogue.problems)
        for file in sorted(before.keys() | self._problems.keys()):
            problem = self._problems.get(file)
            if problem != before.get(file):
                yield reading(NAME, file, None if problem else now, [problem] if problem else [])


def _heard(family: Family, entries: list[Entry]) -> dict[str, list[o.ConnectorHeard]]:
    """By connector, oldest first. A resumed session's transcript also tells of earlier runs, which are over."""
    found: dict[str, list[o.ConnectorHeard]] = {entry.id: [] for entry in entries}
    owner = family.root.owner
    if owner is None or owner.process is None or owner.process.started_at is None:
        return found
    for fact in sorted((fact for member in family.members for fact in member.heard), key=lambda fact: fact.at):
        named = [e for e in entries if e.name == fact.server] or [
            e for e in entries if spelled(e.name) == spelled(fact.server)
        ]
        named = [entry for entry in named if not entry.server.off] or named
        if len(named) == 1 and fact.at >= owner.process.started_at:
            found[named[0].id].append(fact)
    return found


def _seen(entry: Entry, uses: list[_Use], now: datetime) -> o.ConnectorSeen:
    unused = _Use("", Verdict(ConnectorState.UNUSED, entry.server.off or Evidence.NO_SESSION), None)
    worst = min(uses, key=lambda use: _WORST_FIRST.index(use.verdict.state), default=unused)
    state, evidence = worst.verdict
    # The alert names these, so it leaves out those whose own copy of the server works.
    sessions = sorted(use.session for use in uses if state is not ConnectorState.DOWN or use.verdict.state is state)
    return o.ConnectorSeen(
        entry.id, now, entry.name, entry.vendor, state, evidence, entry.worktree, tuple(sessions), worst.process
    )
