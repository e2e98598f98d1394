"""Fit the whole view into the terminal. Every section keeps some lines, and scrolls within them."""

import re
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from garrison.base.text import printable
from garrison.terminal import marks, words
from garrison.terminal.printing import plain
from garrison.terminal.top.columns import fit
from garrison.terminal.top.load_panel import LoadPanel
from garrison.terminal.top.rows import Row, Section, host_of
from garrison.terminal.top.sections import orphans_on
from garrison.world.model import World
from garrison.world.terms import Severity

# For the mark of the selection.
MARGIN = 2
_DETAIL_MARK = "▌ "
_MOST_NOTE_LINES = 5
_FRAME_LINES = 2
_FOCUS = 8
_WIDTH_FOR_SHORT_DETAILS = 120
_HEIGHT_FOR_A_BOX, _HEIGHT_FOR_LOAD = 32, 16


class Frame:
    """Remembers how far each section is scrolled."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._scrolled: dict[str, int] = {}

    def lines(
        self, world: World, sections: Sequence[Section], selected: Row | None, note: Text | None, size: tuple[int, int]
    ) -> list[Text]:
        width, height = size
        foot = [*self._detail(selected, note, width, height), _keys(world, selected, width)]
        room, wanted = height - 1 - len(foot), sum(1 + len(section.rows) for section in sections)
        panel = LoadPanel(self._console, world, host_of(selected))
        load = _load(panel, width, height, room - wanted)
        room -= len(load)
        if room < 2 * len(sections):
            sections = _most_needed(sections, selected, max(1, room // 2))
        airy = room - wanted > len(sections) or height >= _HEIGHT_FOR_A_BOX
        body = []
        # A fleet has so many rows that the section in use needs the lines more than a still layout does.
        weights = [s.weight * (_FOCUS if world.hosts and selected in s.rows else 1) for s in sections]
        for section, count in zip(sections, _shares(sections, weights, room - len(sections) * (1 + airy)), strict=True):
            body += [*[Text()] * airy, *self._section(section, count, selected, width)]
        body += [Text()] * (room - len(body))
        return [fit(line, width) for line in (_head(world, width), *body, *load, *foot)][:height]

    def behind_a_dialog(self, lines: Sequence[Text]) -> list[Text]:
        """Dimmed, and without keys that do not apply now."""
        return [Text(line.plain, "dim") for line in lines[:-1] if not line.plain.startswith(_DETAIL_MARK)]

    def _section(self, section: Section, count: int, selected: Row | None, width: int) -> Iterator[Text]:
        # With the selection elsewhere it shows its top, which is the most urgent.
        first, total = 0, len(section.rows)
        if selected and selected in section.rows:
            index = section.rows.index(selected)
            first = max(index - count + 1, min(self._scrolled.get(section.title, 0), index, total - count))
        self._scrolled[section.title] = first
        yield _title(section, first, total - first - count, width)
        for row in section.rows[first : first + count]:
            if row is selected:
                yield Text(fit(Text(f"» {row.line().plain}"), width).plain, "bold reverse")
            else:
                yield Text.assemble(" " * MARGIN, row.line())

    def _detail(self, selected: Row | None, note: Text | None, width: int, height: int) -> list[Text]:
        """As high for one row as for the next, so that moving the selection moves nothing else."""
        count = 3 if width < _WIDTH_FOR_SHORT_DETAILS and height >= _HEIGHT_FOR_LOAD else 2
        if note:
            lines = list(note.wrap(self._console, width - MARGIN))[:_MOST_NOTE_LINES]
        else:
            about, more = selected.detail if selected else ("No row is selected.", "An arrow key selects one.")
            lines = list(plain(about).wrap(self._console, width - MARGIN))[: count - bool(more)]
            rest = plain(more, "dim")
            lines += list(rest.wrap(self._console, width - MARGIN)) if count - len(lines) > 1 else [rest]
            del lines[count:]
        return [Text.assemble((_DETAIL_MARK, "cyan"), line) for line in (*lines, *[Text()] * (count - len(lines)))]


def keys_line(keys: Sequence[tuple[str, str]]) -> Text:
    return Text("  ").join(Text.assemble((key, "bold cyan"), f" {does}") for key, does in keys)


def _head(world: World, width: int) -> Text:
    head = Text.assemble((" Garrison demo " if world.demo else " Garrison ", "bold reverse"), " ")
    if since := marks.stale_since(world):
        head.append(f" STALE {words.age(since, world.now)} ", "bold reverse yellow").append(" ")
    if unseen := marks.in_fog(world):
        head.append(f" FOG {len(unseen)}/{len(world.hosts)} ", "bold reverse yellow").append(" ")
    worst = next((s for s in Severity if s is not Severity.NOTICE and any(a.severity is s for a in world.alerts)), None)
    head.append(world.headline, f"bold {marks.SEVERITIES[worst]}" if worst else "bold")
    right = f"{world.now.astimezone():%H:%M:%S} "
    # What was silenced matters most, since nothing else shows it.
    for aside in reversed(list(marks.asides(world))):
        if head.cell_len + len(longer := f"{aside} · {right}") + 2 <= width:
            right = longer
    return head.append(right.rjust(width - head.cell_len), "dim") if head.cell_len + len(right) < width else head


def _load(panel: LoadPanel, width: int, height: int, spare: int) -> list[Text]:
    if height < _HEIGHT_FOR_LOAD:
        return []
    count = panel.height(compact=False) + _FRAME_LINES
    if count <= spare or (height >= _HEIGHT_FOR_A_BOX and count <= height // 4):
        return _exactly(count, panel.lines(width, compact=False))
    lines = [Text.assemble(" " * MARGIN, line) for line in panel.lines(width - MARGIN, compact=True)]
    count = min(panel.height(compact=True), max(3, height // 6))
    heading = Section("Load", plain(" " * len("Load ↓9") + panel.caption()), ())
    return [_title(heading, 0, len(lines) - count, width), *_exactly(count, lines)]


def _exactly(count: int, lines: Sequence[Text]) -> list[Text]:
    return [*lines, *[Text()] * count][:count]


def _title(section: Section, above: int, below: int, width: int) -> Text:
    """The section's name, how many rows are out of sight, and its columns' titles."""
    hidden = "".join(f"{sign}{count}" for sign, count in (("↑", above), ("↓", below)) if count > 0)
    name = Text.assemble((f" {section.title} ", "bold cyan"), (hidden, "cyan"))
    rest = (" " * MARGIN + section.heads.plain).ljust(width)[name.cell_len : width]
    # A title that a long count runs into goes whole.
    rest = re.sub(r"^\S+", lambda word: " " * len(word[0]), rest)
    return Text.assemble(name, (rest, "dim"), style="underline")


def _keys(world: World, selected: Row | None, width: int) -> Text:
    keys = [("↑↓", "select")]
    if selected and (selected.orphan or selected.sessions):
        keys.append(("enter", "inspect" if selected.orphan else "jump"))
    if selected and selected.unfolds:
        keys.append(("enter", "read all"))
    if selected and selected.alerts:
        keys.append(("s", "snooze"))
    if len(orphans_on(world, host := host_of(selected))) > 1:
        keys.append(("a", printable(f"all orphans{words.on(host)}")))
    keys += [("tab", "section"), ("$", "usage"), ("?", "keys"), ("q", "quit")]
    while keys_line(keys).cell_len >= width and len(keys) > 2:
        del keys[-3]
    return Text.assemble(" ", keys_line(keys))


def _most_needed(sections: Sequence[Section], selected: Row | None, count: int) -> list[Section]:
    kept = sorted(sections, key=lambda section: selected not in section.rows)[:count]
    return [section for section in sections if section in kept]


def _shares(sections: Sequence[Section], weights: Sequence[int], lines: int) -> list[int]:
    """One line each, then the rest by weight."""
    shares = [1] * len(sections)
    for _ in range(lines - len(sections)):
        if hungry := [index for index, section in enumerate(sections) if shares[index] < len(section.rows)]:
            shares[min(hungry, key=lambda index: shares[index] / weights[index])] += 1
    return shares
