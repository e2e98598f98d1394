"""The index, as the command and the server use it."""

from collections.abc import Iterator
from contextlib import contextmanager
from sqlite3 import Connection

from garrison.base.config import Settings
from garrison.ledger.usage import usage_index
from garrison.usage import reports, scanning, sessions
from garrison.usage.query import Query
from garrison.usage.reports import Report
from garrison.usage.scanning import OnProgress, Scan
from garrison.usage.sessions import SessionTax


class Usage:
    """Only `scan` reads transcripts. The others answer from the index as it is, also while a scan is at work."""

    def __init__(self, index: Connection, settings: Settings) -> None:
        self._index, self._settings = index, settings

    def scan(self, on_progress: OnProgress = lambda done, total: None) -> Scan:
        return scanning.scan(self._index, self._settings, on_progress)

    def report(self, query: Query) -> Report:
        with self._one_view():
            return reports.report(self._index, query)

    def session(self, prefix: str) -> SessionTax:
        with self._one_view():
            return sessions.session_tax(self._index, self._settings, prefix)

    @contextmanager
    def _one_view(self) -> Iterator[None]:
        """So that rows and their total agree, whatever another process commits."""
        with self._index:
            self._index.execute("BEGIN")
            yield


@contextmanager
def open_usage(settings: Settings) -> Iterator[Usage]:
    with usage_index() as index:
        yield Usage(index, settings)
