"""What Gemini CLI needs. Any exit code above 1 would block its tools."""

from collections.abc import Iterator

from garrison.vendors import setting as s
from garrison.vendors.gemini.homes import VENDOR
from garrison.vendors.gemini.hooks import EVENTS


def _settings(target: s.Target) -> s.Document:
    return s.Document(target.settings(".gemini") / "settings.json", s.Syntax.JSON_WITH_COMMENTS)


def _needs(target: s.Target) -> Iterator[s.Entry | s.File]:
    timeout_ms = s.HOOK_TIMEOUT_S * 1000
    hook = {"name": "garrison", "type": "command", "command": target.hook_command(), "timeout": timeout_ms}
    for event in EVENTS:
        yield s.Entry(s.Part.HOOKS, _settings(target), ("hooks", event), {"hooks": [hook]}, listed=True)
    command, *args = target.server_command()
    yield s.Entry(s.Part.HANDOFF, _settings(target), ("mcpServers", s.SERVER), {"command": command, "args": args})


def _advice(target: s.Target) -> list[str]:
    trust = "Trust this folder in Gemini CLI, which otherwise runs none of its hooks. It warns once about new ones."
    return [*([trust] if target.project else []), "Restart running sessions."]


SETUP = s.Setup(
    "Gemini CLI",
    "gemini",
    lambda home, environ: VENDOR.homes(home, environ)[0],
    _needs,
    lambda target: target.settings(".gemini") / "skills",
    _advice,
    lambda target: s.grouped_rivals(target, [_settings(target)], ("BeforeTool", "AfterTool")),
)
