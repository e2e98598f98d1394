"""What a Gemini CLI worker has done. Its stdout gives tokens only at the end, so its session's log is followed too."""

from pathlib import Path

from msgspec import Struct

from garrison.vendors.gemini.tools import kind_of
from garrison.vendors.listening import Event, JsonListener, subject_of
from garrison.vendors.reading.decoding import decode_if
from garrison.vendors.reading.tail import Tail
from garrison.world.terms import ToolKind

# A tool that the policy denies outright is not registered at all.
_REFUSALS = ("policy_violation", "tool_not_registered", "path_not_in_workspace")


class _Tokens(Struct):
    input: int
    output: int = 0
    thoughts: int = 0


class _Reply(Struct):
    id: str
    tokens: _Tokens


class GeminiListener(JsonListener):
    def __init__(self, home: Path) -> None:
        super().__init__()
        self._home = home
        self._log: Tail | None = None
        self._counted: set[str] = set()
        self._calls: dict[str, tuple[str, str]] = {}
        self._said = ""
        self._total_tokens = 0
        self._logged_tokens = 0

    def event(self, event: Event, now: float) -> None:
        match event:
            case {"type": "init", "session_id": str(session)}:
                self.began(session)
            case {"type": "message", "role": "assistant", "content": str(piece)}:
                self._said = self.seen.answer = self._said + piece
            case {"type": "tool_use", "tool_id": str(call), "tool_name": str(tool)}:
                self.called()
                self._said, self._calls[call] = "", (tool, subject_of(event.get("parameters")))
                if kind_of(tool) is ToolKind.SHELL:
                    self.command_started(call, now)
            case {"type": "tool_result", "tool_id": str(call)}:
                self.command_ended(call, now)
                self._said, name = "", self._calls.pop(call)
                if event.get("error", {}).get("type") in _REFUSALS:
                    self.denied(*name)
            case {"type": "result"}:
                self.seen.finished = True
                if (error := event.get("error")) and error["type"] != "FatalTurnLimitedError":
                    self.failed(str(error["message"]))
                self._total_tokens = int(event["stats"]["total_tokens"])

    def look(self, now: float) -> None:
        if self._log is None and self.seen.session:
            # The name has only the start of the id.
            logs = self._home.glob(f"tmp/*/chats/session-*-{self.seen.session[:8]}.jsonl")
            self._log = next((Tail(str(log), None) for log in logs), None)
        for line in self._log.read() if self._log else ():
            # A reply is written again each time that its calls move on.
            if isinstance(line, bytes) and (reply := decode_if(line, _Reply)) and reply.id not in self._counted:
                self._counted.add(reply.id)
                self._logged_tokens += reply.tokens.input + reply.tokens.output + reply.tokens.thoughts
                self.seen.prompts += [reply.tokens.input] if reply.tokens.input else []
        # The total also has the requests that the log leaves out: routing, compression and loop checks.
        self.seen.tokens = max(self._logged_tokens, self._total_tokens) or None

    def ended(self, exit_code: int | None, stderr: str) -> None:
        self.check_start(exit_code, stderr)
