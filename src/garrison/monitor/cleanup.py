"""Stop orphans, in two steps. Each looks at the processes afresh, and trusts nothing that was read before it."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta

from garrison.base.config import Settings
from garrison.base.errors import UserError
from garrison.ledger.descendants import DescendantStore
from garrison.ledger.machine import MachineStore
from garrison.ledger.stops import Plan, Redeemed, StopStore
from garrison.monitor.cleanup_review import Review
from garrison.processes import stopping
from garrison.processes.meter import Meter
from garrison.processes.tree import ProcessTree, is_running, system
from garrison.processes.vitals import Identity
from garrison.sensors.lineage import Lineage
from garrison.world.cleanup import Inspection, Leftovers, Member, RecordedStop, Refusal, Stopped, StopReport
from garrison.world.state import State

TOKEN_LIFE = timedelta(seconds=60)
GRACE_S = 5.0
# Between the two readings that a list's CPU figures come from.
_SAMPLE_S = 0.25
# For a child that gets no signal to follow its parent by itself.
_STRAGGLERS_S = 1.5


class Cleanup:
    """Holds nothing between calls, so any thread or process may make either."""

    def __init__(self, settings: Settings, fresh_state: Callable[[], State]) -> None:
        """`fresh_state` polls the monitor, so that nothing is judged by an old reading."""
        self._settings, self._fresh_state = settings, fresh_state

    def leftovers(self) -> Leftovers:
        with self._review() as (review, _):
            meter, nodes = Meter(), [*review.orphans(), *review.kept()]
            if nodes:
                meter.read(nodes)
                time.sleep(_SAMPLE_S)
                for node in nodes:
                    node.vitals = system.vitals(node.pid) or node.vitals
                meter.read(nodes)
            return Leftovers(
                now=datetime.now(UTC),
                orphans=review.listed(review.orphans(), meter),
                kept=review.listed(review.kept(), meter),
            )

    def inspect(self, pids: Collection[int], allow_ports: Collection[int] = ()) -> Inspection:
        """A dry run. A token is given only if every one of these can be stopped."""
        return self._inspect(lambda review: pids, allow_ports)

    def inspect_all(self, allow_ports: Collection[int] = ()) -> Inspection:
        return self._inspect(lambda review: [node.pid for node in review.orphans()], allow_ports)

    def stop(self, token: str, grace_s: float | None = None) -> StopReport:
        """If anything is refused now, nothing is signalled. Either way the token is spent."""
        with closing(MachineStore()) as machine:
            stops, now = StopStore(machine), datetime.now(UTC)
            redeemed = stops.redeem(token)
            if redeemed is None:
                return _refused("No inspection gave this token.")
            if reason := _why_invalid(redeemed, now):
                return _refused(reason)
            record = stops.begin(redeemed.plan.processes, now)
            report = self._carry_out(redeemed.plan, GRACE_S if grace_s is None else grace_s)
            # What was done cannot be undone, so the user hears of it even if the ledger does not.
            with suppress(UserError):
                stops.finish(record, report)
            return report

    def keep(self, pid: int) -> None:
        """Neither it nor what is below it is an orphan, for as long as it runs."""
        with self._review() as (review, machine):
            node = review.lineage.tree.nodes.get(pid)
            if node is None or review.lineage.standings[pid].origin is None:
                raise UserError(review.why_not_orphan(pid).reason, hint="`garrison orphans` lists what can be kept.")
            DescendantStore(machine, system.boot()).keep(node.identity, datetime.now(UTC))

    def release(self, pid: int) -> None:
        """Undo `keep`."""
        with self._review() as (review, machine):
            standing = review.lineage.standings.get(pid)
            if standing is None or standing.kept_by is None:
                raise UserError(f"Process {pid} is not kept.", hint="`garrison orphans` lists those that are.")
            if (keeper := standing.kept_by).pid != pid:
                raise UserError(
                    f"Process {pid} is kept only because {keeper.pid}, above it, is.",
                    hint=f"Run `garrison orphans keep --undo {keeper.pid}`.",
                )
            DescendantStore(machine, system.boot()).release(keeper.identity)

    def _inspect(self, choose: Callable[[Review], Iterable[int]], allow_ports: Collection[int]) -> Inspection:
        with self._review() as (review, machine):
            candidates, refusals = review.examine(choose(review), allow_ports)
            if not (candidates or refusals):
                refusals = (Refusal(pid=None, reason="There is no orphan to inspect.", advice="Nothing needs doing."),)
            if refusals:
                return Inspection(processes=candidates, refusals=refusals)
            nodes, now = review.lineage.tree.nodes, datetime.now(UTC)
            starts = {m.pid: nodes[m.pid].vitals.start for top in candidates for m in (top, *top.children)}
            token = StopStore(machine).issue(Plan(system.boot(), candidates, starts, frozenset(allow_ports)), now)
            return Inspection(processes=candidates, token=token, expires_at=now + TOKEN_LIFE)

    def _carry_out(self, plan: Plan, grace_s: float) -> StopReport:
        inspected = {Identity(m.pid, plan.starts[m.pid]): m for top in plan.processes for m in (top, *top.children)}
        with self._review() as (review, _):
            tree = review.lineage.tree
            running = [node for identity in inspected if (node := tree.find(identity))]
            candidates, refusals = review.examine([node.pid for node in running], plan.allowed_ports)
        if refusals := (*refusals, *_replaced(inspected, tree)):
            return StopReport(refusals=refusals)
        # Parents first, or a supervisor would replace its children.
        sent = stopping.stop([node.identity for node in running], grace_s)

        # Those that began after the inspection were never shown to the user, so they get no signal.
        family = {tree.nodes[m.pid].identity: m for top in candidates for m in top.children}
        with suppress(UserError), self._review() as (afterwards, _):
            family |= afterwards.successors(review, running)
        newcomers = {identity: member for identity, member in family.items() if identity not in inspected}
        spared = {tree.nodes[m.pid].identity: m for top in candidates for m in top.spared}
        stopping.wait(newcomers | spared, _STRAGGLERS_S)
        left = list(filter(is_running, inspected | newcomers))
        gone = {key: m for key, m in inspected.items() if key not in left}
        gone |= {key: m for key, m in spared.items() if not is_running(key)}
        return StopReport(
            stopped=tuple(_stopped(m, sent.get(key)) for key, m in gone.items()),
            survivors=tuple(_survivor((inspected | newcomers)[identity]) for identity in left),
        )

    @contextmanager
    def _review(self) -> Iterator[tuple[Review, MachineStore]]:
        state, tree = self._fresh_state(), ProcessTree(self._settings.root_pid)
        with closing(MachineStore()) as machine:
            store, now = DescendantStore(machine, system.boot()), datetime.now(UTC)
            before = store.read()
            tree.refresh()
            lineage = Lineage(tree, state, before)
            after = lineage.remembered(now)
            # Looking needs no write, and whatever does need one fails by itself.
            with suppress(UserError):
                store.update(before, after, now)
            yield Review(lineage, after), machine


def recorded_stops(limit: int) -> tuple[RecordedStop, ...]:
    """Newest first."""
    with closing(MachineStore()) as machine:
        return StopStore(machine).latest(limit)


def _refused(reason: str) -> StopReport:
    advice = "Inspect the process again for a new one."
    return StopReport(refusals=(Refusal(pid=None, reason=reason, advice=advice),))


def _why_invalid(redeemed: Redeemed, now: datetime) -> str | None:
    if redeemed.used_before:
        return "This token has been used already."
    # Also if the clock was set back, which would otherwise make it last.
    if not redeemed.issued_at <= now <= redeemed.issued_at + TOKEN_LIFE:
        return f"This token has expired: it was good for {TOKEN_LIFE.seconds} seconds."
    if redeemed.plan.boot != system.boot():
        return "This token was given before a reboot, or in another container."
    return None


def _replaced(inspected: dict[Identity, Member], tree: ProcessTree) -> Iterator[Refusal]:
    for identity, member in inspected.items():
        if identity.pid in tree.nodes and not tree.find(identity):
            reason = f"Process {member.pid} has another start time now, so it is not the {member.program} inspected."
        elif identity.pid not in tree.nodes and is_running(identity):
            reason = f"Process {member.pid} is no longer below `processes.root_pid`."
        else:
            continue
        yield Refusal(pid=member.pid, reason=reason, advice="Run `garrison orphans` to see what is left.")


def _stopped(m: Member, signal: str | None) -> Stopped:
    return Stopped(
        pid=m.pid, program=m.program, ports=m.ports, memory_bytes=m.memory_bytes, sockets=m.sockets, signal=signal
    )


def _survivor(m: Member) -> Member:
    return Member(pid=m.pid, program=m.program, ports=m.ports, memory_bytes=m.memory_bytes, sockets=m.sockets)
