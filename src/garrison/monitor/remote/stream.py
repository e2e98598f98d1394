"""The far end of a link: an ordinary monitor that also writes out each observation that it takes in."""

import os
import select
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import BinaryIO

import msgspec

from garrison import __version__
from garrison.base import log
from garrison.base.config import Settings
from garrison.base.errors import UserError
from garrison.base.text import encodable
from garrison.monitor.live import Monitor
from garrison.monitor.loop import polling
from garrison.monitor.remote.wishes import AnyWish
from garrison.sensors.remote import wire
from garrison.world.observations import Observation
from garrison.world.state import State

# A stop waits out its grace, and must not hold up the wishes after it.
_WISHES_AT_ONCE = 4


def stream(settings: Settings, asks: BinaryIO, output: BinaryIO) -> None:
    """Until `asks` ends, as it does with the connection. A wish that has been begun is then still finished."""
    writer = Writer(output)
    with _Telling(settings, writer) as monitor:
        with _given_up_with(asks):
            monitor.poll()
        with polling(monitor, lambda: None), ThreadPoolExecutor(_WISHES_AT_ONCE) as pool:
            while line := asks.readline(wire.MAX_LINE_BYTES):
                with suppress(wire.NoiseError, wire.UnknownMessageError):
                    if isinstance(ask := wire.decode(line), wire.Ask):
                        pool.submit(monitor.answer, ask)


@contextmanager
def _given_up_with(asks: BinaryIO) -> Iterator[None]:
    """Exit if the connection ends meanwhile. Else a disk that hangs would gain a process for every attempt."""
    is_over = threading.Event()

    def watch() -> None:
        # With no event asked for, only a hang-up ends the wait.
        hang_up = select.poll()
        hang_up.register(asks, 0)
        hang_up.poll()
        if not is_over.is_set():
            # The main thread is stuck, and would never unwind.
            os._exit(1)

    threading.Thread(target=watch, name="hang-up", daemon=True).start()
    try:
        yield
    finally:
        is_over.set()


class Writer:
    """It greets at once. A broken pipe is not its business: the input ends with it."""

    def __init__(self, output: BinaryIO) -> None:
        self._output, self._lines, self._ticked_at = output, 0, float("-inf")
        self._write(wire.greeting(wire.Hello(wire.PROTOCOL, __version__, datetime.now(UTC))), flush=True)

    def send(self, message: wire.Message) -> None:
        self._write(wire.encode(message))
        self._lines += 1

    def tick(self) -> None:
        """If there was anything to tell, or a heartbeat is due."""
        if self._lines or time.monotonic() - self._ticked_at >= wire.HEARTBEAT_S:
            self._write(wire.encode(wire.Tick(datetime.now(UTC), self._lines)), flush=True)
            self._lines, self._ticked_at = 0, time.monotonic()

    def _write(self, line: bytes, *, flush: bool = False) -> None:
        with suppress(OSError):
            self._output.write(line)
            if flush:
                self._output.flush()


class _Telling(Monitor):
    """It writes only under the monitor's lock, so that a tick never falls inside a poll."""

    def __init__(self, settings: Settings, writer: Writer) -> None:
        super().__init__(settings)
        self._writer = writer

    def poll(self, now: datetime | None = None) -> bool:
        has_news = super().poll(now)
        with self._lock:
            self._writer.tick()
        return has_news

    def answer(self, ask: wire.Ask) -> None:
        answer = self._granted(ask)
        with self._lock:
            self._writer.send(answer)
            self._writer.tick()

    def _granted(self, ask: wire.Ask) -> wire.Answer:
        try:
            return wire.Answer(ask.id, msgspec.convert(ask.wish, AnyWish).grant(self))
        except msgspec.ValidationError:
            refusal = f"Garrison {__version__} does not know that request.", "Run one version on both ends."
        except UserError as error:
            refusal = encodable(error.message), encodable(error.hint)
        except Exception as error:  # noqa: BLE001 - the other end would wait for ever
            log.bug("granting a wish", error)
            refusal = f"This is a bug in Garrison ({type(error).__name__}).", f"Please report it with {log.log_file()}."
        return wire.Answer(ask.id, refusal=refusal)

    def _fold(self, state: State, observations: Iterable[Observation], now: datetime) -> State:
        return super()._fold(state, self._told(observations), now)

    def _told(self, observations: Iterable[Observation]) -> Iterator[Observation]:
        for observation in observations:
            self._writer.send(observation)
            yield observation
