"""The two steps of a cleanup, on orphans that do not exist."""

from collections.abc import Collection
from datetime import timedelta

from garrison.base.errors import UserError
from garrison.world.cleanup import Candidate, Inspection, Refusal, StopReport
from garrison.world.model import World

_NOT_REAL = "This is a demo, and its processes are made up."
_ADVICE = "Run `garrison` to see your own."


class DemoCleanup:
    def __init__(self, world: World) -> None:
        self._world = world

    def inspect(self, pids: Collection[int], allow_ports: Collection[int] = ()) -> Inspection:
        found = tuple(
            Candidate(
                pid=p.pid,
                program=p.program,
                ports=p.ports,
                memory_bytes=p.memory_bytes,
                session=p.session,
                vendor=p.vendor,
                worktree=p.worktree,
            )
            for p in self._world.processes
            if p.pid in pids and p.orphaned_at
        )
        refusals = tuple(
            Refusal(pid=p.pid, reason=f"{p.program} is listening.", advice="Name its ports to stop it.", ports=p.ports)
            for p in found
            if not set(p.ports) <= set(allow_ports)
        )
        if refusals or not found:
            return Inspection(
                processes=found, refusals=refusals or (Refusal(pid=None, reason=_NOT_REAL, advice=_ADVICE),)
            )
        return Inspection(processes=found, token="demo", expires_at=self._world.now + timedelta(seconds=60))

    def stop(self, token: str) -> StopReport:
        return StopReport(refusals=(Refusal(pid=None, reason=_NOT_REAL, advice=_ADVICE),))

    def keep(self, pid: int) -> None:
        raise UserError(_NOT_REAL, hint=_ADVICE)
