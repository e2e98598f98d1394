"""A plan in words, and as JSON."""

from pathlib import Path

from garrison.guard.install.changes import Change
from garrison.guard.install.diffs import diff
from garrison.guard.install.plans import Plan
from garrison.guard.install.receipts import portable


def preview(plan: Plan, home: Path) -> str:
    """The user's files as diffs, ours by name, and then the notes."""
    blocks = [
        [f"{_action(change)} {portable(change.path, home)}", *diff(change)]
        for change in plan.changes
        if not change.ours
    ]
    blocks.append([f"{_action(change)} {portable(change.path, home)}" for change in plan.changes if change.ours])
    blocks.append([f"{note.vendor}: {note.text}" for note in plan.notes])
    return "\n\n".join("\n".join(block) for block in blocks if block)


def steps(plan: Plan) -> list[str]:
    vendors = {text: [step.vendor for step in plan.steps if step.text == text] for _, text in plan.steps}
    lines = [f"  {', '.join(names)}: {text}" for text, names in vendors.items()]
    return ["", "Left for you to do:", *lines] if lines else []


def describe(plan: Plan) -> dict[str, object]:
    return {
        "changes": [
            {"path": str(change.path), "action": _action(change), "ours": change.ours, "diff": "\n".join(diff(change))}
            for change in plan.changes
        ],
        "notes": [note._asdict() for note in plan.notes],
        "steps": [step._asdict() for step in plan.steps],
    }


def _action(change: Change) -> str:
    return "create" if change.old is None else "delete" if change.new is None else "change"
