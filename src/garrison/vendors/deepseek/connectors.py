"""DeepSeek Harness's MCP servers: rows that its patches insert into the plugin tree. It has no project scope."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, convert

from garrison.base.syntax import yaml_value
from garrison.vendors.contract import Site
from garrison.vendors.reading.configs import Configs
from garrison.vendors.servers import Launch, Mcp, Place, Scalar, Server, Transport, text, texts
from garrison.world.terms import Evidence

_PLUGIN = "@deepseek-ai/dsh-mcp-client"
_PATCH = "cordis.patch.yml"
# A `!!js` value is never evaluated. It becomes a variable, which has a name if the script only reads one.
_VARIABLE = re.compile(r"\0(?P<name>\w*)\0")
_READS_VARIABLE = re.compile(r"process\.env\.(\w+)")

_Rows = list[dict[str, Any]]


class _Entry(Struct, rename="camel"):
    server_name: Annotated[str, Meta(min_length=1)]
    transport: Literal["stdio", "streamable-http"]
    command: str = ""
    args: list[Scalar] | str = []
    env: dict[str, Scalar] | str = {}
    cwd: str = ""
    url: str = ""
    headers: dict[str, Scalar] | str = {}


def _yaml(source: str) -> object:
    # The library takes longer to load than all else here, and most patches have nothing to do with servers.
    if _PLUGIN not in source and "disabled" not in source and "serverName" not in source:
        return None
    return yaml_value(source, {"tag:yaml.org,2002:js": _script})


def _script(code: str) -> str:
    if plain := _READS_VARIABLE.fullmatch(code.strip()):
        return f"\0{plain[1]}\0"
    if template := re.fullmatch(r"`((?:[^`$\\]|\$\{process\.env\.\w+\})*)`", code.strip()):
        return re.sub(r"\$\{process\.env\.(\w+)\}", lambda match: f"\0{match[1]}\0", template[1])
    return "\0\0"


def server_rows(site: Site, configs: Configs) -> list[tuple[Path, dict[str, Any]]]:
    rows: dict[object, tuple[Path, dict[str, Any]]] = {}
    for file in (folder / _PATCH for folder in (*configs.inside(site.path / "profiles"), site.path)):
        for patch in configs.read(file, _Rows, _yaml):
            if "insert" in patch:
                rows |= {str(row.get("id") or id(row)): (file, row) for row in _inserted(patch["insert"])}
            elif known := rows.get(key := str(patch.get("id"))):
                rows[key] = known[0], known[1] | patch
    return [(file, row) for file, row in rows.values() if row.get("name") == _PLUGIN]


def _servers(site: Site, place: Place | None, configs: Configs) -> Iterator[Server]:
    for file, row in server_rows(site, configs):
        with configs.entry(file):
            entry = convert(row.get("config"), _Entry)
            off = Evidence.DISABLED if row.get("disabled") else None
            yield Server(entry.server_name, file, _launch(entry), off=off)


def _inserted(rows: object) -> Iterator[dict[str, Any]]:
    """A group's config is a list of further rows."""
    for row in rows if isinstance(rows, list) else ():
        if isinstance(row, dict):
            yield row
            if not row.get("disabled"):
                yield from _inserted(row.get("config"))


def _launch(entry: _Entry) -> Launch:
    args = [entry.args] if isinstance(entry.args, str) else entry.args
    env, headers = ({"": given} if isinstance(given, str) else texts(given) for given in (entry.env, entry.headers))
    transport = Transport.STDIO if entry.transport == "stdio" else Transport.HTTP
    return Launch(transport, (entry.command, *map(text, args)), env, entry.cwd or None, entry.url, headers, _VARIABLE)


MCP = Mcp(_servers, ())
