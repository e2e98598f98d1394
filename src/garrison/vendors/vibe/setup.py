"""What Vibe needs. It complains of two hooks with one name, so a project's have names of their own."""

from collections.abc import Iterator

from garrison.vendors import setting as s
from garrison.vendors.vibe.homes import VENDOR
from garrison.vendors.vibe.hooks import EVENTS


def _document(target: s.Target, name: str) -> s.Document:
    return s.Document(target.settings(".vibe") / name, s.Syntax.TOML)


def _needs(target: s.Target) -> Iterator[s.Entry | s.File]:
    for event in EVENTS:
        name = f"garrison-project-{event}" if target.project else f"garrison-{event}"
        hook = {"name": name, "type": event, "command": target.hook_command(merged=False), "timeout": s.HOOK_TIMEOUT_S}
        yield s.Entry(s.Part.HOOKS, _document(target, "hooks.toml"), ("hooks",), hook, name, listed=True)
    command, *args = target.server_command()
    server = {"name": s.SERVER, "transport": "stdio", "command": command, "args": args}
    config = _document(target, "config.toml")
    yield s.Entry(s.Part.HANDOFF, config, ("mcp_servers",), server, listed=True, name=("name",))


def _advice(target: s.Target) -> list[str]:
    trust = "Trust this folder in Vibe, which otherwise reads none of its settings."
    return [*([trust] if target.project else []), "Restart running sessions."]


def _rivals(target: s.Target) -> Iterator[s.Rival]:
    document = _document(target, "hooks.toml")
    for hook in s.tables(target.read(document, ("hooks",))):
        if hook.get("type") in ("pre_tool", "post_tool") and s.LAUNCHER not in str(hook.get("command")):
            yield s.Rival(document.path, hook["type"], s.program_of(hook.get("command")))


SETUP = s.Setup(
    "Vibe",
    "vibe",
    lambda home, environ: VENDOR.homes(home, environ)[0],
    _needs,
    lambda target: target.settings(".vibe") / "skills",
    _advice,
    _rivals,
)
