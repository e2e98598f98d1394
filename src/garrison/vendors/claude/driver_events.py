"""What Claude Code's `stream-json` output says about a worker."""

import json

from garrison.vendors.listening import Event, JsonListener, subject_of

_REPORTING = "StructuredOutput"
_PROMPT_PARTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_TOTAL_PARTS = ("inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens", "outputTokens")
_NO_SUCH_TOOL = "<tool_use_error>Error: No such tool available"
# The run ended at a bound of its own, and another could end otherwise.
_BOUNDS = ("error_max_turns", "error_max_budget_usd", "error_max_structured_output_retries")
# Commands that are asked for together mostly run in turn, so one clock serves them all.
_CLOCK = "commands"


class ClaudeListener(JsonListener):
    def __init__(self) -> None:
        super().__init__()
        # A reply's usage comes in parts, and again with each of its blocks.
        self._usage: dict[str, dict[str, int]] = {}
        self._streaming = ""
        self._calls: dict[str, Event] = {}
        self._commands: set[str] = set()
        self._refused: set[str] = set()
        self._at_limit = False

    def event(self, event: Event, now: float) -> None:
        match event:
            case {"type": "system", "subtype": "init"}:
                self.began(event["session_id"])
            case {"type": "system", "subtype": "permission_denied"}:
                self._refuse(event["tool_use_id"], self._calls[event["tool_use_id"]])
            case {"type": "stream_event", "event": {"type": "message_start", "message": message}}:
                self._streaming = message["id"]
                self._used(self._streaming, message["usage"])
            case {"type": "stream_event", "event": {"type": "message_delta", "usage": usage}}:
                self._used(self._streaming, usage)
            case {"type": "assistant", "message": message} if message.get("model") != "<synthetic>":
                for block in message["content"]:
                    self._said(block, now)
                self._used(message["id"], message["usage"])
            case {"type": "assistant", "error": "rate_limit" | "billing_error"}:
                self._at_limit = True
            case {"type": "user", "message": {"content": list(blocks)}}:
                for block in (block for block in blocks if block["type"] == "tool_result"):
                    self._returned(block, now)
            case {"type": "result"}:
                self._result(event, now)

    def ended(self, exit_code: int | None, stderr: str) -> None:
        self.check_start(exit_code, stderr)

    def _used(self, reply: str, usage: Event) -> None:
        known = self._usage.setdefault(reply, {})
        for part in (*_PROMPT_PARTS, "output_tokens"):
            known[part] = max(known.get(part, 0), int(usage.get(part) or 0))
        # A gateway that does not know sends zeros.
        if measured := [usage for usage in self._usage.values() if any(usage.values())]:
            sizes = (sum(usage.get(part, 0) for part in _PROMPT_PARTS) for usage in measured)
            self.seen.prompts = [size for size in sizes if size]
            self.seen.tokens = sum(sum(usage.values()) for usage in measured)

    def _said(self, block: Event, now: float) -> None:
        match block:
            # A report in plain text draws a reminder to use the tool, and the reply to that may be a mere "Done".
            case {"type": "text", "text": str(text)} if "{" in text or "{" not in (self.seen.answer or ""):
                self.seen.answer = text
            case {"type": "tool_use", "name": name, "input": report} if name == _REPORTING:
                self.seen.answer = json.dumps(report)
            case {"type": "tool_use", "id": str(call)} if call not in self._calls:
                self._calls[call] = block
                self.called()
                if block["name"] == "Bash":
                    self._commands.add(call)
                    self.command_started(_CLOCK, now)

    def _returned(self, block: Event, now: float) -> None:
        call = block["tool_use_id"]
        self._commands.discard(call)
        if not self._commands:
            self.command_ended(_CLOCK, now)
        if block.get("is_error") and str(block.get("content")).startswith(_NO_SUCH_TOOL):
            self._refuse(call, self._calls[call])

    def _refuse(self, call: str, use: Event) -> None:
        if call not in self._refused:
            self._refused.add(call)
            self.denied(use["name"], subject_of(use["input"]))

    def _result(self, result: Event, now: float) -> None:
        self.seen.finished = True
        self.command_ended(_CLOCK, now)
        if result.get("is_error") and result.get("subtype") not in _BOUNDS:
            words = str(result.get("result") or " ".join(result.get("errors") or ()) or result.get("subtype"))
            self.failed(words, 429 if self._at_limit else result.get("api_error_status"))
        if (report := result.get("structured_output")) is not None:
            self.seen.answer = json.dumps(report)
        for denial in result.get("permission_denials", ()):
            self._refuse(denial["tool_use_id"], {"name": denial["tool_name"], "input": denial["tool_input"]})
        # These include the requests that the stream leaves out, such as a compaction.
        models = result.get("modelUsage", {}).values()
        total = sum(int(model.get(part, 0)) for model in models for part in _TOTAL_PARTS)
        self.seen.tokens = max(total, self.seen.tokens or 0) or None
