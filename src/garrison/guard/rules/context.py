"""Say when a session should hand off, and show a new session the handoff that waits for it."""

from garrison.base.lazy import load
from garrison.guard.call import Call
from garrison.guard.minding.memos import Memo
from garrison.vendors.gauging import Fill, gauge_of
from garrison.vendors.hooking import Event, Moment
from garrison.world.context import CLOSEOUT_GRACE_S, context_stage
from garrison.world.terms import Stage, ToolKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NEW = (None, "startup", "clear")
_URGENCY = {Stage.HANDOFF: 1, Stage.CLOSEOUT: 1, Stage.ROT: 2}
_UPDATE = (
    "bring your handoff up to date with `garrison handoff write --goal TEXT --decision TEXT --next TEXT` "
    "(or, if that cannot run, by editing HANDOFF.md at the worktree's root)"
)


def apply(call: Call) -> None:
    event = call.event
    if call.setting("guard_context") == "off":
        return
    relays = event.moment is Moment.AFTER_TOOL and _may_relay(event)
    if relays:
        from garrison.guard.minding.pointer import note_use

        note_use(call)
    gauge = gauge_of(event.vendor)
    if gauge.actor(event)[0]:
        return
    # A note that was held from the end of a turn could arrive after a compaction, so the agent's waits to be made.
    agent_reads = event.moment is not Moment.TURN_END and event.agent_hears
    if agent_reads and _is_new_session(call):
        from garrison.guard.minding.pointer import point

        point(call)
    _watch(
        call,
        ("person", "agent") if agent_reads else ("person",),
        may_close_out=relays or "commit" in (event.command or ""),
    )


def _may_relay(event: Event) -> bool:
    named = event.arguments.values() if event.tool is ToolKind.READ else (*event.edits, event.command)
    return any(isinstance(text, str) and "handoff" in text.lower() for text in named)


def _is_new_session(call: Call) -> bool:
    event = call.event
    if event.moment is Moment.SESSION_START:
        return event.source in _NEW
    tells_agent = load(f"garrison.vendors.{event.vendor}.hooks").TELLS_AGENT
    return Moment.SESSION_START not in tells_agent and call.first_time("begun")


def _watch(call: Call, readers: tuple[str, ...], *, may_close_out: bool) -> None:
    event = call.event
    fill = gauge_of(event.vendor).fill(event.transcript) if event.transcript else Fill()
    fill.tokens = event.context_tokens or fill.tokens
    memo = Memo(call, "context")
    known = memo.values
    if event.source == "compact":
        # The transcript may not show it yet.
        known.update(agent=0, person=0, outdated=fill.tokens)
    if not fill.tokens or fill.tokens == known.get("outdated"):
        memo.save()
        return
    from garrison.guard.minding.goals import goal_of

    goal = goal_of(call, fill, known)
    stage = _stage(call, fill.tokens, goal, known, may_close_out=may_close_out)
    untold = _untold(readers, stage, fill.tokens, known)
    if memo.save() and untold:
        _tell(call, untold, stage, fill.tokens, goal)


def _stage(call: Call, tokens: int, goal: int, known: "dict[str, Any]", *, may_close_out: bool) -> Stage:
    band = context_stage(tokens, goal)
    if band is not Stage.ROT:
        known.pop("grace_spent", None)
    if may_close_out and band in _URGENCY and not known.get("grace_spent"):
        from garrison.guard.minding.pointer import closes_out

        if closes_out(call.event):
            known.update(grace_until=call.now + CLOSEOUT_GRACE_S, grace_spent=band is Stage.ROT)
    # A clock that is set back must not stretch the grace.
    return context_stage(tokens, goal, closing_out=0 < known.get("grace_until", 0) - call.now < 2 * CLOSEOUT_GRACE_S)


def _untold(readers: tuple[str, ...], stage: Stage, tokens: int, known: "dict[str, Any]") -> list[str]:
    """Those who have yet to hear of this stage. They count as told from here on."""
    urgency = _URGENCY.get(stage, 0)
    # Only a context that has shrunk can enter a stage again: a goal that moves to and fro says nothing new.
    if tokens < known.get("told_at", 0):
        known.update({reader: min(known.get(reader, 0), urgency) for reader in ("person", "agent")})
    untold = [reader for reader in readers if known.get(reader, 0) < urgency]
    if untold:
        known.update(dict.fromkeys(untold, urgency), told_at=tokens, outdated=None)
    return untold


def _tell(call: Call, readers: list[str], stage: Stage, tokens: int, goal: int) -> None:
    stops, is_rot = call.setting("guard_context") == "closeout", stage is Stage.ROT
    size = f"{tokens:,} tokens, {'past' if tokens > goal else 'near'} the handoff goal of {goal:,}"
    if "agent" in readers:
        then = (
            "Then stop: start no new work, and tell the user to go on in a fresh session"
            if stops
            else "Then carry on with your task"
        )
        call.reply.for_agent.append(f"Garrison: your context is at {size}. Now {_UPDATE}. {then}.")
    if "person" in readers:
        advice = "Start a fresh session once it has" if stops or is_rot else "A fresh session can take over once it has"
        call.reply.for_person.append(
            f"Garrison: {'context rot' if is_rot else 'handoff due'}. This session is at {size}. "
            f"The agent is asked to update HANDOFF.md and {'stop' if stops else 'carry on'}. {advice}."
        )
    call.acted.append("context")
