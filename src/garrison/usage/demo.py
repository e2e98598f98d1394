"""A made-up history in memory: the sessions of the demo's story, after some weeks of others like them."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cached_property
from random import Random
from typing import NamedTuple
from uuid import UUID

from garrison.base.config import Settings
from garrison.ledger.migrations import migrate
from garrison.ledger.usage import USAGE_MIGRATIONS
from garrison.usage.api import Usage
from garrison.usage.background import ScanState
from garrison.usage.charging import Charges
from garrison.world import observations as o

_EARLIER_DAYS = 45
_SATURDAY = 5
_SETTINGS = Settings(prices={"*": {"input": 3, "output": 15, "cache_read": 0.3, "cache_write": 3.75}})


class _Thread(NamedTuple):
    vendor: str
    session: str
    agent: str
    project: str
    model: str
    # When each request was made, and its context.
    requests: list[tuple[datetime, int]]


class DemoHistory:
    """Touches no file. Its index is one connection, so threads take turns."""

    is_demo = True

    def __init__(self, story: Sequence[o.Observation], now: datetime) -> None:
        self._story, self._now = story, now
        self._turn = threading.Lock()

    @contextmanager
    def open(self) -> Iterator[Usage]:
        with self._turn:
            yield self._usage

    def scan_state(self) -> ScanState:
        return ScanState(total_bytes=0, finished_at=self._now)

    def start_scan(self) -> None:
        pass

    def stop_scan(self) -> None:
        pass

    @cached_property
    def _usage(self) -> Usage:
        index = sqlite3.connect(":memory:", check_same_thread=False)
        migrate(index, USAGE_MIGRATIONS)
        chance, cast = Random(0), _cast(self._story)
        for thread in (*cast, *_forerunners(cast, self._now, chance)):
            _record(index, thread, chance)
        Charges(index, _SETTINGS).settle()
        return Usage(index, _SETTINGS)


def _cast(story: Iterable[o.Observation]) -> list[_Thread]:
    """Under the ids that the map shows, so that its links lead somewhere."""
    threads: dict[str, _Thread] = {}
    for fact in story:
        if isinstance(fact, o.SessionOpened):
            session, agent = (fact.parent_id, fact.session) if fact.parent_id else (fact.session, "")
            threads[fact.session] = _Thread(fact.vendor, session, agent, "", "", [])
        elif isinstance(fact, o.Located):
            # An absolute path would be looked in for a garrison.toml.
            project = f"~/{(fact.repository or '').rpartition('/')[2]}"
            threads[fact.session] = threads[fact.session]._replace(project=project)
        elif isinstance(fact, o.ModelUsed):
            threads[fact.session] = threads[fact.session]._replace(model=fact.model)
        elif isinstance(fact, o.ContextMeasured) and fact.tokens:
            threads[fact.session].requests.append((fact.at, fact.tokens))
    return [thread for thread in threads.values() if thread.model]


def _forerunners(cast: Sequence[_Thread], now: datetime, chance: Random) -> Iterator[_Thread]:
    for days in range(_EARLIER_DAYS, 0, -1):
        morning = (now.astimezone() - timedelta(days=days)).replace(hour=9)
        for _ in range(chance.randint(0, 1) if morning.weekday() >= _SATURDAY else chance.randint(3, 6)):
            at, context, requests = morning + timedelta(minutes=chance.randrange(480)), 15_000, []
            for _ in range(int(chance.triangular(10, 130, 20))):
                at, context = at + timedelta(seconds=chance.randint(5, 90)), context + chance.randint(300, 7_000)
                requests.append((at, context))
            session = str(UUID(int=chance.getrandbits(128), version=4))
            yield chance.choice(cast)._replace(session=session, agent="", requests=requests)


def _record(index: sqlite3.Connection, thread: _Thread, chance: Random) -> None:
    """Each request reads from the cache what the one before it had, and writes the rest."""
    if not thread.requests:
        return
    index.execute(
        """INSERT OR IGNORE INTO model (name, provider, "window", speed) VALUES (?, '', 1e6, '')""", (thread.model,)
    )
    (model,) = index.execute("SELECT id FROM model WHERE name = ?", (thread.model,)).fetchone()
    id = index.execute("INSERT INTO thread (vendor, session, agent, project) VALUES (?, ?, ?, ?)", thread[:4]).lastrowid
    cached = 0
    for at, context in thread.requests:
        fresh = chance.randint(3, 200)
        read = cached if cached < context - fresh else 0
        cached = context - fresh
        index.execute(
            "INSERT INTO call (at, input, output, cache_read, cache_write, long_write, context, thread, model)"
            " VALUES (?, ?, ?, ?, ?, 0, ?, ?, ?)",
            (int(at.timestamp() * 1000), fresh, chance.randint(80, 1_800), read, cached - read, context, id, model),
        )
