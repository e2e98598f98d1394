"""Configure MCP servers as each vendor's files spell them, with a secret in every place that can hold one."""

import json
import socket
import sys
from pathlib import Path

from tests.support.running import eventually, free_port

SECRET = "sk-planted-90e1"
SERVER = [sys.executable, str(Path(__file__).with_name("mcp_server.py"))]
ENV, HEADERS = {"API_KEY": SECRET}, {"X-Key": SECRET}
USER_FILES = {
    "claude": ".claude.json",
    "codex": ".codex/config.toml",
    "gemini": ".gemini/settings.json",
    "vibe": ".vibe/config.toml",
    "deepseek": ".dsh/cordis.patch.yml",
    "opencode": ".config/opencode/opencode.json",
}
PROJECT_FILES = {
    "claude": ".mcp.json",
    "codex": ".codex/config.toml",
    "gemini": ".gemini/settings.json",
    "vibe": ".vibe/config.toml",
    "opencode": "opencode.json",
}


def configure(vendor, path, name, target, **more):
    """Add a server to a file. `target` is a command, or a URL."""
    path.parent.mkdir(parents=True, exist_ok=True)
    is_local = not isinstance(target, str)
    entry = {"command": target[0], "args": target[1:], "env": ENV} if is_local else {"url": target, "headers": HEADERS}
    entry |= more
    transport = "stdio" if is_local else "streamable-http"
    if vendor == "codex":
        entry = {"http_headers" if key == "headers" else key: value for key, value in entry.items()}
        _append_table(path, f"[mcp_servers.{json.dumps(name)}]", entry)
    elif vendor == "vibe":
        _append_table(path, "[[mcp_servers]]", {"name": name, "transport": transport, **entry})
    elif vendor == "deepseek":
        row = {"id": f"mcp-{name}", "name": "@deepseek-ai/dsh-mcp-client", "disabled": entry.pop("disabled", False)}
        row["config"] = {"serverName": name, "transport": transport, **entry}
        path.write_text(json.dumps([*_load(path, []), {"insert": [row]}], indent=2))
    elif vendor == "opencode":
        entry = {"type": "local", "command": target, "environment": ENV} if is_local else {"type": "remote", **entry}
        update(path, mcp={**_load(path, {}).get("mcp", {}), name: entry | more})
    else:
        entry = {"type": "stdio" if is_local else "http", **entry}
        update(path, mcpServers={**_load(path, {}).get("mcpServers", {}), name: entry})


def update(path, **fields):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(_load(path, {}) | fields, indent=2))


def serve(spawn, *more):
    """Start the server on loopback, and return its process and its port."""
    port = free_port()
    process = spawn(*SERVER, str(port), *more)

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    eventually(listens, 60)
    return process, port


def kept_anywhere(folder):
    return [path for path in folder.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


def _load(path, empty):
    return json.loads(path.read_text()) if path.exists() else empty


def _append_table(path, header, fields):
    def value(given):
        if isinstance(given, dict):
            return "{" + ", ".join(f"{json.dumps(key)} = {value(inner)}" for key, inner in given.items()) + "}"
        return json.dumps(given)

    with path.open("a") as file:
        file.write(f"\n{header}\n" + "".join(f"{key} = {value(given)}\n" for key, given in fields.items()))
