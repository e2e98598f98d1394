"""Hand each page the newest World. A slow page skips Worlds; nothing queues up behind it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

# A page that hears nothing for several of these knows that its picture is stale.
HEARTBEAT_S = 3.0
# A large World is sent less often, which spares the page and any tunnel. A small one rests less than a poll.
BYTES_A_SECOND = 300_000
LONGEST_REST_S = 1.0


class Feed:
    def __init__(self, current: Callable[[], bytes]) -> None:
        self._current = current
        self._changed = asyncio.Event()
        self._closed = False

    def publish(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    def close(self) -> None:
        self._closed = True
        self.publish()

    async def events(self) -> AsyncIterator[bytes]:
        while not self._closed:
            changed = self._changed
            world = self._current()
            yield b"data: " + world + b"\n\n"
            await asyncio.sleep(min(len(world) / BYTES_A_SECOND, LONGEST_REST_S))
            with suppress(TimeoutError):
                async with asyncio.timeout(HEARTBEAT_S):
                    await changed.wait()
