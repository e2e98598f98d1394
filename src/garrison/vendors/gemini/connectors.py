"""Gemini CLI's MCP servers: the user's settings, and those of the folder that it starts in, if that is trusted."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, convert, field

from garrison.base.git import real
from garrison.vendors.contract import Site, from_variable
from garrison.vendors.reading.configs import Configs, json_with_comments
from garrison.vendors.servers import SHELL_DEFAULT, Launch, Mcp, Place, Scalar, Server, Transport, is_same, text, texts
from garrison.world.terms import Evidence

_VARIABLE = re.compile(rf"\$(\{{)?(?P<name>\w+)(?(1){SHELL_DEFAULT}\}})")


class _Entry(Struct, rename="camel"):
    type: str = ""
    command: str = ""
    args: list[Scalar] = []
    env: dict[str, Scalar] = {}
    cwd: str | None = None
    url: str = ""
    http_url: str = ""
    headers: dict[str, Scalar] = {}


class _Lists(Struct):
    allowed: list[str] | None = None
    excluded: list[str] = []

    def bars(self, name: str) -> bool:
        return name in map(_id, self.excluded) or (self.allowed is not None and name not in map(_id, self.allowed))


class _Switch(Struct):
    enabled: bool = True


class Security(Struct, rename="camel"):
    folder_trust: _Switch = field(default_factory=_Switch)


class _Settings(Struct, rename="camel"):
    mcp_servers: dict[str, Any] = {}
    mcp: _Lists = field(default_factory=_Lists)
    security: Security = field(default_factory=Security)


def _servers(site: Site, place: Place | None, configs: Configs) -> Iterator[Server]:
    own = site.path / "settings.json"
    user = configs.read(own, _Settings, json_with_comments)
    found, lists = list(_read(own, user, configs, for_project=False)), [user.mcp]
    if place and not is_same(file := place.folder / ".gemini/settings.json", own):
        project = configs.read(file, _Settings, json_with_comments)
        added = list(_read(file, project, configs, for_project=True))
        if not user.security.folder_trust.enabled or is_trusted(site, place.folder, configs):
            found = [server for server in found if server.name not in project.mcp_servers] + added
            lists.append(project.mcp)
        else:
            found += [server._replace(off=Evidence.NOT_APPROVED) for server in added]
    switches = configs.read(site.path / "mcp-server-enablement.json", dict[str, _Switch]) if found else {}
    for server in found:
        name = _id(server.name)
        is_off = not switches.get(name, _Switch()).enabled or any(listed.bars(name) for listed in lists)
        yield server._replace(off=Evidence.DISABLED) if is_off else server


def _id(name: str) -> str:
    return name.lower().strip()


def is_trusted(site: Site, folder: Path, configs: Configs) -> bool:
    """The longest rule that covers the folder decides."""
    file = from_variable(site.environ, "GEMINI_CLI_TRUSTED_FOLDERS_PATH", site.path / "trustedFolders.json")
    rules = configs.read(file, dict[str, str], json_with_comments)
    covering = [
        (len(path), level)
        for path, level in rules.items()
        if "\0" not in path and folder.is_relative_to(real(Path(path).parent if level == "TRUST_PARENT" else path))
    ]
    return bool(covering) and max(covering)[1] != "DO_NOT_TRUST"


def _read(file: Path, settings: _Settings, configs: Configs, *, for_project: bool) -> Iterator[Server]:
    for name, given in settings.mcp_servers.items():
        with configs.entry(file):
            entry = convert(given, _Entry)
            url = entry.http_url or entry.url
            remote = Transport.SSE if entry.type == "sse" and not entry.http_url else Transport.HTTP
            command = (entry.command, *map(text, entry.args))
            transport = remote if url else Transport.STDIO
            launch = Launch(transport, command, texts(entry.env), entry.cwd, url, texts(entry.headers), _VARIABLE)
            yield Server(name, file, launch, for_project)


MCP = Mcp(_servers, (".gemini",))
