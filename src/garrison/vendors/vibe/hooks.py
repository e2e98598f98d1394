"""Vibe's hooks: before a tool, after it, and at the end of a turn. The journal has what they leave out."""

import os

from garrison.base import quick_json as json
from garrison.vendors import payloads as p
from garrison.vendors.hooking import Event, Moment, Reply
from garrison.vendors.vibe.tools import kind_of
from garrison.world.terms import ToolKind

_MOMENTS = {"pre_tool": Moment.BEFORE_TOOL, "post_tool": Moment.AFTER_TOOL, "post_agent": Moment.TURN_END}
EVENTS = tuple(_MOMENTS)
TELLS_AGENT = (Moment.AFTER_TOOL,)
# What a hook says beside a tool is folded away with the call.
TELLS_PERSON = (Moment.TURN_END,)

_HOOK_CALL = b'","type":"hook_call"}'
_TURN_ENDING = b'"hook":"post_agent_turn"'


def parse(payload: "p.Json") -> Event | None:
    if (event := p.begin("vibe", _MOMENTS, payload)) is None:
        return None
    # A subagent cannot start another, so its parent is the root. A fork names a parent too.
    if event.session.startswith("child-") and (root := p.text(payload, "parent_session_id")):
        event.agent, event.session, event.agent_transcript = event.session, root, event.transcript
        event.transcript = event.transcript and os.path.join(os.path.dirname(event.transcript), root)
    # Its duration is always 0.
    event.call, event.duration_ms = p.text(payload, "tool_call_id"), None
    # The result of a tool that a script has called goes to the script, which needs its fields as they are.
    event.agent_hears = not (event.call or "").startswith("typescript:")
    if event.tool_name:
        p.describe_call(event, kind_of(event.tool_name), folder="cwd", task="message")
        if event.tool is ToolKind.CONNECTOR:
            event.tool_name = event.tool_name.partition(".")[2] or event.tool_name
    if event.agent is None:
        before, found, _ = _journal(event.transcript, 1 << 18).rpartition(_HOOK_CALL)
        event.turn = before.rpartition(b'"')[2].decode(errors="replace") if found else None
    if event.moment is Moment.AFTER_TOOL:
        _result(event, payload)
    elif event.moment is Moment.TURN_END and event.agent:
        event.moment = Moment.SUBAGENT_END
        _report(event)
    return event


def render(event: Event, reply: Reply) -> dict[str, object] | None:
    answer: dict[str, object] = {"system_message": p.joined(reply.for_person)} if reply.for_person else {}
    if reply.deny and event.moment in (Moment.BEFORE_TOOL, Moment.SUBAGENT_END):
        return answer | {"decision": "deny", "reason": p.joined([reply.deny, *reply.for_agent])}
    # After a tool, a denial replaces the result and does not make it an error.
    if reply.output and event.replaceable:
        answer |= {"decision": "deny", "reason": f"{reply.output}\nreturncode: {event.exit_code}"}
    if reply.for_agent:
        answer["hook_specific_output"] = {"additional_context": p.joined(reply.for_agent)}
    return answer or None


def _result(event: Event, payload: "p.Json") -> None:
    result = p.table(payload, "tool_output")
    event.output, event.failed = p.text(payload, "tool_output_text"), payload.get("tool_status") == "failure"
    event.in_background = not event.failed and event.tool_name in ("process.start", "agents.spawn")
    if "returncode" in result:
        event.output = p.joined([p.text(result, "stdout"), p.text(result, "stderr")])
        event.exit_code = p.number(result, "returncode")
        event.failed = event.exit_code != 0
        event.replaceable = event.exit_code is not None and event.agent_hears


def _report(event: Event) -> None:
    """Before Vibe calls the hook, it journals the message that would end the turn."""
    turns = []
    for line in _journal(event.agent_transcript, 8 << 20).splitlines():
        if _TURN_ENDING in line and _HOOK_CALL in line:
            try:
                request = json.loads(line.decode())["payload"]["request"]
                blocks = request["input"]["candidate"]["message"]["content"]
                event.text = p.joined(block["text"] for block in blocks if block["type"] == "text") or None
                turns.append(request["turn_id"])
            except (ValueError, LookupError, TypeError):
                continue
    event.is_retry = bool(turns) and turns[-1] in turns[:-1]


def _journal(session_folder: str | None, size: int) -> bytes:
    """The end of its newest segment."""
    try:
        segments = [entry.path for entry in os.scandir(f"{session_folder}/journal")] if session_folder else []
    except (OSError, ValueError):
        return b""
    return p.tail(max(segments), size) if segments else b""
