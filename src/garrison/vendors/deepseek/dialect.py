"""Run DeepSeek Harness against the scripted model. It has no terminal interface."""

import json

from garrison.vendors import chat_completions
from garrison.vendors import script as s


def _prepare(scene: s.Scene) -> dict[str, str]:
    provider = {
        "api": "openai-completions",
        "baseURL": f"{scene.model_url}/v1",
        "apiKeyEnv": "SCRIPTED_KEY",
        "models": [{"id": "scripted", "contextWindow": 200_000, "maxTokens": 4096}],
    }
    patch = [
        {"id": "llm-pi-ai", "config": {"providers": {"scripted": provider}}},
        {"id": "agent-default-model", "config": {"provider": "scripted", "model": "scripted"}},
    ]
    # JSON is YAML too.
    s.write_settings(scene.home / ".dsh/cordis.patch.yml", json.dumps(patch))
    return {"DSH_HOME": str(scene.home / ".dsh"), "SCRIPTED_KEY": s.DUMMY_KEY, "DSH_TELEMETRY_DISABLED": "1"}


def _tool(action: s.Action) -> tuple[str, s.Json]:
    match action:
        case s.Write(path, content):
            return "write", {"file_path": str(path), "content": content}
        case s.Read(path):
            return "read", {"file_path": str(path)}
        case s.Run(command, escalate):
            escalation = {"sandbox_permissions": "danger-full-access", "justification": "Scripted"} if escalate else {}
            return "bash", {"description": "Run a command", "command": command, **escalation}
        case s.Use(server, tool):
            return f"mcp__{server}__{tool}", {}
        case s.Tool():
            return action
        case s.Delegate(prompt):
            return "subagent", {"description": "Do a part", "prompt": prompt}
    question = {"id": "choice", "question": action[0], "header": "Choice", "options": s.CHOICES}
    return "ask_user_question", {"questions": [question]}


DIALECT = s.Dialect(
    _prepare, lambda prompt: ["headless", prompt], None, chat_completions.prompts, chat_completions.responder(_tool)
)
