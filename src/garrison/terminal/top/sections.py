"""The World as lists of rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from rich.text import Text

from garrison.terminal import marks, words
from garrison.terminal.load import size
from garrison.terminal.printing import plain
from garrison.terminal.quota import BAR_CELLS, quota_cells
from garrison.terminal.top.columns import Column
from garrison.terminal.top.machines import hosts_section, with_host_column
from garrison.terminal.top.rows import Entry, Row, Section, tabled
from garrison.terminal.top.work import work_section
from garrison.world.hosts import advice_for
from garrison.world.model import Alert, BackgroundProcess, Connector, Session, World
from garrison.world.quota import quotas_at
from garrison.world.terms import LOCAL_HOST, Activity, AlertKind, ConnectorState, Severity

_ROOMY = 104
_TROUBLES = {
    ConnectorState.DOWN: (marks.BADGES[AlertKind.CONNECTOR_DOWN], "bold red"),
    ConnectorState.DEGRADED: ("~ Degraded", "yellow"),
}
_BADGE = Column("", max(map(len, marks.BADGES.values())))
_CPU, _MEMORY = Column("CPU", 4, 6, right=True, spare=1), Column("Mem", 5, right=True, spare=1)


def sections(world: World, width: int) -> list[Section]:
    builders = _alerts, _sessions, hosts_section, _orphans, _connectors, work_section, _quotas
    every = (build(world, width) for build in builders)
    return [section for section in every if section.rows]


def orphans(world: World) -> list[BackgroundProcess]:
    return [process for process in world.processes if process.orphaned_at]


def orphans_on(world: World, host: str) -> list[BackgroundProcess]:
    return [orphan for orphan in orphans(world) if orphan.host == host]


def _alerts(world: World, width: int) -> Section:
    left = {orphan.id: orphan for orphan in orphans(world)}
    entries = [
        *_sensor_trouble(world),
        *(_alert(alert, left.get(alert.subject or ""), world) for alert in world.alerts),
    ]
    return tabled("Alerts", [_BADGE, Column("", 5, right=True), Column("", 5, width)], entries, width, weight=2)


def _sensor_trouble(world: World) -> Iterator[Entry]:
    for host, sensor in marks.degraded(world):
        said = f"{sensor.name}{words.on(host)}: {sensor.problem}"
        row = Row(f"sensor {host} {sensor.name} {sensor.looked_in}", (said, ""), host=host)
        yield row, [plain(*_TROUBLES[ConnectorState.DEGRADED]), Text(), plain(said)]


def _alert(alert: Alert, orphan: BackgroundProcess | None, world: World) -> Entry:
    advice = "Enter inspects it, and stops nothing until you confirm." if orphan else alert.advice
    row = Row(
        f"alert {alert.id}", (marks.story(alert).plain, advice), alert.sessions, (alert.id,), orphan, host=alert.host
    )
    summary = plain(alert.summary, "dim" if alert.severity is Severity.NOTICE else "")
    return row, [marks.badge(alert), plain(words.age(alert.since, world.now), "dim"), summary]


def _sessions(world: World, width: int) -> Section:
    if not world.sessions:
        return _looked_in(world, width)
    roomy = width >= _ROOMY
    bar_cells = 20 if width >= 150 else 12 if roomy else 8
    columns = [
        Column("", 11, 28 if roomy else 16),
        Column("Vendor", 8, spare=3),
        Column("Doing", len("● working: connector") if roomy else len("? waiting 59m"), 16),
        Column("Context", bar_cells + len(" 250k closeout")),
        _CPU,
        _MEMORY,
        Column("Worktree", 18 if roomy else 12, 36, spare=2),
        Column("Model", 15, 30, spare=4),
    ]
    parents = {session.id: session.parent_id for session in world.sessions}
    youngest = {session.parent_id: session.id for session in world.sessions}
    worktrees = {session.id: session.worktree for session in world.sessions}
    alerts, entries = _alerts_by_session(world), []
    for session in world.sessions:
        cells = [
            Text.assemble(_branches(session.id, parents, youngest), _name(session)),
            plain("" if session.parent_id in parents else session.vendor),
            marks.doing(session, world.now, shaped=True, with_tool=roomy),
            Text.assemble(_bar(session, bar_cells), " ", marks.context(session)),
            *_usage(session, known=session.parent_id is None and session.activity is not Activity.ENDED),
            _whereabouts(session, worktrees, roomy),
            plain(session.model or "unknown", "dim"),
        ]
        if session.activity is Activity.ENDED:
            cells = [Text(cell.plain, "dim") for cell in cells]
        row = Row(f"session {session.id}", _about(session), (session.id,), alerts[session.id], host=session.host)
        entries.append((row, cells))
    return tabled("Sessions", *with_host_column(columns, entries, world, width), width, weight=4)


def _alerts_by_session(world: World) -> Mapping[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for alert in world.alerts:
        if alert.kind is not AlertKind.ORPHAN_PROCESS:
            for session in alert.sessions:
                found[session] += (alert.id,)
    return found


def _name(session: Session) -> Text:
    return plain(session.name, "" if session.parent_id else "bold")


def _branches(session: str, parents: dict[str, str | None], youngest: dict[str | None, str]) -> Text:
    lines = ""
    # Bounded, since a damaged transcript could make a session its own ancestor.
    while (parent := parents[session]) in parents and parent and len(lines) < 8:
        is_last = youngest[parent] == session
        lines = ("  " if is_last else "│ ") + lines if lines else "└ " if is_last else "├ "
        session = parent
    return Text(lines, "dim")


def _bar(session: Session, cells: int) -> Text:
    """Full at the handoff goal, so that bars of different models can be compared."""
    if session.context_tokens is None:
        return Text(" " * cells)
    share = session.context_tokens / max(session.context_goal, 1)
    filled = cells if share >= 1 else min(cells - 1, max(round(share * cells), share > 0))
    return Text.assemble(("■" * filled, marks.STAGES[session.context_stage]), ("·" * (cells - filled), "dim"))


def _usage(thing: Session | BackgroundProcess, *, known: bool = True) -> list[Text]:
    missing = Text("?" if known else "", "dim")
    return [
        missing if thing.cpu_percent is None else Text(f"{thing.cpu_percent:.0f}%"),
        missing if thing.memory_bytes is None else Text(size(thing.memory_bytes)),
    ]


def _whereabouts(session: Session, worktrees: Mapping[str, str | None], roomy: bool) -> Text:
    """A subagent that works where its parent does shows its role instead, as does a sprint's worker."""
    if duty := marks.duty(session):
        return plain(duty)
    if (session.parent_id, session.worktree) in worktrees.items():
        return plain(session.role or "", "dim")
    return marks.place(session.worktree, session.branch if roomy else None)


