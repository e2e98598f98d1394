"""The barrier: no merge or status of a wave in the turn that launched it, until one of its subagents is done.

Only a launch into the background raises it. A subagent in the foreground is done when its parent next acts.
"""

from garrison.base import quick_json as json
from garrison.guard.call import Call
from garrison.vendors.hooking import Moment
from garrison.world.terms import ToolKind

_TOOLS = ("wave_merge", "wave_status")
# In place of an assignment's id and its wave, where the vendor hides the task.
_HIDDEN = "?"


class _Launch:
    def __init__(self, id: str, stored: str) -> None:
        self.id = id
        self.wave, self.turn, self.parent, self.child = json.loads(stored)


def apply(call: Call) -> None:
    event = call.event
    if event.moment is Moment.BEFORE_TOOL:
        if event.tool is ToolKind.DELEGATE:
            from garrison.guard.minding.briefs import start_afresh

            start_afresh(call)
        elif not call.reply.deny and (event.tool_name in _TOOLS or "wave" in (event.command or "")):
            _bar(call)
    elif event.moment is Moment.AFTER_TOOL:
        if event.tool is ToolKind.DELEGATE:
            _delegated(call)
    elif not call.reply.deny and (launches := _launches(call)):
        _lift(call, launches, [launch for launch in launches if _is_over(call, launch)])


def _delegated(call: Call) -> None:
    from garrison.guard.minding.briefs import assignment_in
    from garrison.vendors.gauging import gauge_of

    event, gauge = call.event, gauge_of(call.event.vendor)
    if gauge.ends_wait(event):
        launches = _launches(call)
        _lift(call, launches, [launch for launch in launches if launch.parent == event.agent])
    elif not event.in_background:
        return
    elif id := assignment_in(gauge.task_given(event)):
        from garrison.guard.minding.work import standing_job

        if job := standing_job(id):
            _launch(call, id, job.assignment.wave)
    elif gauge.hides_task(event):
        _launch(call, _HIDDEN, _HIDDEN)


def _launch(call: Call, id: str, wave: str) -> None:
    event = call.event
    call.store.remember(
        event.session, f"launch {id}", json.dumps([wave, event.turn, event.agent, event.child]), call.now
    )
    # A quick subagent can end before its launch is heard of.
    if call.store.recall(event.session, f"ended {id}") is not None:
        call.store.forget(event.session, f"launch {id}")


def _launches(call: Call) -> list[_Launch]:
    from garrison.guard.minding.memos import memos

    return [_Launch(id, stored) for id, stored in memos(call, "launch").items()]


def _is_over(call: Call, launch: _Launch) -> bool:
    """Whether this prompt, or this end of a subagent or a turn, ends the wait."""
    event = call.event
    if event.moment is Moment.SUBAGENT_END:
        return launch.id == _HIDDEN or call.store.recall(event.session, f"ended {launch.id}") is not None
    if event.is_notice and (launch.child or "") in (event.text or ""):
        return True
    # A prompt that is typed in mid-turn begins no turn, where turns have ids.
    return launch.parent is None and (event.turn is None or event.turn != launch.turn)


def _lift(call: Call, launches: list[_Launch], over: list[_Launch]) -> None:
    waves = {launch.wave for launch in over}
    for launch in launches:
        if launch.wave in waves:
            call.store.forget(call.event.session, f"launch {launch.id}")


def _bar(call: Call) -> None:
    event = call.event
    running = [launch for launch in _launches(call) if (launch.turn, launch.parent) == (event.turn, event.agent)]
    asked = _asked_for(call) if running else []
    running = [launch for launch in running if any(wave is None or launch.wave in (wave, _HIDDEN) for wave in asked)]
    if not running:
        return
    from garrison.guard.minding.work import standing_job

    if barred := next((launch for launch in running if launch.id == _HIDDEN or standing_job(launch.id)), None):
        what = "subagents were" if barred.id == _HIDDEN else f"wave {barred.wave} was"
        call.reply.deny = (
            f"Garrison: {what} launched in this turn, and no completion notice has arrived, so it is too early to "
            "merge or to ask for status. Do not poll: wait with your tool for waiting on subagents if you have one, "
            "and otherwise do other work or end your turn. Try again once a subagent is done."
        )
        call.acted.append("waves")


def _asked_for(call: Call) -> list[str | None]:
    """The waves whose merge or status the call asks for. None stands for all that are open."""
    event = call.event
    if event.tool_name in _TOOLS:
        return [event.arguments.get("wave") or None]
    from garrison.guard.leasing.shell import UNKNOWN
    from garrison.guard.minding.commands import garrison_commands

    found = (words for words, _ in garrison_commands(event.command or "", event.cwd or "/"))
    named = (words[2:] for words in found if words[:2] in (["wave", "merge"], ["wave", "status"]))
    return [names[0] if names and UNKNOWN not in names[0] else None for names in named]
