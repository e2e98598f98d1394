"""What a Codex worker has done. Its stdout gives usage only at the end and leaves out refusals, so its rollout is
followed too."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from garrison.vendors.listening import ODD_SHAPE, Event, JsonListener
from garrison.vendors.reading.tail import Tail
from garrison.vendors.script import texts

_TOOL_ITEMS = ("command_execution", "file_change", "mcp_tool_call", "web_search", "collab_tool_call")
_SCRIPTED_CALL = re.compile(r"\btools\.(\w+)\(")
_COMMAND = re.compile(r"""\bcmd["']?\s*:\s*(["'`])((?>(?:\\.|(?!\1)[^\\])*))\1""", re.DOTALL)
_PATCHED = re.compile(r"\*\*\* (?:Add|Update|Delete) File: ([^\n\\]+)")
# Only at the start of a result, where a command's own output never is.
_REFUSAL = re.compile(
    r"(?:Script error:\n)?(?:exec_command failed[^\n]*Rejected|approval policy is|approval request failed"
    r"|patch rejected|unsupported (?:custom tool )?call|[\w ]+ blocked by PreToolUse hook)"
)


class CodexListener(JsonListener):
    def __init__(self, home: Path) -> None:
        super().__init__()
        # A rollout is filed under the local day on which it began.
        days = (datetime.now(UTC) + timedelta(days=shift) for shift in (0, -1, 1))
        self._folders = [home / f"sessions/{day:%Y/%m/%d}" for day in days]
        self._rollout: Tail | None = None
        self._responses: set[str] = set()
        self._open_calls: dict[str, Event] = {}
        # A script's text shows the calls that were refused, and stdout shows those that it made in a loop.
        self._written_calls = 0
        self._items: set[str] = set()
        self._total_tokens = 0
        self._recorded_tokens = 0

    def event(self, event: Event, now: float) -> None:
        match event:
            case {"type": "thread.started", "thread_id": str(thread)}:
                self.began(thread)
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                self.seen.answer = text
            case {"type": "item.started" | "item.completed" as stage, "item": item} if item["type"] in _TOOL_ITEMS:
                self._items.add(item["id"])
                if item["type"] == "command_execution":
                    (self.command_started if stage == "item.started" else self.command_ended)(item["id"], now)
            case {"type": "turn.completed"}:
                self.seen.finished = True
                self._total_tokens = int(event["usage"]["input_tokens"]) + int(event["usage"]["output_tokens"])
            case {"type": "turn.failed"}:
                self.seen.finished = True
                self.failed(str(event["error"]["message"]))

    def look(self, now: float) -> None:
        with suppress(OSError):
            self._follow_rollout()
        if self.seen.tool_calls is not None:
            self.seen.tool_calls = max(self._written_calls, len(self._items))
        self.seen.tokens = max(self._recorded_tokens, self._total_tokens) or None

    def ended(self, exit_code: int | None, stderr: str) -> None:
        self.check_start(exit_code, stderr)

    def _follow_rollout(self) -> None:
        if self._rollout is None and self.seen.session:
            found = (file for folder in self._folders for file in folder.glob(f"rollout-*-{self.seen.session}.jsonl"))
            self._rollout = next((Tail(str(file), None) for file in found), None)
        for line in self._rollout.read() if self._rollout else ():
            if isinstance(line, bytes):
                with suppress(*ODD_SHAPE):
                    self._record(json.loads(line))

    def _record(self, record: Event) -> None:
        payload = record["payload"]
        if record["type"] == "token_usage_record" and payload["response_id"] not in self._responses:
            self._responses.add(payload["response_id"])
            prompt, output = int(payload["usage"]["input_tokens"]), int(payload["usage"]["output_tokens"])
            self._recorded_tokens += prompt + output
            self.seen.prompts += [prompt] if prompt else []
        elif payload.get("type") in ("function_call", "custom_tool_call"):
            self._open_calls[payload["call_id"]] = payload
            self._written_calls += len(_tools(payload))
        elif payload.get("type") in ("function_call_output", "custom_tool_call_output"):
            call = self._open_calls.pop(payload["call_id"])
            if refusal := next(filter(_REFUSAL.match, texts(payload["output"])), None):
                self.denied(*_refused(call, refusal))


def _tools(call: Event) -> list[str]:
    """In code mode the model's one call is a script, which makes any number."""
    return (_SCRIPTED_CALL.findall(call["input"]) if call["name"] == "exec" else None) or [call["name"]]


def _refused(call: Event, refusal: str) -> tuple[str, str]:
    """A refusal does not always say which of a script's commands it means. All are then named."""
    text = call.get("input") or call["arguments"]
    commands = [_unescaped(command) for _, command in _COMMAND.findall(text)]
    if (files := _PATCHED.findall(text)) and ("patch rejected" in refusal or not commands):
        return "apply_patch", ", ".join(files)
    if commands:
        return "Bash", "; ".join([command for command in commands if command in refusal] or commands)
    return _tools(call)[0], ""


def _unescaped(literal: str) -> str:
    try:
        return str(json.loads(f'"{literal}"'))
    except ValueError:
        return literal
