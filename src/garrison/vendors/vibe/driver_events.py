"""What a Vibe worker has done. Its stdout has no usage, and tells of a call only once that is over, so the journal
of its session is followed too. Both give the same history entries, and whichever is first counts."""

import json
from contextlib import suppress
from pathlib import Path

from garrison.vendors.listening import ODD_SHAPE, Event, JsonListener, subject_of
from garrison.vendors.reading.tail import Tail
from garrison.vendors.script import texts
from garrison.vendors.vibe.tools import kind_of
from garrison.world.terms import ToolKind

_OPEN = ("pending", "running", "blocked")
_REFUSALS = ("tool_denied", "approval_required")
_FAILED = 2


class VibeListener(JsonListener):
    def __init__(self, sessions: Path) -> None:
        super().__init__()
        self._sessions = sessions
        self._journals: dict[Path, Tail] = {}
        # The model's replies show the calls that came to nothing, and the entries those that a script made.
        self._written_calls = 0
        self._calls: set[str] = set()
        self._done: set[str] = set()

    def event(self, event: Event, now: float) -> None:
        self.began(self.seen.session or str(event["sessionId"]))
        self._entry(event, now)

    def look(self, now: float) -> None:
        # A long turn goes on in a new segment, and old ones are removed.
        files = sorted(self._sessions.glob(f"unified/{self.seen.session}/journal/*.jsonl")) if self.seen.session else []
        self._journals = {file: self._journals.get(file) or Tail(str(file), None) for file in files}
        for line in (line for journal in self._journals.values() for line in journal.read()):
            if isinstance(line, bytes):
                with suppress(*ODD_SHAPE):
                    self._record(json.loads(line), now)
        if self.seen.tool_calls is not None:
            self.seen.tool_calls = max(self._written_calls, len(self._calls))

    def ended(self, exit_code: int | None, stderr: str) -> None:
        if exit_code == _FAILED and stderr.strip():
            self.failed(stderr)
        self.seen.finished |= exit_code == 0
        self.check_start(exit_code, stderr)

    def _record(self, record: Event, now: float) -> None:
        match record:
            case {"type": "action_result", "payload": {"result": {"type": "completion_succeeded", "result": reply}}}:
                self._replied(reply)
            case {"type": "projection_delta", "payload": {"delta": changes}}:
                for change in changes:
                    self._change(change, now)

    def _replied(self, reply: Event) -> None:
        """The session's own total leaves out a reply whose calls had no effect."""
        if (usage := reply.get("usage")) and usage["input_tokens"]:
            self.requested(int(usage["input_tokens"]), int(usage["output_tokens"]))
        for call in (part for part in reply["parts"] if part["type"] == "tool_call"):
            self._written_calls += 1
            # With subagents off the script fails, and leaves no entry.
            if call["name"] == "run_typescript" and "tools.agents.spawn(" in call["arguments_json"]:
                self.denied("agents.spawn")

    def _change(self, change: Event, now: float) -> None:
        match change:
            case {"entry": entry}:
                self._entry(entry, now)
            case {"state": {"latestTurn": {"status": status} as turn}} if status != "in_progress":
                self.seen.finished = True
                if status == "failed":
                    self.failed(str(turn["error"]["message"]))

    def _entry(self, entry: Event, now: float) -> None:
        match entry:
            case {"id": str(name)} if name in self._done:
                pass
            case {"type": "message", "role": "assistant", "generationStatus": "completed"}:
                self._done.add(entry["id"])
                self.seen.answer = "".join(texts(entry["content"])) or self.seen.answer
            case {"type": "effect", "id": str(call), "detail": {"toolName": str(tool)} as detail, "state": state}:
                if call not in self._calls:
                    self._calls.add(call)
                    if kind_of(tool) is ToolKind.SHELL:
                        self.command_started(call, now - (entry["updatedAt"] - entry["createdAt"]) / 1000)
                if state["status"] not in _OPEN:
                    self._done.add(call)
                    self.command_ended(call, now)
                    if (state.get("error") or {}).get("code") in _REFUSALS:
                        self.denied(tool.removeprefix("file_system."), subject_of(detail.get("input")))
