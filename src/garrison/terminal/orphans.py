"""Orphans, an inspection, a stop and the record of stops, as reports."""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from garrison.base.text import counted, printable
from garrison.terminal import words
from garrison.terminal.printing import new_console, plain, rendered
from garrison.world.cleanup import Inspection, Leftover, Leftovers, Member, RecordedStop, Refusal, StopReport
from garrison.world.terms import LOCAL_HOST


def command(host: str) -> str:
    """Without its host, a command would act on whatever has that pid on this machine."""
    return "garrison orphans" if host == LOCAL_HOST else f"garrison orphans --host {printable(host)}"


def leftovers(found: Leftovers, *, host: str = LOCAL_HOST) -> str:
    parts: list[RenderableType] = [plain(f"No orphans{words.on(host)}.")]
    if found.orphans:
        memory = _size(sum(orphan.memory_bytes or 0 for orphan in found.orphans) or None)
        hint = f"Next: `{command(host)} inspect PID` (or --all), or `{command(host)} keep PID`."
        title = f"{_count(found.orphans)} left running{words.on(host)}, using {memory}"
        parts = [plain(title, "bold"), _table(found.orphans, found, host), plain(hint, "dim")]
    if found.kept:
        parts += ["", plain(f"Kept{words.on(host)}", "bold"), _table(found.kept, found, host)]
    return _render(parts)


def inspection(result: Inspection, *, host: str = LOCAL_HOST) -> str:
    parts: list[RenderableType] = []
    for top in result.processes:
        where = f" in {words.short_path(top.worktree, host)}" if top.worktree else ""
        what = _describe(top) + words.on(host)
        parts.append(plain(f"{what} has no owner. It was left by {top.vendor}{where}.", "bold"))
        parts += [plain(f"  with {_describe(child)}") for child in top.children]
        parts += [plain(f"  but not {_describe(shared)}, which is shared", "dim") for shared in top.spared]
    parts += _refusals(result.refusals, host)
    if not (result.token and result.expires_at):
        return _render(parts)
    everyone = [member for top in result.processes for member in (top, *top.children)]
    until = f"{result.expires_at.astimezone():%H:%M:%S}"
    parts.append(
        plain(f"Nothing has been stopped. To stop {_count(everyone)}{words.on(host)}, run this before {until}:")
    )
    return f"{_render(parts)}\n  {command(host)} stop {printable(result.token)}"


def stop(report: StopReport, *, host: str = LOCAL_HOST) -> str:
    return _render(_outcome(report, host))


def stops(recorded: Sequence[RecordedStop], *, host: str = LOCAL_HOST) -> str:
    parts: list[RenderableType] = []
    for entry in recorded:
        names = ", ".join(f"{top.program} (pid {top.pid})" for top in entry.inspected)
        parts.append(plain(f"{entry.at.astimezone():%Y-%m-%d %H:%M:%S}  {names}{words.on(host)}", "bold"))
        unfinished = [plain("Not finished: what became of them is unknown.")]
        parts += [Text("  ") + line for line in (_outcome(entry.report, host) if entry.report else unfinished)]
    return _render(parts or [plain(f"No stop is recorded{words.on(host)}.")])


def _outcome(report: StopReport, host: str) -> Iterator[Text]:
    for member in report.stopped:
        how = f"after {member.signal}" if member.signal else "without a signal"
        yield plain(f"Gone {how}: {_describe(member)}{words.on(host)}", "green")
    for survivor in report.survivors:
        yield plain(f"Still running: {_describe(survivor)}{words.on(host)}", "bold red")
    if report.survivors:
        yield plain(f"A process that began after the inspection gets no signal. `{command(host)}` lists what is left.")
    yield from _refusals(report.refusals, host)
    if report.refusals:
        yield plain("Nothing was stopped.")


def _refusals(refusals: Iterable[Refusal], host: str) -> Iterator[Text]:
    for refusal in refusals:
        yield plain(f"Refused{words.on(host)}: {refusal.reason}", "yellow")
        yield plain(f"  {refusal.advice}")


def _table(rows: Sequence[Leftover], found: Leftovers, host: str) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("Pid", justify="right", no_wrap=True)
    table.add_column("Program", overflow="fold")
    for title in ("Age", "Memory", "CPU"):
        table.add_column(title, justify="right", no_wrap=True)
    table.add_column("Ports", overflow="fold")
    table.add_column("Left by", overflow="fold")
    depths: dict[int | None, int] = {}
    for row in rows:
        depth = depths[row.pid] = depths.get(row.parent_pid, -1) + 1
        origin = f"{row.session_name} ({row.vendor})" if row.session_name else row.vendor
        origin += f" in {words.short_path(row.worktree, host)}" if row.worktree else ""
        cells = (
            str(row.pid),
            "  " * depth + row.program,
            words.age(row.started_at, found.now),
            _size(row.memory_bytes),
            "unknown" if row.cpu_percent is None else f"{row.cpu_percent:.0f}%",
            " ".join([*map(str, row.ports), *(["unix"] if row.sockets else [])]) or "-",
            "" if depth else origin,
        )
        table.add_row(*map(plain, cells))
    return table


def _describe(member: Member) -> str:
    facts = [f"pid {member.pid}", *([_size(member.memory_bytes)] if member.memory_bytes else [])]
    facts += [*(f"port {port}" for port in member.ports), *(f"socket {path}" for path in member.sockets)]
    return f"{member.program} ({', '.join(facts)})"


def _count(members: Sequence[Member]) -> str:
    return counted(len(members), "process", "processes")


def _size(size_bytes: int | None) -> str:
    if size_bytes is None:
        return "unknown"
    return f"{size_bytes / 2**30:.1f}G" if size_bytes >= 2**30 else f"{max(1, round(size_bytes / 2**20))}M"


def _render(parts: Iterable[RenderableType]) -> str:
    return rendered(new_console(wide_in_a_pipe=True), parts, whole_sentences=True)
