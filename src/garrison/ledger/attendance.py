"""The workers of batches on a server, which may be on any machine.

Each has a row, and holds a lock that the server drops with its connection. One on this machine is judged by
`presence` instead, which knows even while the server restarts.
"""

from itertools import count
from typing import TYPE_CHECKING

from garrison.ledger import presence
from garrison.ledger.origin import this_machine

if TYPE_CHECKING:
    from garrison.ledger.postgres import ServerConnection

# How long workers have to come back after the server starts, before their items are taken from them.
GRACE_S = 10


class Attendance:
    def __init__(self, server: "ServerConnection") -> None:
        self._server, self.next_step = server, count(1).__next__

    def arrive(self, worker: str, batch: str) -> None:
        self._server.appear(worker)
        insert = "INSERT INTO worker VALUES (?, ?, ?, 0) ON CONFLICT DO NOTHING"
        self._server.execute(insert, (worker, batch, this_machine()))

    def leave(self, worker: str) -> None:
        self._server.execute("DELETE FROM worker WHERE id = ?", (worker,))

    def is_new_step(self, worker: str, number: int) -> bool:
        """Within the step's transaction. False if an earlier try was committed, though its worker never heard so."""
        update = "UPDATE worker SET step = ? WHERE id = ? AND step < ?"
        return bool(self._server.execute(update, (number, worker, number)).rowcount)

    def is_alive(self, worker: str) -> bool:
        return self._any_alive("id", worker)

    def is_worked_on(self, batch: str) -> bool:
        return self._any_alive("batch", batch)

    def _any_alive(self, column: str, value: str) -> bool:
        return any(
            presence.is_alive(id) if machine == this_machine() else self._server.is_present(id, GRACE_S)
            for id, machine in self._server.execute(f"SELECT id, machine FROM worker WHERE {column} = ?", (value,))
        )
