"""A real MCP handshake, made only when the user asks for one.

Whatever a server, the SDK or the system says of a failure may quote a secret, so each is put in words of our own.
"""

import asyncio
import logging
import os
import re
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CONNECTION_CLOSED, Implementation

from garrison import __version__
from garrison.base.text import decode_saved
from garrison.monitor.probe_children import leaving_nothing
from garrison.sensors.connectors_catalogue import Entry
from garrison.vendors.servers import Launch, Server, Transport

# How a server that only speaks the older, SSE transport answers the first request of the newer.
_MAY_BE_SSE = (400, 404, 405)


@dataclass(frozen=True, kw_only=True)
class Probe:
    id: str
    name: str
    vendor: str
    ok: bool
    # None if it failed, or offers no tools.
    tools: int | None
    problem: str | None
    elapsed_s: float

    def summary(self) -> str:
        if not self.ok:
            return f"{self.name} ({self.vendor}) failed: {self.problem}."
        tools = f"{self.tools or 'no'} tool{'' if self.tools == 1 else 's'}"
        return f"{self.name} ({self.vendor}) answered in {self.elapsed_s:.1f} s, and has {tools}."


class _UnusableError(Exception):
    """In words that are safe to show."""


def announce(entry: Entry) -> str:
    """What the probe is about to do, and on whose word."""
    server = entry.server
    verb = "Running" if server.launch.transport is Transport.STDIO else "Calling"
    source = f"as {server.file} says for {'this project' if entry.worktree else 'you'}"
    return f"{verb} {_target(server.launch)}, {source}{f' (in {entry.vendor}, {server.off})' if server.off else ''}."


def _target(launch: Launch) -> str:
    """The program with no arguments, or the address with nothing but its host. Variables are left as written."""
    if launch.transport is Transport.STDIO:
        program = launch.command[0]
        # People paste a whole command line here.
        words = [program] if os.path.isfile(program) else program.split()
        return next(
            (word.replace("\0", "%") for word in words[:1] if "=" not in word and "://" not in word), "a program"
        )
    try:
        parts = urlsplit(launch.url)
        # An unescaped slash in a password makes the user name look like the host.
        if parts.scheme and parts.hostname and launch.url.count("@") == parts.netloc.count("@"):
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].partition(';')[0]}"
    except ValueError:
        pass
    return "an address"


def probe(entry: Entry, folder: Path, timeout_s: float) -> Probe:
    attempt, tools, problem, began = _Attempt(timeout_s), None, None, time.monotonic()
    # The SDK logs what a server prints, and its HTTP client logs addresses.
    logging.disable(logging.CRITICAL)
    try:
        launch = _expanded(entry.server, folder)
        with leaving_nothing() as note_children:
            attempt.note_children = note_children
            tools = asyncio.run(attempt.run(launch))
    except Exception as error:  # noqa: BLE001 - a traceback could quote a secret
        problem = attempt.explain(error)
    finally:
        logging.disable(logging.NOTSET)
    elapsed_s = round((attempt.answered_at or time.monotonic()) - began, 2)
    return Probe(
        id=entry.id,
        name=entry.name,
        vendor=entry.vendor,
        ok=not problem,
        tools=tools,
        problem=problem,
        elapsed_s=elapsed_s,
    )


