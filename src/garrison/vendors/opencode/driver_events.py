"""What `opencode run --format json` says. It tells of a call only once that is over, so the database shows the rest."""

from contextlib import suppress
from pathlib import Path

from garrison.vendors.contract import UnknownFormatError
from garrison.vendors.listening import Event, JsonListener, subject_of
from garrison.vendors.opencode.database import Database
from garrison.vendors.opencode.rows import Part
from garrison.vendors.reading.decoding import decode_if

_REFUSALS = ("The user rejected permission", "The user has specified a rule")


class OpenCodeListener(JsonListener):
    def __init__(self, database: Path) -> None:
        super().__init__()
        self._database = Database(database, live=True)
        self._stamp: object = None
        # The reply that is being worked on.
        self._message: str | None = None
        self._said: list[str] = []
        self._calls: set[str] = set()

    def event(self, event: Event, now: float) -> None:
        self.began(self.seen.session or str(event["sessionID"]))
        match event:
            case {"type": "step_start", "part": {"messageID": str(message)}}:
                self._message, self._said, self.seen.finished = message, [], False
            case {"type": "text", "part": {"text": str(text)}}:
                self._said.append(text)
                self.seen.answer = "\n".join(self._said)
            case {"type": "tool_use", "part": {"id": str(call), "tool": str(tool), "state": state}}:
                self._call_ended(call, tool, state, now)
            case {"type": "step_finish", "part": {"reason": reason, "tokens": tokens}}:
                self._message, self.seen.finished = None, reason == "stop"
                # A reply without usage is given as zeros.
                if prompt := tokens["input"] + tokens["cache"]["read"] + tokens["cache"]["write"]:
                    self.requested(prompt, tokens["output"] + tokens["reasoning"])
            case {"type": "error", "error": {"name": str(name)} as error}:
                details = error.get("data", {})
                self.failed(str(details.get("message") or name), details.get("statusCode"))
            case {"type": "garrison_long_wait", "message": str(message)}:
                self.seen.limit = message

    def look(self, now: float) -> None:
        if not self._message or (stamp := (self._message, self._database.stamp())) == self._stamp:
            return
        rows = []
        with suppress(UnknownFormatError), self._database.connect() as connection:
            rows = connection.execute("SELECT id, data FROM part WHERE message_id = ?", [self._message]).fetchall()
        self._stamp = stamp
        for call, data in rows:
            part = decode_if(data, Part)
            if part and part.state and part.state.status == "running" and self._is_new(call) and part.tool == "bash":
                self.command_started(call, now)

    def ended(self, exit_code: int | None, stderr: str) -> None:
        self.check_start(exit_code, stderr)

    def _is_new(self, call: str) -> bool:
        if is_new := call not in self._calls:
            self._calls.add(call)
            self.called()
        return is_new

    def _call_ended(self, call: str, tool: str, state: Event, now: float) -> None:
        if self._is_new(call) and tool == "bash":
            self.command_started(call, now - (state["time"]["end"] - state["time"]["start"]) / 1000)
        self.command_ended(call, now)
        # A call to a tool that is denied outright becomes one to `invalid`.
        if tool == "invalid" and "unavailable tool" in state["input"]["error"]:
            self.denied(str(state["input"]["tool"]))
        elif state.get("error", "").startswith(_REFUSALS):
            self.denied(tool, subject_of(state["input"]))
