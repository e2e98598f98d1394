import json
import re

from garrison.processes.table import ProcessTable
from tests.support.writers.base import SECRET, Writer

TOOLS = {"edit": "Edit", "read": "Read", "shell": "Bash", "ask": "AskUserQuestion", "delegate": "Agent"}


class Claude(Writer):
    vendor = "claude"
    model = "claude-opus-5-6"
    branch = "main"

    def begin(self):
        folder = self.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", self.cwd)[-200:]
        self.path = folder / (
            f"{self.parent.id}/subagents/agent-{self.id}.jsonl" if self.parent else f"{self.id}.jsonl"
        )
        self.write({"type": "ai-title", "aiTitle": SECRET})
        if self.parent:
            self.meta()

    def meta(self, **more):
        self.path.with_suffix(".meta.json").write_text(
            json.dumps({"agentType": "Explore", "description": SECRET, **more})
        )

    def row(self, kind, **fields):
        common = {"timestamp": self.iso(), "cwd": self.cwd, "gitBranch": self.branch, "isSidechain": bool(self.parent)}
        self.write({"type": kind, **common, "sessionId": (self.parent or self).id, **fields})

    def user(self, content, **fields):
        self.row("user", message={"role": "user", "content": content}, **fields)

    def reply(self, block, tokens, stop, model=None, **fields):
        fresh = min(tokens or 0, 7)
        usage = {"input_tokens": fresh, "cache_read_input_tokens": (tokens or 0) - fresh, "output_tokens": 99}
        message = {"id": self.next_id("msg"), "model": model or self.model, "stop_reason": stop, "usage": usage}
        self.row("assistant", message={**message, "content": [block]}, **fields)

    def prompt(self):
        self.user(SECRET)

    def call(self, kind, argument=SECRET, tokens=20_000, **fields):
        call_id = self.next_id("toolu")
        given = {"file_path" if kind in ("edit", "read") else "command": argument, "new_string": SECRET}
        block = {"type": "tool_use", "id": call_id, "name": TOOLS.get(kind, kind), "input": given}
        self.reply(block, tokens, "tool_use", **fields)
        return call_id

    def result(self, call_id, ok=True):
        self.user([{"type": "tool_result", "tool_use_id": call_id, "content": SECRET, "is_error": not ok}])

    def finish(self, tokens=20_000):
        self.reply({"type": "text", "text": SECRET}, tokens, "end_turn")

    def interrupt(self):
        self.user([{"type": "text", "text": "[Request interrupted by user]"}])

    def fail(self, status):
        block = {"type": "text", "text": f"API Error: {SECRET}"}
        self.reply(block, 0, "stop_sequence", "<synthetic>", isApiErrorMessage=True, apiErrorStatus=status)

    def compact(self):
        self.row("system", subtype="compact_boundary", compactMetadata={"postTokens": 3000})
        self.user(SECRET, isCompactSummary=True)

    def status(self, pid, status, waiting_for=None, **fields):
        """Write the per-process file, as the process `pid` would."""
        process = ProcessTable().get(pid)
        file = {"pid": pid, "sessionId": self.id, "cwd": self.cwd, "procStart": process.start if process else "1"}
        file |= {"name": SECRET, "status": status, "waitingFor": waiting_for, "statusUpdatedAt": self.ms()}
        path = self.home / f".claude/sessions/{pid}.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(file | fields))
