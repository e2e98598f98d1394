"""What `top` draws, and what its selection holds on to."""

import io
from dataclasses import replace

import pytest
from rich.cells import cell_len
from rich.console import Console

from garrison.monitor.demo.player import world_at
from garrison.monitor.demo.story import BUSIEST_S
from garrison.terminal.top import pace
from garrison.terminal.top.cursor import Cursor
from garrison.terminal.top.frame import MARGIN, Frame
from garrison.terminal.top.sections import sections
from garrison.world.terms import Health
from tests.support.worlds import T0, minutes

BUSY = world_at(BUSIEST_S, T0)
OUTAGE = world_at(66, T0)


class View:
    def __init__(self, size=(80, 24)):
        self.size, self.cursor, self._frame = size, Cursor(), Frame(Console(file=io.StringIO()))

    def of(self, world):
        parts = sections(world, self.size[0] - MARGIN - 1)
        self.cursor.follow(parts)
        return [line.plain for line in self._frame.lines(world, parts, self.cursor.row, None, self.size)]


def crowd(count):
    roots = [replace(OUTAGE.sessions[0], id=f"id{n}", name=f"名前{n}" if n % 2 else f"Name{n}") for n in range(count)]
    orphan = next(process for process in OUTAGE.processes if process.orphaned_at)
    return replace(
        OUTAGE,
        sessions=tuple(roots),
        alerts=tuple(replace(BUSY.alerts[0], id=f"a{n}") for n in range(count)),
        processes=tuple(replace(orphan, id=f"p{n}") for n in range(count)),
    )


@pytest.mark.parametrize("size", [(1, 1), (20, 5), (40, 12), (60, 16), (80, 24), (107, 32), (123, 40), (250, 70)])
def test_every_moment_fills_the_terminal_exactly(size):
    for world in (crowd(60), replace(BUSY, sessions=(), alerts=()), *(world_at(s, T0) for s in (20, 66, 98, 116))):
        lines = View(size).of(world)
        assert [cell_len(line) for line in lines] == [size[0]] * size[1]
        assert "q quit" in lines[-1] or size[1] < 12


def test_in_a_crowd_every_section_keeps_its_place_and_every_row_can_be_reached():
    view, world, seen = View(), crowd(25), set()
    for _ in range(3 * 25 + 3):
        lines = view.of(world)
        titles = [line.split()[0] for line in lines[1:-1] if line[0] == " " and line[1] != " "]
        assert titles == ["Alerts", "Sessions", "Orphans", "Connectors", "Work", "Quota", "Load"]
        assert sum(line.startswith("»") for line in lines) == 1
        seen.add(view.cursor.row.key)
        view.cursor.move(1)
    assert len(seen) == 3 * 25 + 3


def test_bars_line_up_whatever_the_names():
    lines = View((80, 60)).of(replace(BUSY, sessions=(*BUSY.sessions, *crowd(4).sessions)))
    starts = [cell_len(line[: line.index("■")]) for line in lines if "■" in line and "% used" not in line]
    assert len(starts) >= 15
    assert len(set(starts)) == 1


def test_only_a_context_that_has_reached_its_goal_fills_the_bar():
    def bar(tokens):
        session = replace(BUSY.sessions[0], context_tokens=tokens, context_goal=1000)
        return "".join(View().of(replace(BUSY, sessions=(session,), quotas=()))).count("■")

    assert [bar(tokens) for tokens in (None, 0, 1, 500, 999, 1000, 5000)] == [0, 0, 1, 4, 7, 8, 8]


def test_the_selection_follows_its_session_and_never_passes_to_another():
    view, world = View(), replace(crowd(5), alerts=())
    view.of(world)
    view.cursor.move(1)
    view.of(replace(world, sessions=world.sessions[::-1], alerts=BUSY.alerts))
    assert view.cursor.row.sessions == ("id1",)

    view.of(world)
    lines = view.of(replace(world, sessions=(world.sessions[0], *world.sessions[2:])))
    assert view.cursor.row is None
    assert "No row is selected" in "".join(lines)
    view.cursor.move(1)
    assert view.cursor.row.sessions == ("id2",)


def test_outside_text_stays_text():
    session = replace(BUSY.sessions[0], worktree="/a/[red]\x1b[2J\n", model="\u202e", branch="\x07")
    screen = "".join(View((200, 24)).of(replace(BUSY, sessions=(session,), alerts=())))
    assert screen.isprintable()
    assert r"[red]\x1b[2J\n" in screen


def test_old_readings_and_a_degraded_sensor_are_said_even_with_no_session():
    sensor = replace(BUSY.sensors[0], health=Health.DEGRADED, problem="It cannot be read.", read_at=T0)
    lines = View().of(replace(BUSY, now=minutes(3), read_at=None, sessions=(), alerts=(), sensors=(sensor,)))
    assert "STALE 3m" in lines[0]
    assert any("Degraded" in line and "It cannot be read." in line for line in lines)


def test_the_pace_is_the_average_of_the_last_five_starts(home):
    file = home / "state/times"
    assert pace.expected_s(file) is None
    for seconds in (60, 1, 2, 3, 4, 5):
        pace.record(file, seconds)
    assert pace.expected_s(file) == 3
    assert [path.name for path in file.parent.iterdir()] == ["times"]
    assert pace.progress(1, 2) == pace.progress(2, 4) < pace.progress(2, 2) < pace.progress(200, 2) < 1


@pytest.mark.parametrize("damage", [b"", b"\xff\x00\x01", b"nan inf -1 0 1e99", b'{"a": [1]}', b"9" * 100_000])
def test_a_damaged_file_of_start_times_is_started_afresh(home, damage):
    (home / "times").write_bytes(damage)
    assert pace.expected_s(home / "times") is None
    pace.record(home / "times", 2)
    assert pace.expected_s(home / "times") == 2


def test_a_folder_in_place_of_the_start_times_is_harmless(home):
    (home / "times").mkdir()
    pace.record(home / "times", 2)
    assert pace.expected_s(home / "times") is None
    assert [path.name for path in home.iterdir()] == ["times"]
