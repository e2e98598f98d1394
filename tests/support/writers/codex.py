import json

from tests.support.writers.base import SECRET, Writer


class Codex(Writer):
    vendor = "codex"
    model = "gpt-6"
    window = 500_000

    def begin(self):
        self.path = self.home / f".codex/sessions/2026/03/01/rollout-2026-03-01T09-00-00-{self.id}.jsonl"
        parent = {"parent_thread_id": self.parent.id} if self.parent else {}
        self.line("session_meta", id=self.id, cwd=self.cwd, base_instructions={"text": SECRET}, **parent)

    def line(self, kind, ordinal=None, **payload):
        self.write({"timestamp": self.iso(), "ordinal": ordinal, "type": kind, "payload": payload})

    def item(self, **item):
        self.line("event_msg", type="item_completed", item=item)

    def usage(self, tokens):
        info = tokens and {"last_token_usage": {"input_tokens": tokens}, "total_token_usage": {"input_tokens": 10**7}}
        self.line("event_msg", type="token_count", info=info)

    def prompt(self):
        self.line("event_msg", type="task_started", model_context_window=self.window)
        self.line("turn_context", cwd=self.cwd, model=self.model)
        self.item(type="UserMessage", content=[{"type": "text", "text": SECRET}])

    def call(self, kind, argument=SECRET, tokens=20_000):
        call_id = self.next_id("call")
        self.calls[call_id] = kind, argument
        if kind == "ask":
            self.line(
                "response_item", type="function_call", name="request_user_input", arguments=SECRET, call_id=call_id
            )
        else:
            patch = json.dumps(f"*** Begin Patch\n*** Update File: {argument}\n+{SECRET}\n*** End Patch")
            command = json.dumps({"cmd": f"cat {argument}" if kind == "read" else argument})
            script = f"tools.apply_patch({patch})" if kind == "edit" else f"tools.exec_command({command})"
            self.line("response_item", type="custom_tool_call", name="exec", input=f"await {script}", call_id=call_id)
        self.line("token_usage_record", usage={"input_tokens": tokens})
        return call_id

    def result(self, call_id, ok=True):
        kind, path = self.calls[call_id]
        if kind == "edit":
            change = {"type": "update", "unified_diff": SECRET}
            self.item(type="FileChange", status="completed" if ok else "failed", changes={path: change})
        self.line("response_item", type="custom_tool_call_output", call_id=call_id, output=SECRET)

    def finish(self, tokens=20_000):
        self.line("response_item", type="message", role="assistant", content=[{"text": SECRET}])
        self.usage(tokens)
        self.line("event_msg", type="task_complete", last_agent_message=SECRET)

    def interrupt(self):
        self.line("event_msg", type="turn_aborted", reason="interrupted")

    def fail(self, status):
        self.line("event_msg", type="task_complete", error={"message": f"unexpected status {status}: {SECRET}"})

    def compact(self):
        self.line("compacted", message=SECRET)
        self.line("event_msg", type="token_count", info={"last_token_usage": {"input_tokens": 0, "total_tokens": 9000}})
