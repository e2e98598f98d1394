"""The fleet and its leases as tools. They show only the World, which holds no prompt, prose or command."""

from collections.abc import Iterator
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.base.plumbing import find_repository
from garrison.base.text import printable
from garrison.mcp.tool import PagedTool, Tool
from garrison.monitor import live
from garrison.monitor.settings import user_settings
from garrison.world.model import World


class Status(PagedTool, frozen=True):
    """The coding agents on this machine: their alerts, and each session's activity, folder and context."""

    name = "fleet_status"
    read_only = True

    def run(self, directory: Path) -> str:
        return self.page("\n".join(map(printable, _sessions(live.status(user_settings())))))


class Leases(PagedTool, frozen=True):
    """Who is editing which files in this worktree, or under `path` (`/` for all). Editing a file takes its lease."""

    name = "lease_status"
    read_only = True

    path: str | None = None

    def run(self, directory: Path) -> str:
        repository = find_repository(directory)
        root = repository.root if repository else real(directory)
        if "\0" in (self.path or ""):
            raise UserError("`path` holds a NUL.", hint="Give a file or folder.")
        under = real(root / (self.path or "."))
        lines = _leases(live.status(user_settings()), under)
        return self.page("\n".join(map(printable, lines)) or f"No session holds a lease in {under}.")


def _sessions(world: World) -> Iterator[str]:
    yield world.headline
    yield from (f"{alert.kind}: {alert.summary}" for alert in world.alerts)
    for session in world.sessions:
        context = (
            "unknown" if session.context_tokens is None else f"{session.context_tokens:,} ({session.context_stage})"
        )
        place = f"under {session.parent_id}" if session.parent_id else f"in {session.worktree or session.cwd or '?'}"
        yield f"{session.name} ({session.vendor} {session.id}) {session.activity} {place}, context {context}"


def _leases(world: World, under: Path) -> Iterator[str]:
    names = {session.id: session.name for session in world.sessions}
    for lease in world.leases:
        if files := [file for file in lease.files if Path(file).is_relative_to(under)]:
            until = lease.expires_at.isoformat(timespec="seconds")
            yield f"{names.get(lease.session, 'A session')} ({lease.session}) holds {lease.worktree} until {until}"
            yield from (f"  {file.removeprefix(f'{lease.worktree}/')}" for file in files)


TOOLS: tuple[type[Tool], ...] = (Status, Leases)
