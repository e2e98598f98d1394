"""Run Gemini CLI against the scripted model."""

import json

from garrison.vendors import script as s

_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "model": {"name": "gemini-2.5-pro"},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": 1},
}
_EDITS_ALLOWED = ["--approval-mode", "auto_edit"]


def _prepare(scene: s.Scene) -> dict[str, str]:
    s.write_settings(scene.home / ".gemini/settings.json", _SETTINGS)
    s.write_settings(scene.home / ".gemini/trustedFolders.json", {str(scene.project): "TRUST_FOLDER"})
    return {"GEMINI_API_KEY": s.DUMMY_KEY, "GOOGLE_GEMINI_BASE_URL": scene.model_url}


def _prompts(request: s.Request) -> list[str]:
    contents = request.body.get("contents", []) if "streamGenerateContent" in request.path else []
    return [text for content in contents if content["role"] == "user" for text in s.texts(content["parts"])]


def _tool(action: s.Action) -> tuple[str, s.Json]:
    match action:
        case s.Write(path, content):
            return "write_file", {"file_path": str(path), "content": content}
        case s.Read(path):
            return "read_file", {"file_path": str(path)}
        case s.Run(command):
            return "run_shell_command", {"command": command}
        case s.Use(server, tool):
            return f"mcp_{server}_{tool}", {}
        case s.Tool():
            return action
        case s.Delegate(prompt):
            return "invoke_agent", {"agent_name": "generalist", "prompt": prompt}
        case s.Say(text):
            return "complete_task", {"result": {"response": text}}
    question = {"header": "Choice", "type": "choice", "question": action.question, "options": s.CHOICES}
    return "ask_user", {"questions": [question]}


def _respond(request: s.Request, reply: s.Reply) -> s.Response:
    is_subagent = '"name": "complete_task"' in json.dumps(request.body.get("tools"))
    part: s.Json
    if isinstance(reply.action, s.Say) and not is_subagent:
        part = {"text": reply.action.text}
    else:
        name, arguments = _tool(reply.action)
        part = {"functionCall": {"name": name, "args": arguments}}
    tokens = reply.prompt_tokens
    answer = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": tokens, "candidatesTokenCount": 10, "totalTokenCount": tokens + 10},
    }
    streamed = "streamGenerateContent" in request.path
    return s.event_stream([answer]) if streamed else s.Response("application/json", json.dumps(answer))


DIALECT = s.Dialect(
    _prepare,
    lambda prompt: [*_EDITS_ALLOWED, "-p", prompt],
    lambda prompt: [*_EDITS_ALLOWED, "-i", prompt],
    _prompts,
    _respond,
)
