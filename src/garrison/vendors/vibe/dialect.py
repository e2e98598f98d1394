"""Run Mistral Vibe against the scripted model."""

import json

from garrison.vendors import chat_completions
from garrison.vendors import script as s

_CONFIG = """\
active_model = "scripted"
enable_telemetry = false
enable_update_checks = false
enable_auto_update = false

[[providers]]
name = "scripted"
api_base = "{url}/v1"
api_key_env_var = "SCRIPTED_KEY"

[[models]]
name = "scripted"
alias = "scripted"
provider = "scripted"
max_context_length = 200000
"""
_EDITS_ALLOWED = ["--trust", "--agent", "accept-edits"]


def _prepare(scene: s.Scene) -> dict[str, str]:
    s.write_settings(scene.home / ".vibe/config.toml", _CONFIG.format(url=scene.model_url))
    return {"SCRIPTED_KEY": s.DUMMY_KEY, "VIBE_TEST_DISABLE_KEYRING": "1"}


def _tool(action: s.Action) -> tuple[str, s.Json]:
    match action:
        case s.Write(path, content):
            return "write_file", {"path": str(path), "content": content}
        case s.Read(path):
            return "read_file", {"path": str(path)}
        case s.Run(command):
            return "bash", {"command": command}
        case s.Use(server, tool):
            return "run_typescript", {"code": f"async function main() {{ return tools.mcp_{server}.{tool}({{}}); }}"}
        case s.Tool():
            return action
        case s.Delegate(prompt):
            task = json.dumps({"name": "part", "message": prompt})
            return "run_typescript", {"code": f"async function main() {{ return tools.agents.spawn({task}); }}"}
    return "ask_user_question", {"questions": [{"question": action[0], "header": "Choice", "options": s.CHOICES}]}


DIALECT = s.Dialect(
    _prepare,
    lambda prompt: [*_EDITS_ALLOWED, "-p", prompt],
    lambda prompt: [*_EDITS_ALLOWED, prompt],
    chat_completions.prompts,
    chat_completions.responder(_tool),
)
