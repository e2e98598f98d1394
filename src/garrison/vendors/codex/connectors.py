"""Codex's MCP servers: the user's `config.toml`, with those of a trusted project laid over it key by key."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct, convert

from garrison.vendors.contract import Site
from garrison.vendors.reading.configs import Configs, merged, toml
from garrison.vendors.servers import Launch, Mcp, Place, Scalar, Server, Transport, is_same, text, texts
from garrison.world.terms import Evidence


class _Passed(Struct):
    name: str


class _Entry(Struct):
    command: str = ""
    args: list[Scalar] = []
    env: dict[str, Scalar] = {}
    env_vars: list[str | _Passed] = []
    cwd: str | None = None
    url: str = ""
    bearer_token_env_var: str = ""
    http_headers: dict[str, Scalar] = {}
    env_http_headers: dict[str, str] = {}
    enabled: bool = True


class _Project(Struct):
    trust_level: str = ""


class _Config(Struct):
    mcp_servers: dict[str, dict[str, Any]] = {}
    projects: dict[str, _Project] = {}


def _servers(site: Site, place: Place | None, configs: Configs) -> Iterator[Server]:
    own = site.path / "config.toml"
    user = configs.read(own, _Config, toml)
    entries: dict[str, tuple[Path, object]] = {name: (own, entry) for name, entry in user.mcp_servers.items()}
    untrusted: dict[str, tuple[Path, object]] = {}
    levels = (user.projects[str(folder)].trust_level for folder in place or () if str(folder) in user.projects)
    laid_over = entries if next(levels, None) == "trusted" else untrusted
    for file in (folder / ".codex/config.toml" for folder in (place.downwards() if place else ())):
        project = configs.read(file, _Config, toml).mcp_servers
        for name, entry in project.items() if project and not is_same(file, own) else ():
            _, base = laid_over.get(name) or entries.get(name) or (None, None)
            laid_over[name] = file, merged(base, entry)
    for found, off in ((entries, None), (untrusted, Evidence.NOT_APPROVED)):
        for name, (file, given) in found.items():
            with configs.entry(file):
                read = convert(given, _Entry)
                yield Server(
                    name, file, _launch(read, site.environ), file != own, off if read.enabled else Evidence.DISABLED
                )


def _launch(entry: _Entry, environ: Mapping[str, str]) -> Launch:
    if entry.url:
        headers = {header: environ[name] for header, name in entry.env_http_headers.items() if name in environ}
        if token := environ.get(entry.bearer_token_env_var):
            headers["Authorization"] = f"Bearer {token}"
        return Launch(Transport.HTTP, url=entry.url, headers=texts(entry.http_headers) | headers)
    names = (name if isinstance(name, str) else name.name for name in entry.env_vars)
    env = {name: environ[name] for name in names if name in environ} | texts(entry.env)
    return Launch(Transport.STDIO, (entry.command, *map(text, entry.args)), env, entry.cwd, inherits=False)


MCP = Mcp(_servers, (".codex",), helpers=("codex-code-mode-host",))
