"""The routes of the usage page. They answer from the index as it is; only a POST to the scan reads transcripts."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from datetime import date, datetime
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import asdict
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garrison.base.errors import UserError
from garrison.base.spreadsheets import csv_text
from garrison.base.text import encodable
from garrison.server.access import refusal
from garrison.usage.background import History as History
from garrison.usage.query import GROUPINGS, Query, parse_day
from garrison.vendors import IDS

if TYPE_CHECKING:
    from garrison.usage.api import Usage

_FILTERS = ("since", "until", "vendor", "model", "project")

# A request that has been found sound, and waits for the index. It gives a response, or the fields of one in JSON.
_Question = Callable[["Usage"], Response | dict[str, object]]


def usage_routes(history: History) -> list[Route]:
    # However many pages ask, they take one thread from the live view.
    turn = asyncio.Lock()

    def labelled(fields: dict[str, object]) -> Response:
        return Response(msgspec.json.encode(fields | {"demo": history.is_demo}), media_type="application/json")

    def answer(question: _Question) -> Response:
        try:
            with history.open() as usage:
                found = question(usage)
        except UserError as error:
            return refusal(409, encodable(str(error)))
        return found if isinstance(found, Response) else labelled(found)

    def route(path: str, read: Callable[[QueryParams], _Question], *names: str) -> Route:
        async def ask(request: Request) -> Response:
            try:
                for name in request.query_params:
                    _one_of(names, name, "a parameter of this route")
                question = read(request.query_params)
            except UserError as error:
                return refusal(400, str(error))
            async with turn:
                return await run_in_threadpool(answer, question)

        return Route(path, ask)

    async def scan(request: Request) -> Response:
        if act := {"POST": history.start_scan, "DELETE": history.stop_scan}.get(request.method):
            await run_in_threadpool(act)
        return labelled(asdict(history.scan_state()))

    return [
        route("/api/usage", _report, "by", *_FILTERS, "format"),
        route("/api/usage/days", _days, *_FILTERS),
        route("/api/usage/session", _session, "id", "format"),
        Route("/api/usage/scan", scan, methods=["GET", "POST", "DELETE"]),
    ]


def _report(given: QueryParams) -> _Question:
    query, as_csv = _query(given), _wants_csv(given)

    def question(usage: "Usage") -> Response | dict[str, object]:
        from garrison.usage.reports import Row, SessionRow

        report = usage.report(query)
        return _csv(SessionRow if query.by == "session" else Row, report.rows) if as_csv else asdict(report)

    return question


def _days(given: QueryParams) -> _Question:
    """Each vendor's own days, which the chart stacks."""
    query = _query(given)

    def question(usage: "Usage") -> dict[str, object]:
        vendors = (row.key for row in usage.report(query._replace(by="vendor")).rows)
        return {"vendors": {vendor: usage.report(query._replace(vendors=(vendor,))).rows for vendor in vendors}}

    return question


def _session(given: QueryParams) -> _Question:
    id, as_csv = given.get("id"), _wants_csv(given)
    if not id:
        raise UserError("No session is named.", hint="Add id=, with its id or the start of it.")

    def question(usage: "Usage") -> Response | dict[str, object]:
        from garrison.usage.sessions import Turn

        try:
            tax = usage.session(id)
        except UserError as error:
            return refusal(404, str(error))
        return _csv(Turn, tax.turns) if as_csv else asdict(tax)

    return question


def _query(given: QueryParams) -> Query:
    query = Query(
        by=_one_of(GROUPINGS, given.get("by", "day"), "a grouping"),
        since=_day(given.get("since")),
        until=_day(given.get("until")),
        vendors=tuple({_one_of(IDS, vendor, "a vendor") for vendor in given.getlist("vendor")}),
        model=given.get("model"),
        project=given.get("project"),
    )
    query.span()
    return query


def _day(text: str | None) -> date | None:
    return parse_day(text, datetime.now().astimezone().date()) if text else None


def _wants_csv(given: QueryParams) -> bool:
    return _one_of(("json", "csv"), given.get("format", "json"), "a format") == "csv"


def _one_of(choices: Collection[str], text: str, what: str) -> str:
    if text not in choices:
        raise UserError(f"{text[:50]!r} is not {what}.", hint=f"Choose from {', '.join(choices)}.")
    return text


def _csv(kind: type[msgspec.Struct], rows: Sequence[msgspec.Struct]) -> Response:
    cells = (row.values() for row in msgspec.to_builtins(rows))
    return Response(csv_text(kind.__struct_fields__, cells), media_type="text/csv")
