"""The route that Prometheus scrapes."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garrison.monitor.source import Source
from garrison.server.access import METRICS
from garrison.usage.background import History
from garrison.usage.spending import Spending, Spent

# Spelt out, since the library's "latest" moves on to versions that an older Prometheus has never heard of.
_TEXT_FORMAT = "text/plain; version=0.0.4; charset=utf-8"


def metrics_route(source: Source, history: History | None) -> Route:
    spending = Spending(history) if history else None

    # Not async, so that Starlette runs it on a thread and a large fleet's series do not hold up the pages.
    def metrics(request: Request) -> Response:
        # Here, so that a server which nobody scrapes never pays for the library.
        from garrison.server.series import exposition

        spent = spending.latest() if spending else Spent()
        return Response(exposition(source.world(), spent), media_type=_TEXT_FORMAT)

    return Route(METRICS, metrics)
