"""The saved logs, and the bytes that distilling saved. Agents read these too, so they are plain columns."""

from collections.abc import Mapping, Sequence

from garrison.distill.totals import Totals
from garrison.terminal.columns import aligned

_NOTHING_YET = "No output has been distilled yet. Try `garrison exec -- COMMAND` on one that prints a lot."


def render_logs(rows: Sequence[Mapping[str, object]], count: int) -> str:
    if not rows:
        return "No log is saved. `garrison exec` and `garrison distill` save each output that they cut."
    cells = [[str(row["id"]), str(row["written_at"]), str(row["tool"]), f"{row['bytes']:,}"] for row in rows]
    more = f"\n{count - len(rows)} older ones are listed by --json." if count > len(rows) else ""
    return "\n".join(aligned([["ID", "Written", "Tool", "Bytes"], *cells], words=3)) + more


def render_totals(tools: Mapping[str, Totals], total: Totals) -> str:
    if not tools:
        return _NOTHING_YET
    rows = [["Tool", "Runs", "Bytes in", "Shown", "Read back", "Bytes saved", ""]]
    for name, totals in [*tools.items(), ("Total", total)]:
        share = f"{totals.bytes_saved / totals.bytes_in:.1%}" if totals.bytes_in else ""
        rows.append([name, *(f"{count:,}" for count in (*totals, totals.bytes_saved)), share])
    return "\n".join(aligned(rows, words=1))
