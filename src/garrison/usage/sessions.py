"""One session's context, turn by turn, and its context tax."""

from datetime import datetime
from sqlite3 import Connection

from msgspec import Struct

from garrison.base.config import Settings
from garrison.base.errors import UserError
from garrison.base.text import encodable
from garrison.usage import prices
from garrison.usage.charging import Charges
from garrison.usage.query import local
from garrison.usage.reports import Row, session_row


class Turn(Struct, frozen=True, kw_only=True):
    """One request. `context_tokens` is None for usage that is known only as a sum, or is another model's."""

    at: datetime
    model: str
    context_tokens: int | None
    goal_tokens: int
    input: int
    output: int
    cache_read: int
    cache_write: int
    cost_usd: float | None
    tax_tokens: int
    tax_usd: float | None


class SessionTax(Struct, frozen=True, kw_only=True):
    session: str
    vendor: str
    project: str
    # With its subagents, each of which has a context of its own.
    total: Row
    subagents: int
    # Of its own context.
    turns: tuple[Turn, ...]


def session_tax(index: Connection, settings: Settings, prefix: str) -> SessionTax:
    """Of the session whose id is, or begins with, `prefix`."""
    query = "SELECT DISTINCT session FROM thread WHERE substr(session, 1, length(?1)) = ?1 ORDER BY 1 LIMIT 4"
    ids = [id for (id,) in index.execute(query, (encodable(prefix),))]
    if not ids:
        raise UserError(f"No session begins with {prefix[:100]!r}.", hint="`garrison usage --by session` lists them.")
    if len(ids) > 1 and ids[0] != prefix:
        raise UserError(f"Several sessions begin with {prefix!r}: {', '.join(ids[:3])}.", hint="Give more of the id.")
    query = "SELECT id, agent, vendor, project FROM thread WHERE session = ? ORDER BY agent"
    (thread, agent, vendor, project), *others = index.execute(query, (ids[0],)).fetchall()
    charges = Charges(index, settings)
    turns = (
        Turn(
            at=local(each.at),
            model=prices.label(charges.model(each.model)[0]),
            context_tokens=each.context or None,
            goal_tokens=each.goal,
            input=each.input,
            output=each.output,
            cache_read=each.cache_read,
            cache_write=each.cache_write,
            cost_usd=each.cost and round(each.cost, 6),
            tax_tokens=each.tax_tokens,
            tax_usd=each.tax and round(each.tax, 6),
        )
        for each in charges.of(thread, project)
    )
    return SessionTax(
        session=ids[0],
        vendor=vendor,
        project=project,
        total=session_row(index, ids[0]),
        subagents=len(others) + bool(agent),
        turns=() if agent else tuple(turns),
    )
