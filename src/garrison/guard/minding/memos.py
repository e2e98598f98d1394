"""What these guards remember of a session, as JSON in the machine store."""

from garrison.base import quick_json as json
from garrison.guard.call import Call
from garrison.ledger.retention import expire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


# The reader of the notes that only the root session's own calls may take.
PARENT = "parent"


class Memo:
    """One table of values. It is read at once, and written only if it has changed."""

    def __init__(self, call: Call, key: str) -> None:
        self._call, self._key = call, key
        self._stored = call.store.recall(call.event.session, key)
        self._as_read = json.loads(self._stored or "{}")
        self.values: dict[str, Any] = dict(self._as_read)

    def save(self) -> bool:
        """False if another hook has saved it since it was read. Then that one speaks, and this one keeps quiet."""
        if self.values == self._as_read:
            return True
        with self._call.store as connection:
            session = self._call.event.session
            if self._call.store.recall(session, self._key) != self._stored:
                return False
            if self._stored is None:
                expire(connection, "memo", self._call.now)
            row = session, self._key, json.dumps(self.values), self._call.now
            connection.execute("INSERT OR REPLACE INTO memo VALUES (?, ?, ?, ?)", row)
        return True


def memos(call: Call, kind: str) -> dict[str, str]:
    """The values of the keys `KIND NAME`, by name."""
    rows = call.store.read(
        "SELECT key, value FROM memo WHERE session = ? AND key GLOB ?", call.event.session, f"{kind} *"
    )
    return {key.removeprefix(f"{kind} "): value for key, value in rows}
