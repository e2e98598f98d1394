import os

from tests.support.writers.base import SECRET, Writer

TOOLS = {"edit": "replace", "read": "read_file", "shell": "run_shell_command", "ask": "ask_user"}


class Gemini(Writer):
    vendor = "gemini"
    model = "gemini-2.5-pro"

    def begin(self):
        self.folder = self.home / ".gemini/tmp" / os.path.basename(self.cwd)
        name = f"{self.parent.id}/{self.id}" if self.parent else f"session-2026-03-01T09-00-{self.id[:8]}"
        self.path = self.folder / f"chats/{name}.jsonl"
        self.write({"sessionId": self.id, "startTime": self.iso(), "kind": "subagent" if self.parent else "main"})
        (self.folder / ".project_root").write_text(self.cwd)
        self.message("user", [{"text": f"<session_context>{SECRET}"}])

    def message(self, kind, content, **fields):
        message = {"id": self.next_id("m"), "timestamp": self.iso(), "type": kind, "content": content, **fields}
        self.write(message)
        return message

    def reply(self, content, tokens):
        return self.message("gemini", content, model=self.model, tokens=tokens and {"input": tokens, "cached": 5})

    def prompt(self):
        self.message("user", [{"text": SECRET}])

    def call(self, kind, argument=SECRET, tokens=20_000):
        message = self.reply(SECRET, tokens)
        given = {"file_path" if kind in ("edit", "read") else "command": argument, "new_string": SECRET}
        call = {"id": self.next_id("call"), "name": TOOLS.get(kind, kind), "args": given, "status": "scheduled"}
        self.calls[call["id"]] = message, call
        self.write({**message, "toolCalls": [call]})
        return call["id"]

    def result(self, call_id, ok=True, status=None):
        message, call = self.calls[call_id]
        done = {"status": status or ("success" if ok else "error"), "timestamp": self.iso(), "resultDisplay": SECRET}
        self.write({**message, "toolCalls": [call | done]})
        self.message("user", [{"functionResponse": {"response": {"output": SECRET}}}])

    def finish(self, tokens=20_000):
        if self.parent:
            self.result(self.call("complete_task", tokens=tokens))
        else:
            self.reply(SECRET, tokens)

    def interrupt(self):
        self.message("info", "Request cancelled.")

    def fail(self, status):
        self.message("error", f'[API Error: {{"code":{status},"message":"{SECRET}"}}]')

    def compact(self, summary=f"<state_snapshot>{SECRET}</state_snapshot>"):
        self.write({"$set": {"sessionId": self.id}})
        self.message("user", [{"text": summary}])
        self.message("gemini", [{"text": "Got it. Thanks for the additional context!"}])
        self.message("user", [{"text": SECRET}])
        self.message("gemini", [{"text": SECRET}])
        self.write({"$patch": {"removeIds": ["m_1"]}})
