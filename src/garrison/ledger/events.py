"""Read what hooks have recorded: their events, the tool calls that those make up, and when each guard last fired.

    with closing(MachineStore()) as store, store.open() as connection:
        calls = tool_calls(connection, since=time.time() - 86_400)

Times are seconds since the epoch. Ids follow the order of arrival, which is not always that of the times.
"""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from sqlite3 import Connection
from typing import NamedTuple

import msgspec

from garrison.world.terms import ToolKind

# A `kind` is one of the hooks' moments. These two are a tool call's ends.
_BEFORE, _AFTER = "before_tool", "after_tool"


class CallOutcome(StrEnum):
    DONE = "done"
    FAILED = "failed"
    # By a guard.
    DENIED = "denied"
    # It is still running, the person refused it, or the vendor does not say.
    UNKNOWN = "unknown"


class Details(msgspec.Struct, frozen=True):
    """All that an event may hold. No text of a prompt, a command, an argument or an output has a field here."""

    # The subagent that acts, where the vendor says.
    agent: str | None = None
    window: int | None = None
    # The guards that did something.
    acted: tuple[str, ...] = ()
    tool: ToolKind | None = None
    call: str | None = None
    # Twelve bits of a checksum of what the call is about: enough to pair events that have no `call`, and no more.
    tag: int | None = None
    outcome: CallOutcome | None = None
    duration_ms: int | None = None
    input_bytes: int | None = None
    output_bytes: int | None = None
    # What the agent read in place of the output.
    replaced_bytes: int | None = None


class StoredEvent(NamedTuple):
    id: int
    at: float
    vendor: str
    # The root session.
    session: str
    kind: str
    details: Details


class ToolCall(NamedTuple):
    """`duration_ms` is the vendor's figure, or else the time between the hooks, which includes any approval."""

    at: float
    vendor: str
    session: str
    agent: str | None
    tool: ToolKind
    outcome: CallOutcome
    duration_ms: int | None
    input_bytes: int | None
    output_bytes: int | None
    replaced_bytes: int | None
    acted: tuple[str, ...]


class Firing(NamedTuple):
    """When a guard was last consulted for a vendor, and when it last did something."""

    ran_at: float
    acted_at: float | None


class Hooked(NamedTuple):
    """A guarded session, as of its last hook. `pid` and `start` mean something only in the process table `boot`."""

    session: str
    vendor: str
    pid: int | None
    start: str | None
    transcript: str | None
    cwd: str | None
    at: float
    boot: str | None
    shared: bool
    ended: bool


def last_id(connection: Connection) -> int:
    """The cursor at which nothing is new."""
    cursor: int = connection.execute("SELECT coalesce(max(id), 0) FROM event").fetchone()[0]
    return cursor


def events_after(connection: Connection, cursor: int) -> Iterator[StoredEvent]:
    """In order of arrival. The last one's id is the next cursor."""
    return _events(connection, "id > ? ORDER BY id", cursor)


def latest_events(connection: Connection, session: str, kind: str, most: int, since: float = 0) -> list[StoredEvent]:
    """A session's last events of one kind, oldest first."""
    latest = "session = ? AND kind = ? AND at >= ? ORDER BY at DESC LIMIT ?"
    return list(_events(connection, latest, session, kind, since, most))[::-1]


def denied_events(connection: Connection, session: str) -> list[StoredEvent]:
    """Those at which a guard refused a call of that session, or sent a subagent back. Oldest first."""
    # Few are, so the others are passed over before they are decoded.
    likely = _events(connection, "session = ? AND instr(body, ?) ORDER BY at", session, CallOutcome.DENIED)
    return [event for event in likely if event.details.outcome is CallOutcome.DENIED]


def tool_calls(connection: Connection, since: float = 0) -> list[ToolCall]:
    """Oldest first. A call of which only one end was heard is there too."""
    events = _events(connection, "kind IN (?, ?) AND at >= ? ORDER BY at, id", _BEFORE, _AFTER, since)
    return sorted((_tool_call(before or after, after) for before, after in _pairs(events)), key=lambda call: call.at)


def last_firings(connection: Connection) -> dict[tuple[str, str], Firing]:
    """By vendor and guard."""
    rows = connection.execute("SELECT vendor, guard, ran_at, acted_at FROM firing")
    return {(vendor, guard): Firing(ran_at, acted_at) for vendor, guard, ran_at, acted_at in rows}


def hooked_sessions(connection: Connection, session: str | None = None) -> dict[str, Hooked]:
    """All of them, or that one."""
    where, values = ("", ()) if session is None else ("WHERE session = ?", (session,))
    rows = connection.execute(f"SELECT {', '.join(Hooked._fields)} FROM hooked {where}", values)
    return {row[0]: Hooked._make([*row[:-2], *map(bool, row[-2:])]) for row in rows}


def _events(connection: Connection, where: str, *values: object) -> Iterator[StoredEvent]:
    query = f"SELECT id, at, vendor, session, kind, body FROM event WHERE {where}"
    for *columns, body in connection.execute(query, values):
        try:
            details = msgspec.json.decode(body, type=Details)
        except msgspec.DecodeError:
            # A newer Garrison's word for something. The row still moves the cursor.
            details = Details()
        yield StoredEvent._make([*columns, details])


def _pairs(events: Iterable[StoredEvent]) -> Iterator[tuple[StoredEvent | None, StoredEvent]]:
    """Each call's first event, if it has two, and its last."""
    waiting: dict[object, list[StoredEvent]] = {}
    for event in events:
        details = event.details
        begun = waiting.setdefault((event.session, details.agent, details.call or details.tool), [])
        if event.kind == _BEFORE and details.outcome is None:
            # A patch that is sent through a shell is announced twice under one id.
            if not (details.call and begun):
                begun.append(event)
        elif details.call:
            yield begun.pop() if begun else None, event
        elif event.kind == _BEFORE:
            yield None, event
        else:
            # The latest, since a call that the person refused never ends. A person can also change its arguments.
            alike = [before for before in begun if before.details.tag == details.tag] or begun[-1:]
            if alike:
                begun.remove(alike[-1])
            yield alike[-1] if alike else None, event
    yield from ((None, event) for begun in waiting.values() for event in begun)


def _tool_call(first: StoredEvent, last: StoredEvent) -> ToolCall:
    began, ended = first.details, last.details
    measured = round((last.at - first.at) * 1000) if first is not last and last.kind == _AFTER else None
    return ToolCall(
        first.at,
        first.vendor,
        first.session,
        began.agent,
        began.tool or ToolKind.OTHER,
        ended.outcome or CallOutcome.UNKNOWN,
        measured if ended.duration_ms is None else ended.duration_ms,
        began.input_bytes,
        ended.output_bytes,
        ended.replaced_bytes,
        tuple(dict.fromkeys(began.acted + ended.acted)),
    )
