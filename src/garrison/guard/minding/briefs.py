"""Which assignment a subagent has."""

from garrison.guard.call import Call
from garrison.vendors.gauging import gauge_of
from garrison.vendors.hooking import Moment
from garrison.world.terms import ToolKind

_ID = r"(asg-[0-9a-f]{12})(?![0-9a-f])"
# A task opens with the id, or holds a brief after a few words of the parent's own.
_BRIEF = rf"(?m)\A\W{{0,9}}{_ID}|^{_ID} is your assignment"
_HEAD_CHARS = 20_000


def assignment_in(task: str | None) -> str | None:
    if "asg-" not in (head := (task or "")[:_HEAD_CHARS]):
        return None
    import re

    found = re.search(_BRIEF, head.lstrip())
    return found and (found[1] or found[2])


def assignment_of(call: Call, agent: str, transcript: str | None) -> str | None:
    """The task is looked at once. Where it could not be read, the subagent's own report tells."""
    event, key = call.event, f"agent {agent}"
    known = call.store.recall(event.session, key)
    if known:
        return known
    found = _submitted(call)
    if known is None and not found:
        task = event.text if event.moment is Moment.SUBAGENT_START else None
        task = task or (gauge_of(event.vendor).task(transcript) if transcript else None)
        found = None if task is None else assignment_in(task) or ""
    if found is not None:
        call.store.remember(event.session, key, found, call.now)
    return found or None


def start_afresh(call: Call) -> None:
    """An assignment that is handed out again has its retry again."""
    if id := assignment_in(gauge_of(call.event.vendor).task_given(call.event)):
        for kind in ("ended", "blocked", "sent back"):
            call.store.forget(call.event.session, f"{kind} {id}")


def _submitted(call: Call) -> str | None:
    event = call.event
    if event.tool is ToolKind.CONNECTOR and event.tool_name == "handoff_submit":
        return assignment_in(str(event.arguments.get("assignment")))
    if "submit" not in (script := event.command or "") or "asg-" not in script:
        return None
    from garrison.guard.minding.commands import garrison_commands

    submits = (words for words, _ in garrison_commands(script, event.cwd or "/") if words[:2] == ["handoff", "submit"])
    return assignment_in(next((words[2] for words in submits if words[2:]), None))
