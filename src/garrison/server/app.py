"""The routes."""

from pathlib import Path

import msgspec
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from garrison.monitor.source import Source
from garrison.server.access import Gate
from garrison.server.feed import Feed
from garrison.server.metrics import metrics_route
from garrison.server.usage import History, usage_routes
from garrison.server.wishes import wish_routes

STATIC = Path(__file__).parent / "static"


def create_app(monitor: Source, feed: Feed, token: str, history: History | None = None) -> ASGIApp:
    """With no `history`, the usage page has no routes."""

    async def state(request: Request) -> Response:
        return Response(msgspec.json.encode(monitor.world()), media_type="application/json")

    async def events(request: Request) -> Response:
        stream = feed.patches(monitor.world) if request.query_params.get("patches") == "1" else feed.events()
        return StreamingResponse(stream, media_type="text/event-stream")

    routes = [
        Route("/api/state", state),
        Route("/api/events", events),
        metrics_route(monitor, history),
        *wish_routes(monitor, feed),
        *(usage_routes(history) if history else ()),
        Mount("/", StaticFiles(directory=STATIC, html=True)),
    ]
    return Gate(Starlette(routes=routes), token)
