"""Whose is each process? One pass over the process tree, which serves the sensor and both steps of a stop.

A process takes after its parent, unless it is itself an agent, or a program that is nobody's to stop. One
that has been cut loose is known by what is remembered of it, or else by the variables that its agent gave it.
Wherever there is doubt, it is not an orphan.
"""

import os
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from garrison.ledger.descendants import Descendant, Key, Memory, Origin
from garrison.processes import programs
from garrison.processes.programs import Kind
from garrison.processes.tree import Node, ProcessTree, is_running
from garrison.processes.vitals import Identity
from garrison.sensors.claims import Claim, Claims, marks_of
from garrison.vendors.marks import Mark
from garrison.world.state import State


class Standing(NamedTuple):
    """With no field set, the process has nothing to do with any session."""

    # The nearest agent that runs above it, or itself.
    agent: Node | None = None
    origin: Origin | None = None
    # Its session is running, or may be.
    owned: bool = False
    # The process that makes it nobody's to stop, itself or one above it, and why.
    spared: tuple[Node, Kind] | None = None
    kept_by: Node | None = None


_UNRELATED = Standing()


class Lineage:
    def __init__(self, tree: ProcessTree, state: State, memory: Memory) -> None:
        self.tree = tree
        self.claims = Claims(tree, state)
        self.standings: dict[int, Standing] = {}
        # A process, to one below it that is in use: stopping a launcher could take that one with it.
        self.needed_by: dict[int, Node] = {}
        self._memory = memory
        self._shared_globs = state.settings.shared_programs
        self._passed_on = dict(memory.passed_on)
        # Those of them that a terminal, or a job from one, still has.
        self._in_use: set[str] = set()
        for node in tree.nodes.values():
            self._standing(node)

    def is_orphan(self, node: Node) -> bool:
        standing = self.standings[node.pid]
        return bool(standing.origin) and not (standing.owned or standing.kept_by or node.pid in self.needed_by)

    def descendants(self) -> Iterator[tuple[Node, Origin]]:
        return ((node, origin) for pid, node in self.tree.nodes.items() if (origin := self.standings[pid].origin))

    def remembered(self, now: datetime) -> Memory:
        """What is to be known next time."""
        before = self._memory.descendants
        after: dict[Key, Descendant] = {}
        for node, origin in self.descendants():
            since = before[node.identity].orphaned_at if node.identity in before else None
            after[node.identity] = Descendant(origin, (since or now) if self.is_orphan(node) else None)
        # One that is only out of sight is another Garrison's business.
        after |= {key: known for key, known in before.items() if key not in after and is_running(Identity(*key))}
        # Variables that name no session are the same in every run, so they must not stay the user's for good.
        return Memory(after, self._memory.kept, {name: self._passed_on[name] for name in self._in_use})

    def _standing(self, node: Node) -> Standing:
        if (standing := self.standings.get(node.pid)) is None:
            # First as unrelated, so that a loop made of reused pids ends.
            self.standings[node.pid] = _UNRELATED
            parent = self.tree.nodes.get(node.vitals.parent)
            standing = self.standings[node.pid] = self._judge(node, self._standing(parent) if parent else _UNRELATED)
        return standing

    def _judge(self, node: Node, above: Standing) -> Standing:
        known = self._memory.descendants.get(node.identity)
        # Most processes are done with here, at no cost or that of one read.
        matters = above.agent or above.origin or node.pid in self.tree.children or node in self.claims.sessions
        if not matters and (above.spared or not (known or marks_of(node))):
            return above
        if self.claims.agent_vendor(node):
            self._protect_those_above(node)
            return Standing(agent=node)
        if node.pid in (1, self.tree.root_pid):
            # It adopts whatever is cut loose, so being its child says nothing.
            return _UNRELATED
        if above.spared:
            return above
        if kind := Kind.GARRISON if node.pid == os.getpid() else node.once(programs.kind, self._shared_globs):
            return self._spare(node, kind)

        if above.agent:
            claim = self.claims.under_agent(node, above.agent, above.origin, known and known.origin)
        elif above.origin and (known is None or known.origin == above.origin):
            claim = Claim(above.origin, above.owned)
        else:
            claim = self.claims.cut_loose(node, known.origin) if known else self._by_marks(node)
        if claim is None:
            return Standing(above.agent)
        is_kept = node.identity in self._memory.kept
        if is_kept or (claim.owned and not above.owned):
            self._protect_those_above(node)
        return Standing(above.agent, claim.origin, claim.owned, None, node if is_kept else above.kept_by)

    def _spare(self, node: Node, kind: Kind) -> Standing:
        if kind is not Kind.SHARED:
            self._protect_those_above(node)
        if kind is Kind.WORKPLACE:
            for mark in marks_of(node):
                self._passed_on.setdefault(_name(mark), node.vitals.start)
                self._in_use.add(_name(mark))
        return Standing(spared=(node, kind))

    def _by_marks(self, node: Node) -> Claim | None:
        marks = [mark for mark in marks_of(node) if not self._may_be_the_users(node, mark)]
        self._in_use.update(_name(mark) for mark in marks_of(node) if mark not in marks)
        if not (marks and node.is_ours()):
            return None
        claim = self.claims.by_marks(node, marks)
        # Then it had them from something else, such as a terminal that closed before Garrison saw it.
        is_late = all(self.claims.was_over(mark, node.started_at) for mark in marks)
        return None if is_late and not claim.owned else claim

    def _may_be_the_users(self, node: Node, mark: Mark) -> bool:
        """A terminal that an agent started hands the agent's variables to every job that the user runs in it."""
        since = self._passed_on.get(_name(mark))
        if since is None or node.order < float(since):
            return False
        leader = self.tree.nodes.get(node.vitals.leader)
        is_in_terminal = node.vitals.has_terminal or (leader is not None and self._standing(leader).spared)
        return bool(is_in_terminal) or not self.claims.was_at_work(mark, node.started_at)

    def _protect_those_above(self, node: Node) -> None:
        parent = self.tree.nodes.get(node.vitals.parent)
        while parent and parent.pid not in self.needed_by:
            self.needed_by[parent.pid] = node
            parent = self.tree.nodes.get(parent.vitals.parent)


def _name(mark: Mark) -> str:
    return f"{mark.vendor} {mark.session or ''} {mark.pid or ''}"
