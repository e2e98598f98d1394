"""OpenCode's MCP servers. Its files are merged key by key, and a project's need no approval."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, convert

from garrison.vendors.contract import Site, from_variable
from garrison.vendors.reading.configs import Configs, jsonc, merged
from garrison.vendors.servers import Exit, Launch, Mcp, Place, Scalar, Server, Transport, spelled, text, texts
from garrison.world.terms import Evidence

_VARIABLE = re.compile(r"\{env:(?P<name>[^{}]+)\}|\{file:(?P<file>[^{}]+)\}")
_FILES = ("opencode.json", "opencode.jsonc")


class _Entry(Struct):
    type: Literal["local", "remote"]
    command: list[Scalar] = []
    environment: dict[str, Scalar] = {}
    cwd: str | None = None
    url: str = ""
    headers: dict[str, Scalar] = {}
    enabled: bool = True


class _Config(Struct):
    mcp: dict[str, Any] = {}


def _servers(site: Site, place: Place | None, configs: Configs) -> Iterator[Server]:
    entries: dict[str, tuple[Path, bool, object]] = {}
    for file, for_project in _files(site, place).items():
        for name, entry in configs.read(file, _Config, jsonc).mcp.items():
            entries[name] = file, for_project, merged(entries[name][2] if name in entries else None, entry)
    for name, (file, for_project, given) in entries.items():
        # A switch alone is for a server that an organisation's remote config defines.
        if not (isinstance(given, dict) and given.keys() == {"enabled"}):
            with configs.entry(file):
                entry = convert(given, _Entry)
                transport = Transport.STDIO if entry.type == "local" else Transport.HTTP
                command, env = tuple(map(text, entry.command)), texts(entry.environment)
                launch = Launch(transport, command, env, entry.cwd, entry.url, texts(entry.headers), _VARIABLE)
                yield Server(name, file, launch, for_project, None if entry.enabled else Evidence.DISABLED)


def _files(site: Site, place: Place | None) -> dict[Path, bool]:
    """Whether each is a project's. The later wins."""
    own = from_variable(site.environ, "XDG_CONFIG_HOME", site.user_home / ".config") / "opencode"
    first = [own / name for name in ("config.json", *_FILES)]
    first.append(from_variable(site.environ, "OPENCODE_CONFIG", first[-1]))
    folders = place.downwards() if place else []
    project = [folder / below / name for below in ("", ".opencode") for folder in folders for name in _FILES]
    dotted = site.user_home / ".opencode"
    last = [d / name for d in (dotted, from_variable(site.environ, "OPENCODE_CONFIG_DIR", dotted)) for name in _FILES]
    return {file: file not in first + last for file in first + project + last}


class ToolNames:
    """A tool is named `server_tool`, and either part may hold underscores: only the config can tell them apart."""

    def __init__(self, site: Site) -> None:
        self._site, self._configs = site, Configs()
        self._names: dict[str | None, list[str]] = {}

    def server_of(self, folder: str | None, tool: str) -> str | None:
        if self._configs.changed() or folder not in self._names:
            self._configs.begin()
            servers = _servers(self._site, Place.of(folder) if folder else None, self._configs)
            self._names = {folder: [server.name for server in servers]}
        fitting = [name for name in self._names[folder] if spelled(tool).startswith(f"{spelled(name)}_")]
        return max(fitting, key=len, default=None)


MCP = Mcp(_servers, (*_FILES, ".opencode"), Exit.NEVER)
