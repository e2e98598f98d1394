"""The machine's load as a box, whose every line is exactly as wide as was asked.

A row is a label, a sparkline, a percentage, a figure and a description. The description takes what room is left, and
as the box narrows it moves down a list of ever sparer layouts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.measure import Measurement
from rich.text import Text

from garrison.base.text import counted, printable
from garrison.terminal.words import steady
from garrison.world.load import SAMPLES, Cpu, Gpu, History, Load, Pool

UNKNOWN = "unknown"
WIDEST_BOX = 100
_HIGH_PERCENT, _FULL_PERCENT = 70, 90
_WARM_C, _HOT_C = 80, 95
_LEAST_DESCRIPTION = 5
_LEAST_BEFORE_ASIDE = 16
_LEAST_FRAMED_NOTE = 36


class _Glyphs(NamedTuple):
    bars: str
    gap: str
    corners: str
    across: str
    down: str
    degrees: str
    more: str


_UNICODE = _Glyphs("▁▂▃▄▅▆▇█", "·", "╭╮╰╯", "─", "│", "°C", "…")
_ASCII = _Glyphs("_,-~=+*#", ".", "++++", "-", "|", "C", "~")


class _Layout(NamedTuple):
    framed: bool = True
    # Unknown is a question mark, and the columns are one space apart.
    terse: bool = True
    samples: int = SAMPLES
    figures: bool = True
    # The room that it must leave for the descriptions.
    spare: int = 0


_LAYOUTS = (
    _Layout(terse=False, spare=20),
    _Layout(),
    _Layout(framed=False),
    _Layout(framed=False, samples=5),
    _Layout(framed=False, figures=False),
    _Layout(framed=False, figures=False, samples=5),
    _Layout(framed=False, figures=False, samples=0),
)


class _Row(NamedTuple):
    label: str
    history: History
    percent: Text
    figure: Text
    description: str = ""
    # After the description, each whole or not at all.
    asides: tuple[str, ...] = ()


def load_box(load: Load | None, width: int, *, compact: bool = False, title: str | None = None) -> RenderableType:
    """If compact, it has no frame and one line for each device. A title that has no frame gets a line of its own."""
    return _Box(load, max(1, width), compact, title)


def note_box(
    notes: Sequence[Text], width: int, *, compact: bool = False, title: str | None = None, most_lines: int | None = None
) -> RenderableType:
    """The same box, with sentences in place of figures."""
    return _NoteBox(notes, max(1, width), compact, title, most_lines)


def row_count(load: Load | None, *, compact: bool) -> int:
    """Of the lines of its box, less the frame and the title."""
    pools = 0 if compact or not load else sum(bool(gpu.vram) + bool(gpu.gtt) for gpu in load.gpus)
    return len(("CPU", "RAM")) + (len(load.gpus) if load else 0) + pools


def percentage(percent: float | None, sign: str = "", *, unknown: str = "?") -> Text:
    if percent is None:
        return Text(unknown, "dim")
    return Text(f"{sign}{percent:.0f}%", "bold" if percent < _HIGH_PERCENT else f"bold {_colour(percent)}")


def size(count: int) -> str:
    """In powers of 1024, and at most five characters."""
    amount = float(count)
    for unit in "BKMGTP":
        if amount < 999.5:
            return f"{amount:.1f}{unit}" if amount < 99.95 and unit in "GTP" else f"{amount:.0f}{unit}"
        amount /= 1024
    return f"{amount:.0f}E"


@dataclass(frozen=True)
class _Box:
    load: Load | None
    width: int
    compact: bool
    title: str | None

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        return Measurement(1, self.width)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width, glyphs = min(self.width, options.max_width), _glyphs(options)
        for layout in _LAYOUTS:
            rows = list(_Rows(glyphs, layout.terse, self.compact).of(self.load))
            framed, gap = layout.framed and not self.compact, " " if layout.terse else "  "
            inside, lines = width - 4 * framed, _aligned(rows, layout, glyphs, gap)
            if lines[0].cell_len + layout.spare <= inside:
                break
        room = inside - lines[0].cell_len - len(gap)
        for line, row in zip(lines, rows, strict=True):
            if room >= _LEAST_DESCRIPTION:
                line.append(gap).append_text(_described(row, room, glyphs))
        yield from _drawn(lines, self.title, console, options.update(width=width), framed=framed)


@dataclass(frozen=True)
class _NoteBox:
    notes: Sequence[Text]
    width: int
    compact: bool
    title: str | None
    most_lines: int | None

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width, glyphs = min(self.width, options.max_width), _glyphs(options)
        framed = width >= _LEAST_FRAMED_NOTE and not self.compact
        notes = (Text(_showable(note.plain, glyphs), note.style) for note in self.notes)
        lines = [line for note in notes for line in note.wrap(console, width - 4 * framed)][: self.most_lines]
        yield from _drawn(lines, self.title, console, options.update(width=width), framed=framed)


@dataclass(frozen=True)
class _Rows:
    glyphs: _Glyphs
    terse: bool
    compact: bool

    def of(self, load: Load | None) -> Iterator[_Row]:
        cpu, ram = (load.cpu, load.ram) if load else (Cpu(), Pool())
        yield _Row("CPU", cpu.history, self._percent(cpu.percent), self._heat(cpu.temperature_c), _processor(cpu))
        yield self._pool("RAM", ram)._replace(description=_modules(load) if load else "")
        gpus = load.gpus if load else ()
        for number, gpu in enumerate(gpus):
            yield from self._gpu(f"GPU{number}" if len(gpus) > 1 else "GPU", gpu)

    def _gpu(self, label: str, gpu: Gpu) -> Iterator[_Row]:
        percent = self._percent(gpu.percent, "~" if gpu.percent_estimated else "")
        unasked = "asleep" if gpu.asleep else "resting" if gpu.resting else None
        figure = Text(unasked, "dim") if unasked else self._heat(gpu.temperature_c)
        pools = {name: pool for name, pool in (("VRAM", gpu.vram), ("GTT", gpu.gtt)) if pool}
        folded = pools if self.compact and not unasked else {}
        asides = tuple(f"{name} {self._amount(pool).plain}" for name, pool in folded.items())
        yield _Row(label, gpu.history, percent, figure, gpu.name or f"name {UNKNOWN}", asides)
        if not self.compact:
            yield from (self._pool(f" {name}", pool) for name, pool in pools.items())

    def _pool(self, label: str, pool: Pool) -> _Row:
        return _Row(label, pool.history, self._percent(pool.percent), self._amount(pool))

    def _percent(self, percent: float | None, sign: str = "") -> Text:
        return percentage(percent, sign, unknown="?" if self.terse else UNKNOWN)

    def _heat(self, celsius: float | None) -> Text:
        if celsius is None:
            return Text(f"?{self.glyphs.degrees}" if self.terse else f"temp {UNKNOWN}", "dim")
        style = "red" if celsius >= _HOT_C else "yellow" if celsius >= _WARM_C else ""
        return Text(f"{round(celsius)}{self.glyphs.degrees}", style)

    def _amount(self, pool: Pool) -> Text:
        if pool.used_bytes is None and pool.total_bytes is None:
            return Text("?" if self.terse else f"size {UNKNOWN}", "dim")
        return Text("/".join("?" if count is None else size(count) for count in (pool.used_bytes, pool.total_bytes)))


def _processor(cpu: Cpu) -> str:
    if cpu.cores and cpu.threads and cpu.cores != cpu.threads:
        count = f"{cpu.cores}c/{cpu.threads}t"
    elif cpu.cores:
        count = counted(cpu.cores, "core")
    else:
        count = counted(cpu.threads, "thread") if cpu.threads else f"cores {UNKNOWN}"
    if cpu.limit_cores:
        count += f" (limit {cpu.limit_cores:g})"
    return f"{count}, {cpu.name}" if cpu.name else count


def _modules(load: Load) -> str:
    if load.ram_limited:
        return "container limit"
    return load.ram_geometry or (size(load.ram.total_bytes) if load.ram.total_bytes else "")


def _colour(percent: float) -> str:
    return "red" if percent >= _FULL_PERCENT else "yellow" if percent >= _HIGH_PERCENT else "green"


def _sparkline(history: History, samples: int, glyphs: _Glyphs) -> Text:
    """On a fixed scale of 0 to 100, so that an idle machine looks idle."""
    line = Text()
    for sample in (*[None] * samples, *history)[-samples:]:
        if sample is None:
            line.append(glyphs.gap, "dim")
        else:
            level = int(sample / 100 * len(glyphs.bars))
            line.append(glyphs.bars[max(0, min(level, len(glyphs.bars) - 1))], _colour(sample))
    return line


def _aligned(rows: list[_Row], layout: _Layout, glyphs: _Glyphs, gap: str) -> list[Text]:
    """All but the descriptions. The least widths keep the columns still while the numbers change."""
    columns = [_column([Text(row.label, "dim" if row.label[0] == " " else "bold") for row in rows])]
    if layout.samples:
        columns.append([_sparkline(row.history, layout.samples, glyphs) for row in rows])
    columns.append(_column([row.percent for row in rows], len("100%"), right=True))
    if layout.figures:
        columns.append(_column([row.figure for row in rows], len("10.0G/10.0G")))
    return [Text(gap).join(cells) for cells in zip(*columns, strict=True)]


def _column(cells: list[Text], least: int = 0, *, right: bool = False) -> list[Text]:
    width = max(least, *(cell.cell_len for cell in cells))
    padded = ((cell, " " * (width - cell.cell_len)) for cell in cells)
    return [Text.assemble(space, cell) if right else Text.assemble(cell, space) for cell, space in padded]


def _described(row: _Row, room: int, glyphs: _Glyphs) -> Text:
    text = Text(_showable(row.description, glyphs))
    tail = ""
    for aside in row.asides:
        # Only the first is worth cutting the description for.
        kept = text.cell_len if tail else min(text.cell_len, _LEAST_BEFORE_ASIDE)
        if kept + len(f"{tail}, {aside}") > room:
            break
        tail += f", {aside}"
    if text.cell_len + len(tail) > room:
        text.truncate(room - len(tail) - 1, overflow="crop")
        text.append(glyphs.more)
    return text.append(tail)


def _glyphs(options: ConsoleOptions) -> _Glyphs:
    return _ASCII if options.ascii_only else _UNICODE


def _showable(text: str, glyphs: _Glyphs) -> str:
    safe = steady(printable(text))
    return safe.encode("ascii", "backslashreplace").decode() if glyphs is _ASCII else safe


def _drawn(
    lines: list[Text], title: str | None, console: Console, options: ConsoleOptions, *, framed: bool
) -> RenderResult:
    width, glyphs = options.max_width, _glyphs(options)
    heading = Text(_showable(title or "Load", glyphs), "bold")
    # Wrapped and never cut, since its end says how old the figures are.
    in_frame = framed and heading.cell_len + len("+-  +") <= width
    above = list(heading.wrap(console, width)) if title and not in_frame else []
    for line in lines:
        line.truncate(width - 4 * framed, overflow="crop", pad=True)
    for line in (*above, *(_framed(lines, heading.plain * in_frame, width, glyphs) if framed else lines)):
        yield from console.render(line, options.update(justify="left", no_wrap=True, overflow="crop"))


def _framed(lines: list[Text], heading: str, width: int, glyphs: _Glyphs) -> Iterator[Text]:
    top_left, top_right, bottom_left, bottom_right = tuple(glyphs.corners)
    title = heading and f" {heading} "
    rule = glyphs.across * (width - cell_len(title) - 3)
    yield Text.assemble((top_left + glyphs.across, "dim"), (title, "bold"), (rule + top_right, "dim"))
    for line in lines:
        yield Text.assemble((glyphs.down, "dim"), " ", line, " ", (glyphs.down, "dim"))
    yield Text(bottom_left + glyphs.across * (width - 2) + bottom_right, "dim")
