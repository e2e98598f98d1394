"""Vibe's MCP servers: the user's `config.toml`, and a trusted project's, whose entries replace those of its names."""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, convert

from garrison.vendors.contract import Site
from garrison.vendors.reading.configs import Configs, toml
from garrison.vendors.servers import Exit, Launch, Mcp, Place, Scalar, Server, Transport, is_same, text, texts
from garrison.world.terms import Evidence

TRUST_FILE = "trusted_folders.toml"


class _Auth(Struct, kw_only=True):
    headers: dict[str, Scalar] = {}
    api_key_env: str = ""
    api_key_header: str = "Authorization"
    api_key_format: str = "Bearer {token}"


class _Entry(_Auth):
    """Older files have the fields of `auth` in the entry itself."""

    name: str
    transport: Literal["stdio", "http", "streamable-http"]
    command: str | list[str] = ""
    args: list[Scalar] = []
    env: dict[str, Scalar] = {}
    cwd: str | None = None
    url: str = ""
    auth: _Auth | None = None
    disabled: bool = False


class _Config(Struct):
    mcp_servers: list[Any] = []


class _Trust(Struct):
    trusted: list[str] = []
    untrusted: list[str] = []


def _servers(site: Site, place: Place | None, configs: Configs) -> list[Server]:
    own = site.path / "config.toml"
    user = list(_read(own, site, configs, for_project=False))
    for folder in reversed(place.downwards()) if place else ():
        file = folder / ".vibe/config.toml"
        if (added := list(_read(file, site, configs, for_project=True))) and not is_same(file, own):
            if is_trusted(site, folder, configs):
                return list({server.name: server for server in user + added}.values())
            return user + [server._replace(off=server.off or Evidence.NOT_APPROVED) for server in added]
    return user


def is_trusted(site: Site, folder: Path, configs: Configs) -> bool:
    listed = nearest_listed(site, folder, configs)
    return listed is not None and listed[1]


def nearest_listed(site: Site, folder: Path, configs: Configs) -> tuple[Path, bool] | None:
    """The folder at or above this one that decides on trust, and whether it is trusted."""
    trust = configs.read(site.path / TRUST_FILE, _Trust, toml)
    listed = (path for path in (folder, *folder.parents) if str(path) in trust.trusted + trust.untrusted)
    return next(((path, str(path) in trust.trusted) for path in listed), None)


def _read(file: Path, site: Site, configs: Configs, *, for_project: bool) -> Iterator[Server]:
    for given in configs.read(file, _Config, toml).mcp_servers:
        with configs.entry(file):
            entry = convert(given, _Entry)
            off = Evidence.DISABLED if entry.disabled else None
            yield Server(entry.name, file, _launch(entry, site.environ), for_project, off)


def _launch(entry: _Entry, environ: Mapping[str, str]) -> Launch:
    if entry.transport == "stdio":
        command = shlex.split(entry.command) if isinstance(entry.command, str) else entry.command
        return Launch(Transport.STDIO, (*command, *map(text, entry.args)), texts(entry.env), entry.cwd, inherits=False)
    auth = entry.auth or entry
    headers = texts(auth.headers)
    if (token := environ.get(auth.api_key_env)) and auth.api_key_header.lower() not in map(str.lower, headers):
        headers[auth.api_key_header] = auth.api_key_format.replace("{token}", token)
    return Launch(Transport.HTTP, url=entry.url, headers=headers)


MCP = Mcp(_servers, (".vibe",), Exit.ONCE_CALLED)
