"""The processes below one keeper, and what they were seen to hold."""

import os
import signal
import sys
from collections.abc import Collection
from contextlib import suppress
from itertools import product

from garrison.processes.keeper_launch import WRAPPER
from garrison.processes.keeping_record import Ending, Straggler, Trail
from garrison.processes.stopping import send
from garrison.processes.tree import Node, ProcessTree, system
from garrison.processes.vitals import Identity

_WRAPPERS = (b"bwrap", WRAPPER)
_MAX_DATABASES = 32


class Family:
    """A process that was once seen below the keeper stays a member, whoever adopts it, and so do its descendants."""

    def __init__(self, trail: Trail) -> None:
        self._boot, self._keeper, self._members = trail.boot, trail.keeper, set(trail.members)
        self._ports, self._databases = set(trail.ports), set(trail.databases)
        self._tree = ProcessTree()
        self._stragglers: dict[Identity, Straggler] = {}

    def trail(self) -> Trail:
        members, ports, databases = sorted(self._members), sorted(self._ports), sorted(self._databases)
        return Trail(self._boot, self._keeper, tuple(members), tuple(ports), tuple(databases))

    def adopt_session(self) -> None:
        """Only for the moment at which the keeper is collected: later, its pid may lead someone else's session."""
        self._tree.refresh()
        self._members |= {node.identity for node in self._tree.nodes.values() if node.vitals.leader == self._keeper.pid}

    def sample(self) -> dict[Identity, Straggler | None]:
        """Those that run now, oldest first. A confinement's own processes are not worth a description."""
        nodes = self._running()
        listening = system.listening([node.pid for node in nodes], with_unix=False)
        found: dict[Identity, Straggler | None] = {}
        for node in nodes:
            ports = listening[node.pid].ports if node.pid in listening else ()
            self._ports.update(ports)
            for path in filter(_is_database, system.open_files(node.pid)):
                if len(self._databases) < _MAX_DATABASES:
                    self._databases.add(_printable(path))
            found[node.identity] = None if _name(node) in _WRAPPERS else Straggler(node.pid, _program(node), ports)
        return found

    def signal(self, *numbers: signal.Signals) -> bool:
        """Send these to every member, and say whether there was any."""
        found = self.sample()
        for identity, straggler in found.items():
            if straggler:
                self._stragglers.setdefault(identity, straggler)
        # A wrapper ends with what it wraps. Ending it first could take its contents along, with no grace.
        targets = [identity for identity, straggler in found.items() if straggler or signal.SIGKILL in numbers]
        for number, identity in product(numbers, targets):
            send(identity, number)
        return bool(targets)

    def is_alive(self) -> bool:
        return bool(self._running())

    def ending(self, exit_code: int | None) -> Ending:
        """Unconfirmed: only a keeper can know that the table shows everything."""
        running = self.sample()
        trail = self.trail()
        return Ending(
            exit_code=exit_code,
            confirmed=False,
            stopped=tuple(straggler for identity, straggler in self._stragglers.items() if identity not in running),
            left=tuple(filter(None, running.values())),
            ports=trail.ports,
            ports_held=_still_held(trail.ports),
            databases=trail.databases,
        )

    def _running(self) -> list[Node]:
        roots = {self._keeper, *self._members}
        self._tree.refresh()
        self._tree.reread(identity.pid for identity in roots)
        found = {node.pid: node for node in map(self._tree.find, roots) if node}
        for root in list(found.values()):
            found |= {node.pid: node for node in self._tree.below(root, but=found)}
        nodes = [node for node in self._tree.nodes.values() if node.pid in found and node.identity != self._keeper]
        self._members = {node.identity for node in nodes}
        return nodes


def _is_database(path: str) -> bool:
    suffix = os.path.splitext(path)[1]
    return suffix == ".db" or (suffix.startswith(".sqlite") and not suffix.endswith(("-wal", "-shm", "-journal")))


def _name(node: Node) -> bytes:
    return node.vitals.label.partition(b"(")[2] or node.vitals.label


def _program(node: Node) -> str:
    # The executable comes first, because a program can put its arguments into its name.
    with suppress(OSError):
        if sys.platform == "linux":
            return _printable(os.path.basename(os.readlink(f"/proc/{node.pid}/exe")).removesuffix(" (deleted)"))
    return _name(node).decode(errors="replace").partition(" ")[0]


def _printable(text: str) -> str:
    return os.fsencode(text).decode(errors="replace")


def _still_held(ports: Collection[int]) -> tuple[int, ...]:
    if not ports:
        return ()
    import psutil

    try:
        sockets = [s for s in psutil.net_connections("inet") if s.laddr and not s.raddr]
        held = {s.laddr[1] for s in sockets if s.laddr and s.status in (psutil.CONN_LISTEN, psutil.CONN_NONE)}
    except (psutil.Error, OSError):
        # macOS shows the whole table to root alone.
        held = {port for found in system.listening(system.pids(), with_unix=False).values() for port in found.ports}
    return tuple(port for port in ports if port in held)