def _about(session: Session) -> tuple[str, str]:
    folder = session.worktree or session.cwd
    where = words.short_path(folder, session.host) if folder else "unknown folder"
    where += f" ({session.branch})" * bool(session.branch)
    tokens = "unknown" if session.context_tokens is None else words.tokens(session.context_tokens)
    facts = [
        session.vendor,
        session.model,
        f"context {tokens} of {words.tokens(session.context_goal)}",
        session.waiting_for or session.tool,
        session.pid and f"{'shared ' * session.process_shared}pid {session.pid}",
        session.terminal,
        *(f"{denials.count} denied by {denials.guard}" for denials in session.denials),
    ]
    role = f", {marks.duty(session) or session.role}," if session.role else ""
    return f"{session.name}{words.on(session.host)}{role} in {where}", " · ".join(str(fact) for fact in facts if fact)


def _looked_in(world: World, width: int) -> Section:
    advice = "Kept elsewhere? Name the folders under [homes] in your config.toml."
    entries = [
        (
            Row(f"home {sensor.name} {sensor.looked_in}", (f"{sensor.name}: {sensor.looked_in}", advice)),
            [
                plain(sensor.name),
                plain(marks.FOUND[sensor.health].partition(";")[0], "dim"),
                plain(words.short_path(sensor.looked_in)),
            ],
        )
        for sensor in world.sensors
    ]
    return tabled("Looked in", [Column("", 14), Column("Found", 17), Column("Folder", 6, width)], entries, width, 4)


