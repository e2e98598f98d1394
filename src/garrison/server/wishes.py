"""The routes that do something. Each takes a small JSON body, and a mistake in it is answered with its usage."""

from collections.abc import Callable, Mapping
from typing import Annotated, TypeVar

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garrison.base.errors import UserError
from garrison.monitor.source import Source, cleaner
from garrison.server.access import refusal
from garrison.server.feed import Feed
from garrison.world.background import MAX_PROCESSES
from garrison.world.cleanup import UNIX_SOCKETS
from garrison.world.renaming import UnfitNameError
from garrison.world.terms import LOCAL_HOST, MAX_SNOOZE_MINUTES, SNOOZE_MINUTES, Silence

_MAX_BODY_BYTES = 1000
_MAX_BATCH_BYTES = 20_000

Wish = TypeVar("Wish")
Pid = Annotated[int, msgspec.Meta(ge=1, le=2**31 - 1)]


class _Body(msgspec.Struct, forbid_unknown_fields=True):
    pass


class _Silencing(_Body):
    silence: Silence | None
    minutes: Annotated[int, msgspec.Meta(ge=1, le=MAX_SNOOZE_MINUTES)] = SNOOZE_MINUTES


class _Naming(_Body):
    name: str | None


class _OnHost(_Body, kw_only=True):
    host: str = LOCAL_HOST


class _Inspecting(_OnHost):
    pids: Annotated[list[Pid], msgspec.Meta(min_length=1, max_length=MAX_PROCESSES)]
    allow_ports: tuple[Annotated[int, msgspec.Meta(ge=UNIX_SOCKETS, le=65_535)], ...] = ()


class _Stopping(_OnHost):
    token: str


class _Keeping(_OnHost):
    pid: Pid


def wish_routes(source: Source, feed: Feed) -> list[Route]:
    def route(
        path: str,
        shape: type[Wish],
        usage: str,
        act: Callable[[Wish, Mapping[str, str]], object],
        max_bytes: int = _MAX_BODY_BYTES,
    ) -> Route:
        async def grant(request: Request) -> Response:
            body = b""
            async for chunk in request.stream():
                if len(body := body + chunk) > max_bytes:
                    return refusal(413, "The request is too large.")
            try:
                answer = await run_in_threadpool(act, msgspec.json.decode(body, type=shape), request.path_params)
            except (msgspec.DecodeError, UnicodeError) as error:
                return refusal(400, f"{error}. Send {usage}.")
            except UnfitNameError as error:
                return refusal(400, str(error))
            except UserError as error:
                return refusal(409, str(error))
            feed.publish()
            if answer is None:
                return Response(status_code=204)
            return Response(msgspec.json.encode(answer), media_type="application/json")

        return Route(path, grant, methods=["POST"])

    return [
        route(
            "/api/alerts/{id:path}",
            _Silencing,
            '{"silence": "seen", "snoozed", "muted" or null, "minutes": 15}',
            lambda wish, path: source.silence(path["id"], wish.silence, wish.minutes),
        ),
        # A path is decoded before it is matched, and an id can hold a slash.
        route(
            "/api/sessions/{id:path}/name",
            _Naming,
            '{"name": "Ada"}, or {"name": null} for the generated name',
            lambda wish, path: source.rename(path["id"], wish.name),
        ),
        route("/api/sessions/{id:path}/jump", _Body, "{}", lambda _, path: {"message": source.jump(path["id"])}),
        route(
            "/api/orphans/inspect",
            _Inspecting,
            '{"pids": [4242], "allow_ports": [3000]}',
            lambda wish, _: cleaner(source, wish.host).inspect(wish.pids, wish.allow_ports),
            _MAX_BATCH_BYTES,
        ),
        route(
            "/api/orphans/stop",
            _Stopping,
            '{"token": "..."}, from an inspection',
            lambda wish, _: cleaner(source, wish.host).stop(wish.token),
        ),
        route(
            "/api/orphans/keep", _Keeping, '{"pid": 4242}', lambda wish, _: cleaner(source, wish.host).keep(wish.pid)
        ),
    ]
