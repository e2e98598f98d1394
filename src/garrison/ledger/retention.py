"""When the machine store's rows expire, with a hook's few imports.

Ages count back from a table's newest row that is a day old, and not from the clock. So a clock that jumps ahead, and is
set right within a day, expires nothing.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

RETENTION_S = 30 * 86_400
SETTLING_S = 86_400


def expire(connection: "Connection", table: str, now: float) -> None:
    """For a table whose `at` is in seconds since the epoch."""
    settled = f"SELECT max(at) FROM {table} WHERE at <= ?"
    connection.execute(f"DELETE FROM {table} WHERE at < ({settled}) - ?", (now - SETTLING_S, RETENTION_S))
