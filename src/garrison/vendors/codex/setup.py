"""What Codex needs. It knows a trusted hook by its position, so ours go last, and leave a gap when they go."""

from collections.abc import Iterator

from garrison.vendors import setting as s
from garrison.vendors.codex.homes import VENDOR
from garrison.vendors.codex.hooks import EVENTS


def _hooks(target: s.Target) -> s.Document:
    return s.Document(target.settings(".codex") / "hooks.json", s.Syntax.JSON)


def _config(target: s.Target) -> s.Document:
    return s.Document(target.settings(".codex") / "config.toml", s.Syntax.TOML)


def _needs(target: s.Target) -> Iterator[s.Entry | s.File]:
    hook = {"type": "command", "command": target.hook_command(merged=False), "timeout": s.HOOK_TIMEOUT_S}
    for event in EVENTS:
        group = {"hooks": [hook]}
        yield s.Entry(s.Part.HOOKS, _hooks(target), ("hooks", event), group, listed=True, vacancy={"hooks": []})
    command, *args = target.server_command()
    yield s.Entry(s.Part.HANDOFF, _config(target), ("mcp_servers", s.SERVER), {"command": command, "args": args})


SETUP = s.Setup(
    "Codex",
    "codex",
    lambda home, environ: VENDOR.homes(home, environ)[0],
    _needs,
    lambda target: target.settings(".codex") / "skills",
    lambda target: ['Start codex and trust the hooks under "Hooks need review". Until then it skips them silently.'],
    lambda target: s.grouped_rivals(target, (_hooks(target), _config(target)), ("PreToolUse", "PostToolUse")),
)
