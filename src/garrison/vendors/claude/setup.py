"""What Claude Code needs. In a project, all goes to the files that are not meant to be committed."""

from collections.abc import Iterator

from garrison.vendors import setting as s
from garrison.vendors.claude.homes import VENDOR
from garrison.vendors.claude.hooks import EVENTS
from garrison.vendors.contract import from_variable


def _documents(target: s.Target) -> list[s.Document]:
    """Those of this scope, with the one that we write last."""
    names = ("settings.json", "settings.local.json") if target.project else ("settings.json",)
    return [s.Document(target.settings(".claude") / name, s.Syntax.JSON) for name in names]


def _needs(target: s.Target) -> Iterator[s.Entry | s.File]:
    settings = _documents(target)[-1]
    hook = {"type": "command", "command": target.hook_command(), "timeout": s.HOOK_TIMEOUT_S}
    for event in EVENTS:
        yield s.Entry(s.Part.HOOKS, settings, ("hooks", event), {"hooks": [hook]}, listed=True)
    state = s.Document(from_variable(target.environ, "CLAUDE_CONFIG_DIR", target.home) / ".claude.json", s.Syntax.JSON)
    scope = ("projects", str(target.project)) if target.project else ()
    command, *args = target.server_command()
    server = {"type": "stdio", "command": command, "args": args}
    yield s.Entry(s.Part.HANDOFF, state, (*scope, "mcpServers", s.SERVER), server)


SETUP = s.Setup(
    "Claude Code",
    "claude",
    lambda home, environ: VENDOR.homes(home, environ)[0],
    _needs,
    lambda target: target.settings(".claude") / "skills",
    lambda target: ["Running sessions take up the hooks by themselves. Restart them for the rest."],
    lambda target: s.grouped_rivals(target, _documents(target), ("PreToolUse", "PostToolUse")),
)
