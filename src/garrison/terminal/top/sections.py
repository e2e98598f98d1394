"""The World as lists of rows. Each row knows what it stands for, and so what a key does to it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from rich.text import Text

from garrison.terminal import marks, words
from garrison.terminal.load import size
from garrison.terminal.marks import plain
from garrison.terminal.quota import BAR_CELLS, quota_cells
from garrison.terminal.top.columns import Column, line_up
from garrison.world.model import Alert, BackgroundProcess, Connector, Session, World
from garrison.world.terms import Activity, AlertKind, ConnectorState, Health, Severity

_ROOMY = 104
_TROUBLES = {
    ConnectorState.DOWN: (marks.BADGES[AlertKind.CONNECTOR_DOWN], "bold red"),
    ConnectorState.DEGRADED: ("~ Degraded", "yellow"),
}
_BADGE = Column("", max(map(len, marks.BADGES.values())))
_CPU, _MEMORY = Column("CPU", 4, 6, right=True, spare=1), Column("Mem", 5, right=True, spare=1)


@dataclass(frozen=True, eq=False)
class Row:
    # The same for as long as the row stands for the same thing.
    key: str
    # What is said of it while it is selected.
    detail: tuple[str, str]
    sessions: tuple[str, ...] = ()
    alerts: tuple[str, ...] = ()
    orphan: BackgroundProcess | None = None
    line: Callable[[], Text] = Text


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    # Its start is left blank for the title.
    heads: Text
    rows: Sequence[Row]
    # Its share of the lines, when they do not all fit.
    weight: int = 1


def sections(world: World, width: int) -> list[Section]:
    every = (build(world, width) for build in (_alerts, _sessions, _orphans, _connectors, _quotas))
    return [section for section in every if section.rows]


def orphans(world: World) -> list[BackgroundProcess]:
    return [process for process in world.processes if process.orphaned_at]


def _section(
    title: str, columns: Sequence[Column], entries: Sequence[tuple[Row, list[Text]]], width: int, weight: int = 1
) -> Section:
    line = line_up(columns, [cells for _, cells in entries], width)
    rows = [replace(row, line=partial(line, cells)) for row, cells in entries]
    return Section(title, line([Text(column.title) for column in columns]), rows, weight)


def _alerts(world: World, width: int) -> Section:
    entries = [*_sensor_trouble(world), *(_alert(alert, world) for alert in world.alerts)]
    return _section("Alerts", [_BADGE, Column("", 5, right=True), Column("", 5, width)], entries, width, weight=2)


def _sensor_trouble(world: World) -> Iterator[tuple[Row, list[Text]]]:
    for sensor in world.sensors:
        if sensor.health is Health.DEGRADED:
            row = Row(f"sensor {sensor.name} {sensor.looked_in}", (f"{sensor.name}: {sensor.problem}", ""))
            yield row, [plain(*_TROUBLES[ConnectorState.DEGRADED]), Text(), plain(row.detail[0])]


def _alert(alert: Alert, world: World) -> tuple[Row, list[Text]]:
    orphan = next((process for process in orphans(world) if process.id == alert.subject), None)
    advice = "Enter inspects it, and stops nothing until you confirm." if orphan else alert.advice
    row = Row(f"alert {alert.id}", (marks.story(alert).plain, advice), alert.sessions, (alert.id,), orphan)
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
    entries = []
    for session in world.sessions:
        cells = [
            Text.assemble(_branches(session.id, parents, youngest), _name(session)),
            plain("" if session.parent_id in parents else session.vendor),
            marks.doing(session, world.now, shaped=True, with_tool=roomy),
            Text.assemble(_bar(session, bar_cells), " ", marks.context(session)),
            *_usage(session, known=session.parent_id is None and session.activity is not Activity.ENDED),
            _whereabouts(session, world, roomy),
            plain(session.model or "unknown", "dim"),
        ]
        if session.activity is Activity.ENDED:
            cells = [Text(cell.plain, "dim") for cell in cells]
        alerts = [a.id for a in world.alerts if session.id in a.sessions and a.kind is not AlertKind.ORPHAN_PROCESS]
        entries.append((Row(f"session {session.id}", _about(session), (session.id,), tuple(alerts)), cells))
    return _section("Sessions", columns, entries, width, weight=4)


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


def _whereabouts(session: Session, world: World, roomy: bool) -> Text:
    """A subagent that works where its parent does shows its role instead, as does a sprint's worker."""
    if duty := marks.duty(session):
        return plain(duty)
    if any((other.id, other.worktree) == (session.parent_id, session.worktree) for other in world.sessions):
        return plain(session.role or "", "dim")
    return marks.place(session.worktree, session.branch if roomy else None)


