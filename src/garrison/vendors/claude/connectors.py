"""Claude Code's MCP servers. Of one name, the local scope beats a project's `.mcp.json`, which beats the user's."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, convert

from garrison.vendors.contract import Site
from garrison.vendors.reading.configs import Configs
from garrison.vendors.servers import SHELL_DEFAULT, Launch, Mcp, Place, Scalar, Server, Transport, text, texts
from garrison.world.terms import Evidence

_VARIABLE = re.compile(rf"\$\{{(?P<name>\w+){SHELL_DEFAULT}\}}")


class _Entry(Struct):
    type: Literal["stdio", "http", "streamable-http", "sse", "ws"] = "stdio"
    command: str = ""
    args: list[Scalar] = []
    env: dict[str, Scalar] = {}
    url: str = ""
    headers: dict[str, Scalar] = {}


class _Scope(Struct, rename="camel"):
    """The fields that its files, and a project's part of `.claude.json`, have between them."""

    mcp_servers: dict[str, Any] | None = None
    disabled_mcp_servers: list[str] = []
    enabled_mcpjson_servers: list[str] = []
    disabled_mcpjson_servers: list[str] = []
    enable_all_project_mcp_servers: bool = False
    has_trust_dialog_accepted: bool = False


class _State(Struct, rename="camel"):
    mcp_servers: dict[str, Any] = {}
    projects: dict[str, _Scope] = {}


def _servers(site: Site, place: Place | None, configs: Configs) -> list[Server]:
    is_usual = site.path == site.user_home / ".claude" and not site.environ.get("CLAUDE_CONFIG_DIR")
    file = (site.user_home if is_usual else site.path) / ".claude.json"
    state = configs.read(file, _State)
    found = {server.name: server for server in _read(file, state.mcp_servers, configs, for_project=False)}
    if place is None:
        return list(found.values())
    # Linked worktrees share the entry of their repository.
    local = state.projects.get(str(place.repository)) or state.projects.get(str(place.worktree)) or _Scope()
    shared: dict[str, Server] = {}
    for folder in (*reversed(place.folder.parents), place.folder):
        entries = configs.read(folder / ".mcp.json", _Scope).mcp_servers
        shared |= {server.name: server for server in _read(folder / ".mcp.json", entries, configs)}
    choices = [local, *_settings(site, place, state, configs)] if shared else []
    shared = {name: server._replace(off=_verdict(name, choices)) for name, server in shared.items()}
    found |= {name: server for name, server in shared.items() if not server.off}
    found |= {server.name: server for server in _read(file, local.mcp_servers, configs)}
    return [
        server._replace(off=Evidence.DISABLED) if server.name in local.disabled_mcp_servers else server
        for server in (*found.values(), *(server for server in shared.values() if server.off))
    ]


def _settings(site: Site, place: Place, state: _State, configs: Configs) -> Iterator[_Scope]:
    yield configs.read(site.path / "settings.json", _Scope)
    # Or a repository could approve its own servers.
    above = (state.projects.get(str(folder)) for folder in (place.repository, place.folder, *place.folder.parents))
    if any(project and project.has_trust_dialog_accepted for project in above):
        for folder in dict.fromkeys(place):
            yield configs.read(folder / ".claude/settings.json", _Scope)
            yield configs.read(folder / ".claude/settings.local.json", _Scope)


def _verdict(name: str, choices: list[_Scope]) -> Evidence | None:
    if any(name in choice.disabled_mcpjson_servers for choice in choices):
        return Evidence.DISABLED
    approved = any(c.enable_all_project_mcp_servers or name in c.enabled_mcpjson_servers for c in choices)
    return None if approved else Evidence.NOT_APPROVED


def _read(
    file: Path, entries: dict[str, Any] | None, configs: Configs, *, for_project: bool = True
) -> Iterator[Server]:
    for name, given in (entries or {}).items():
        with configs.entry(file):
            entry = convert(given, _Entry)
            launch = Launch(
                Transport(entry.type.removeprefix("streamable-")),
                (entry.command, *map(text, entry.args)),
                texts(entry.env),
                url=entry.url,
                headers=texts(entry.headers),
                variable=_VARIABLE,
            )
            yield Server(name, file, launch, for_project)


MCP = Mcp(_servers, None)
