"""What remote hosts add to the view: a section of their own, and a column in the others."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from garrison.terminal import hosts, marks, words
from garrison.terminal.load import percentage
from garrison.terminal.printing import plain
from garrison.terminal.top.columns import Column
from garrison.terminal.top.rows import Entry, Row, Section, tabled
from garrison.world.load import Load
from garrison.world.model import Host, World
from garrison.world.terms import LOCAL_HOST, Activity, Link

_NARROW_NAME, _WIDE_NAME = 12, 28
_WIDTH_FOR_WIDE_NAMES = 130


def hosts_section(world: World, width: int) -> Section:
    """Those in fog first, since the section may get only one line."""
    agents = Counter(s.host for s in world.sessions if s.parent_id is None and s.activity is not Activity.ENDED)
    foggy = [_remote(host, world, agents[host.name]) for host in world.hosts if marks.fog(host, world.now)]
    clear = [_remote(host, world, agents[host.name]) for host in world.hosts if not marks.fog(host, world.now)]
    local = [_local(world, agents[LOCAL_HOST])] if world.hosts else []
    entries = [(row, [_name(row.host, width, "bold"), *cells]) for row, cells in (*foggy, *local, *clear)]
    columns = [
        Column("", max(len("Hosts ↑99↓99"), _name_width(world, width))),
        Column("Link", len("~ connecting")),
        Column("Mode", len("streaming"), spare=1),
        Column("Heard", 5, 6, right=True),
        *(Column(title, 4, right=True, spare=spare) for title, spare in (("CPU", 2), ("RAM", 2), ("GPU", 3))),
        Column("Agents", 6, right=True, spare=4),
        Column("", 16, width, spare=5),
    ]
    return tabled("Hosts", columns, entries, width, weight=2)


def with_host_column(
    columns: Sequence[Column], entries: Sequence[Entry], world: World, width: int
) -> tuple[Sequence[Column], Sequence[Entry]]:
    """It comes second and is never given up: names, paths and pids repeat from host to host."""
    if not world.hosts:
        return columns, entries
    names = {name: _name(name, width, "cyan") for name in {row.host for row, _ in entries}}
    return (
        [columns[0], Column("Host", _name_width(world, width)), *columns[1:]],
        [(row, [cells[0], names[row.host], *cells[1:]]) for row, cells in entries],
    )


def _local(world: World, agents: int) -> Entry:
    row = Row(f"host {LOCAL_HOST}", (f"{LOCAL_HOST} is this machine", ""))
    return row, [Text("● here", "green"), Text(), Text(), *_figures(world.load), Text(str(agents)), Text()]


def _remote(host: Host, world: World, agents: int) -> Entry:
    now, why = world.now, marks.fog(host, world.now)
    about = f"{host.name}, {host.mode}, {hosts.condition(host, now)}"
    about += f", Garrison {host.version}" if host.version and not why else ""
    remarks = [*(line.plain for line in hosts.trouble(host, now)), *host.notes]
    row = Row(f"host {host.name}", (about, " ".join(remarks)), host=host.name, unfolds=bool(remarks))
    link = Text(f"~ {why}", "yellow") if why else Text("● connected", "green")
    age = Text(words.age(host.read_at, now) if host.read_at else "never")
    is_heard = host.link is Link.CONNECTED
    figures = [*_figures(host.load), Text(str(agents))] if is_heard else [*_figures(None), Text("?", "dim")]
    return row, [link, Text(host.mode), age, *figures, plain(remarks[0] if remarks else "", "dim")]


def _figures(load: Load | None) -> list[Text]:
    """Of several GPUs, the busiest."""
    if load is None:
        return [percentage(None)] * 3
    measured = [gpu for gpu in load.gpus if gpu.percent is not None]
    if busiest := max(measured, key=lambda gpu: gpu.percent or 0, default=None):
        gpu = percentage(busiest.percent, "~" * busiest.percent_estimated)
    else:
        gpu = percentage(None) if load.gpus else Text()
    return [percentage(load.cpu.percent), percentage(load.ram.percent), gpu]


def _name_width(world: World, width: int) -> int:
    return min(max([len(LOCAL_HOST), *(len(host.name) for host in world.hosts)]), _longest_name(width))


def _name(name: str, width: int, style: str) -> Text:
    """Cut in the middle, since the names of a fleet differ at their ends as often as at their starts."""
    most = _longest_name(width)
    return plain(name if len(name) <= most else f"{name[: (most - 1) // 2]}…{name[-(most // 2) :]}", style)


def _longest_name(width: int) -> int:
    return _WIDE_NAME if width >= _WIDTH_FOR_WIDE_NAMES else _NARROW_NAME
