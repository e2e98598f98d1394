import json

from garrison.vendors.reading.zstd import zstd
from tests.support.writers.base import SECRET, Writer

TOOLS = {"edit": "edit", "read": "read", "shell": "bash", "ask": "ask_user_question"}


class DeepSeek(Writer):
    vendor = "deepseek"
    model = "deepseek-v4"
    version = 4

    def begin(self):
        self.path = self.home / f".dsh/sessions/--project--/{self.id}/session.v{self.version}.jsonl.zstd"
        parent = {"parentSession": self.parent.id, "origin": "subagent"} if self.parent else {}
        header = {"type": "session", "version": self.version, "id": self.id, "createdAt": self.ms(), "cwd": self.cwd}
        self.write(header | parent)

    def raw(self, data):
        super().raw(zstd.compress(data))

    def event(self, event, **data):
        self.write({"type": event, "time": self.ms(), "data": data})

    def reply(self, tokens):
        fresh = min(tokens or 0, 7)
        usage = {"inputTokens": fresh, "cacheReadTokens": (tokens or 0) - fresh}
        self.event("assistant/message", message={"content": [{"text": SECRET}]}, usage=usage)

    def prompt(self):
        self.event("turn/start", turn=1)
        self.event("user/message", content=[{"text": SECRET}])
        self.event("request/context", model=self.model, contextWindow=1_000_000)

    def call(self, kind, argument=SECRET, tokens=20_000):
        call_id = self.next_id("call")
        given = {"file_path" if kind in ("edit", "read") else "command": argument, "new_string": SECRET}
        self.reply(tokens)
        self.event("tool/call", callId=call_id, name=TOOLS[kind], arguments=json.dumps(given))
        return call_id

    def result(self, call_id, ok=True):
        self.event("tool/result", message={"toolCallId": call_id, "isError": not ok, "content": [{"text": SECRET}]})

    def finish(self, tokens=20_000):
        self.reply(tokens)
        self.event("turn/end", reason={"kind": "completed"})

    def interrupt(self):
        self.event("turn/end", reason={"kind": "aborted"})

    def fail(self, status):
        self.event("turn/end", reason={"kind": "error", "error": {"message": f"{status} {SECRET}"}})

    def compact(self):
        self.event("compaction/summary", summary=SECRET, usage={"inputTokens": 90_000})