def _about(session: Session) -> tuple[str, str]:
    folder = session.worktree or session.cwd
    where = (words.short_path(folder) if folder else "unknown folder") + (f" ({session.branch})" * bool(session.branch))
    tokens = "unknown" if session.context_tokens is None else words.tokens(session.context_tokens)
    facts = [
        session.vendor,
        session.model,
        f"context {tokens} of {words.tokens(session.context_goal)}",
        session.waiting_for or session.tool,
        session.pid and f"{'shared ' * session.process_shared}pid {session.pid}",
        session.terminal,
    ]
    role = f", {marks.duty(session) or session.role}," if session.role else ""
    return f"{session.name}{role} in {where}", " · ".join(str(fact) for fact in facts if fact)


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
    return _section("Looked in", [Column("", 14), Column("Found", 17), Column("Folder", 6, width)], entries, width, 4)


def _orphans(world: World, width: int) -> Section:
    names = {session.id: session.name for session in world.sessions}
    entries = []
    for process in orphans(world):
        origin = names.get(process.session or "") or f"an earlier {process.vendor or 'agent'} session"
        ports, age = ", ".join(map(str, process.ports)), words.age(process.started_at, world.now)
        folder = f" in {words.short_path(process.worktree)}" if process.worktree else ""
        detail = f"{process.program} (pid {process.pid}), from {origin}{folder}"
        row = Row(
            f"orphan {process.id}",
            (detail, "Enter inspects it, and stops nothing until you confirm."),
            alerts=tuple(alert.id for alert in world.alerts if alert.subject == process.id),
            orphan=process,
        )
        source = plain(names.get(process.session or "") or process.vendor or "unknown")
        cells = [plain(process.program, "bold"), Text(str(process.pid)), Text(age), *_usage(process), Text(ports)]
        entries.append((row, [*cells, source, marks.place(process.worktree)]))
    columns = [Column("", 11, 20), Column("Pid", 7, right=True), Column("Age", 5, 6, right=True), _CPU, _MEMORY]
    columns += [Column("Ports", 5, 18), Column("From", 8, 24, spare=2), Column("Worktree", 9, 30, spare=3)]
    return _section("Orphans", columns, entries, width)


def _connectors(world: World, width: int) -> Section:
    troubled = [c for state in _TROUBLES for c in world.connectors if c.state is state]
    others = Counter(connector.state for connector in world.connectors if connector.state not in _TROUBLES)
    rest = ", ".join(f"{others[state]} {state}" for state in ConnectorState if others[state])
    columns = [Column("", 16, 24), Column("State", 10), Column("For", 5, right=True), Column("Vendor", 8, spare=1)]
    entries = [_connector(connector, world, rest) for connector in troubled]
    return _section("Connectors", [*columns, Column("Why", 5, width)], entries, width)


def _connector(connector: Connector, world: World, rest: str) -> tuple[Row, list[Text]]:
    users = ", ".join(session.name for session in world.sessions if session.id in connector.sessions)
    said = f"{connector.name} is {connector.state}" + (f" for {users}" if users else "")
    said += f": {connector.evidence}" if connector.evidence else ""
    row = Row(
        f"connector {connector.id}",
        (said, "`garrison connectors` lists them all" + (f". The others: {rest}." if rest else ".")),
        connector.sessions,
        tuple(alert.id for alert in world.alerts if alert.subject == connector.id),
    )
    cells = [plain(connector.name, "bold"), plain(*_TROUBLES[connector.state])]
    cells += [Text(words.age(connector.since, world.now)), plain(connector.vendor), plain(connector.evidence or "")]
    return row, cells


def _quotas(world: World, width: int) -> Section:
    entries = []
    # The fullest first, since the section may get only one line.
    for quota in sorted(world.quotas, key=lambda quota: -(quota.used_percent or 0)):
        name, _, use, reset, age = cells = quota_cells(quota, world.now)
        detail = f"{name}: {use.plain.strip()}, {reset}", f"The vendor's own figure, {age}."
        entries.append((Row(f"quota {name}", detail), cells))
    columns = [Column("", 11, 32), Column("", BAR_CELLS, spare=2), Column("", len("100% used"), right=True)]
    # The reset goes before the age does, since a figure without its age would pass for the present one.
    columns += [Column("", len("resets in 6d23h"), 16, spare=1), Column("", len("as of 59m ago"), 16)]
    return _section("Quota", columns, entries, width)
