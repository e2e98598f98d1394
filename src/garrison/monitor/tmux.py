"""Find a tmux pane by its terminal, and bring it before the user.

The server is one of a process's own ancestors, so it does not matter which socket it has, or whether we run inside it.
A tmux command is given only ids that tmux printed and that matched a pattern: never a name or a path.
"""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import psutil

_PATIENCE_S = 3
_PANE_FORMAT = "#{pid} #{pane_tty} #{session_id} #{pane_id} #{session_name}:#{window_index}.#{pane_index}"
_PANE = re.compile(r"^(\d+) (/dev/\S+) (\$\d+) (%\d+) (.*)$", re.MULTILINE)
_CLIENT_FORMAT = "#{client_activity} #{client_readonly} #{session_id} #{pane_id} #{client_name}"
_CLIENT = re.compile(r"^(\d+) 0 (\$\d+) (%\d+) (\w[\w-]*|/dev/[\w/]+)$", re.MULTILINE)


class TmuxError(Exception):
    """The server did not do as it was asked."""


class _Client(NamedTuple):
    active_at: int
    session: str
    pane: str
    name: str


@dataclass(frozen=True)
class Server:
    pid: int
    program: str
    socket: str

    def ask(self, *arguments: str) -> str:
        # -N: if the server has just gone, no new one is started in its place.
        command = [self.program, "-u", "-N", "-S", self.socket, *arguments]
        try:
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE_S, check=True
            )
        except (OSError, subprocess.SubprocessError) as error:
            raise TmuxError from error
        return done.stdout.decode(errors="replace")


@dataclass(frozen=True)
class Pane:
    server: Server
    id: str
    # Several, if its window is linked or its sessions are grouped.
    sessions: tuple[str, ...]
    # As the status bar has it, such as "work:2.0".
    label: str

    def focus(self) -> bool:
        """Select it, and say whether a terminal now shows it."""
        client = self._client()
        session = client.session if client and client.session in self.sessions else self.sessions[0]
        target = f"{session}:.{self.id}"
        self.server.ask("select-window", "-t", target)
        self.server.ask("select-pane", "-t", target)
        if client and client.session != session:
            self.server.ask("switch-client", "-c", client.name, "-t", target)
        return client is not None

    def attach_command(self) -> str:
        is_default = self.server.socket == os.path.realpath(f"/tmp/tmux-{os.getuid()}/default")
        return shlex.join(["tmux", *(() if is_default else ("-S", self.server.socket)), "attach", "-t", self.id])

    def is_elsewhere(self) -> bool:
        """Whether we run outside its server, so that the user has another window to turn to."""
        return os.environ.get("TMUX", "").split(",")[-2:-1] != [str(self.server.pid)]

    def _client(self) -> _Client | None:
        """The one that shows us; else one that need not leave its session; else the one last typed into."""
        listed = _CLIENT.findall(self.server.ask("list-clients", "-F", _CLIENT_FORMAT))
        clients = [_Client(int(at), *rest) for at, *rest in listed]
        own = None if self.is_elsewhere() else os.environ.get("TMUX_PANE")
        return max(clients, key=lambda c: (c.pane == own, c.session in self.sessions, c.active_at), default=None)


def is_server(process: psutil.Process) -> bool:
    return process.name() in ("tmux: server", "tmux") and process.uids().real == os.getuid()


def find_pane(server_process: psutil.Process, first_process: psutil.Process, terminal: str) -> Pane | None:
    """The pane that is this terminal, such as "pts/3". `first_process` is a child of the server."""
    for server in _ways_to_reach(server_process, first_process):
        with suppress(TmuxError):
            listed = _PANE.findall(server.ask("list-panes", "-a", "-F", _PANE_FORMAT))
            # By now, the socket's path may lead to another server.
            if listed and listed[0][0] == str(server.pid):
                rows = [row[2:] for row in listed if row[1] == f"/dev/{terminal}"]
                return Pane(server, rows[0][1], tuple(row[0] for row in rows), rows[0][2]) if rows else None
    raise TmuxError


def _ways_to_reach(server: psutil.Process, first_process: psutil.Process) -> Iterator[Server]:
    # A service's PATH may have no tmux, or one of another version, which the server would not talk to.
    programs = dict.fromkeys(filter(None, (shutil.which("tmux"), server.exe())))
    for socket in _sockets(server, first_process):
        for program in programs:
            yield Server(server.pid, program, os.path.join(server.cwd(), socket))


def _sockets(server: psutil.Process, first_process: psutil.Process) -> set[str]:
    bound = {path for connection in server.net_connections("unix") if (path := str(connection.laddr or ""))}
    # psutil cannot read a socket's path that holds a space.
    return bound or {first_process.environ().get("TMUX", "").rsplit(",", 2)[0]} - {""}
