"""Claude Code's hook protocol, which Codex speaks too."""

from garrison.vendors import payloads as p
from garrison.vendors.hooking import Event, Moment, Reply

MOMENTS = {
    "SessionStart": Moment.SESSION_START,
    "SessionEnd": Moment.SESSION_END,
    "UserPromptSubmit": Moment.PROMPT,
    "PreToolUse": Moment.BEFORE_TOOL,
    "PostToolUse": Moment.AFTER_TOOL,
    "PermissionRequest": Moment.APPROVAL_ASKED,
    "Stop": Moment.TURN_END,
    "SubagentStart": Moment.SUBAGENT_START,
    "SubagentStop": Moment.SUBAGENT_END,
}
TELLS_AGENT = (Moment.SESSION_START, Moment.PROMPT, Moment.BEFORE_TOOL, Moment.AFTER_TOOL, Moment.SUBAGENT_START)
TELLS_PERSON = (Moment.SESSION_START, Moment.PROMPT, Moment.BEFORE_TOOL, Moment.AFTER_TOOL, Moment.TURN_END)


def parse(vendor: str, moments: dict[str, Moment], payload: "p.Json") -> Event | None:
    event = p.begin(vendor, moments, payload)
    # A subagent that fails or is interrupted does not end its root's turn.
    if event is None or (event.agent and event.moment is Moment.TURN_END):
        return None
    # What a hook says in a subagent is shown only in the subagent's own view.
    event.person_sees = event.agent is None
    return event


def render(event: Event, reply: Reply) -> dict[str, object] | None:
    answer: dict[str, object] = {}
    specific = {}
    if reply.deny and event.moment is Moment.BEFORE_TOOL:
        specific = {"permissionDecision": "deny", "permissionDecisionReason": p.joined([reply.deny, *reply.for_agent])}
    elif reply.deny and event.moment is Moment.SUBAGENT_END:
        answer = {"decision": "block", "reason": p.joined([reply.deny, *reply.for_agent])}
    elif reply.for_agent:
        specific = {"additionalContext": p.joined(reply.for_agent)}
    if specific:
        answer["hookSpecificOutput"] = {"hookEventName": event.payload["hook_event_name"], **specific}
    if reply.for_person:
        answer["systemMessage"] = p.joined(reply.for_person)
    return answer or None
