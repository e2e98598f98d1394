"""The verbs for all in the story that is not a session."""

from collections.abc import Mapping, Sequence

from garrison.monitor.demo.script import Actor, Place, Script, made_up_id, scatter
from garrison.world import observations as o
from garrison.world.terms import HANDOFF_FILE, BatchState, ConnectorState, Evidence, Health, WaveState
from garrison.world.waves import Wave

_SAMPLE_EVERY_S = 2
_ONE_IN_NEED_OF_REVIEW = 23
_EVIDENCE = {
    ConnectorState.UP: Evidence.RUNNING,
    ConnectorState.DOWN: Evidence.EXITED,
    ConnectorState.DEGRADED: Evidence.CALLS_FAILING,
    ConnectorState.UNUSED: Evidence.NO_SESSION,
}


def earlier_handoff(script: Script, second: float, place: Place) -> None:
    path, writer = f"{place.worktree}/{HANDOFF_FILE}", made_up_id(f"{place.worktree} {second}")
    script.add(second, o.LedgerRead((o.Milestone(writer, script.time(second), path, True, place.worktree),), ()))


def connector(
    script: Script,
    name: str,
    users: Sequence[Actor],
    states: Mapping[float, ConnectorState],
    place: Place | None = None,
) -> None:
    vendor = users[0].vendor
    for second, state in states.items():
        is_running = state in (ConnectorState.UP, ConnectorState.DEGRADED)
        seen = o.ConnectorSeen(
            f"{vendor}:{name}",
            script.time(second),
            name,
            vendor,
            state,
            _EVIDENCE[state],
            worktree=place.worktree if place else None,
            sessions=() if state is ConnectorState.UNUSED else tuple(user.id for user in users),
            process=script.process(name, second) if is_running else None,
        )
        script.add(second, seen)


def process(
    script: Script,
    program: str,
    owner: Actor,
    start: int,
    end: int,
    *,
    cpu_percent: int,
    megabytes: int,
    ports: tuple[int, ...] = (),
    orphaned: int | None = None,
) -> None:
    identity = script.process(program, start)
    for second in range(0, end, _SAMPLE_EVERY_S):
        seen = o.ProcessSeen(
            identity,
            program,
            script.time(start),
            owner.id,
            owner.vendor,
            owner.place.worktree,
            orphaned_at=script.time(orphaned) if orphaned is not None and second >= orphaned else None,
            cpu_percent=cpu_percent * (7 + scatter(f"{program} {second}", 7)) / 10,
            memory_bytes=(megabytes + second // 8) << 20,
            ports=ports,
        )
        script.add(second, seen)
    script.add(end, o.ProcessGone(identity))


def batch(script: Script, name: str, place: Place, start: int, end: int, *, total: int) -> None:
    for second in range(end + 1):
        done = total * (second - start) // (end - start)
        seen = o.BatchSeen(
            made_up_id(name),
            script.time(second),
            name,
            BatchState.FINISHED if done == total else BatchState.RUNNING,
            script.time(start),
            done,
            total,
            done // _ONE_IN_NEED_OF_REVIEW,
            place.worktree,
            place.repository,
        )
        script.add(second, seen)


def wave(script: Script, name: str, place: Place, start: int, reports: Sequence[int], *, merged: int) -> None:
    """An assignment for each of the seconds at which a report comes in. The second report draws a signal."""
    steps = [(second, WaveState.WAITING) for second in (start, *reports[:-1])]
    for reported, (second, state) in enumerate([*steps, (reports[-1], WaveState.READY), (merged, WaveState.MERGED)]):
        seen = Wave(
            id=made_up_id(name),
            name=name,
            worktree=place.worktree,
            state=state,
            assignments=len(reports),
            reported=min(reported, len(reports)),
            signals=("confidence_masking",) if reported >= 2 and state is not WaveState.MERGED else (),
            updated_at=script.time(second),
        )
        script.add(second, o.WavesRead((seen,)))


def denial(script: Script, actor: Actor, guard: str, second: int) -> None:
    at = script.time(second)
    script.add(second, o.DenialsCounted(actor.id, at, (o.Denials(guard, 1, at),)))


def sensor(script: Script, vendor: str, looked_in: str, end: int, *, stuck: range = range(0)) -> None:
    """A reading every second. A stuck sensor says nothing, as when a disk hangs, so its last reading grows old."""
    for second in range(end):
        if second not in stuck:
            script.add(second, o.SensorRead(vendor, looked_in, Health.OK, script.time(second)))
