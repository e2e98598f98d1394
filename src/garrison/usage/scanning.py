"""Bring the index up to date with the transcripts.

Other processes read and this one writes. A source's calls are committed together with its cursor, so a scan that is
cut off at any point goes on from there.
"""

import gc
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from msgspec.structs import astuple

from garrison.base import log
from garrison.base.config import Settings
from garrison.base.git import find_checkout, real
from garrison.base.saving import locked, writing
from garrison.base.text import encodable
from garrison.ledger.usage import index_path
from garrison.usage.charging import Charges
from garrison.vendors.accounting import Model, Reading, Source, Thread, accountant_of
from garrison.vendors.contract import UnknownFormatError
from garrison.vendors.sites import sites

UNKNOWN_PROJECT = "unknown"
_COMMIT_EVERY_S = 2
# Below this, starting processes costs more than it saves.
_PARALLEL_FROM_BYTES = 30_000_000
_MAX_READERS = 8
# Of a call that is seen again, the earliest copy says whose it is, and the fullest what it used.
_MERGE = """
ON CONFLICT (key) DO UPDATE SET
    thread = CASE WHEN excluded.at < at THEN excluded.thread ELSE thread END,
    at = min(at, excluded.at),
    input = max(input, excluded.input),
    output = max(output, excluded.output),
    cache_read = max(cache_read, excluded.cache_read),
    cache_write = max(cache_write, excluded.cache_write),
    long_write = max(long_write, excluded.long_write),
    context = max(context, excluded.context)
WHERE excluded.at < at OR excluded.output > output OR excluded.context > context
"""

# Is given the bytes of the sources that are done, and of all that have changed.
OnProgress = Callable[[int, int], None]
_Job = tuple[Source, bytes]


class Scan(NamedTuple):
    """What may be missing from the totals."""

    problems: tuple[str, ...] = ()
    # In the transcripts that are there now.
    bad_lines: int = 0


def scan(index: Connection, settings: Settings, on_progress: OnProgress = lambda done, total: None) -> Scan:
    """Waits for any other scan, and then has only its own share left."""
    with writing(), locked(index_path().with_suffix(".lock")), _without_collections():
        problems: list[str] = []
        found = {os.fsencode(source.name): source for source in _sources(settings, problems)}
        stamps = dict(index.execute("SELECT name, stamp FROM source"))
        jobs = [(source, _cursor(index, name)) for name, source in found.items() if stamps.get(name) != source.stamp]
        writer, done, total = _Writer(index), 0, sum(source.size for source, _ in jobs)
        with _readings(jobs, in_parallel=sum(s.size for s, cursor in jobs if not cursor) > _PARALLEL_FROM_BYTES) as new:
            on_progress(done, total)
            for (source, _), reading in zip(jobs, new, strict=True):
                if isinstance(reading, Reading):
                    writer.add(source, reading)
                elif reading:
                    problems.append(encodable(f"{source.path} is not counted: {reading}."))
                on_progress(done := done + source.size, total)
        index.commit()
        Charges(index, settings).settle()
        damaged = index.execute("SELECT name, bad_lines FROM source WHERE bad_lines")
        return Scan(tuple(problems), sum(lines for name, lines in damaged if name in found))


@contextmanager
def _without_collections() -> Iterator[None]:
    """A scan makes no cycles, and so many objects that looking for them would take a tenth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _cursor(index: Connection, name: bytes) -> bytes:
    row = index.execute("SELECT cursor FROM source WHERE name = ?", (name,)).fetchone()
    return row[0] if row else b""


def _sources(settings: Settings, problems: list[str]) -> Iterator[Source]:
    for vendor, site in sites(Path.home(), os.environ, settings.homes, live=True):
        try:
            # Nobody pays for importing a vendor that is not installed. Vibe's sessions can lie elsewhere.
            yield from accountant_of(vendor.id).sources(site) if os.path.exists(site.path) else ()
        except OSError as error:
            problems.append(encodable(f"{error.filename} cannot be read: {error.strerror}."))


@contextmanager
def _readings(jobs: Sequence[_Job], *, in_parallel: bool) -> Iterator[Iterator[Reading | str]]:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    if not in_parallel or min(cores, len(jobs)) < 2:
        yield map(_read, jobs)
        return
    from garrison.usage.readers import in_processes

    with in_processes(_read, jobs, min(cores, _MAX_READERS)) as readings:
        yield readings


def _read(job: _Job) -> Reading | str:
    """Or why it cannot be read, which is empty for a source that has gone since it was listed."""
    try:
        return accountant_of(job[0].vendor).read(*job)
    except FileNotFoundError:
        return ""
    except OSError as error:
        return error.strerror or "it cannot be read"
    except UnknownFormatError as error:
        return str(error)
    except Exception as error:  # noqa: BLE001 - one transcript's trouble must not cost the totals of the others
        log.bug(f"counting {job[0].path}", error)
        return f"it met a bug in Garrison ({type(error).__name__}). Please report it with {log.log_file()}"


class _Writer:
    def __init__(self, index: Connection) -> None:
        self._index, self._committed_at = index, time.monotonic()
        self._model, self._project = cache(self._model_id), cache(_project)

    def add(self, source: Source, reading: Reading) -> None:
        index = self._index
        for (thread, model), calls in reading.calls.items():
            values = f"VALUES (?, ?, ?, ?, ?, ?, ?, ?, {self._thread_id(source.vendor, thread)}, {self._model(model)})"
            # The merge costs twice as much, even where nothing is merged.
            if index.executemany(f"INSERT OR IGNORE INTO call {values}", calls).rowcount < len(calls):
                index.executemany(f"INSERT INTO call {values} {_MERGE}", calls)
        index.execute(
            "INSERT INTO source VALUES (?, ?, ?, ?) ON CONFLICT (name) DO UPDATE SET "
            "stamp = excluded.stamp, cursor = excluded.cursor, bad_lines = bad_lines + excluded.bad_lines",
            (os.fsencode(source.name), source.stamp, reading.cursor, reading.bad_lines + reading.misdated),
        )
        if time.monotonic() - self._committed_at > _COMMIT_EVERY_S:
            index.commit()
            self._committed_at = time.monotonic()

    def _thread_id(self, vendor: str, thread: Thread) -> int:
        names = vendor, encodable(thread.session), encodable(thread.agent)
        self._index.execute(
            "INSERT INTO thread (vendor, session, agent, project) VALUES (?, ?, ?, ?) "
            "ON CONFLICT (vendor, session, agent) DO UPDATE SET stale = 1",
            (*names, self._project(thread.cwd)),
        )
        query = "SELECT id FROM thread WHERE vendor = ? AND session = ? AND agent = ?"
        return int(self._index.execute(query, names).fetchone()[0])

    def _model_id(self, model: Model) -> int:
        fields = astuple(model)
        self._index.execute('INSERT OR IGNORE INTO model (name, provider, "window", speed) VALUES (?, ?, ?, ?)', fields)
        query = 'SELECT id FROM model WHERE name = ? AND provider = ? AND "window" = ? AND speed = ?'
        return int(self._index.execute(query, fields).fetchone()[0])


def _project(cwd: str | None) -> str:
    """All worktrees of a repository are one project. A home that is a repository of dotfiles is none."""
    with suppress(OSError, ValueError):
        checkout = find_checkout(real(cwd)) if cwd and os.path.isabs(cwd) else None
        if checkout and checkout.root != real(Path.home()):
            return encodable(str(checkout.repository()))
    return cwd or UNKNOWN_PROJECT
