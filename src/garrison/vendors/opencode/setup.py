"""What OpenCode needs. It loads every file in `plugins/`, so its own settings change only for the MCP server."""

from collections.abc import Iterator
from contextlib import suppress

from garrison.vendors import setting as s
from garrison.vendors.contract import from_variable

_EXPORT = "export const Garrison = async (input) => (await (await load())?.Garrison(input)) ?? {};"
_HANDLERS = ("tool.execute.before", "tool.execute.after")


def _config(target: s.Target) -> s.Document:
    paths = [target.settings(".opencode") / name for name in ("opencode.jsonc", "opencode.json")]
    return s.Document(next((path for path in paths if path.exists()), paths[-1]), s.Syntax.JSONC)


def _needs(target: s.Target) -> Iterator[s.Entry | s.File]:
    loader = target.settings(".opencode") / "plugins" / ("garrison-project.js" if target.project else "garrison.js")
    yield s.File(s.Part.HOOKS, target.own / "plugin.js", s.plugin_text("opencode", "plugin.js"))
    yield s.File(s.Part.HOOKS, loader, s.loader_text(target, "plugin.js", _EXPORT))
    server = {"type": "local", "command": target.server_command()}
    yield s.Entry(s.Part.HANDOFF, _config(target), ("mcp", s.SERVER), server)


def _rivals(target: s.Target) -> Iterator[s.Rival]:
    """Only plugins that are files here. What a package does cannot be seen."""
    for path in sorted(target.settings(".opencode").glob("plugin*/*.[jt]s")):
        with suppress(OSError):
            text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
            yield from (s.Rival(path, handler, path.name) for handler in _HANDLERS if handler in text)


SETUP = s.Setup(
    "OpenCode",
    "opencode",
    lambda home, environ: from_variable(environ, "XDG_CONFIG_HOME", home / ".config") / "opencode",
    _needs,
    lambda target: target.settings(".opencode") / "skills",
    lambda target: ["Restart running sessions."],
    _rivals,
)