def _orphans(world: World, width: int) -> Section:
    names = {session.id: session.name for session in world.sessions}
    entries = []
    for process in orphans(world):
        origin = names.get(process.session or "") or f"an earlier {process.vendor or 'agent'} session"
        ports, age = ", ".join(map(str, process.ports)), words.age(process.started_at, world.now)
        folder = f" in {words.short_path(process.worktree, process.host)}" if process.worktree else ""
        detail = f"{process.program} (pid {process.pid}){words.on(process.host)}, from {origin}{folder}"
        row = Row(
            f"orphan {process.id}",
            (detail, "Enter inspects it, and stops nothing until you confirm."),
            alerts=tuple(alert.id for alert in world.alerts if alert.subject == process.id),
            orphan=process,
            host=process.host,
        )
        source = plain(names.get(process.session or "") or process.vendor or "unknown")
        cells = [plain(process.program, "bold"), Text(str(process.pid)), Text(age), *_usage(process), Text(ports)]
        entries.append((row, [*cells, source, marks.place(process.worktree)]))
    columns = [Column("", 11, 20), Column("Pid", 7, right=True), Column("Age", 5, 6, right=True), _CPU, _MEMORY]
    columns += [Column("Ports", 5, 18), Column("From", 8, 24, spare=2), Column("Worktree", 9, 30, spare=3)]
    return tabled("Orphans", *with_host_column(columns, entries, world, width), width)


def _connectors(world: World, width: int) -> Section:
    troubled = [c for state in _TROUBLES for c in world.connectors if c.state is state]
    others = Counter((c.host, c.state) for c in world.connectors if c.state not in _TROUBLES)
    columns = [Column("", 16, 24), Column("State", 10), Column("For", 5, right=True), Column("Vendor", 8, spare=1)]
    columns.append(Column("Why", 5, width))
    entries = [_connector(connector, world, others) for connector in troubled]
    return tabled("Connectors", *with_host_column(columns, entries, world, width), width)


def _connector(connector: Connector, world: World, others: Counter[tuple[str, ConnectorState]]) -> Entry:
    host = connector.host
    rest = ", ".join(f"{others[host, state]} {state}" for state in ConnectorState if others[host, state])
    advice = advice_for("`garrison connectors` lists them all.", host)
    users = ", ".join(session.name for session in world.sessions if session.id in connector.sessions)
    said = f"{connector.name}{words.on(host)} is {connector.state}" + (f" for {users}" if users else "")
    said += f": {connector.evidence}" if connector.evidence else ""
    row = Row(
        f"connector {connector.id}",
        (said, f"{advice} The others: {rest}." if rest else advice),
        connector.sessions,
        tuple(alert.id for alert in world.alerts if alert.subject == connector.id),
        host=host,
    )
    cells = [plain(connector.name, "bold"), plain(*_TROUBLES[connector.state])]
    cells += [Text(words.age(connector.since, world.now)), plain(connector.vendor), plain(connector.evidence or "")]
    return row, cells


def _quotas(world: World, width: int) -> Section:
    quotas = [(LOCAL_HOST, quota) for quota in world.quotas]
    # A batch's window may have reset since it was read.
    quotas += [(host.name, quota) for host in world.hosts for quota in quotas_at(host.quotas, world.now)]
    entries = []
    # The fullest first, since the section may get only one line.
    for host, quota in sorted(quotas, key=lambda found: -(found[1].used_percent or 0)):
        name, _, use, reset, age = cells = quota_cells(quota, world.now, host)
        detail = f"{name}{words.on(host)}: {use.plain.strip()}, {reset}", f"The vendor's own figure, {age}."
        entries.append((Row(f"quota {host} {name}", detail, host=host), cells))
    columns = [Column("", 11, 32), Column("", BAR_CELLS, spare=2), Column("", len("100% used"), right=True)]
    # The reset goes before the age does, since a figure without its age would pass for the present one.
    columns += [Column("", len("resets in 6d23h"), 16, spare=1), Column("", len("as of 59m ago"), 16)]
    return tabled("Quota", *with_host_column(columns, entries, world, width), width)
