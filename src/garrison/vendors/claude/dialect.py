"""Run Claude Code against the scripted model."""

import json
from contextlib import suppress
from typing import Self

from garrison.vendors import script as s


class UseWith(s.Use):
    """Calls a tool of an MCP server with arguments, which no other dialect passes on."""

    arguments: s.Json

    def __new__(cls, server: str, tool: str, arguments: s.Json) -> Self:
        use = super().__new__(cls, server, tool)
        use.arguments = arguments
        return use


def _prepare(scene: s.Scene) -> dict[str, str]:
    onboarded = {
        "hasCompletedOnboarding": True,
        "theme": "dark",
        # Or a dialog offers auto mode after the first turn.
        "hasSeenAutoDefaultNudge": True,
        "customApiKeyResponses": {"approved": [s.DUMMY_KEY[-20:]], "rejected": []},
        "projects": {str(scene.project): {"hasTrustDialogAccepted": True}},
    }
    s.write_settings(scene.home / ".claude.json", onboarded)
    permissions = {"defaultMode": "acceptEdits", "allow": ["Bash(sleep *)"]}
    s.write_settings(scene.home / ".claude/settings.json", {"permissions": permissions})
    off = ("DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_AUTOUPDATER")
    return {
        **dict.fromkeys((*off, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"), "1"),
        "ANTHROPIC_BASE_URL": scene.model_url,
        "ANTHROPIC_API_KEY": s.DUMMY_KEY,
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "CLAUDE_CODE_TMPDIR": str(scene.home / "tmp"),
    }


def _prompts(request: s.Request) -> list[str]:
    messages = request.body.get("messages", []) if request.body.get("tools") else []
    return [text for message in messages if message["role"] == "user" for text in s.texts(message["content"])]


def _tool(action: s.Action) -> tuple[str, s.Json]:
    match action:
        case s.Write(path, content):
            return "Write", {"file_path": str(path), "content": content}
        case s.Read(path):
            return "Read", {"file_path": str(path)}
        case s.Run(command):
            return "Bash", {"command": command, "description": "Run a command"}
        case s.Use(server, tool):
            return f"mcp__{server}__{tool}", action.arguments if isinstance(action, UseWith) else {}
        case s.Tool():
            return action
        case s.Delegate(prompt):
            return "Agent", {"description": "Do a part", "prompt": prompt, "subagent_type": "general-purpose"}
    question = {"question": action[0], "header": "Choice", "multiSelect": False, "options": s.CHOICES}
    return "AskUserQuestion", {"questions": [question]}


def _structured(request: s.Request, action: s.Action) -> s.Action:
    """As a real model does, it hands a JSON answer to the tool for that, if there is one."""
    if isinstance(action, s.Say) and any(tool["name"] == "StructuredOutput" for tool in request.body.get("tools", ())):
        with suppress(ValueError):
            if isinstance(answer := json.loads(action.text), dict):
                return s.Tool("StructuredOutput", answer)
    return action


def _respond(request: s.Request, reply: s.Reply) -> s.Response:
    if "count_tokens" in request.path:
        return s.Response("application/json", json.dumps({"input_tokens": reply.prompt_tokens}))
    block: s.Json
    if isinstance(action := _structured(request, reply.action), s.Say):
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": action.text}, "end_turn"
    else:
        name, arguments = _tool(action)
        block = {"type": "tool_use", "id": f"toolu_{reply.id}", "name": name, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}, "tool_use"
    usage = {"input_tokens": 10, "cache_read_input_tokens": reply.prompt_tokens - 10, "output_tokens": 1}
    message = {"id": f"msg_{reply.id}", "type": "message", "role": "assistant", "model": request.body["model"]}
    return s.event_stream(
        [
            {"type": "message_start", "message": {**message, "content": [], "stop_reason": None, "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 10}},
            {"type": "message_stop"},
        ]
    )


DIALECT = s.Dialect(_prepare, lambda prompt: ["-p", prompt], lambda prompt: [prompt], _prompts, _respond)
