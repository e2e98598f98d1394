"""What the hooks have recorded of tool calls, by vendor and kind of tool."""

from collections.abc import Sequence
from contextlib import closing

from msgspec import Struct

from garrison.ledger.events import CallOutcome, ToolCall, tool_calls
from garrison.ledger.machine import MachineStore
from garrison.usage.query import Query


class ToolRow(Struct, frozen=True, kw_only=True):
    """A sum is of the calls for which it was recorded, and None if there is no such call."""

    vendor: str
    tool: str
    calls: int
    failed: int
    denied: int
    unknown_outcome: int
    median_ms: int | None
    total_ms: int | None
    input_bytes: int | None
    output_bytes: int | None
    # Kept from the model by a guard that replaced the output.
    saved_bytes: int


def tool_rows(query: Query, session: str | None = None) -> list[ToolRow]:
    """The most output first."""
    (since, until), groups = query.span(), dict[tuple[str, str], list[ToolCall]]()
    with closing(MachineStore()) as store:
        if not store.exists():
            return []
        with store.open() as connection:
            calls = tool_calls(connection, since)
    for call in calls:
        if (
            call.at < until
            and call.vendor in (query.vendors or [call.vendor])
            and call.session.startswith(session or "")
        ):
            groups.setdefault((call.vendor, call.tool), []).append(call)
    rows = (_row(vendor, tool, calls) for (vendor, tool), calls in groups.items())
    return sorted(rows, key=lambda row: (-(row.output_bytes or 0), -row.calls, row.vendor, row.tool))


def _row(vendor: str, tool: str, calls: Sequence[ToolCall]) -> ToolRow:
    outcomes = [call.outcome for call in calls]
    durations = sorted(call.duration_ms for call in calls if call.duration_ms is not None)
    replaced = [(call.output_bytes or 0, call.replaced_bytes) for call in calls if call.replaced_bytes is not None]
    return ToolRow(
        vendor=vendor,
        tool=tool,
        calls=len(calls),
        failed=outcomes.count(CallOutcome.FAILED),
        denied=outcomes.count(CallOutcome.DENIED),
        unknown_outcome=outcomes.count(CallOutcome.UNKNOWN),
        median_ms=durations[len(durations) // 2] if durations else None,
        total_ms=_sum(durations),
        input_bytes=_sum([call.input_bytes for call in calls]),
        output_bytes=_sum([call.output_bytes for call in calls]),
        saved_bytes=sum(max(0, whole - left) for whole, left in replaced),
    )


def _sum(values: Sequence[int | None]) -> int | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None
