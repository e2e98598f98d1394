"""Remote hosts in `status`, its line, and `load`."""

import io
import re
import subprocess
import sys
from dataclasses import replace

import pytest
from rich.cells import cell_len
from rich.console import Console

from garrison.monitor.demo.player import world_at
from garrison.monitor.gauge import Gauge
from garrison.terminal import gauges
from garrison.terminal.host_load import host_box
from garrison.terminal.line import status_line
from garrison.terminal.status import render
from garrison.world.observations import SensorRead
from garrison.world.state import State
from garrison.world.terms import Health, Link, Mode
from tests.support.fleets import LOCAL, NOW, fleet, heard, lost
from tests.support.worlds import T0, minutes

CALM = replace(world_at(116, T0), now=NOW, read_at=None, sensors=(), quotas=())
BLIND = State(sensors={("codex", "/x"): SensorRead("codex", "/x", Health.DEGRADED, None, "It cannot be read.", 2)})
STEERING = "[red]\x1b[2J\u202e"


def gauge(world):
    return Gauge(world.load, [session for session in world.sessions if session.parent_id is None], world.hosts)


def drawn(renderable, width, height=24, encoding="utf-8"):
    file = io.TextIOWrapper(io.BytesIO(), encoding)
    Console(file=file, width=width, height=height).print(renderable)
    return file.buffer.getvalue().decode().splitlines()


def test_status_has_a_line_for_each_host_and_says_what_is_wrong_with_it():
    world = fleet(
        heard("build", notes=("Its clock is 40s ahead.",)),
        lost("gpu"),
        heard("nightly", BLIND, mode=Mode.BATCH, read_at=minutes(0)),
        heard("new", State(), link=Link.CONNECTING, read_at=None),
    )
    assert render(world).partition("\nHosts\n")[2].splitlines() == [
        "build    streaming  heard 2s ago",
        "  Its clock is 40s ahead.",
        "  claude 5h  ■■■■■■■···   72% used  resets in 2h09m  as of 6s ago",
        "  claude 7d  ■■■·······   34% used  resets in 3d06h  as of 6s ago",
        "gpu      streaming  fog: lost, last heard 4m ago",
        "  The connection was refused.",
        "  Try `ssh gpu`.",
        "  Trying again in 8s.",
        "nightly  batch      heard 1m ago",
        "  codex is degraded: It cannot be read.",
        "  codex: 2 damaged line(s) in /x",
        "new      streaming  fog: connecting, never heard",
    ]


def test_status_tells_sessions_of_one_name_apart():
    rows = re.findall(r"^Garabert +(\S+) +claude +(\w+)", render(fleet(heard("build"), lost("gpu"))), re.MULTILINE)
    assert sorted(rows) == [("build", "working"), ("gpu", "unknown"), ("local", "working")]


def test_status_claims_no_calm_while_a_host_is_lost():
    first = render(fleet(lost("gpu", state=State()), local=replace(CALM, sessions=()))).splitlines()[0]
    assert re.match(r"1 host lost  \(weather: \w+, fog on 1 host", first)


def test_our_home_never_shortens_a_remote_path(monkeypatch):
    monkeypatch.setenv("HOME", "/home/dev")
    part = heard("build")
    quotas = (replace(LOCAL.quotas[0], home="/home/dev/.other"),)
    text = render(fleet(replace(part, hosts=(replace(part.hosts[0], quotas=quotas),))))
    assert (text.count("(~/shop-search)"), text.count("(/home/dev/shop-search)")) == (1, 1)
    assert "claude (/home/dev/.other) 5h" in text


def test_what_a_host_says_stays_text(capsys):
    world = fleet(lost(STEERING, problem=STEERING, advice=STEERING, notes=(STEERING,)))
    gauges.show([gauge(world)], compact=False, in_place=False)
    for text in (render(world), capsys.readouterr().out):
        assert text.replace("\n", "").isprintable()
        assert r"[red]\x1b[2J\u202e" in text


def test_one_machine_s_status_imports_nothing_for_hosts():
    script = "import sys, garrison.terminal.status, garrison.terminal.line; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in modules if name.startswith("garrison") and "host" in name] == []


@pytest.mark.parametrize(
    ("parts", "line"),
    [
        ([heard("a", State())], "1 idle"),
        ([heard("a", State(), mode=Mode.BATCH, read_at=minutes(0))], "1 idle"),
        ([heard("a", State(), read_at=minutes(0))], "? a stale 1m | 1 idle"),
        ([lost("a", state=State())], "? a lost 4m | 1 idle, 1 host lost"),
        ([heard("a", State(), link=Link.CONNECTING, read_at=None)], "? a connecting | 1 idle, 1 host connecting"),
        ([lost("a", state=State()), lost("b", state=State())], "? 2 hosts in fog | 1 idle, 2 hosts lost"),
        ([lost("#(x)$`%", state=State())], "? __x____ lost 4m | 1 idle, 1 host lost"),
        ([heard("a", BLIND)], "? codex on a degraded | 1 idle"),
        ([heard("a")], "! 2 need you, 6 working, 2 idle | postgres on a down 2s"),
    ],
)
def test_the_line_is_in_doubt_while_any_host_is(parts, line):
    assert status_line(fleet(*parts, local=CALM)) == line


def test_load_has_a_box_for_each_host_with_its_own_sessions(capsys):
    world = fleet(heard("build"), heard("idle", State(), mode=Mode.BATCH), lost("gpu"))
    gauges.show([gauge(world)], compact=False, in_place=False)
    local, build, idle, gpu = capsys.readouterr().out.split("\n\n")
    assert [box.splitlines()[0].strip("╭─╮ ") for box in (local, build, idle, gpu)] == [
        "local",
        "build (streaming, heard 2s ago)",
        "idle (batch, heard 2s ago)",
        "gpu (streaming)",
    ]
    assert ["Demo CPU" in local, "Far CPU" in build, "No agent is running." in idle] == [True] * 3
    assert [box.count("Garabert") for box in (local, build, idle, gpu)] == [1, 1, 0, 0]
    assert "fog: lost, last heard 4m ago" in gpu
    assert not re.search("%|CPU|No agent", gpu)


def test_compact_load_has_a_heading_for_each_host(capsys):
    world = fleet(heard("build"), lost("gpu"))
    gauges.show([Gauge(world.load, None, world.hosts)], compact=True, in_place=False)
    starts = " ".join(line.split()[0] for line in capsys.readouterr().out.splitlines())
    assert starts == "local CPU RAM GPU build CPU RAM GPU gpu ~ The Try Trying"


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
@pytest.mark.parametrize("width", [12, 30, 36, 45, 80])
def test_a_host_s_box_fits_and_keeps_its_mode_and_age(width, encoding):
    for part, age in ((heard("建築-server-in-the-cellar"), "2s"), (lost("建築-server-in-the-cellar"), "4m")):
        lines = drawn(host_box(part.hosts[0], NOW, width), width, encoding=encoding)
        assert max(map(cell_len, lines)) <= width
        assert {"streaming", age} <= set(re.findall(r"\w+", " ".join(lines)))


def test_a_watch_counts_the_hosts_that_it_has_no_room_for():
    world = fleet(*(heard(f"h{n}") for n in range(9)), lost("gpu"))
    lines = drawn(gauges._Screenful(Gauge(world.load, None, world.hosts), compact=True), 80)
    assert [line.split()[0] for line in lines if "streaming" in line] == ["h0", "h1", "h2", "h3"]
    assert lines[-1].startswith("6 more hosts, 1 in fog")
    assert len(lines) <= 24