class _Attempt:
    def __init__(self, timeout_s: float) -> None:
        self.note_children: Callable[[], None] = lambda: None
        self.answered_at: float | None = None
        self._timeout_s = timeout_s
        self._status: int | None = None

    async def run(self, launch: Launch) -> int | None:
        with anyio.fail_after(self._timeout_s):
            try:
                # The plain handshake first: some servers exit when they are asked anything else before it.
                return await self._greet(launch, "legacy")
            except Exception as error:
                if any(isinstance(e, MCPError) and e.code != CONNECTION_CLOSED for e in _causes(error)):
                    try:
                        return await self._greet(launch, "auto")
                    except Exception:
                        if self._status not in _MAY_BE_SSE:
                            raise
                if launch.transport is Transport.HTTP and self._status in _MAY_BE_SSE:
                    return await self._greet(replace(launch, transport=Transport.SSE), "legacy")
                raise

    def explain(self, error: Exception) -> str:
        causes = list(_causes(error))
        if self._status in (401, 403):
            return f"it refused the request (HTTP {self._status}); a probe cannot use the agent's own sign-in"
        if self._status:
            return f"it answered with HTTP {self._status}"
        for cause in causes:
            match cause:
                case _UnusableError():
                    return str(cause)
                case TimeoutError() | httpx2.TimeoutException():
                    return f"it did not finish the handshake within {self._timeout_s:g} s"
                case httpx2.UnsupportedProtocol() | httpx2.InvalidURL():
                    return "its URL is not a valid http or https address"
                case httpx2.TransportError():
                    return "no connection could be made to it"
                case FileNotFoundError():
                    return "its program was not found"
                case OSError(errno=int(number)):
                    return f"it could not be started: {os.strerror(number)}"
                case MCPError() if cause.code == CONNECTION_CLOSED:
                    return "it closed the connection before the handshake was done"
                case MCPError():
                    return f"it answered with MCP error {cause.code}"
        return f"the handshake failed ({type(causes[0]).__name__})"

    async def _greet(self, launch: Launch, mode: str) -> int | None:
        self._status = None
        me = Implementation(name="garrison", version=__version__)
        async with Client(self._transport(launch), mode=mode, client_info=me) as client:
            count, cursor = (0 if client.server_capabilities.tools else None), None
            while count is not None:
                page = await client.list_tools(cursor=cursor)
                count += len(page.tools)
                if not (cursor := page.next_cursor):
                    break
            self.answered_at = time.monotonic()
            return count

    @asynccontextmanager
    async def _transport(self, launch: Launch) -> AsyncIterator[Any]:
        if launch.transport is Transport.STDIO:
            env = {**os.environ, **launch.env} if launch.inherits else dict(launch.env)
            program, *args = launch.command
            parameters = StdioServerParameters(command=program, args=args, env=env, cwd=launch.cwd)
            with open(os.devnull, "w") as nowhere:
                async with stdio_client(parameters, nowhere) as streams:
                    try:
                        yield streams
                    finally:
                        self.note_children()
        elif launch.transport is Transport.SSE:
            async with sse_client(launch.url, httpx_client_factory=lambda *_, **__: self._http(launch)) as streams:
                yield streams
        elif launch.transport is Transport.HTTP:
            async with self._http(launch) as http, streamable_http_client(launch.url, http_client=http) as streams:
                yield streams
        else:
            raise _UnusableError("Garrison cannot probe a WebSocket server")

    def _http(self, launch: Launch) -> httpx2.AsyncClient:
        async def note(response: httpx2.Response) -> None:
            # A server need not offer the stream that is asked for with GET, or the DELETE at the end.
            if response.is_error and (response.request.method == "POST" or launch.transport is Transport.SSE):
                self._status = response.status_code

        return httpx2.AsyncClient(headers=dict(launch.headers), timeout=None, event_hooks={"response": [note]})


def _causes(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for inner in error.exceptions:
            yield from _causes(inner)
    else:
        yield error


def _expanded(server: Server, folder: Path) -> Launch:
    launch = server.launch

    def value(match: re.Match[str]) -> str:
        groups = match.groupdict()
        if file := groups.get("file"):
            try:
                return decode_saved((server.file.parent / os.path.expanduser(file)).read_bytes()).strip()
            except (OSError, ValueError):
                raise _UnusableError("a file that its entry refers to cannot be read") from None
        if not groups["name"]:
            raise _UnusableError("its entry is computed by a script, which Garrison does not run")
        found = os.environ.get(groups["name"]) or groups.get("default")
        # As written, since a dollar sign may just be part of a password.
        return os.environ.get(groups["name"], match[0]) if found is None else found

    def expand(text: str) -> str:
        return launch.variable.sub(value, text) if launch.variable else text

    cwd = folder / os.path.expanduser(expand(launch.cwd or ""))
    if launch.transport is Transport.STDIO and not cwd.is_dir():
        raise _UnusableError("the folder that it is to run in does not exist")
    return replace(
        launch,
        command=tuple(map(expand, launch.command)),
        env={name: expand(text) for name, text in launch.env.items()},
        cwd=str(cwd),
        url=expand(launch.url),
        headers={name: expand(text) for name, text in launch.headers.items()},
    )
