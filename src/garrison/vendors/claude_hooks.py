"""Claude Code's hook protocol, which Codex speaks too."""

from garrison.vendors.hooking import Event, Moment, Reply
from garrison.vendors.payloads import joined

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


def render(event: Event, reply: Reply) -> dict[str, object] | None:
    answer: dict[str, object] = {}
    specific = {}
    if reply.deny and event.moment is Moment.BEFORE_TOOL:
        specific = {"permissionDecision": "deny", "permissionDecisionReason": joined([reply.deny, *reply.for_agent])}
    elif reply.deny and event.moment is Moment.SUBAGENT_END:
        answer = {"decision": "block", "reason": joined([reply.deny, *reply.for_agent])}
    elif reply.for_agent:
        specific = {"additionalContext": joined(reply.for_agent)}
    if specific:
        answer["hookSpecificOutput"] = {"hookEventName": event.payload["hook_event_name"], **specific}
    if reply.for_person:
        answer["systemMessage"] = joined(reply.for_person)
    return answer or None
