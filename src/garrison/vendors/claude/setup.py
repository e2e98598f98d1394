"""What Claude Code needs. In a project, all goes to the files that are not meant to be committed."""

from collections.abc import Iterator

from garrison.vendors import setting as s
from garrison.vendors.claude.homes import VENDOR
from garrison.vendors.claude.hooks import EVENTS
from garrison.vendors.contract import from_variable
from garrison.vendors.servers import Place


def _documents(target: s.Target) -> list[s.Document]:
    """Those that apply. The first wins, and is the one that we write."""
    local = [target.settings(".claude") / name for name in ("settings.local.json", "settings.json") if target.project]
    return [s.Document(path, s.Syntax.JSON) for path in (*local, target.folder / "settings.json")]


def _needs(target: s.Target) -> Iterator[s.Entry | s.File]:
    settings = _documents(target)[0]
    hook = {"type": "command", "command": target.hook_command(), "timeout": s.HOOK_TIMEOUT_S}
    for event in EVENTS:
        yield s.Entry(s.Part.HOOKS, settings, ("hooks", event), {"hooks": [hook]}, listed=True)
    state = s.Document(from_variable(target.environ, "CLAUDE_CONFIG_DIR", target.home) / ".claude.json", s.Syntax.JSON)
    # Linked worktrees share the entry of their repository.
    scope = ("projects", str(Place.of(target.project).repository)) if target.project else ()
    command, *args = target.server_command()
    server = {"type": "stdio", "command": command, "args": args}
    yield s.Entry(s.Part.HANDOFF, state, (*scope, "mcpServers", s.SERVER), server)


SETUP = s.Setup(
    "Claude Code",
    "claude",
    lambda home, environ: VENDOR.homes(home, environ)[0],
    _needs,
    lambda target: target.settings(".claude") / "skills",
    lambda target: ["Restart running sessions."],
    lambda target: s.grouped_rivals(target, _documents(target), ("PreToolUse", "PostToolUse")),
    _documents,
)
