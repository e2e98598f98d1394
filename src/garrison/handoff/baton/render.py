"""The facts as Markdown, for the file and for the commands."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from garrison.base.text import counted, printable
from garrison.handoff.baton.model import Resumed, Written
from garrison.handoff.model import Receipt
from garrison.handoff.receipts import outcome
from garrison.world.terms import HANDOFF_FILE

_LISTED_FILES = 40
_LISTED_COMMITS = 20
_LISTED_RECEIPTS = 50


def written_text(written: Written) -> str:
    facts = f"{counted(len(written.changed), 'uncommitted file')} and {counted(len(written.receipts), 'receipt')}"
    lines = [f"Wrote {written.path}, with {facts}."]
    lines += [f'What was written by hand is kept under "{title}".' for title in written.kept]
    if written.unstated:
        lines.append(
            f"Not stated yet: {', '.join(written.unstated)}. Edit the file, or see `garrison handoff write -h`."
        )
    return "\n".join(lines)


def resumed_text(resumed: Resumed) -> str:
    lines = [resumed.text, "", "## Since it was written", ""]
    if resumed.compared_with != "snapshot":
        why = "This clone does not have the recorded tree" if resumed.written_tree else "The file records no tree"
        instead = {
            "handoff_commit": f"this compares with the commit that last changed {HANDOFF_FILE}",
            "base_commit": "this compares with the recorded commit, and files uncommitted then may show as changed",
            None: "what has changed is unknown. See `git status` and `git log`",
        }
        lines.append(f"{why}, so {instead[resumed.compared_with]}.")
    if resumed.changed is not None:
        lines += _listed("Changed files", [f"`{path}`" for path in resumed.changed], _LISTED_FILES)
    if resumed.commits:
        lines += _listed("New commits", resumed.commits, _LISTED_COMMITS)
    lines += _receipt_lines("Receipts for the files as they are now", resumed.receipts)
    return "\n".join(lines)


def fact_lines(
    branch: str, at: datetime, tree: str, commit: str | None, changed: Sequence[str], receipts: Sequence[Receipt]
) -> Iterator[str]:
    yield f"- Written: {at.isoformat()}"
    yield f"- Commit: {commit[:12] if commit else 'none yet'}" + (f", on `{printable(branch)}`" if branch else "")
    yield f"- Tree: {tree}"
    yield from _listed("Uncommitted files", [f"`{path}`" for path in changed], _LISTED_FILES)
    yield from _receipt_lines("Receipts for this tree", receipts)


def _receipt_lines(label: str, receipts: Sequence[Receipt]) -> list[str]:
    return _listed(label, [f"{receipt.id}: {outcome(receipt)}" for receipt in receipts], _LISTED_RECEIPTS)


def _listed(label: str, items: Sequence[str], limit: int) -> list[str]:
    more = [f"and {len(items) - limit:,} more"] if len(items) > limit else []
    return [f"- {label}:{'' if items else ' none'}", *(f"  - {printable(item)}" for item in [*items[:limit], *more])]
