"""A subagent with an assignment ends with its marker, and hears when its turns run low. Others are left alone."""

from garrison.base.errors import UserError
from garrison.guard.call import Call
from garrison.guard.minding.briefs import assignment_in, assignment_of
from garrison.guard.minding.memos import PARENT, Memo, memos
from garrison.vendors.gauging import gauge_of
from garrison.vendors.hooking import Moment
from garrison.world.terms import ToolKind

# Percentages of the turn budget.
_WARNINGS = {
    70: "Finish what you are on, and begin nothing large.",
    85: "Submit your report now, as partial if it must be, and end with its marker.",
}
_ASK_AGAIN_S = 60


def apply(call: Call) -> None:
    event = call.event
    gauge = gauge_of(event.vendor)
    agent, transcript = gauge.actor(event)
    if event.moment is Moment.AFTER_TOOL and event.tool is ToolKind.DELEGATE:
        _delegated(call)
    if agent:
        _mind(call, agent, transcript)
    elif event.moment in (Moment.PROMPT, Moment.AFTER_TOOL) and event.agent_hears:
        if event.is_notice:
            _noticed(call)
        call.reply.for_agent += call.store.take_notes(event.session, PARENT)


def _mind(call: Call, agent: str, transcript: str | None) -> None:
    id = assignment_of(call, agent, transcript)
    if id and call.event.moment is Moment.AFTER_TOOL:
        _count_turns(call, id, agent, transcript)
    elif id and call.event.moment is Moment.SUBAGENT_END:
        from garrison.guard.minding.endings import judge

        judge(call, id)


def _count_turns(call: Call, id: str, agent: str, transcript: str | None) -> None:
    memo = Memo(call, f"turns {agent}")
    known = memo.values
    if "budget" not in known:
        if not _may_ask_ledger(call, known.get("asked_at")):
            return
        from garrison.guard.minding.work import standing_job

        try:
            job = standing_job(id)
        except UserError:
            known["asked_at"] = call.now
            memo.save()
            raise
        known.update(budget=job and job.assignment.brief.max_turns, turns=0, cursor="", warned=0)
    budget, warned, gauge = known["budget"], known["warned"], gauge_of(call.event.vendor)
    if budget and warned < max(_WARNINGS):
        replies, known["cursor"] = gauge.new_replies(call.event, transcript, known["cursor"])
        known["turns"] += replies
    if budget and call.event.agent_hears:
        known["warned"] = max((share for share in _WARNINGS if known["turns"] * 100 >= budget * share), default=0)
    if memo.save() and (share := known["warned"]) > warned:
        used = f"{known['turns']} of its {budget} turns"
        call.reply.for_agent.append(f"Garrison: {id} has reached {share}% of its budget, {used}. {_WARNINGS[share]}")
        call.acted.append("subagents")


def _may_ask_ledger(call: Call, failed_at: float | None) -> bool:
    """No edit waits for a server, and one that is away is not waited for at every call. No turn is missed by this."""
    from garrison.ledger.address import shared_address

    if shared_address() is None:
        return True
    return call.event.tool is not ToolKind.EDIT and (failed_at is None or abs(call.now - failed_at) > _ASK_AGAIN_S)


def _delegated(call: Call) -> None:
    event = call.event
    if (id := assignment_in(gauge_of(event.vendor).task_given(event))) is None:
        return
    if event.child:
        call.store.remember(event.session, f"agent {event.child}", id, call.now)
    # A call that failed before it started a subagent has said all that there is to say.
    has_run = id in memos(call, "agent").values() if event.failed else event.output is not None
    if has_run and not event.in_background:
        _over(call, id, event.output)


def _noticed(call: Call) -> None:
    notice = call.event.text or ""
    for agent, id in memos(call, "agent").items():
        if id and agent in notice:
            _over(call, id, notice)


def _over(call: Call, id: str, result: str | None) -> None:
    if call.store.recall(call.event.session, f"ended {id}") is None:
        from garrison.guard.minding.endings import judge_unseen

        judge_unseen(call, id, result or "")
