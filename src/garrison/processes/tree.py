"""Every process with its parent, kept up to date at a cost that follows the processes that come and go."""

import os
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import Any, TypeVar

from garrison.processes.vitals import Identity, Vitals

if sys.platform == "linux":
    from garrison.processes import linux as system
else:
    from garrison.processes import portable as system

__all__ = ["Node", "ProcessTree", "is_running", "system"]

# A new process is often a shell or a launcher that is about to become something else.
_YOUNG_S = 5
# An old one seldom does, so those are looked at again a few at a time.
_RECHECKED_EACH_TIME = 4

T = TypeVar("T")


class Node:
    """One process. What costs another read is read when it is first asked for."""

    __slots__ = ("_answers", "_command", "_started_at", "identity", "order", "pid", "vitals")

    def __init__(self, pid: int, vitals: Vitals) -> None:
        self.pid, self.vitals = pid, vitals
        self.identity = Identity(pid, vitals.start)
        self.order = float(vitals.start)
        self._command: list[str] | None = None
        self._answers: dict[Callable[..., object], Any] = {}
        self._started_at: datetime | None = None

    @property
    def command(self) -> list[str]:
        """For telling what kind of program it is. The arguments are never stored or shown."""
        if self._command is None:
            self._command = system.whole_command_line(self.pid)
        return self._command

    @property
    def started_at(self) -> datetime:
        if self._started_at is None:
            self._started_at = datetime.fromtimestamp(system.start_time(self.vitals.start), UTC)
        return self._started_at

    def once(self, question: Callable[..., T], *details: object) -> T:
        """`question(self, *details)`, asked only once for as long as this is the same program."""
        if question not in self._answers:
            self._answers[question] = question(self, *details)
        answer: T = self._answers[question]
        return answer

    def is_ours(self) -> bool:
        return system.users(self.pid) == {os.getuid()}


class ProcessTree:
    def __init__(self, root_pid: int | None = None) -> None:
        """With `root_pid`, nothing exists but that process and its descendants."""
        self.root_pid = root_pid
        # Oldest first.
        self.nodes: dict[int, Node] = {}
        self.children: dict[int, list[Node]] = {}
        # None for one that has ended but is still listed. Those that were read longest ago come first.
        self._all: dict[int, Node | None] = {}
        self._young_until: dict[int, float] = {}

    def refresh(self) -> bool:
        """Catch up, and say whether anything has changed."""
        now, pids = time.monotonic(), system.pids()
        gone, new = self._all.keys() - pids, pids - self._all.keys()
        young, rolling = self._young_until.keys() & pids, list(islice(self._all, _RECHECKED_EACH_TIME))
        for pid in gone:
            del self._all[pid]
        changed = [self._read(pid, anew=True) for pid in new | young]
        changed += [self._read(pid) for pid in rolling if pid in pids]
        self._young_until = {pid: until for pid, until in self._young_until.items() if until > now}
        if gone or any(changed):
            self._link()
        for node in reversed(self.nodes.values()):
            if node.pid not in new or time.time() - node.started_at.timestamp() > _YOUNG_S:
                break
            self._young_until[node.pid] = now + _YOUNG_S
        return bool(gone) or any(changed)

    def reread(self, pids: Iterable[int], *, anew: bool = False) -> bool:
        """Bring these up to date; with `anew`, all that was asked of them too. Says whether that changed any."""
        changes = [self._read(pid, anew=anew) for pid in pids if pid in self._all]
        if any(changes):
            self._link()
        return any(changes)

    def find(self, identity: Identity) -> Node | None:
        node = self.nodes.get(identity.pid)
        return node if node and node.identity == identity else None

    def below(self, node: Node, but: Collection[int] = ()) -> Iterator[Node]:
        """Its descendants, each followed by its own, leaving out those in `but` with all that is below them."""
        waiting = self.children.get(node.pid, [])[::-1]
        while waiting:
            if (child := waiting.pop()).pid not in but:
                yield child
                waiting += self.children.get(child.pid, [])[::-1]

    def _read(self, pid: int, *, anew: bool = False) -> bool:
        node, vitals = self._all.pop(pid, None), system.vitals(pid)
        if node and vitals and not anew and (node.vitals.start, node.vitals.label) == (vitals.start, vitals.label):
            moved, node.vitals, self._all[pid] = node.vitals.parent != vitals.parent, vitals, node
            return moved
        self._all[pid] = Node(pid, vitals) if vitals else None
        return node is not None or vitals is not None

    def _link(self) -> None:
        for node in [node for node in self._all.values() if node and node.vitals.parent]:
            parent = self._all.get(node.vitals.parent)
            # The parent has ended, so someone has adopted it.
            if parent is None or parent.order > node.order:
                self._read(node.pid)
        nodes = sorted(filter(None, self._all.values()), key=lambda node: (node.order, node.pid))
        self.children = {}
        for node in nodes:
            if node.vitals.parent != node.pid:
                self.children.setdefault(node.vitals.parent, []).append(node)
        if self.root_pid is not None:
            root = self._all.get(self.root_pid)
            in_sight = {root, *self.below(root)} if root else set()
            nodes = [node for node in nodes if node in in_sight]
        self.nodes = {node.pid: node for node in nodes}


def is_running(identity: Identity) -> bool:
    vitals = system.vitals(identity.pid)
    return vitals is not None and vitals.start == identity.start
