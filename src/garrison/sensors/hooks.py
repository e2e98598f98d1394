"""What hooks have recorded, read by cursor: who is guarded, vendors' windows, open approvals and guards' denials.

While nothing is written, a poll costs one pragma. A session's past is read only once it is in the state, by index.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from sqlite3 import Connection

from garrison.ledger import events
from garrison.ledger.events import CallOutcome, Hooked, StoredEvent
from garrison.ledger.machine import MachineStore
from garrison.processes.tree import system
from garrison.sensors.approvals import Ask, open_asks, started_commands
from garrison.sensors.stored import Reader
from garrison.vendors.contract import Processes
from garrison.vendors.hooking import Moment
from garrison.world import observations as o
from garrison.world.state import SessionState, State

_COMMANDS_EVERY = timedelta(seconds=1)
# Of each kind that comes with every request of the model.
_EVENTS_FOR_WINDOWS = 20


@dataclass
class _Heard:
    """From one root session's hooks."""

    asks: list[Ask]
    denials: tuple[o.Denials, ...] = ()
    # The ids of the asks whose commands were seen to run, which stays an answer when they have exited.
    started: set[int] = field(default_factory=set)
    # The latest event with a window, by the session or subagent whose window it is.
    windows: dict[str, StoredEvent] = field(default_factory=dict)

    def note_window(self, event: StoredEvent) -> None:
        member = event.details.agent or event.session
        if event.details.window and event.at >= self.windows.get(member, event).at:
            self.windows[member] = event


class HookSensor(Reader):
    def __init__(self, store: MachineStore, processes: Processes) -> None:
        super().__init__(store)
        self._processes, self._boot = processes, system.boot()
        self._cursor: int | None = None
        self._hooked: dict[str, Hooked] = {}
        self._heard: dict[str, _Heard] = {}
        # The windows that this sensor has reported, which it may replace.
        self._reported: dict[str, int] = {}
        self._commands_at: datetime | None = None

    def catch_up(self, now: datetime) -> None:
        """Comes before the transcripts are read, since their censuses rest on it."""
        if self.has_news(now):
            self.use(self._read_new, now)

    def sessions_of(self, vendor: str) -> list[Hooked]:
        """Those whose pids are of this process table."""
        return [row for row in self._hooked.values() if row.vendor == vendor and row.boot == self._boot]

    def window_of(self, opened: o.SessionOpened, now: datetime) -> Iterator[o.WindowReported]:
        heard = self._heard_from(opened.parent_id or opened.session, now)
        if heard and (event := heard.windows.get(opened.session)) and (tokens := event.details.window):
            self._reported[opened.session] = tokens
            yield o.WindowReported(opened.session, opened.at, tokens)

    def poll(self, state: State, now: datetime) -> Iterator[o.Observation]:
        for gone in self._heard.keys() - state.sessions.keys():
            del self._heard[gone]
        for gone in self._reported.keys() - state.sessions.keys():
            del self._reported[gone]
        is_due = self._commands_at is None or abs(now - self._commands_at) >= _COMMANDS_EVERY
        self._commands_at = now if is_due else self._commands_at
        for root in state.sessions.values():
            heard = self._heard_from(root.id, now) or _Heard([])
            for member in heard.windows.keys() & state.sessions.keys():
                yield from self._window(state.sessions[member], heard.windows[member])
            if is_due and heard.asks:
                self._look_for_commands(root, heard)
            approvals = tuple(ask.approval(now) for ask in heard.asks if ask.event.id not in heard.started)
            if approvals != root.approvals:
                yield o.ApprovalsOpen(root.id, now, approvals)
            if heard.denials != root.denials:
                yield o.DenialsCounted(root.id, now, heard.denials)

    def _read_new(self, connection: Connection) -> None:
        newest = events.last_id(connection)
        # A lower id is that of another file, put in the place of a damaged one.
        if self._cursor is None or newest < self._cursor:
            self._hooked, self._heard, self._cursor = events.hooked_sessions(connection), {}, newest
            return
        new = list(events.events_after(connection, self._cursor))
        asking = {event.session for event in new if event.kind == Moment.APPROVAL_ASKED}
        # What a sprint announces belongs to no session.
        sessions = {event.session for event in new if event.session}
        if sessions - self._hooked.keys():
            # That is also when the old ones go.
            self._hooked = events.hooked_sessions(connection)
        for session in sessions:
            self._hooked |= events.hooked_sessions(connection, session)
            if (heard := self._heard.get(session)) and (heard.asks or session in asking):
                heard.asks = open_asks(connection, session)
                heard.started &= {ask.event.id for ask in heard.asks}
        for session in {event.session for event in new if event.details.outcome is CallOutcome.DENIED}:
            if heard := self._heard.get(session):
                heard.denials = _denials(connection, session)
        for event in new:
            if heard := self._heard.get(event.session):
                heard.note_window(event)
            self._cursor = event.id

    def _heard_from(self, root: str, now: datetime) -> _Heard | None:
        def recall(connection: Connection) -> None:
            heard = _Heard(open_asks(connection, root), _denials(connection, root))
            for moment in (Moment.PROMPT, Moment.AFTER_TOOL, Moment.BEFORE_TOOL, Moment.TURN_END):
                for event in events.latest_events(connection, root, moment, _EVENTS_FOR_WINDOWS):
                    heard.note_window(event)
            self._heard[root] = heard

        if root in self._hooked and root not in self._heard:
            self.use(recall, now)
        return self._heard.get(root)

    def _window(self, session: SessionState, event: StoredEvent) -> Iterator[o.WindowReported]:
        """A figure in the transcript is the vendor's too, and knows sooner of another model."""
        known, tokens = session.window, event.details.window
        is_ours = known is not None and known.tokens == self._reported.get(session.id)
        if tokens and (known is None or known.assumed or (is_ours and known.tokens != tokens)):
            self._reported[session.id] = tokens
            yield o.WindowReported(session.id, session.last_record_at, tokens)

    def _look_for_commands(self, root: SessionState, heard: _Heard) -> None:
        unstarted = [ask for ask in heard.asks if ask.rivals is not None and ask.event.id not in heard.started]
        # An ask that was escaped stays until the next turn's end, and a vendor's own status needs no help.
        matters = any(root.mid_turn or ask.event.details.agent for ask in unstarted)
        if matters and root.owner and root.owner.process and root.owner.status is None:
            heard.started.update(started_commands(heard.asks, root.owner.process, self._processes))


def _denials(connection: Connection, session: str) -> tuple[o.Denials, ...]:
    """Counted afresh each time, so that none is counted twice."""
    by_guard: dict[str, o.Denials] = {}
    for event in events.denied_events(connection, session):
        # An earlier guard may have left a note on the same call.
        for guard in event.details.acted[-1:]:
            before = by_guard.pop(guard, None)
            by_guard[guard] = o.Denials(guard, before.count + 1 if before else 1, datetime.fromtimestamp(event.at, UTC))
    return tuple(reversed(by_guard.values()))
