"""A session's transcript and its hooks together, for any vendor."""

import json

from garrison.guard.hook import answer
from garrison.guard.trouble import troubles
from tests.support.payloads import Hooks
from tests.support.writers import WRITERS

BY_PLUGIN = ("deepseek", "opencode")
_WRITERS = {writer.vendor: writer for writer in WRITERS}


class Conversation:
    def __init__(self, vendor, home, cwd, parent=None):
        self.vendor, self.home, self.cwd, self.parent = vendor, home, cwd, parent
        session = f"child-{len(parent.children)}" if parent and vendor == "vibe" else None
        self.writer = _WRITERS[vendor](home, cwd, parent=parent and parent.writer, session=session)
        self.id, self.children, self._calls = self.writer.id, [], 0
        self.path = None if vendor in BY_PLUGIN else self.writer.folder if vendor == "vibe" else self.writer.path
        root = parent or self
        transcript = self.path if vendor in ("codex", "vibe") else root.path
        self.hooks = Hooks(vendor, cwd, root.id, transcript=transcript, agent=parent and self.id)
        if parent is None:
            self.writer.prompt()

    def send(self, payload):
        answered = self.hooks.send(payload)
        assert troubles() == []
        return answered

    def prepare(self, payload):
        """For a payload whose answer is not looked at, which saves a process."""
        answer(self.vendor, json.dumps(payload).encode())

    def step(self, tokens=20_000, command=None, **more):
        """The model replies at this size of context, and its command runs."""
        self._calls += 1
        command = command or f"echo {self._calls}"
        if self.vendor in BY_PLUGIN:
            more["context_tokens"] = tokens
        elif self.vendor == "gemini":
            self._schedule("run_shell_command", {"command": command}, tokens)
        elif self.vendor == "codex":
            reply = {"thread_id": self.id, "response_id": f"reply-{self._calls}", "usage": {"input_tokens": tokens}}
            self.writer.line("token_usage_record", **reply)
        else:
            self.writer.call("shell", command, tokens)
        return self.ran(command, **more)

    def ran(self, command, **more):
        """Another tool of the same reply."""
        return self.send(self.hooks.after(self.hooks.shell(command, **more)))

    def subagent(self, task):
        child = Conversation(self.vendor, self.home, self.cwd, self)
        self.children.append(child)
        self.prepare(self.hooks.delegate(task))
        writer, content = child.writer, [{"type": "text", "text": task}]
        if self.vendor == "claude":
            writer.user(task)
        elif self.vendor == "codex":
            writer.line("response_item", type="agent_message", content=[{"encrypted_content": task}])
        elif self.vendor == "gemini":
            self._schedule("invoke_agent", {"prompt": task}, None)
            writer.path.write_text("")
            writer.message("user", content)
        elif self.vendor == "vibe":
            writer.entry("task", type="message", role="user", content=content)
        if self.vendor not in ("gemini", "vibe"):
            child.prepare(child.hooks.subagent_start(**({"prompt": task} if self.vendor in BY_PLUGIN else {})))
        child.task = task
        return child

    def end(self, text, **more):
        """As a subagent."""
        if self.vendor == "gemini":
            self._schedule("complete_task", {"result": {"response": text}}, 20_000)
        elif self.vendor == "vibe":
            candidate = {"message": {"content": [{"type": "text", "text": text}]}}
            request = {
                "hook": "post_agent_turn",
                "input": {"candidate": candidate},
                "turn_id": "1",
                "type": "hook_call",
            }
            self._write({"payload": {"request": request}})
            return self.send(self.hooks.stop())
        elif self.vendor == "codex":
            more["agent_transcript_path"] = str(self.path)
        return self.send(self.hooks.subagent_stop(text, **more))

    def result_of(self, child):
        """What the parent's next hook says."""
        if self.vendor in ("codex", "vibe"):
            return self.step()
        result = {"content": [{"type": "text", "text": "Done."}]} if self.vendor == "claude" else "Done."
        return self.send(self.hooks.after(self.hooks.delegate(child.task), result))

    def person_hears(self, *answers):
        """In these answers, or at the end of the turn, where the vendor shows nothing sooner."""
        later = [self.send(self.hooks.stop())] if self.vendor == "vibe" else []
        return "\n".join(each.for_person for each in (*answers, *later) if each.for_person)

    def _schedule(self, name, arguments, tokens):
        call = {"id": self.writer.next_id("call"), "name": name, "args": arguments, "status": "scheduled"}
        self._write({**self.writer.reply("", tokens), "toolCalls": [call]})

    def _write(self, record):
        self.writer.raw(json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n")
