"""The protocol between our own plugins and the hook: Claude Code's fields, under the moments' own names."""

from garrison.vendors import payloads as p
from garrison.vendors.hooking import Event, Moment, Reply

_MOMENTS = {moment.value: moment for moment in Moment}


def parse(vendor: str, payload: "p.Json") -> Event | None:
    if (event := p.begin(vendor, _MOMENTS, payload)) is None:
        return None
    event.pid, event.turn = p.number(payload, "pid"), p.text(payload, "turn_id")
    event.context_tokens, event.context_window = p.number(payload, "context_tokens"), p.number(payload, "window")
    event.text = event.text or p.text(payload, "prompt")
    event.is_notice, event.in_background = payload.get("is_notice") is True, payload.get("in_background") is True
    if event.moment is Moment.AFTER_TOOL:
        event.output, event.child = p.as_text(payload.get("tool_response")), p.text(payload, "child")
        event.exit_code = p.number(payload, "exit_code")
        event.replaceable = isinstance(payload.get("tool_response"), str)
    if event.moment in (Moment.AFTER_TOOL, Moment.TURN_END, Moment.SUBAGENT_END):
        event.failed = payload.get("failed") is True or bool(event.exit_code)
    return event


def render(event: Event, reply: Reply) -> dict[str, object] | None:
    refuses = reply.deny and event.moment in (Moment.BEFORE_TOOL, Moment.SUBAGENT_END)
    answer = {
        "deny" if refuses else "for_agent": p.joined([reply.deny if refuses else None, *reply.for_agent]),
        "output": reply.output if event.moment is Moment.AFTER_TOOL else None,
        "for_person": p.joined(reply.for_person),
    }
    return {name: text for name, text in answer.items() if text} or None
