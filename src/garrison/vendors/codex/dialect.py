"""Run Codex against the scripted model."""

import json
import shlex

from garrison.vendors import script as s

_CONFIG = """\
model_provider = "scripted"
check_for_update_on_startup = false
sandbox_mode = "workspace-write"
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.scripted]
name = "scripted"
wire_api = "responses"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
request_max_retries = 0
stream_max_retries = 0

[projects.{project}]
trust_level = "trusted"
"""


def _prepare(scene: s.Scene) -> dict[str, str]:
    project = json.dumps(str(scene.project), ensure_ascii=False)
    s.write_settings(scene.home / ".codex/config.toml", _CONFIG.format(url=scene.model_url, project=project))
    s.write_settings(scene.home / ".codex/app-server-daemon/settings.json", {"updater": {"autoUpdateEnabled": False}})
    return {"SCRIPTED_KEY": s.DUMMY_KEY}


def _is_title(request: s.Request) -> bool:
    return "thread_title" in request.headers.get("x-codex-turn-metadata", "")


def _prompts(request: s.Request) -> list[str]:
    items = [] if _is_title(request) else request.body.get("input", [])
    said = [item for item in items if item.get("role") == "user" or item.get("type") == "agent_message"]
    return [json.dumps(item["content"]) for item in said]


def _item(reply: s.Reply) -> s.Json:
    def script(tool: str, argument: object) -> s.Json:
        return {
            "type": "custom_tool_call",
            "name": "exec",
            "input": f"text(await tools.{tool}({json.dumps(argument)}))",
        }

    def function(name: str, arguments: s.Json, **more: str) -> s.Json:
        return {"type": "function_call", "name": name, "arguments": json.dumps(arguments), **more}

    match reply.action:
        case s.Write(path, content):
            lines = "".join(f"+{line}\n" for line in content.splitlines())
            return script("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n")
        case s.Read(path):
            return script("exec_command", {"cmd": f"cat {shlex.quote(str(path))}"})
        case s.Run(command, escalate):
            escalation = {"sandbox_permissions": "require_escalated", "justification": "Scripted"} if escalate else {}
            return script("exec_command", {"cmd": command, "yield_time_ms": 30_000, **escalation})
        case s.Use(server, tool):
            return script(f"mcp__{server}__{tool}", {})
        case s.Tool(name, arguments) if name.endswith("_agent"):
            return function(name, arguments, namespace="collaboration")
        case s.Tool(name, arguments):
            return script(name, arguments)
        case s.Delegate(prompt):
            task = {"task_name": f"part_{reply.id}", "message": prompt, "fork_turns": "all"}
            return function("spawn_agent", task, namespace="collaboration")
    question = {"title": reply.action[0], "options": [choice["label"] for choice in s.CHOICES]}
    return function("request_user_input_async", {"questions": [question]})


def _respond(request: s.Request, reply: s.Reply) -> s.Response:
    item: s.Json
    if isinstance(reply.action, s.Say):
        text = json.dumps({"title": reply.action.text}) if _is_title(request) else reply.action.text
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    else:
        item = {**_item(reply), "call_id": f"call_{reply.id}"}
    usage = {
        "input_tokens": reply.prompt_tokens,
        "input_tokens_details": {"cached_tokens": reply.prompt_tokens // 2},
        "output_tokens": 10,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": reply.prompt_tokens + 10,
    }
    return s.event_stream(
        [
            {"type": "response.created", "response": {"id": reply.id}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": reply.id, "usage": usage}},
        ]
    )


DIALECT = s.Dialect(_prepare, lambda prompt: ["exec", prompt], lambda prompt: [prompt], _prompts, _respond)
