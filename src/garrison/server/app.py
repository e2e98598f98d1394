"""The routes."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from garrison.base.errors import UserError
from garrison.monitor.source import Source
from garrison.server.access import Gate, refusal
from garrison.server.feed import Feed
from garrison.world.renaming import UnfitNameError
from garrison.world.terms import MAX_SNOOZE_MINUTES, SNOOZE_MINUTES, Silence

STATIC = Path(__file__).parent / "static"
_MAX_BODY_BYTES = 1000

Wish = TypeVar("Wish")


class _Silencing(msgspec.Struct, forbid_unknown_fields=True):
    silence: Silence | None
    minutes: Annotated[int, msgspec.Meta(ge=1, le=MAX_SNOOZE_MINUTES)] = SNOOZE_MINUTES


class _Naming(msgspec.Struct, forbid_unknown_fields=True):
    name: str | None


def create_app(monitor: Source, feed: Feed, token: str) -> ASGIApp:
    async def state(request: Request) -> Response:
        return Response(msgspec.json.encode(monitor.world()), media_type="application/json")

    async def events(request: Request) -> Response:
        return StreamingResponse(feed.events(), media_type="text/event-stream")

    async def silence(request: Request) -> Response:
        alert_id, usage = request.path_params["id"], '{"silence": "seen", "snoozed", "muted" or null, "minutes": 15}'
        return await grant(request, _Silencing, usage, lambda w: monitor.silence(alert_id, w.silence, w.minutes))

    async def rename(request: Request) -> Response:
        session_id, usage = request.path_params["id"], '{"name": "Ada"}, or {"name": null} for the generated name'
        return await grant(request, _Naming, usage, lambda wish: monitor.rename(session_id, wish.name))

    async def grant(request: Request, shape: type[Wish], usage: str, act: Callable[[Wish], None]) -> Response:
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > _MAX_BODY_BYTES:
                return refusal(413, "The request is too large.")
        try:
            await run_in_threadpool(act, msgspec.json.decode(body, type=shape))
        except (msgspec.DecodeError, UnicodeError) as error:
            return refusal(400, f"{error}. Send {usage}.")
        except UnfitNameError as error:
            return refusal(400, str(error))
        except UserError as error:
            return refusal(409, str(error))
        feed.publish()
        return Response(status_code=204)

    routes = [
        Route("/api/state", state),
        Route("/api/events", events),
        Route("/api/alerts/{id}", silence, methods=["POST"]),
        # A path is decoded before it is matched, and an id can hold a slash.
        Route("/api/sessions/{id:path}/name", rename, methods=["POST"]),
        Mount("/", StaticFiles(directory=STATIC, html=True)),
    ]
    return Gate(Starlette(routes=routes), token)
