"""Judge how a subagent with an assignment ends."""

from garrison.guard.call import Call
from garrison.guard.minding.memos import PARENT
from garrison.guard.minding.work import Job, standing_job
from garrison.handoff.marker import Fault
from garrison.vendors.gauging import gauge_of

_NO_RETRY = (Fault.MISSING, Fault.CUT_OFF)


def judge(call: Call, id: str) -> None:
    """At the subagent's end."""
    event = call.event
    # A subagent that is asked something more after its report owes no second marker.
    if call.store.recall(event.session, f"ended {id}") == "well":
        return
    message = gauge_of(event.vendor).last_message(event)
    job = standing_job(id)
    verdict = job.check(message) if job else None
    kept = call.store.recall(event.session, f"blocked {id}")
    if job is None or verdict is None or verdict.valid:
        call.store.remember(event.session, f"ended {id}", "well", call.now)
        if job and kept:
            note = f"Garrison: {id} was sent back once for an invalid marker, and its marker is now valid."
            _tell_parent(call, f"{note} {_where(kept)}")
    elif verdict.reason in _NO_RETRY or event.is_retry or not call.first_time(f"sent back {id}"):
        _fail(call, job, verdict.message, kept)
    else:
        # Kept first: if that fails, the message goes to the parent as it is.
        kept = job.keep(message)
        call.store.remember(event.session, f"blocked {id}", kept, call.now)
        call.reply.deny = _reason(job, verdict.message, kept)
        call.acted.append("subagents")


def judge_unseen(call: Call, id: str, result: str) -> None:
    """When the parent hears that it is over, and no hook saw it end: it crashed, was stopped or hit a limit."""
    job = standing_job(id)
    if job is None or (job.report and job.report.id in result):
        call.store.remember(call.event.session, f"ended {id}", "well", call.now)
    else:
        _fail(
            call, job, "Its subagent ended before it gave one.", call.store.recall(call.event.session, f"blocked {id}")
        )


def _reason(job: Job, fault: str, kept: str) -> str:
    ending = (
        f"this line, alone and outside any code block:\n{job.report.marker}"
        if job.report
        else f"the marker that `garrison handoff submit {job.assignment.id} -` gives you once you have stored your "
        "report, alone on the last line."
    )
    return (
        f"Garrison: {fault} This is your one retry. Your message is kept as {kept}, but your parent receives only "
        f"your next one: repeat it in full, and end with {ending}"
    )


def _fail(call: Call, job: Job, fault: str, kept: str | None) -> None:
    id = job.assignment.id
    call.store.remember(call.event.session, f"ended {id}", "badly", call.now)
    failed = f"Garrison: assignment {id} FAILED to end with a valid marker. {fault}"
    advice = (
        f"A report is stored: `garrison handoff accept {id}` checks it."
        if job.report
        else f"No report is stored: `garrison handoff correct {id}` briefs it anew, and `cancel` withdraws it."
    )
    call.reply.for_person.append(f"{failed} {advice}")
    note = f"{failed} It is not retried, so do not take its message for finished work. {advice}"
    _tell_parent(call, f"{note} {_where(kept)}" if kept else note)


def _where(kept: str) -> str:
    return f"If its last message lacks anything, `garrison artifact read {kept}` shows the one that was sent back."


def _tell_parent(call: Call, note: str) -> None:
    call.store.hold_notes(call.event.session, PARENT, [note], call.now)
    call.acted.append("subagents")
