"""The fleet as a tool. It shows only the World, which holds no prompt, prose or command."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from garrison.base.text import printable
from garrison.mcp.tool import PagedTool, Reply, Tool
from garrison.monitor import live
from garrison.monitor.settings import user_settings
from garrison.world.model import World


class Status(PagedTool, frozen=True):
    """The coding agents on this machine: their alerts and sessions, or their leases (who is editing which files)."""

    name = "fleet_status"
    read_only = True

    show: Literal["sessions", "leases"] = "sessions"

    def run(self, directory: Path) -> Reply:
        world = live.status(user_settings())
        lines = _leases(world) if self.show == "leases" else _sessions(world)
        return self.page("\n".join(map(printable, lines)) or "No session holds a lease.")


def _sessions(world: World) -> Iterator[str]:
    yield world.headline
    yield from (f"{alert.kind}: {alert.summary}" for alert in world.alerts)
    for session in world.sessions:
        context = (
            "unknown" if session.context_tokens is None else f"{session.context_tokens:,} ({session.context_stage})"
        )
        place = f"under {session.parent_id}" if session.parent_id else f"in {session.worktree or session.cwd or '?'}"
        yield f"{session.name} ({session.vendor} {session.id}) {session.activity} {place}, context {context}"


def _leases(world: World) -> Iterator[str]:
    names = {session.id: session.name for session in world.sessions}
    for lease in world.leases:
        until = lease.expires_at.isoformat(timespec="seconds")
        yield f"{names.get(lease.session, 'A session')} ({lease.session}) holds {lease.worktree} until {until}"
        yield from (f"  {file.removeprefix(f'{lease.worktree}/')}" for file in lease.files)


TOOLS: tuple[type[Tool], ...] = (Status,)
