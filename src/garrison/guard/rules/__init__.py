"""A module for each guard, with one function, `apply(call)`. They run in this order, each at its own moments."""

from garrison.vendors.hooking import Moment

RULES: dict[str, tuple[Moment, ...]] = {
    "leases": (Moment.BEFORE_TOOL, Moment.AFTER_TOOL, Moment.SESSION_END),
    "subagents": (Moment.PROMPT, Moment.AFTER_TOOL, Moment.SUBAGENT_START, Moment.SUBAGENT_END),
    # After it, since a subagent that is sent back has not ended.
    "waves": (Moment.PROMPT, Moment.BEFORE_TOOL, Moment.AFTER_TOOL, Moment.SUBAGENT_END, Moment.TURN_END),
    "distill": (Moment.AFTER_TOOL,),
    "context": (Moment.SESSION_START, Moment.PROMPT, Moment.AFTER_TOOL, Moment.TURN_END),
    # Last, so that it can record what the others decided.
    "telemetry": tuple(Moment),
}
