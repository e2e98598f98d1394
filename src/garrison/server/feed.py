"""Hand each page the newest World. A slow page skips Worlds; nothing queues up behind it."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from garrison.server.patches import Contents, Patcher
from garrison.world.model import World

# A page that hears nothing for several of these knows that its picture is stale.
HEARTBEAT_S = 3.0
# A large World is sent less often, which spares the page and any tunnel. A small one rests less than a poll.
BYTES_A_SECOND = 300_000
LONGEST_REST_S = 1.0
# A patch is as large as the news in it, so a longer rest would spare little and only make the next one late.
LONGEST_PATCH_REST_S = 0.1
# Describing the World is most of a frame's cost, so pages that ask within this time of each other share one.
_SHARED_FOR_S = 0.25


class Feed:
    def __init__(self, current: Callable[[], bytes]) -> None:
        self._current = current
        self._changed = asyncio.Event()
        self._closed = False
        self._shared: tuple[float, World] | None = None
        self._contents = Contents()

    def publish(self) -> None:
        self._shared = None
        self._changed.set()
        self._changed = asyncio.Event()

    def close(self) -> None:
        self._closed = True
        self.publish()

    def events(self) -> AsyncIterator[bytes]:
        return self._stream(self._current, LONGEST_REST_S)

    def patches(self, world: Callable[[], World]) -> AsyncIterator[bytes]:
        patcher = Patcher(self._contents)
        return self._stream(lambda: patcher.encode(self._world(world)), LONGEST_PATCH_REST_S)

    def _world(self, describe: Callable[[], World]) -> World:
        if self._shared is None or time.monotonic() - self._shared[0] > _SHARED_FOR_S:
            self._shared = time.monotonic(), describe()
        return self._shared[1]

    async def _stream(self, encode: Callable[[], bytes], longest_rest_s: float) -> AsyncIterator[bytes]:
        while not self._closed:
            changed = self._changed
            frame = encode()
            yield b"data: " + frame + b"\n\n"
            await asyncio.sleep(min(len(frame) / BYTES_A_SECOND, longest_rest_s))
            with suppress(TimeoutError):
                async with asyncio.timeout(HEARTBEAT_S):
                    await changed.wait()
