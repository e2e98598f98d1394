"""What Claude Code needs. In a project, all goes to the files that are not meant to be committed."""

from collections.abc import Iterator
from contextlib import suppress

from garrison.base.errors import UserError
from garrison.vendors import setting as s
from garrison.vendors.claude import status_line
from garrison.vendors.claude.homes import VENDOR
from garrison.vendors.claude.hooks import EVENTS
from garrison.vendors.contract import from_variable
from garrison.vendors.servers import Place

_STATUS_LINE = ("statusLine", "command")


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
    if not target.project:
        yield _status_line(target, settings)


def _status_line(target: s.Target, settings: s.Document) -> s.Entry:
    command = None
    # A file that cannot be parsed is refused only if it has to be changed.
    with suppress(UserError):
        command = target.read(settings, _STATUS_LINE)
    theirs = status_line.unchained(command) if isinstance(command, str) else None
    ours = status_line.chained(f"{target.launcher()} record-quota {target.vendor}", theirs)
    # To chain a wrapper that already runs ours would only record twice.
    value = command if theirs and status_line.MARK in theirs else ours
    entry = s.Entry(s.Part.QUOTA, settings, _STATUS_LINE, value, status_line.MARK, displaces=True)
    return entry._replace(wraps=theirs, table={"type": "command"})


def _project_status_lines(target: s.Target) -> list[tuple[s.Document, s.Keys]]:
    return [(document, _STATUS_LINE) for document in _documents(target)[:-1] if target.read(document, _STATUS_LINE)]


SETUP = s.Setup(
    "Claude Code",
    "claude",
    lambda home, environ: VENDOR.homes(home, environ)[0],
    _needs,
    lambda target: target.settings(".claude") / "skills",
    lambda target: ["Restart running sessions."],
    lambda target: s.grouped_rivals(target, _documents(target), ("PreToolUse", "PostToolUse")),
    _documents,
    hides_quota=_project_status_lines,
)
