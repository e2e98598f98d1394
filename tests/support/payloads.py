"""Each vendor's hook payloads, as its CLI or our plugin sends them, and the real `garrison hook` to answer them.

claude = Hooks("claude", repo, session="s1")
assert claude.send(claude.edit(repo / "a.py")).denied is None
"""

import json
from typing import NamedTuple

from garrison.base.lazy import load
from tests.support.running import garrison

_CLAUDE_EVENTS = {
    "start": "SessionStart",
    "end": "SessionEnd",
    "prompt": "UserPromptSubmit",
    "before": "PreToolUse",
    "after": "PostToolUse",
    "ask": "PermissionRequest",
    "stop": "Stop",
    "child_start": "SubagentStart",
    "child_stop": "SubagentStop",
}
_PLUGIN_EVENTS = {
    "start": "session_start",
    "end": "session_end",
    "prompt": "prompt",
    "before": "before_tool",
    "after": "after_tool",
    "ask": "approval_asked",
    "answer": "approval_answered",
    "stop": "turn_end",
    "child_start": "subagent_start",
    "child_stop": "subagent_end",
}
_EVENTS = {
    "claude": _CLAUDE_EVENTS,
    "codex": _CLAUDE_EVENTS,
    "gemini": {
        "start": "SessionStart",
        "end": "SessionEnd",
        "prompt": "BeforeAgent",
        "stop": "AfterAgent",
        "before": "BeforeTool",
        "after": "AfterTool",
        "ask": "Notification",
        "child_stop": "BeforeTool",
    },
    "vibe": {"before": "pre_tool", "after": "post_tool", "stop": "post_agent", "child_stop": "post_agent"},
    "deepseek": _PLUGIN_EVENTS,
    "opencode": _PLUGIN_EVENTS,
}
# The shell, the tool that writes a file with its argument for the path, delegation, and the name of an MCP tool.
_TOOLS = {
    "claude": ("Bash", "Write", "file_path", "Agent", "mcp__{}__{}"),
    "codex": ("Bash", "apply_patch", None, "collaborationspawn_agent", "mcp__{}__{}"),
    "gemini": ("run_shell_command", "write_file", "file_path", "invoke_agent", "mcp_{}_{}"),
    "vibe": ("file_system.bash", "file_system.write_file", "file_path", "agents.spawn", "mcp_{}.{}"),
    "deepseek": ("bash", "write", "file_path", "subagent", "mcp__{}__{}"),
    "opencode": ("bash", "write", "filePath", "task", "{}_{}"),
}


class Answer(NamedTuple):
    """A hook's reply, whichever vendor it is for."""

    raw: dict
    denied: str | None
    for_agent: str | None
    for_person: str | None


def read_answer(raw):
    raw = raw or {}
    specific = raw.get("hookSpecificOutput") or raw.get("hook_specific_output") or {}
    return Answer(
        raw,
        specific.get("permissionDecisionReason") or raw.get("reason") or raw.get("deny"),
        specific.get("additionalContext") or specific.get("additional_context") or raw.get("for_agent"),
        raw.get("systemMessage") or raw.get("system_message") or raw.get("for_person"),
    )


def run_hook(vendor, payload, **options):
    done = garrison("hook", vendor, input=json.dumps(payload), **options)
    assert (done.returncode, done.stderr) == (0, "")
    return read_answer(json.loads(done.stdout) if done.stdout else None)


