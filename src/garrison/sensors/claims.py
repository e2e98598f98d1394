"""Which session started a process, and whether anyone who could have is still running."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from garrison.base.git import find_checkout
from garrison.ledger.descendants import Key, Origin
from garrison.processes.table import program_path
from garrison.processes.tree import Node, ProcessTree, is_running, system
from garrison.processes.vitals import Identity
from garrison.vendors.marks import MARKINGS, PREFIXES, Mark, agent_vendor, marks
from garrison.world.family import Family, families
from garrison.world.state import SessionState, State

# How long after a session's last record its last command may still be starting processes.
_LAST_COMMAND = timedelta(minutes=5)


class Claim(NamedTuple):
    origin: Origin
    # Its session is running, or may be.
    owned: bool


def marks_of(node: Node) -> tuple[Mark, ...]:
    return node.once(_read_marks)


def _read_marks(node: Node) -> tuple[Mark, ...]:
    variables = system.variables(node.pid, PREFIXES)
    return marks(variables) if variables else ()


def _vendor_by_name(node: Node) -> str | None:
    return agent_vendor(program_path(node.command))


class Claims:
    def __init__(self, tree: ProcessTree, state: State) -> None:
        self._tree = tree
        self._families = {member.id: family for family in families(state.sessions) for member in family.members}
        # The root sessions of each agent process, the one that wrote last at the end.
        self.sessions: dict[Node, list[SessionState]] = {}
        for root in sorted({f.root.id: f.root for f in self._families.values()}.values(), key=_last_record_at):
            if (agent := _agent_of(root)) and (node := tree.find(Identity(*agent))):
                self.sessions.setdefault(node, []).append(root)
        self._running: dict[Key, bool] = {}
        self._open_files: dict[Node, list[str]] = {}

    def agent_vendor(self, node: Node) -> str | None:
        """Also for a launcher, a daemon with no session, and an agent whose home Garrison does not read."""
        return self.sessions[node][0].vendor if node in self.sessions else node.once(_vendor_by_name)

    def root(self, session: str | None) -> SessionState | None:
        family = self._families.get(session or "")
        return family.root if family else None

    def was_at_work(self, mark: Mark, moment: datetime) -> bool:
        """The session that it names, or else any of that vendor."""
        if mark.session:
            found = [self._families[mark.session]] if mark.session in self._families else []
        else:
            found = [family for family in self._families.values() if family.root.vendor == mark.vendor]
        return any(family.was_mid_turn(moment) and not _was_over(family, moment) for family in found)

    def was_over(self, mark: Mark, moment: datetime) -> bool:
        family = self._families.get(mark.session or "")
        return family is not None and _was_over(family, moment)

    def under_agent(self, node: Node, agent: Node, parents: Origin | None, known: Origin | None) -> Claim | None:
        """For a process that still hangs from a running agent. `parents` is the origin of its parent."""
        vendor, sessions = self.agent_vendor(agent) or "", self.sessions.get(agent, [])
        shared = any(map(_is_shared, sessions)) or bool(known and known.shared)
        if parents and parents.session:
            origin = parents
        elif len(sessions) == 1 and not shared:
            origin = _origin(sessions[0], agent.identity)
        else:
            # Not those that the agent itself inherited.
            mark = next((m for m in marks_of(node) if m.vendor == vendor and m not in marks_of(agent)), None)
            named = self.root(mark.session) if mark else None
            if shared and mark and mark.session:
                origin = _origin(named, None) if named else known or Origin(vendor, mark.session)
                origin = origin._replace(agent=None, shared=True)
            elif sessions and not shared:
                origin = _origin(named if named and named in sessions else sessions[-1], agent.identity)
            elif mark or sessions or known:
                origin = known or Origin(vendor, mark.session if mark else None, agent=agent.identity)
            else:
                # Nothing but its name says that this is an agent.
                return None
        # A daemon outlives its sessions, so its own life says nothing of theirs.
        return Claim(origin, not origin.shared or self._is_live(origin.session) or self._holds(agent, origin.session))

    def cut_loose(self, node: Node, origin: Origin) -> Claim:
        """For a process that is remembered, but that no agent is above any more."""
        claim = self._judge(node, origin)
        outer = (self._judge(node, self._origin_of(node, m)) for m in marks_of(node) if m.vendor != origin.vendor)
        return claim if claim.owned else next((other for other in outer if other.owned), claim)

    def by_marks(self, node: Node, found: Sequence[Mark]) -> Claim:
        claims = [self._judge(node, self._origin_of(node, mark)) for mark in found]
        return max(claims, key=lambda claim: (claim.owned, claim.origin.session is not None))

    def _origin_of(self, node: Node, mark: Mark) -> Origin:
        root, agent = self.root(mark.session), None
        if mark.pid and system.shares_our_pids(node.pid):
            # A process that is younger than this one has only come by the same pid.
            vitals = system.vitals(mark.pid)
            agent = mark.pid, vitals.start if vitals and float(vitals.start) <= node.order else ""
        elif root and not _is_shared(root):
            agent = _agent_of(root)
        if agent is None and mark.session and MARKINGS[mark.vendor].always_names:
            agent = self._agent_with(mark, node)
        if mark.session is None and agent is None:
            at_work = [f.root for f in self._families.values() if f.was_mid_turn(node.started_at)]
            likely = {root.id: root for root in at_work if root.vendor == mark.vendor}
            # This gives it a name and a room. It does not settle whether it is an orphan.
            root = likely.popitem()[1] if len(likely) == 1 else None
        return _origin(root, agent) if root else Origin(mark.vendor, mark.session, _worktree(node), agent)

    def _agent_with(self, mark: Mark, node: Node) -> Key | None:
        """An MCP server outlives /clear with the old session's id and no pid, and hands that on to what it detaches."""
        for agent in self._tree.nodes.values():
            if agent.order > node.order:
                break
            is_candidate = self.agent_vendor(agent) == mark.vendor and mark not in marks_of(agent)
            if is_candidate and any(mark in marks_of(child) for child in self._tree.children.get(agent.pid, ())):
                return agent.identity
        return None

    def _judge(self, node: Node, origin: Origin) -> Claim:
        if origin.agent and self._is_running(origin.agent):
            # After /clear or /resume, the same process goes on under another id.
            agent = self._tree.find(Identity(*origin.agent))
            sessions = self.sessions.get(agent, []) if agent else []
            moved = sessions and all(root.id != origin.session and not _is_shared(root) for root in sessions)
            return Claim(_origin(sessions[-1], origin.agent) if moved else origin, owned=True)
        if self._is_live(origin.session):
            return Claim(origin, owned=True)
        if origin.agent:
            return Claim(origin, owned=False)
        root = self.root(origin.session)
        is_unknown = root is not None and root.owner is None and not root.ended
        return Claim(origin, is_unknown or any(self._possible_starters(node, origin)))

    def _possible_starters(self, node: Node, origin: Origin) -> Iterator[Node]:
        marking, leader = MARKINGS.get(origin.vendor), self._tree.nodes.get(node.vitals.leader)
        for agent in self._tree.nodes.values():
            if agent.order > node.order or marking is None:
                return
            if self.agent_vendor(agent) != origin.vendor or not self._is_running(agent.identity):
                continue
            # No process can move into the process session of a terminal that was there without the agent.
            if leader and leader.pid != agent.vitals.leader and leader.vitals.has_terminal and not marks_of(leader):
                continue
            if marking.holds_open and origin.session:
                could_have = self._holds(agent, origin.session)
            else:
                could_have = not marking.always_names or self._may_have_run(agent, origin.session, node)
            if could_have:
                yield agent

    def _may_have_run(self, agent: Node, session: str | None, node: Node) -> bool:
        """Before its present session, that is: had it been in that one all along, it would have named that one."""
        named, began = self.root(session), node.started_at
        if named and agent.started_at <= named.last_record_at:
            began = min(began, named.started_at)
        return all(root.started_at >= began for root in self.sessions.get(agent, ()))

    def _is_live(self, session: str | None) -> bool:
        root = self.root(session)
        if root is None or root.owner is None:
            return False
        agent = _agent_of(root)
        return agent is None or self._is_running(agent)

    def _is_running(self, agent: Key) -> bool:
        if agent not in self._running:
            self._running[agent] = is_running(Identity(*agent))
        return self._running[agent]

    def _holds(self, agent: Node, session: str | None) -> bool:
        if agent not in self._open_files:
            self._open_files[agent] = system.open_files(agent.pid)
        return session is not None and any(session in path for path in self._open_files[agent])


def _last_record_at(session: SessionState) -> datetime:
    return session.last_record_at


def _was_over(family: Family, moment: datetime) -> bool:
    last_at = max(map(_last_record_at, family.members))
    return family.root.owner is None and moment > last_at + _LAST_COMMAND


def _is_shared(root: SessionState) -> bool:
    return root.owner is not None and root.owner.shared


def _agent_of(root: SessionState) -> Key | None:
    process = root.owner.process if root.owner else None
    return (process.pid, process.start) if process and process.start else None


def _origin(root: SessionState, agent: Key | None) -> Origin:
    return Origin(root.vendor, root.id, root.location.worktree if root.location else None, agent)


def _worktree(node: Node) -> str | None:
    """Where it runs, for want of a session to say where it came from."""
    cwd = system.cwd(node.pid)
    checkout = find_checkout(Path(cwd)) if cwd else None
    return str(checkout.root) if checkout else None
