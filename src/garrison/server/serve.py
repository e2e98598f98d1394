"""Run the server until it is told to stop."""

import asyncio
import errno
import socket
from collections.abc import Callable

import msgspec
import uvicorn

from garrison.base.config import Settings
from garrison.base.errors import UserError
from garrison.monitor.history import history_of
from garrison.monitor.loop import polling
from garrison.monitor.notify.notifier import Notifying
from garrison.monitor.service.finding import HOST, link
from garrison.monitor.source import Source
from garrison.server.access import stored_token, with_hello
from garrison.server.app import create_app
from garrison.server.feed import Feed

_NEARBY_PORTS = 10
_EXIT_CHECK_S = 0.5


def listen(port: int, *, exactly: bool = False) -> socket.socket:
    """On `port`; if that is taken, on one just above it, which stays the same from day to day; else on any."""
    for candidate in (port,) if exactly else (*range(port, min(port + _NEARBY_PORTS, 65_536)), 0):
        try:
            listener = socket.create_server((HOST, candidate))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                hint = "Choose another with --port." if exactly else "Try --port 0."
                raise UserError(f"Cannot listen on {HOST}:{candidate}: {error.strerror}.", hint=hint) from error
        else:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    if exactly:
        hint = "Stop what listens there (a `garrison` in a terminal?), or choose another with --port."
        raise UserError(f"Port {port} is taken.", hint=hint)
    raise UserError(f"No port is free on {HOST}.", hint="Stop another server, then try again.")


def serve(
    source: Source,
    listener: socket.socket,
    on_ready: Callable[[str], None],
    token: str | None = None,
    settings: Settings | None = None,
    *,
    is_service: bool = False,
) -> None:
    """`on_ready` gets the link, once a request to it would be answered with the first reading.

    With no `token`, the stored one is used. With no `settings`, notifications go to open pages and nowhere else,
    and the user's history is not read.
    """
    monitor = Notifying(source, settings, is_service=is_service)
    token = token or stored_token()
    page = link(listener.getsockname()[1], token)
    history = history_of(source, settings)
    feed = Feed(lambda: msgspec.json.encode(monitor.world()))

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            on_ready(page)

        async def main_loop(self) -> None:
            # uvicorn's own loop wakes ten times a second, a fifth of all that an idle Garrison may spend.
            while not self.should_exit:
                await asyncio.sleep(_EXIT_CHECK_S)

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            # Open pages never hang up by themselves.
            feed.close()
            # Here, since uvicorn ends the process by raising the signal again.
            monitor.close()
            if history:
                history.stop_scan()
            await super().shutdown(sockets)

    async def run() -> None:
        app = create_app(monitor, feed, token, history)
        config = uvicorn.Config(
            with_hello(app, token) if is_service else app,
            # An access log would hold the token.
            access_log=False,
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        loop = asyncio.get_running_loop()
        with polling(monitor, lambda: loop.call_soon_threadsafe(feed.publish)):
            await Server(config).serve([listener])

    monitor.poll()
    asyncio.run(run())
