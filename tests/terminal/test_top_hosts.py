"""Remote hosts in `top`: as it draws them, and in a real tmux."""

import re
import sys
from dataclasses import replace

import pytest
from rich.cells import cell_len

from garrison.base.errors import UserError
from garrison.monitor.demo.cleanup import DemoCleanup
from garrison.terminal.top.app import Top
from garrison.terminal.top.sections import sections
from garrison.world.cleanup import Stopped, StopReport
from garrison.world.observations import SensorRead
from garrison.world.state import State
from garrison.world.terms import Health, Mode
from tests.support.fleets import LOCAL, fleet, heard, lost
from tests.support.running import TOOLS
from tests.support.tmux import Tmux
from tests.terminal.test_top_frame import View

VITE = next(process for process in LOCAL.processes if process.orphaned_at)


def fifty():
    return fleet(*((lost if n == 37 else heard)(f"build-server-{n:02}") for n in range(50)))


def select(view, world, key):
    view.of(world)
    view.cursor.move(-10_000)
    while view.cursor.row.key != key:
        view.cursor.move(1)
    return view.of(world)


@pytest.mark.parametrize("size", [(1, 1), (20, 5), (40, 12), (60, 16), (80, 24), (140, 40)])
def test_every_section_fills_the_terminal_exactly(size):
    view, world = View(size), fleet(heard("建築-server-in-the-cellar"), lost("[red]\x1b[2J", problem="\x07 " * 200))
    for _ in range(7):
        lines = view.of(world)
        assert [cell_len(line) for line in lines] == [size[0]] * size[1]
        assert "".join(lines).isprintable()
        view.cursor.leap(1)


def test_fifty_hosts_fit_80x24_with_the_lost_one_in_sight():
    lines = View().of(fifty())
    titles = [line.split()[0] for line in lines[1:-1] if line[0] == " " and line[1] != " "]
    assert titles == ["Alerts", "Sessions", "Hosts", "Orphans", "Connectors", "Work", "Quota", "Load"]
    assert "FOG 1/50" in lines[0]
    assert ["build…ver-37", "~", "lost", "streaming", "4m", "?", "?", "?", "?"] in [line.split() for line in lines]


def test_equal_things_on_two_hosts_are_two_rows():
    blind = State(sensors={("codex", "/x"): SensorRead("codex", "/x", Health.DEGRADED, None, "It cannot be read.")})
    world = fleet(heard("a"), heard("b"), heard("c", blind), heard("d", blind))
    rows = [row for section in sections(world, 120) for row in section.rows]
    assert len({row.key for row in rows}) == len(rows)
    for row in rows:
        assert row.host == "local" or re.search(rf"\b{row.host}\b", row.line().plain)


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
def test_the_load_is_that_of_the_selected_row_s_host_and_keeps_its_place(size):
    view, world = View(size), fleet(heard("build", mode=Mode.BATCH), heard("bare", State()), lost("gpu"))
    panels = {}
    for name in ("local", "build", "bare", "gpu"):
        lines = select(view, world, f"host {name}")
        start = next(number for number, line in enumerate(lines) if " Load" in line)
        panels[name] = start, " ".join(line for line in lines[start:] if not line.startswith("▌"))
    assert len({start for start, _ in panels.values()}) == 1
    assert re.search(r"local .*Demo CPU", panels["local"][1])
    assert re.search(r"build \(batch, heard 2s ago\).*Far CPU", panels["build"][1])
    assert re.search(r"gpu \(streaming\).*fog: lost, last heard 4m ago", panels["gpu"][1])
    assert "%" not in panels["bare"][1] + panels["gpu"][1]


def test_our_home_never_shortens_a_remote_path(monkeypatch):
    monkeypatch.setenv("HOME", "/home/dev")
    rows = [row for section in sections(fleet(heard("build")), 120) for row in section.rows]
    assert {row.host for row in rows if "~/" in row.detail[0]} == {"local"}
    assert {row.host for row in rows if "/home/dev/" in row.detail[0]} == {"build"}


class Witness(DemoCleanup):
    """Writes down what each host is asked to do."""

    def __init__(self, world, host, log):
        super().__init__(replace(world, processes=tuple(p for p in world.processes if p.host == host)))
        self._host, self._log = host, log

    def inspect(self, pids, allow_ports=()):
        self._note("inspect", *pids)
        return super().inspect(pids, VITE.ports)

    def stop(self, token):
        self._note("stop")
        return StopReport(stopped=(Stopped(pid=VITE.pid, program="vite"),))

    def keep(self, pid):
        self._note("keep", pid)

    def _note(self, *words):
        with open(self._log, "a") as log:
            print(self._host, *words, file=log)


class StillFleet:
    def __init__(self, log):
        self._world, self._log = fleet(heard("build"), heard("cut"), lost("gpu", advice="Wait. " * 40 + "Done.")), log

    def poll(self):
        return False

    def world(self):
        return self._world

    def cleanup(self):
        return Witness(self._world, "local", self._log)

    def cleanup_on(self, host):
        if host == "cut":
            raise UserError("The link to cut is down.", hint="Try again later.")
        return Witness(self._world, host, self._log)


def test_each_orphan_is_cleaned_up_on_its_own_host(home):
    log = home / "asked"
    with Tmux(home.parent / "a") as tmux:
        pane = tmux.open("env", f"PYTHONPATH={TOOLS.parent}", sys.executable, "-m", __name__, log)
        tmux.wait_for(pane, "FOG 1/3", "q quit")
        tmux.press(pane, "Tab", "Tab", "Enter")
        tmux.wait_for(pane, "» gpu", "fog: lost, last heard 4m ago", "Done.")
        tmux.press(pane, "a")
        tmux.wait_for(pane, "There are no orphans on gpu.")

        tmux.press(pane, "Tab", "Down", "a")
        tmux.wait_for(pane, "Orphan on build", "Stop this process on build?")
        tmux.press(pane, "y")
        tmux.wait_for(pane, "1 stopped")
        tmux.press(pane, "Escape")
        tmux.wait_for(pane, "q quit")
        tmux.press(pane, "Enter")
        tmux.wait_for(pane, "K keep it")
        tmux.press(pane, "K")
        tmux.wait_for(pane, f"`garrison orphans --host build keep --undo {VITE.pid}`")

        tmux.press(pane, "Down", "Enter")
        tmux.wait_for(pane, "Orphan on cut", "The link to cut is down.")
        tmux.press(pane, "Escape")
        tmux.wait_for(pane, "q quit")
        tmux.press(pane, "Up", "Up", "a")
        tmux.wait_for(pane, "Stop this process?")
    pid = VITE.pid
    asked = [f"build inspect {pid}", "build stop", f"build inspect {pid}", f"build keep {pid}", f"local inspect {pid}"]
    assert log.read_text().splitlines() == asked


if __name__ == "__main__":
    Top(StillFleet(sys.argv[1])).show()
