"""Find the processes of a session's MCP servers among its children, and notice when one is gone.

A server is missing if it was seen and no longer runs. One that Garrison never saw is missing too if the session
has reached it and has no child that could be it. A launcher that hides its command line is such a child.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from garrison.processes.arguments import ANY, runs
from garrison.processes.table import ProcessTable
from garrison.vendors.servers import Exit, Launch, Mcp, Transport
from garrison.world.contacts import Absence
from garrison.world.observations import Process

# Agents restart servers, and stop them a moment before they exit themselves.
GRACE = timedelta(seconds=4)
# A younger child may be a launcher that is yet to become the server.
_SETTLED = timedelta(seconds=30)


@dataclass
class Trace:
    launch: Launch
    process: Process | None = None
    # A process was found that is surely this session's.
    was_seen: bool = False
    # Its entry changed, so what the session knows of it may be about another program.
    edited: bool = False
    missing_since: datetime | None = None
    absence: Absence | None = None


class Traces:
    """The local servers of one session, by connector."""

    def __init__(self, owner: Process, mcp: Mcp, processes: ProcessTable, *, found_running: bool) -> None:
        self.of: dict[str, Trace] = {}
        self._owner, self._mcp, self._processes = owner, mcp, processes
        # A command that looks only once cannot wait for the grace to pass.
        self._grace = timedelta(0) if found_running else GRACE
        self._searched: object = None
        self._has_strangers = False
        self._remote: set[str] = set()

    def look(
        self, launches: Mapping[str, Launch], reached: set[str], now: datetime, shared_since: datetime | None
    ) -> None:
        """A child that began after `shared_since` may be another session's or a subagent's, and end with that."""
        # What the session heard from a remote server says nothing of a program that has taken its name.
        self._remote |= {key for key, launch in launches.items() if launch.transport is not Transport.STDIO}
        launches = {key: launch for key, launch in launches.items() if launch.transport is Transport.STDIO}
        self.of = {
            key: self.of.get(key) or Trace(launch, edited=key in self._remote) for key, launch in launches.items()
        }
        for key, trace in self.of.items():
            if trace.launch != launches[key]:
                trace.launch, trace.edited, trace.was_seen = launches[key], True, False
            if trace.process and self._processes.get(trace.process.pid) != trace.process:
                trace.process = None
        if any(trace.process is None for trace in self.of.values()):
            children = self._processes.children(self._owner)
            if (children, launches) != self._searched:
                self._has_strangers = self._search(children)
                is_settled = all(child.started_at and now - child.started_at > _SETTLED for child in children)
                self._searched = (children, launches) if is_settled else None
        for key, trace in self.of.items():
            was_reached = key in reached and not trace.edited
            if trace.process:
                is_lasting = was_reached or self._mcp.exit is not Exit.ONCE_CALLED
                is_own = shared_since is None or (trace.process.started_at or now) < shared_since
                trace.was_seen = is_lasting and is_own and not trace.edited
            is_missing = trace.process is None and (trace.was_seen or (was_reached and not self._has_strangers))
            trace.missing_since = (trace.missing_since or now) if is_missing else None
            trace.absence = self._absence(trace, now)
        self._grace = GRACE

    def _absence(self, trace: Trace, now: datetime) -> Absence | None:
        if trace.missing_since is None:
            return None if trace.process else Absence.NOT_FOUND
        if self._mcp.exit is Exit.NEVER:
            return Absence.STOPPED
        is_late = trace.absence is Absence.EXITED or abs(now - trace.missing_since) >= self._grace
        return Absence.EXITED if is_late else Absence.BRIEF

    def _search(self, children: list[Process]) -> bool:
        """Say whether any child is left unexplained."""
        explained = {c for c in children for name in self._mcp.helpers if runs(c.pid, (name, ANY))}
        for trace in self.of.values():
            launch = trace.launch
            command = [launch.variable.sub(ANY, word) if launch.variable else word for word in launch.command]
            fitting = [child for child in children if child == trace.process or runs(child.pid, command)]
            explained.update(fitting)
            if fitting and trace.process is None:
                # Two entries can differ in nothing but their environment.
                taken = {other.process for other in self.of.values()}
                trace.process, trace.edited = min(fitting, key=lambda child: child in taken), False
        return len(explained) < len(children)
