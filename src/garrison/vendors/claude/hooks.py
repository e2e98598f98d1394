"""Claude Code's hooks."""

import os

from garrison.vendors import claude_hooks
from garrison.vendors import payloads as p
from garrison.vendors.claude.tools import kind_of
from garrison.vendors.hooking import Event, Moment
from garrison.world.terms import ToolKind

_MOMENTS = {**claude_hooks.MOMENTS, "PostToolUseFailure": Moment.AFTER_TOOL, "StopFailure": Moment.TURN_END}
EVENTS = tuple(_MOMENTS)
TELLS_AGENT, TELLS_PERSON = claude_hooks.TELLS_AGENT, claude_hooks.TELLS_PERSON

render = claude_hooks.render


def parse(payload: "p.Json") -> Event | None:
    event = claude_hooks.parse("claude", _MOMENTS, payload)
    # A compaction is run as a subagent of no type.
    if event is None or (event.moment in (Moment.SUBAGENT_START, Moment.SUBAGENT_END) and not event.role):
        return None
    event.turn = p.text(payload, "prompt_id")
    event.pid = p.as_number(os.environ.get("CLAUDE_PID", ""))
    event.context_tokens = p.number(payload, "context_tokens")
    event.context_window = p.number(p.table(payload, "context_window"), "context_window_size")
    event.is_notice = event.moment is Moment.PROMPT and (event.text or "").lstrip().startswith("<task-notification>")
    if event.agent and event.transcript:
        usual = f"{event.transcript.removesuffix('.jsonl')}/subagents/agent-{event.agent}.jsonl"
        event.agent_transcript = p.text(payload, "agent_transcript_path") or usual
    if event.moment in (Moment.AFTER_TOOL, Moment.TURN_END):
        event.failed = payload["hook_event_name"].endswith("Failure")
    if event.tool_name:
        p.describe_call(event, kind_of(event.tool_name))
    if event.moment is Moment.AFTER_TOOL:
        _result(event, payload)
    return event


def _result(event: Event, payload: "p.Json") -> None:
    response = p.table(payload, "tool_response")
    event.in_background = "backgroundTaskId" in response or response.get("status") == "async_launched"
    if event.failed:
        event.output = p.text(payload, "error")
        first_line = (event.output or "").partition("\n")[0]
        event.exit_code = p.as_number(first_line.removeprefix("Exit code ")) if event.command else None
    elif "stdout" in response:
        event.output = p.joined([p.text(response, "stdout"), p.text(response, "stderr")])
        # Claude Code takes some codes, such as grep's 1, for successes, and then says only what they mean.
        unknown = event.in_background or response.get("interrupted") or "returnCodeInterpretation" in response
        event.exit_code = None if unknown else 0
    elif event.tool is ToolKind.DELEGATE:
        event.child, event.output = p.text(response, "agentId"), p.as_text(response.get("content"))
    else:
        event.output = p.text(p.table(response, "file"), "content") or p.as_text(payload.get("tool_response"))
