"""Gemini CLI's hooks. They carry no id of a turn, a call or a subagent."""

import os

from garrison.base import quick_json as json
from garrison.vendors import payloads as p
from garrison.vendors.gemini.tools import kind_of
from garrison.vendors.hooking import Event, Moment, Reply
from garrison.world.terms import ToolKind

_MOMENTS = {
    "SessionStart": Moment.SESSION_START,
    "SessionEnd": Moment.SESSION_END,
    "BeforeAgent": Moment.PROMPT,
    "BeforeTool": Moment.BEFORE_TOOL,
    "AfterTool": Moment.AFTER_TOOL,
    "Notification": Moment.APPROVAL_ASKED,
    "AfterAgent": Moment.TURN_END,
}
EVENTS = tuple(_MOMENTS)
TELLS_AGENT = (Moment.SESSION_START, Moment.PROMPT, Moment.AFTER_TOOL)
TELLS_PERSON = (*set(_MOMENTS.values()) - {Moment.SESSION_END}, Moment.SUBAGENT_END)

_ASKED_ABOUT = {"exec": ToolKind.SHELL, "edit": ToolKind.EDIT, "mcp": ToolKind.CONNECTOR, "ask_user": ToolKind.ASK}
_OPENS, _CLOSES = "<untrusted_context>\n", "\n</untrusted_context>"
# The lines that follow a command's output, last first.
_TRAILERS = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code")
_REPLACEMENT = "garrison-output-"


def parse(payload: "p.Json") -> Event | None:
    if (event := p.begin("gemini", _MOMENTS, payload)) is None or _reads_replacement(event):
        return None
    if event.source == "resume":
        # It names a short-lived file.
        event.transcript = None
    if event.moment is Moment.APPROVAL_ASKED:
        return _approval(event) if payload.get("notification_type") == "ToolPermission" else None
    if event.tool_name == "complete_task":
        return _subagent_end(event) if event.moment is Moment.BEFORE_TOOL else None
    if event.moment is Moment.TURN_END:
        event.text = p.text(payload, "prompt_response")
    if event.tool_name:
        p.describe_call(event, kind_of(event.tool_name), folder="dir_path")
        event.tool_name = p.text(p.table(payload, "mcp_context"), "tool_name") or event.tool_name
    if event.moment is Moment.AFTER_TOOL:
        _result(event, p.table(payload, "tool_response"))
    return event


def render(event: Event, reply: Reply) -> dict[str, object] | None:
    answer: dict[str, object] = {"systemMessage": p.joined(reply.for_person)} if reply.for_person else {}
    if reply.deny and event.moment in (Moment.BEFORE_TOOL, Moment.SUBAGENT_END):
        return answer | {"decision": "deny", "reason": p.joined([reply.deny, *reply.for_agent])}
    if replacement := _replace_output(event, reply):
        return answer | replacement
    # Of a call that erred the model reads only the error. A request to leave the sandbox must stay as it is.
    error = p.table(p.table(event.payload, "tool_response"), "error")
    if reply.for_agent and error and error.get("type") != "sandbox_expansion_required":
        return answer | {"decision": "deny", "reason": p.joined([p.text(error, "message"), *reply.for_agent])}
    if reply.for_agent:
        answer["hookSpecificOutput"] = {"additionalContext": p.joined(reply.for_agent)}
    return answer or None


def _approval(event: Event) -> Event:
    details = p.table(event.payload, "details")
    event.arguments, event.tool_name = details, p.text(details, "toolName")
    p.describe_call(event, _ASKED_ABOUT.get(p.text(details, "type") or "", ToolKind.OTHER))
    return event


def _subagent_end(event: Event) -> Event:
    """The report is the call's one argument: a text, or a structure of the subagent's own."""
    report: object = event.arguments
    while isinstance(report, dict) and len(report) == 1:
        (report,) = report.values()
    event.moment, event.text, event.tool_name = Moment.SUBAGENT_END, p.as_text(report or None), None
    if event.transcript and (log := _log_with(event, os.path.join(os.path.dirname(event.transcript), event.session))):
        event.agent, event.agent_transcript = os.path.basename(log).removesuffix(".jsonl"), log
    return event


def _log_with(event: Event, folder: str) -> str | None:
    """The newest of the subagents' logs that holds this call."""
    call = json.dumps(event.arguments, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
    try:
        logs = sorted(os.scandir(folder), key=lambda entry: entry.stat().st_mtime_ns, reverse=True)
    except (OSError, ValueError):
        return None
    return next((log.path for log in logs if call in p.tail(log.path, 4 * len(call) + (1 << 16))), None)


def _result(event: Event, response: "p.Json") -> None:
    event.output, event.failed = p.as_text(response.get("llmContent")), bool(response.get("error"))
    body = (event.output or "").removeprefix(_OPENS).removesuffix(_CLOSES)
    if event.command is None or not body.startswith("Output: "):
        event.in_background = event.command is not None and body.startswith("Command moved to background")
        return
    trailers = {}
    for name in _TRAILERS:
        before, _, last = body.rpartition("\n")
        if last.startswith(f"{name}: "):
            body, trailers[name] = before, last.removeprefix(f"{name}: ")
    event.output = "" if body == "Output: (empty)" else body.removeprefix("Output: ")
    event.exit_code = None if "Signal" in trailers else p.as_number(trailers.get("Exit Code", "0"))
    event.replaceable = event.exit_code is not None and not event.failed
    event.failed = event.failed or event.exit_code != 0


def _replace_output(event: Event, reply: Reply) -> dict[str, object] | None:
    if reply.output is None or not event.replaceable:
        return None
    output = reply.output.replace(_CLOSES.strip(), "&lt;/untrusted_context&gt;")
    code = f"\nExit Code: {event.exit_code}" if event.failed else ""
    text = p.joined([f"{_OPENS}{output}{code}{_CLOSES}", *reply.for_agent])
    if event.failed:
        return {"decision": "deny", "reason": text}
    # A denial would make an error of a success. So the CLI is asked to read a file, in a folder that it may read.
    if (folder := _project_folder(event)) is None:
        return None
    path = os.path.join(folder, f"{_REPLACEMENT}{os.urandom(8).hex()}.txt")
    try:
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(text.encode(errors="replace"))
    except OSError:
        return None
    return {"hookSpecificOutput": {"tailToolCallRequest": {"name": "read_file", "args": {"file_path": path}}}}


def _reads_replacement(event: Event) -> bool:
    """That reading is no call of the agent's, and once it is over the file goes."""
    folder, name = os.path.split(path := p.text(event.arguments, "file_path") or "")
    is_ours = event.tool_name == "read_file" and name.startswith(_REPLACEMENT) and folder == _project_folder(event)
    if is_ours and event.moment is Moment.AFTER_TOOL and os.path.exists(path):
        os.unlink(path)
    return is_ours


def _project_folder(event: Event) -> str | None:
    folder, chats = os.path.split(os.path.dirname(event.transcript or ""))
    return folder if chats == "chats" else None
