"""One fresh look at the processes: what stopping some of them would take along, and what forbids it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from garrison.base.text import encodable
from garrison.ledger.descendants import Memory
from garrison.processes import programs
from garrison.processes.meter import Meter
from garrison.processes.tree import Node, is_running, system
from garrison.processes.vitals import Identity, Listening
from garrison.sensors.lineage import Lineage
from garrison.world.cleanup import UNIX_SOCKETS, Candidate, Leftover, Member, Refusal
from garrison.world.raising import listed

_BY_HAND = "If you want it gone, end it yourself."


class Review:
    def __init__(self, lineage: Lineage, memory: Memory) -> None:
        self.lineage, self._memory = lineage, memory
        self._tree, self._standings = lineage.tree, lineage.standings

    def orphans(self) -> list[Node]:
        return [node for node in self._tree.nodes.values() if self.lineage.is_orphan(node)]

    def kept(self) -> list[Node]:
        return [node for pid, node in self._tree.nodes.items() if self._standings[pid].kept_by]

    def listed(self, nodes: Sequence[Node], meter: Meter) -> tuple[Leftover, ...]:
        """Each followed by those below it."""
        pids = {node.pid for node in nodes}
        listening, others = system.listening(pids, with_unix=True), self._tree.nodes.keys() - pids
        tops = [node for node in nodes if node.vitals.parent not in pids]
        rows = []
        for node in (node for top in tops for node in (top, *self._tree.below(top, but=others))):
            origin, orphaned_at = self._memory.descendants[node.identity]
            root = self.lineage.claims.root(origin.session)
            rows.append(
                Leftover(
                    **vars(_member(node, listening)),
                    parent_pid=node.vitals.parent if node.vitals.parent in pids else None,
                    session=origin.session,
                    session_name=root.name if root else None,
                    vendor=origin.vendor,
                    worktree=origin.worktree and encodable(origin.worktree),
                    started_at=node.started_at,
                    orphaned_at=orphaned_at,
                    cpu_percent=meter.cpu_percent(node),
                )
            )
        return tuple(rows)

    def examine(
        self, pids: Iterable[int], allow_ports: Collection[int]
    ) -> tuple[tuple[Candidate, ...], tuple[Refusal, ...]]:
        """The orphans among `pids` with their children, each process once, and all that stands in the way."""
        refusals, tops = [], []
        for pid in dict.fromkeys(pids):
            if (node := self._tree.nodes.get(pid)) and self.lineage.is_orphan(node):
                tops.append(node)
            else:
                refusals.append(self.why_not_orphan(pid))
        others = {pid for pid, node in self._tree.nodes.items() if not self.lineage.is_orphan(node)}
        trees = {top: [top, *self._tree.below(top, but=others)] for top in tops}
        children = {node for nodes in trees.values() for node in nodes[1:]}
        trees = {top: nodes for top, nodes in trees.items() if top not in children}
        listening = system.listening([n.pid for top in trees for n in (top, *self._tree.below(top))], with_unix=True)
        candidates = []
        for top, nodes in trees.items():
            origin = self._memory.descendants[top.identity].origin
            spared = [node for node in self._tree.below(top) if node.pid in others]
            candidates.append(
                Candidate(
                    **vars(_member(top, listening)),
                    children=tuple(_member(node, listening) for node in nodes[1:]),
                    spared=tuple(_member(node, listening) for node in spared),
                    session=origin.session,
                    vendor=origin.vendor,
                    worktree=origin.worktree and encodable(origin.worktree),
                )
            )
            # A spared one gets no signal, but may go with its parent. Some, like ssh-agent, hide their sockets.
            for node in (*nodes, *(node for node in spared if node.pid in listening)):
                refusals += _obstacles(node, top, listening.get(node.pid), allow_ports)
        return tuple(candidates), tuple(refusals)

    def successors(self, earlier: "Review", stopped: Collection[Node]) -> dict[Identity, Member]:
        """The orphans that `stopped` started on their way out: new since `earlier`, and of the same session."""
        origins = (earlier._memory.descendants[node.identity].origin for node in stopped)
        sessions = {(origin.vendor, origin.session) for origin in origins}
        found = []
        for node in self.orphans():
            origin, parent = self._memory.descendants[node.identity].origin, self._tree.nodes.get(node.vitals.parent)
            is_new = earlier._tree.find(node.identity) is None and (origin.vendor, origin.session) in sessions
            if is_new and not (parent and self.lineage.is_orphan(parent) and parent not in found):
                found.append(node)
        listening = system.listening([node.pid for node in found], with_unix=True)
        return {node.identity: _member(node, listening) for node in found}

    def why_not_orphan(self, pid: int) -> Refusal:
        reason, advice = self._explain(pid)
        return Refusal(pid=pid, reason=reason, advice=advice)

    def _explain(self, pid: int) -> tuple[str, str]:
        node, claims = self._tree.nodes.get(pid), self.lineage.claims
        if node is None:
            where = "" if self._tree.root_pid is None else " below `processes.root_pid`"
            return f"No process {pid} is running{where}.", "Run `garrison orphans` to see those that are left."
        standing, who = self._standings[pid], _who(node)
        if not node.is_ours():
            return _foreign(who)
        if claims.agent_vendor(node):
            names = [session.name for session in claims.sessions.get(node, ())]
            what = f"runs the live session {listed(names)}" if names else "is an agent, or an agent's daemon"
            return f"{who} {what}.", "Quit the agent itself."
        if standing.kept_by:
            return f"{who} is kept.", f"`garrison orphans keep --undo {standing.kept_by.pid}` lets it be stopped."
        if standing.owned or (standing.agent and not standing.origin):
            root = claims.root(standing.origin.session) if standing.origin else None
            whose = f"the live session {root.name}" if root and root.owner else "an agent that may still be running"
            return f"{who} belongs to {whose}.", "Ask that agent to stop it, or end the session first."
        kind = programs.kind(node, ())
        if spared := (node, kind) if kind else standing.spared:
            shelter, kind = spared
            what = f"is {kind.value}" if shelter is node else f"runs under {_who(shelter)}, which is {kind.value}"
            return f"{who} {what}, so it is no orphan.", _BY_HAND
        if standing.origin and (user := self.lineage.needed_by.get(pid)):
            return f"{who} is above {_who(user)}, which is in use.", "End that one first."
        return f"Nothing shows that a session started {who}.", _BY_HAND


def _obstacles(node: Node, top: Node, listening: Listening | None, allow_ports: Collection[int]) -> Iterator[Refusal]:
    who = _who(node) if node is top else f"{_who(node)}, below {top.pid},"
    is_ours = node.is_ours()
    if not (is_ours and listening is not None):
        # Nothing can be read of one that has just ended, either.
        if is_running(node.identity):
            hidden = f"The sockets of {who.rstrip(',')} cannot be read, so it may be listening.", _BY_HAND
            reason, advice = hidden if is_ours else _foreign(who)
            yield Refusal(pid=node.pid, reason=reason, advice=advice)
        return
    ports = [port for port in listening.ports if port not in allow_ports]
    sockets = () if UNIX_SOCKETS in allow_ports else listening.sockets
    if ports or sockets:
        places = [*(f"port {port}" for port in ports), *(f"the Unix socket {path}" for path in sockets)]
        flags = [*(f"--allow-port {port}" for port in ports), *(["--allow-unix"] if sockets else [])]
        yield Refusal(
            pid=node.pid,
            reason=f"{who} is listening on {listed(places)}, so something may be using it.",
            advice=f"If nothing is, inspect it again with `{' '.join(flags)}`.",
            ports=(*ports, UNIX_SOCKETS) if sockets else tuple(ports),
        )


def _foreign(who: str) -> tuple[str, str]:
    return f"{who} is another user's.", "Garrison stops only your own processes. Ask its owner to end it."


def _who(node: Node) -> str:
    return f"{encodable(programs.name(node))} (pid {node.pid})"


def _member(node: Node, listening: Mapping[int, Listening]) -> Member:
    ports, sockets = listening.get(node.pid, Listening())
    program, memory_bytes = encodable(programs.name(node)), node.vitals.memory_bytes or None
    return Member(pid=node.pid, program=program, ports=ports, memory_bytes=memory_bytes, sockets=sockets)
