"""What `dsh headless --json` says."""

import re

from garrison.vendors.deepseek.tools import kind_of
from garrison.vendors.listening import Event, JsonListener, subject_of
from garrison.world.terms import ToolKind

# A command that the sandbox stopped has still "completed", and only the harness's last lines say so.
_STOPPED = re.compile(r"^\[sandbox: file access denied", re.MULTILINE)
_REFUSED = re.compile(r"file access denied|requires approval|unknown tool|has no MCP tools", re.IGNORECASE)


class DeepSeekListener(JsonListener):
    def __init__(self) -> None:
        super().__init__()
        self._calls: dict[str, tuple[str, str]] = {}

    def event(self, event: Event, now: float) -> None:
        match event:
            case {"type": "session", "sessionId": str(session)}:
                self.began(session)
            case {"type": "tool_call", "callId": str(call), "tool": str(tool)}:
                self.called()
                self._calls[call] = tool, subject_of(event.get("input"))
                if kind_of(tool) is ToolKind.SHELL:
                    self.command_started(call, now)
            case {"type": "tool_result", "callId": str(call), "status": status, "result": str(result)}:
                self.command_ended(call, now)
                tool, subject = self._calls.pop(call)
                is_command = kind_of(tool) is ToolKind.SHELL
                if _REFUSED.search(result) if status == "error" else is_command and _STOPPED.search(result):
                    self.denied(tool, subject)
            case {"phase": "step_end", "usage": {"inputTokens": int(fresh), "outputTokens": int(output)} as usage}:
                # A reply without usage is given as zeros.
                if prompt := fresh + usage.get("cacheReadTokens", 0) + usage.get("cacheWriteTokens", 0):
                    self.requested(prompt, output)
            case {"phase": "turn_end", "reason": {"kind": "error", "error": error}}:
                self.failed(f"{error['code']}: {error['message']}")
            case {"type": "error", "message": str(message)}:
                self.failed(message)
            case {"type": "final", "text": str(text)}:
                self.seen.answer, self.seen.finished = text or None, True

    def ended(self, exit_code: int | None, stderr: str) -> None:
        self.check_start(exit_code, stderr)
