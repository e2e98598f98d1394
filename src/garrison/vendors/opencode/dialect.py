"""Run OpenCode against the scripted model."""

from garrison.vendors import chat_completions
from garrison.vendors import script as s

_OFF = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")


def _prepare(scene: s.Scene) -> dict[str, str]:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{scene.model_url}/v1", "apiKey": s.DUMMY_KEY},
        "models": {"scripted": {"limit": {"context": 200_000, "output": 8000}}},
    }
    config = {
        "model": "scripted/scripted",
        "provider": {"scripted": provider},
        "enabled_providers": ["scripted"],
        "permission": {"bash": {"*": "ask", "sleep *": "allow"}},
        "autoupdate": False,
        "share": "disabled",
    }
    s.write_settings(scene.home / ".config/opencode/opencode.json", config)
    return {**{f"OPENCODE_DISABLE_{name}": "1" for name in _OFF}, "npm_config_offline": "true"}


def _tool(action: s.Action) -> tuple[str, s.Json]:
    match action:
        case s.Write(path, content):
            return "write", {"filePath": str(path), "content": content}
        case s.Read(path):
            return "read", {"filePath": str(path)}
        case s.Run(command):
            return "bash", {"command": command}
        case s.Use(server, tool):
            return f"{server}_{tool}", {}
        case s.Tool():
            return action
        case s.Delegate(prompt):
            return "task", {"description": "Do a part", "prompt": prompt, "subagent_type": "general"}
    return "question", {"questions": [{"question": action[0], "header": "Choice", "options": s.CHOICES}]}


DIALECT = s.Dialect(
    _prepare,
    lambda prompt: ["run", prompt],
    lambda prompt: ["--prompt", prompt],
    chat_completions.prompts,
    chat_completions.responder(_tool),
)
