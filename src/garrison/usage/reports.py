"""Totals from the index, grouped and filtered."""

from datetime import date, datetime
from sqlite3 import Connection
from typing import Any

from msgspec import Struct

from garrison.base.text import encodable
from garrison.ledger.usage import SLOT_S
from garrison.usage.query import Query, local

_MODEL = "(model.name || CASE speed WHEN '' THEN '' ELSE '-' || speed END)"
_KEYS = {
    "day": f"date(slot * {SLOT_S}, 'unixepoch', 'localtime')",
    "vendor": "vendor",
    "model": _MODEL,
    "project": "project",
    "session": "session",
}
_FROM = "FROM total JOIN thread ON thread.id = total.thread JOIN model ON model.id = total.model"
_SUMS = (
    "total(calls), total(input), total(output), total(cache_read), total(cache_write), "
    "total(cost), count(*) - count(cost), total(tax_tokens), total(tax), count(*) - count(tax), max(peak)"
)


class Row(Struct, frozen=True, kw_only=True):
    """`input` leaves out the cache. A cost is None if any of its calls has no price."""

    key: str
    calls: int
    input: int
    output: int
    cache_read: int
    cache_write: int
    cost_usd: float | None
    # Of the calls that have a price.
    known_cost_usd: float
    # What requests carried beyond the handoff goal, and what that cost.
    tax_tokens: int
    tax_usd: float | None
    peak_context_tokens: int | None

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write


class SessionRow(Row, frozen=True, kw_only=True):
    """Its subagents are included."""

    vendor: str
    project: str
    last_at: datetime


class Report(Struct, frozen=True, kw_only=True):
    by: str
    since: date | None
    until: date | None
    # Days in order; all else with the most tokens first.
    rows: tuple[Row, ...]
    total: Row
    unpriced_models: tuple[str, ...]


def report(index: Connection, query: Query) -> Report:
    where, values = _filters(query)
    more = ", min(vendor), min(CASE agent WHEN '' THEN project END), min(project), max(last_at)"
    found = index.execute(
        f"SELECT {_KEYS[query.by]}, {_SUMS}{more} {_FROM} WHERE {where} GROUP BY 1 ORDER BY 1", values
    )
    rows: list[Row] = []
    for *sums, vendor, own_project, project, last_at in found:
        about = {"vendor": vendor, "project": own_project or project, "last_at": local(last_at)}
        rows.append(SessionRow(**_fields(*sums), **about) if query.by == "session" else Row(**_fields(*sums)))
    total = Row(**_fields(*index.execute(f"SELECT 'total', {_SUMS} {_FROM} WHERE {where}", values).fetchone()))
    unpriced = index.execute(f"SELECT DISTINCT {_MODEL} {_FROM} WHERE {where} AND cost IS NULL ORDER BY 1", values)
    return Report(
        by=query.by,
        since=query.since,
        until=query.until,
        rows=tuple(rows if query.by == "day" else sorted(rows, key=lambda row: -row.tokens)),
        total=total,
        unpriced_models=tuple(name for (name,) in unpriced),
    )


def session_row(index: Connection, session: str) -> Row:
    return Row(**_fields(*index.execute(f"SELECT ?1, {_SUMS} {_FROM} WHERE session = ?1", (session,)).fetchone()))


def _filters(query: Query) -> tuple[str, list[object]]:
    clauses, values = ["slot >= ?", "slot < ?"], list[object](moment / SLOT_S for moment in query.span())
    if query.vendors:
        clauses.append(f"vendor IN ({', '.join('?' * len(query.vendors))})")
        values += query.vendors
    for column, part in ((_MODEL, query.model), ("project", query.project)):
        if part:
            clauses.append(f"instr(lower({column}), lower(?))")
            values.append(encodable(part))
    return " AND ".join(clauses), values


def _fields(key: str, *sums: Any) -> dict[str, Any]:
    calls, fresh, output, cache_read, cache_write, cost, unpriced, tax_tokens, tax, untaxed, peak = sums
    return {
        "key": key,
        "calls": int(calls),
        "input": int(fresh),
        "output": int(output),
        "cache_read": int(cache_read),
        "cache_write": int(cache_write),
        "cost_usd": None if unpriced else round(cost, 6),
        "known_cost_usd": round(cost, 6),
        "tax_tokens": int(tax_tokens),
        "tax_usd": None if untaxed else round(tax, 6),
        "peak_context_tokens": peak or None,
    }
