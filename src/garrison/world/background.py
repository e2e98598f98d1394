"""What runs beside the sessions: connectors, background processes and batches, and when each is in the World."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import TypeVar

from garrison.world import observations as o
from garrison.world.model import BackgroundProcess, Batch, Connector
from garrison.world.state import Background
from garrison.world.terms import BatchState, ConnectorState

MAX_CONNECTORS = 200
MAX_PROCESSES = 500
MAX_BATCHES = 50
# A younger process is only a command that is being run.
LONG_RUNNING = timedelta(minutes=1)
FINISHED_BATCH_STAYS = timedelta(minutes=5)
# A batch that is killed never says that it is gone.
SILENT_BATCH_STAYS = timedelta(minutes=30)

T = TypeVar("T")


@dataclass(frozen=True)
class OrphanSeen(o.ProcessSeen):
    # The id of the topmost orphan above it, whose alert speaks for it too.
    under: str | None = None


def process_id(process: o.Process) -> str:
    return f"{process.pid}-{process.start}" if process.start else str(process.pid)


def fold(background: Background, fact: o.BackgroundFact) -> Background:
    connectors, processes, batches = background
    match fact:
        case o.ConnectorSeen():
            known = connectors.get(fact.id)
            fact = replace(fact, at=known.at) if known and known.state is fact.state else fact
            connectors = _put(
                connectors, fact.id, fact, MAX_CONNECTORS, lambda c: (c.state is ConnectorState.DOWN, c.at)
            )
        case o.ConnectorGone():
            connectors = _without(connectors, fact.id)
        case o.ProcessSeen():
            key = process_id(fact.process)
            processes = _put(processes, key, fact, MAX_PROCESSES, lambda p: (p.orphaned_at is not None, p.started_at))
        case o.ProcessGone():
            processes = _without(processes, process_id(fact.process))
        case o.BatchSeen():
            batches = _put(batches, fact.id, fact, MAX_BATCHES, lambda b: (b.state is not BatchState.FINISHED, b.at))
        case o.BatchGone():
            batches = _without(batches, fact.id)
    return Background(connectors, processes, batches)


def without_old_batches(background: Background, now: datetime) -> Background:
    return background._replace(batches={key: b for key, b in background.batches.items() if _stays(b, now)})


def connectors(background: Background, shown_sessions: Collection[str]) -> tuple[Connector, ...]:
    """By name, so that trouble does not move them about."""
    return tuple(
        Connector(
            id=seen.id,
            name=seen.name,
            vendor=seen.vendor,
            worktree=seen.worktree,
            state=seen.state,
            evidence=seen.evidence,
            since=seen.at,
            sessions=tuple(session for session in seen.sessions if session in shown_sessions),
            pid=seen.process.pid if seen.process else None,
        )
        for seen in sorted(background.connectors.values(), key=lambda seen: (seen.name, seen.id))
    )


def processes(background: Background, now: datetime) -> tuple[BackgroundProcess, ...]:
    """Oldest first."""
    return tuple(
        BackgroundProcess(
            id=key,
            pid=seen.process.pid,
            program=seen.program,
            session=seen.session,
            vendor=seen.vendor,
            worktree=seen.worktree,
            started_at=seen.started_at,
            orphaned_at=seen.orphaned_at,
            cpu_percent=seen.cpu_percent,
            memory_bytes=seen.memory_bytes,
            ports=seen.ports,
        )
        for key, seen in sorted(background.processes.items(), key=lambda item: (item[1].started_at, item[0]))
        if seen.orphaned_at or now - seen.started_at > LONG_RUNNING
    )


def batches(background: Background, now: datetime) -> tuple[Batch, ...]:
    """Oldest first."""
    return tuple(
        Batch(
            id=seen.id,
            name=seen.name,
            worktree=seen.worktree,
            repository=seen.repository,
            state=seen.state,
            done=seen.done,
            total=seen.total,
            needs_review=seen.needs_review,
            started_at=seen.started_at,
            updated_at=seen.at,
        )
        for seen in sorted(background.batches.values(), key=lambda seen: (seen.started_at, seen.id))
        if _stays(seen, now)
    )


def _stays(batch: o.BatchSeen, now: datetime) -> bool:
    return now - batch.at <= (FINISHED_BATCH_STAYS if batch.state is BatchState.FINISHED else SILENT_BATCH_STAYS)


def _put(
    items: Mapping[str, T], key: str, item: T, limit: int, worth: Callable[[T], tuple[bool, datetime]]
) -> Mapping[str, T]:
    """Over the limit, the one of least worth goes, so that a crowd never hides trouble."""
    more = {**items, key: item}
    if len(more) > limit:
        del more[min(more, key=lambda other: worth(more[other]))]
    return more


def _without(items: Mapping[str, T], key: str) -> Mapping[str, T]:
    return {other: item for other, item in items.items() if other != key}
