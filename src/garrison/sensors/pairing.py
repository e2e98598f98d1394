"""Correct a census that pairs processes with sessions by a guess, with what the sessions' hooks have said."""

from collections.abc import Collection, Container

from garrison.ledger.events import Hooked
from garrison.vendors.contract import Census, Presence, Processes
from garrison.world.observations import Process


class Pairing:
    def __init__(self, processes: Processes) -> None:
        self._processes = processes
        # A month of sessions is stored, and a process that has exited need not be looked for again.
        self._exited: set[tuple[int, str | None]] = set()

    def corrected(self, census: Census, hooked: Collection[Hooked], mid_turn: Container[str]) -> Census:
        rows = {row.session: row for row in sorted(hooked, key=lambda row: row.at) if row.pid}
        running = {session: process for session, row in rows.items() if (process := self._process(row))}
        guessed = {presence.session: presence for presence in census.presences}
        latest = {process: session for session, process in running.items()}
        presences = {}
        for session, process in running.items():
            row = rows[session]
            # The user has moved on from all but a process's latest, unless they are still at work.
            if row.ended or not (latest[process] == session or session in mid_turn):
                continue
            found = census.transcripts_of(session, row.transcript, process) if census.transcripts_of else ()
            if transcripts := found or (guessed[session].transcripts if session in guessed else ()):
                presences[session] = Presence(session, transcripts, process, shared=row.shared)

        # Those that were taken for a guarded session's, and are not.
        spare = [
            guess.process
            for guess in guessed.values()
            if guess.process and guess.process not in latest and _is_refuted(guess, rows.get(guess.session))
        ]
        for session, guess in guessed.items():
            if session in presences or _is_refuted(guess, rows.get(session)):
                continue
            if guess.process not in latest:
                presences[session] = guess
            elif spare:
                presences[session] = Presence(session, guess.transcripts, spare.pop())
        return census._replace(presences=list(presences.values()))

    def _process(self, row: Hooked) -> Process | None:
        if row.pid is None or (row.pid, row.start) in self._exited:
            return None
        process = self._processes.get(row.pid)
        if process and process.start == row.start:
            return process
        self._exited.add((row.pid, row.start))
        return None


def _is_refuted(guess: Presence, row: Hooked | None) -> bool:
    """A process that began after a session's last hook may have resumed it, with no hooks or none yet."""
    started_at = guess.process.started_at if guess.process else None
    return row is not None and (started_at is None or started_at.timestamp() <= row.at)
