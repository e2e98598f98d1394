"""Ask Codex's shared daemon what its threads are doing: the only place where an approval shows.

The interface is marked experimental, so any failure just leaves the transcripts to speak. Only three
read-only methods are called, and the replies' titles and previews are never decoded.
"""

import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Raw, Struct

from garrison import __version__
from garrison.base import log
from garrison.vendors.reading.decoding import BAD_DATA, NULL, Name, decode, decode_if
from garrison.world.observations import Status
from garrison.world.terms import Activity, Need

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection

TIMEOUT_S = 1.0
# Changes are pushed; asking again only guards against one that was missed.
REFRESH_S = 10.0
_NEEDS = {"waitingOnApproval": Need.APPROVAL, "waitingOnUserInput": Need.QUESTION}


class _Status(Struct, rename="camel"):
    type: str
    active_flags: list[str] = []


class _Message(Struct):
    id: int | str | None = None
    method: str | None = None
    params: Raw = NULL
    result: Raw = NULL


class _Change(Struct, rename="camel"):
    thread_id: Name
    status: _Status


class _Loaded(Struct):
    data: list[Name]


class _Thread(Struct):
    status: _Status


class _Read(Struct):
    thread: _Thread


class Daemon:
    def __init__(self, home: Path) -> None:
        self._socket = home / "app-server-control" / "app-server-control.sock"
        self._connection: ClientConnection | None = None
        self._statuses: dict[str, Status] = {}
        self._next_refresh = 0.0
        self._requests = 0

    def statuses(self) -> Mapping[str, Status]:
        if self._connection is None and (time.monotonic() < self._next_refresh or not self._socket.exists()):
            return {}
        from websockets.exceptions import WebSocketException

        try:
            connection = self._connection or self._connect()
            if time.monotonic() >= self._next_refresh:
                self._refresh(connection)
            with suppress(TimeoutError):
                while True:
                    self._receive(connection, timeout_s=0)
        except (OSError, WebSocketException, *BAD_DATA) as error:
            log.debug(f"codex daemon: {type(error).__name__}")
            self.close()
            self._next_refresh = time.monotonic() + REFRESH_S
        return self._statuses

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection, self._statuses = None, {}

    def _connect(self) -> "ClientConnection":
        from websockets.sync.client import unix_connect

        # The real path, because a socket's address is short and Codex links to one that fits.
        connection = self._connection = unix_connect(
            str(self._socket.resolve()),
            open_timeout=TIMEOUT_S,
            close_timeout=0.1,
            ping_interval=None,
            compression=None,
            max_size=8 << 20,
        )
        self._call(connection, "initialize", {"clientInfo": {"name": "garrison", "version": __version__}})
        connection.send('{"method":"initialized"}')
        return connection

    def _refresh(self, connection: "ClientConnection") -> None:
        loaded = decode(self._call(connection, "thread/loaded/list", {}), _Loaded).data
        self._statuses = {thread: status for thread, status in self._statuses.items() if thread in loaded}
        for thread in loaded:
            if read := decode_if(self._call(connection, "thread/read", {"threadId": thread}), _Read):
                self._note(thread, read.thread.status)
        self._next_refresh = time.monotonic() + REFRESH_S

    def _call(self, connection: "ClientConnection", method: str, params: Mapping[str, object]) -> Raw:
        self._requests += 1
        connection.send(msgspec.json.encode({"id": self._requests, "method": method, "params": params}), text=True)
        deadline = time.monotonic() + TIMEOUT_S
        while True:
            message = self._receive(connection, max(0, deadline - time.monotonic()))
            if message.id == self._requests and message.method is None:
                return message.result

    def _receive(self, connection: "ClientConnection", timeout_s: float) -> _Message:
        message = decode_if(connection.recv(timeout_s, decode=False), _Message) or _Message()
        if message.method == "thread/status/changed" and (change := decode_if(message.params, _Change)):
            self._note(change.thread_id, change.status)
        return message

    def _note(self, thread: str, reported: _Status) -> None:
        need = next((_NEEDS[flag] for flag in reported.active_flags if flag in _NEEDS), None)
        activity = {"idle": Activity.IDLE, "active": Activity.AWAITING_INPUT if need else Activity.WORKING}.get(
            reported.type
        )
        known = self._statuses.get(thread)
        if activity is None:
            self._statuses.pop(thread, None)
        elif known is None or (known.activity, known.need) != (activity, need):
            self._statuses[thread] = Status(activity, datetime.now(UTC), need)
