"""Who may talk to the server. Any web page can send requests to loopback, and any local user can."""

import re
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from garrison.base.paths import private_file
from garrison.monitor.service.finding import HELLO, kept_token, proof, token_file

METRICS = "/metrics"
# Prefixes of the decoded path, as the router sees it. Some versions of that would also take "/metrics\n".
_GUARDED = ("/api/", METRICS)
_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def fresh_token() -> str:
    return secrets.token_urlsafe(32)


def stored_token() -> str:
    """The same across restarts, so that an open page reconnects; a fresh one if it cannot be kept."""
    if kept := kept_token():
        return kept
    token = fresh_token()
    with suppress(OSError):
        private_file(token_file()).write_text(token, "ascii")
    return token


def refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None)


class Gate:
    """The page's own files hold no data and need no token; /metrics and everything under /api do."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._expected = app, f"bearer {token}".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        await (self._refusal(scope) or self._app)(scope, receive, _with_headers(send))

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        # A foreign name means DNS rebinding. Any port will do, so that `ssh -L` works.
        if re.sub(r":\d+$", "", host) not in _LOOPBACK_NAMES:
            return refusal(403, "Garrison answers only at 127.0.0.1 or localhost.")
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return refusal(403, "Garrison does not answer other sites.")
        scheme, _, token = headers.get("authorization", "").partition(" ")
        is_ours = secrets.compare_digest(f"{scheme.lower()} {token}".encode(), self._expected)
        if scope["path"].startswith(_GUARDED) and not is_ours:
            return refusal(
                401, "Send the token from the link that `garrison` printed, as 'Authorization: Bearer TOKEN'."
            )
        return None


def with_hello(app: ASGIApp, token: str) -> ASGIApp:
    """Let a command check that this is its user's service, with neither side giving the token away."""

    async def hello(scope: Scope, receive: Receive, send: Send) -> None:
        answer = proof(token, scope["server"][1], scope["query_string"])
        await Response(answer, media_type="text/plain")(scope, receive, send)

    gated = Gate(hello, token)

    async def either(scope: Scope, receive: Receive, send: Send) -> None:
        await (gated if scope.get("path") == HELLO else app)(scope, receive, send)

    return either


def _with_headers(send: Send) -> Callable[[Message], Awaitable[None]]:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).update(_HEADERS)
        await send(message)

    return sending
