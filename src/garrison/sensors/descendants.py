"""Follow what each session starts, notice what outlives it, and measure both.

Each step runs only when it has cause: the processes are judged when they or the sessions have changed, and
listed and measured less often the more that costs.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from garrison.base.config import Settings
from garrison.base.errors import UserError
from garrison.base.text import encodable
from garrison.ledger.descendants import DescendantStore, Memory
from garrison.ledger.machine import MachineStore
from garrison.processes import programs
from garrison.processes.meter import Meter
from garrison.processes.tree import Node, ProcessTree, system
from garrison.sensors.lineage import Lineage
from garrison.world import observations as o
from garrison.world.background import LONG_RUNNING, MAX_PROCESSES, OrphanSeen, process_id
from garrison.world.state import State

SCAN_EVERY = timedelta(seconds=2)
MEASURE_EVERY = timedelta(seconds=6)
PORTS_EVERY = timedelta(seconds=20)
# Even if nothing seems to have changed: a daemon lets go of a session without a sign.
JUDGE_EVERY = timedelta(seconds=60)
# What a scan may cost, and each step of one. With hundreds of processes, this sets the pace.
SHARE_OF_CORE = 0.0007
_SLOWEST_SCAN = timedelta(seconds=10)
_MINUTE = timedelta(minutes=1)
# A rate takes two readings, and a command that prints once waits for the second.
_SECOND_READING_AFTER = timedelta(seconds=0.4)


class _Pace:
    def __init__(self) -> None:
        self._at: datetime | None = None
        self._rest = timedelta(0)

    def is_due(self, now: datetime) -> bool:
        # abs(), since the clock can be set back.
        return self._at is None or abs(now - self._at) >= self._rest

    def rest(self, now: datetime, at_least: timedelta, spent_cpu_s: float = 0, at_most: timedelta = _MINUTE) -> None:
        self._at, self._rest = now, max(at_least, min(at_most, timedelta(seconds=spent_cpu_s / SHARE_OF_CORE)))


class DescendantSensor:
    def __init__(self, settings: Settings, store: MachineStore) -> None:
        self._tree = ProcessTree(settings.root_pid)
        self._machine, self._store = store, DescendantStore(store, system.boot())
        self._looks, self._scans, self._judgements = _Pace(), _Pace(), _Pace()
        self._measures, self._port_reads = _Pace(), _Pace()
        self._meter = Meter()
        self._lineage: Lineage | None = None
        self._memory = self._stored = Memory()
        self._version: object = None
        self._sessions: object = None
        # The pids that the last scan took for orphans, and those of them that are reported as such.
        self._suspects: set[int] = set()
        self._orphans: set[int] = set()
        self._ports: dict[int, tuple[int, ...]] = {}
        self._shown: dict[Node, o.ProcessSeen] = {}
        self._trees: dict[str, o.Usage] = {}
        self._next_of_age_at: datetime | None = None

    def poll(self, state: State, now: datetime) -> Iterable[o.Observation]:
        if not self._looks.is_due(now):
            return ()
        is_first, began = self._lineage is None, time.thread_time()
        self._looks.rest(now, min(SCAN_EVERY, _SECOND_READING_AFTER) if is_first else SCAN_EVERY)
        sessions = [(s.id, s.ended, s.location, s.owner and s.owner.process) for s in state.sessions.values()]
        # These do not wait for the next scan, however slow scans have become.
        is_urgent = self._recall() | (sessions != self._sessions) | (self._suspects != self._orphans)
        if not (is_urgent or self._scans.is_due(now)):
            return ()
        self._sessions, news = sessions, self._scan(state, now, changed=is_urgent)
        if not is_first:
            self._scans.rest(now, SCAN_EVERY, time.thread_time() - began, _SLOWEST_SCAN)
        return news

    def close(self) -> None:
        pass

    def _scan(self, state: State, now: datetime, *, changed: bool) -> list[o.Observation]:
        before = self._lineage
        changed |= self._tree.refresh()
        if before:
            # An agent that was killed stays listed until its parent collects it.
            changed |= self._tree.reread([agent.pid for agent in before.claims.sessions])
        changed |= self._judgements.is_due(now)
        # An agent's helpers take a moment to follow it out, so a new suspect has until the next scan.
        proven = self._suspects if before else None
        lineage = self._judge(state, proven, now) if changed or before is None else before
        news: list[o.Observation] = []
        if measuring := self._measures.is_due(now):
            began = time.thread_time()
            if before and self._tree.reread([node.pid for node in _measured(lineage)]):
                lineage = self._judge(state, proven, now)
            news += self._measure(lineage)
            if before:
                self._measures.rest(now, MEASURE_EVERY, time.thread_time() - began)
        if changed or measuring or (self._next_of_age_at and now > self._next_of_age_at):
            news += self._show(lineage, now, measured=measuring)
        return news

    def _recall(self) -> bool:
        """Take in what another Garrison has stored. The ledger's own sensor tells of a ledger that fails."""
        try:
            if (version := self._machine.version()) == self._version:
                return False
            self._version, before, self._stored = version, self._stored, self._store.read()
        except UserError:
            return False
        if self._stored == before:
            return False
        self._memory = self._stored._replace(descendants={**self._memory.descendants, **self._stored.descendants})
        return True

    def _judge(self, state: State, proven: set[int] | None, now: datetime) -> Lineage:
        """Only those in `proven` are reported as orphans; with None, all."""
        self._judgements.rest(now, JUDGE_EVERY)
        lineage = Lineage(self._tree, state, self._memory)
        suspects = {node.pid for node, _ in lineage.descendants() if lineage.is_orphan(node)}
        if self._lineage and self._tree.reread(suspects - self._suspects, anew=True):
            # It may have ended since it was last read, or have become a terminal.
            lineage = Lineage(self._tree, state, self._memory)
            suspects = {node.pid for node, _ in lineage.descendants() if lineage.is_orphan(node)}
        self._orphans, self._suspects = suspects if proven is None else suspects & proven, suspects
        self._lineage, self._memory = lineage, lineage.remembered(now)
        with suppress(UserError):
            self._store.update(self._stored, self._memory, now)
            self._stored = self._memory
        return lineage

    def _measure(self, lineage: Lineage) -> Iterator[o.TreesMeasured]:
        self._meter.read(_measured(lineage))
        trees = {session: self._meter.total(nodes) for session, nodes in _session_trees(lineage)}
        if trees != self._trees:
            self._trees = trees
            yield o.TreesMeasured(trees)

    def _show(self, lineage: Lineage, now: datetime, *, measured: bool) -> Iterator[o.Observation]:
        nodes, of_age_since = [node for node, _ in lineage.descendants()], now - LONG_RUNNING
        self._next_of_age_at = next((n.started_at + LONG_RUNNING for n in nodes if n.started_at >= of_age_since), None)
        nodes = [node for node in nodes if node.pid in self._orphans or node.started_at < of_age_since]
        nodes = sorted(nodes, key=lambda node: node.pid not in self._orphans)[:MAX_PROCESSES]
        ported = self._read_ports(nodes, now)
        before, self._shown = self._shown, {}
        for node in nodes:
            self._shown[node] = self._seen(node, lineage, before.get(node), refresh=measured or node.pid in ported)
        for node in before.keys() - self._shown.keys():
            yield o.ProcessGone(before[node].process)
        yield from (seen for node, seen in self._shown.items() if seen is not before.get(node))

    def _read_ports(self, nodes: list[Node], now: datetime) -> set[int]:
        """Of all in their turn, and at once of those that are new or newly orphaned. Returns whose were read."""
        due, began = self._port_reads.is_due(now), time.thread_time()
        pids = {
            node.pid
            for node in nodes
            if due or not (seen := self._shown.get(node)) or (node.pid in self._orphans and not seen.orphaned_at)
        }
        found = system.listening(pids, with_unix=False)
        self._ports = {pid: listening.ports for pid, listening in found.items()}
        if due:
            self._port_reads.rest(now, PORTS_EVERY, time.thread_time() - began)
        return set(found)

    def _seen(self, node: Node, lineage: Lineage, before: o.ProcessSeen | None, *, refresh: bool) -> o.ProcessSeen:
        """`before` itself, if that still holds."""
        origin, orphaned_at = self._memory.descendants[node.identity]
        orphaned_at, under = orphaned_at if node.pid in self._orphans else None, None
        top = node
        while orphaned_at and top.vitals.parent in self._orphans:
            top = self._tree.nodes[top.vitals.parent]
            under = process_id(o.Process(*top.identity))
        figures = self._meter.cpu_percent(node), node.vitals.memory_bytes or None
        ports = self._ports.get(node.pid, before.ports if before else ())
        if (
            before
            and (before.session, before.orphaned_at, before.ports) == (origin.session, orphaned_at, ports)
            and (before.under if isinstance(before, OrphanSeen) else None) == under
            and (not refresh or (before.cpu_percent, before.memory_bytes) == figures)
        ):
            return before
        process = before.process if before else o.Process(*node.identity, node.started_at)
        program = before.program if before else encodable(programs.name(node))
        where = origin.session, origin.vendor, origin.worktree and encodable(origin.worktree)
        fields = process, program, node.started_at, *where, orphaned_at, *figures, ports
        return OrphanSeen(*fields, under) if orphaned_at else o.ProcessSeen(*fields)


def _measured(lineage: Lineage) -> set[Node]:
    return {node for node, _ in lineage.descendants()}.union(*(nodes for _, nodes in _session_trees(lineage)))


def _session_trees(lineage: Lineage) -> Iterator[tuple[str, set[Node]]]:
    """Each running root session with its agent, all below that but other sessions' own, and what it has cut loose."""
    tree, claims = lineage.tree, lineage.claims
    started: dict[str | None, set[Node]] = {}
    for node, origin in lineage.descendants():
        started.setdefault(origin.session, set()).add(node)
    agents = {agent.pid for agent in claims.sessions}
    for agent, sessions in claims.sessions.items():
        common = {agent, *tree.below(agent, but=agents)}
        common.difference_update(*(nodes for session, nodes in started.items() if session))
        launcher = tree.nodes.get(agent.vitals.parent)
        if launcher and launcher.pid not in agents and claims.agent_vendor(launcher) == sessions[0].vendor:
            common.add(launcher)
        for session in sessions:
            yield session.id, common | started.get(session.id, set())
