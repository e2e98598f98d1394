"""Carry messages to the channels, each on a thread of its own, so that none holds up the monitor or another."""

import fcntl
import os
import queue
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from urllib.parse import quote

from garrison.base import log
from garrison.base.paths import private_file, state_dir
from garrison.base.saving import try_lock
from garrison.monitor.notify.channels import Channel
from garrison.monitor.notify.message import Message
from garrison.world.terms import LOCAL_HOST

# Behind a channel that is this far behind, more would be stale by their turn.
_WAITING = 20


class Courier:
    """`on_failure` gets a channel's name and its problem, and not again until that channel has worked."""

    def __init__(self, channels: Sequence[Channel], on_failure: Callable[[str, str], None]) -> None:
        self._on_failure = on_failure
        self._queues: dict[Channel, queue.Queue[Message]] = {channel: queue.Queue(_WAITING) for channel in channels}
        self._lock_files: dict[tuple[Channel, str], int] = {}
        self._closed = False
        for channel in channels:
            threading.Thread(target=self._carry, args=(channel,), name=channel.name, daemon=True).start()
            # Now, so that the oldest server speaks: a newer one takes for old news what that one has yet to tell.
            self._is_on_duty(channel, LOCAL_HOST)

    def send(self, message: Message, only: str | None = None) -> None:
        hosts = {item.host for item in message.alerts} or {LOCAL_HOST}
        for channel, waiting in self._queues.items():
            is_wanted = only in (None, channel.name) and not self._closed
            if is_wanted and any(self._is_on_duty(channel, host) for host in hosts):
                with suppress(queue.Full):
                    waiting.put_nowait(message)

    def close(self) -> None:
        self._closed = True
        for channel in self._queues:
            channel.interrupt()

    def _is_on_duty(self, channel: Channel, host: str) -> bool:
        """Of a user's servers, the one that holds a channel's lock uses it. When it dies, another takes over.

        Each host has locks of its own, since the server that speaks for this machine may not be watching it.
        """
        try:
            if (channel, host) not in self._lock_files:
                about = "" if host == LOCAL_HOST else f"@{quote(host, safe='')}"
                path = private_file(state_dir() / f"notify-{channel.name}{about}.lock")
                self._lock_files[channel, host] = os.open(path, os.O_RDWR)
            return try_lock(self._lock_files[channel, host], fcntl.LOCK_EX)
        except OSError:
            # Where no lock can be had, twice is better than never.
            return True

    def _carry(self, channel: Channel) -> None:
        was_failing = False
        while (message := self._queues[channel].get()) and not self._closed:
            try:
                problem = channel.send(message)
            except Exception as error:  # noqa: BLE001 - a dead thread would silence the channel for good
                log.bug("notifying", error)
                problem = f"This is a bug in Garrison. Please report it with {log.log_file()}."
            if problem and not was_failing and not self._closed:
                self._on_failure(channel.name, problem)
            was_failing = problem is not None