class Hooks:
    """The payloads of one session, or of its subagent `agent`. More keywords are added to a payload as they are.

    An event that the vendor does not have is a KeyError. The id of a subagent of Vibe's starts with `child-`.
    """

    def __init__(self, vendor, cwd, session="session-1", *, transcript=None, agent=None, turn="turn-1"):
        self.vendor, self.cwd, self.session = vendor, cwd, session
        self.transcript, self.agent, self.turn = transcript, agent, turn
        self._shell, self._write, self._path, self._delegate, self._mcp = _TOOLS[vendor]

    def send(self, payload, **options):
        return run_hook(self.vendor, payload, **options)

    def parse(self, payload):
        return load(f"garrison.vendors.{self.vendor}.hooks").parse(payload)

    def start(self, source="startup", **more):
        return self._payload("start", source=source, **more)

    def end(self, **more):
        return self._payload("end", reason="other", **more)

    def prompt(self, text="Mend the cart", **more):
        return self._payload("prompt", prompt=text, **more)

    def stop(self, text="Done.", **more):
        said = "prompt_response" if self.vendor == "gemini" else "last_assistant_message"
        return self._payload("stop", **{**({} if self.vendor == "vibe" else {said: text}), **more})

    def subagent_start(self, **more):
        return self._payload("child_start", **more)

    def subagent_stop(self, text, *, again=False, **more):
        if self.vendor == "gemini":
            return self.tool("complete_task", {"result": {"response": text}}, **more)
        return self._payload("child_stop", last_assistant_message=text, stop_hook_active=again, **more)

    def tool(self, name, arguments, *, call="call-1", **more):
        ids = {"gemini": {}, "vibe": {"tool_call_id": call}}.get(self.vendor, {"tool_use_id": call})
        return self._payload("before", tool_name=name, tool_input=arguments, **ids, **more)

    def edit(self, path, **more):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+new\n*** End Patch\n"
        arguments = {self._path: str(path), "content": "new\n"} if self._path else {"command": patch}
        return self.tool(self._write, arguments, **more)

    def shell(self, command, **more):
        return self.tool(self._shell, {"command": command}, **more)

    def delegate(self, task, **more):
        return self.tool(self._delegate, {"message" if self.vendor in ("codex", "vibe") else "prompt": task}, **more)

    def mcp(self, server, tool, arguments, **more):
        if self.vendor == "gemini":
            more["mcp_context"] = {"server_name": server, "tool_name": tool}
        return self.tool(self._mcp.format(server, tool), arguments, **more)

    def after(self, before, output="", exit_code=0):
        """What follows one of the payloads above once its tool has run."""
        is_shell = before["tool_name"] == self._shell
        result = {"tool_response": output}
        if self.vendor == "claude" and exit_code:
            result = {"hook_event_name": "PostToolUseFailure", "error": f"Exit code {exit_code}\n{output}"}
        elif self.vendor == "claude" and is_shell:
            result = {"tool_response": {"stdout": output, "stderr": "", "interrupted": False}}
        elif self.vendor == "gemini":
            code = f"Exit Code: {exit_code}\n" if exit_code else ""
            wrapped = f"<untrusted_context>\nOutput: {output}\n{code}Process Group PGID: 7\n</untrusted_context>"
            result = {"tool_response": {"llmContent": wrapped if is_shell else output, "returnDisplay": output}}
        elif self.vendor == "vibe":
            ran = {"stdout": output, "stderr": "", "returncode": exit_code} if is_shell else None
            result = {"tool_status": "success", "tool_output": ran, "tool_output_text": output}
        elif self.vendor in ("deepseek", "opencode") and is_shell:
            result["exit_code"] = exit_code
        return {**before, "hook_event_name": _EVENTS[self.vendor]["after"], **result}

    def approval(self, command, **more):
        if self.vendor == "gemini":
            details = {"type": "exec", "command": command}
            return self._payload("ask", notification_type="ToolPermission", details=details, **more)
        return self._payload("ask", tool_name=self._shell, tool_input={"command": command}, **more)

    def approval_answered(self, **more):
        return self._payload("answer", **more)

    def _payload(self, event, **fields):
        common = {"hook_event_name": _EVENTS[self.vendor][event], "session_id": self.session, "cwd": str(self.cwd)}
        if self.transcript:
            common["transcript_path"] = str(self.transcript)
        if self.vendor not in ("gemini", "vibe"):
            common["prompt_id" if self.vendor == "claude" else "turn_id"] = self.turn
        if self.agent and self.vendor == "vibe":
            common |= {"session_id": self.agent, "parent_session_id": self.session}
        elif self.agent and self.vendor != "gemini":
            common |= {"agent_id": self.agent, "agent_type": "general"}
        return common | fields
