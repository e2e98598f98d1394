import io
import re
import unicodedata
from dataclasses import replace

import pytest
from rich.console import Console

from garrison.terminal.load import load_box, size
from garrison.world.load import Cpu, Gpu, Load, Pool
from tests.support.sysfs import GIB, START

RADEON = Gpu(
    name="AMD Radeon RX 7900 XTX",
    percent=100,
    temperature_c=84.4,
    history=(0, None, 100),
    vram=Pool(used_bytes=6 * GIB, total_bytes=24 * GIB, history=(25,)),
    gtt=Pool(used_bytes=114 << 20, total_bytes=16 * GIB, history=(1,)),
)
DESKTOP = Load(
    at=START,
    cpu=Cpu(
        name="AMD Ryzen 9 7950X", cores=16, threads=32, percent=90, temperature_c=54, history=(*range(0, 100, 10),)
    ),
    ram=Pool(used_bytes=13 * GIB, total_bytes=31 * GIB, history=(42,) * 10),
    ram_geometry="2x16G",
    gpus=(RADEON,),
)
NAMES = [
    "显卡" * 30,
    "a显" * 30,
    "\x1b[2J\x9b31m\r\n\t\u202e\x07",
    "[red]:fire:",
    "e\u0301" * 90,
    "👩\u200d💻❤\ufe0f" * 9,
    "\udcff",
    None,
]
UNRULY = replace(DESKTOP, gpus=(*(replace(RADEON, name=name, gtt=None) for name in NAMES), Gpu(asleep=True)))
BLANK = Load(at=START, cpu=Cpu(), ram=Pool(), gpus=(Gpu(vram=Pool(), gtt=Pool()),))


def drawn(load, width, *, compact=False, encoding="utf-8"):
    file = io.TextIOWrapper(io.BytesIO(), encoding)
    Console(file=file, width=400).print(load_box(load, width, compact=compact))
    return file.buffer.getvalue().decode(encoding).split("\n")[:-1]


def cells(line):
    """By Unicode's tables, and not by those that the box was drawn with."""
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in line)


def test_the_box():
    assert drawn(DESKTOP, 70) == [
        "╭─ Load ─────────────────────────────────────────────────────────────╮",
        "│ CPU    ▁▁▂▃▄▅▅▆▇█   90%  54°C         16c/32t, AMD Ryzen 9 7950X   │",
        "│ RAM    ▄▄▄▄▄▄▄▄▄▄   42%  13.0G/31.0G  2x16G                        │",
        "│ GPU    ·······▁·█  100%  84°C         AMD Radeon RX 7900 XTX       │",
        "│  VRAM  ·········▃   25%  6.0G/24.0G                                │",
        "│  GTT   ·········▁    1%  114M/16.0G                                │",
        "╰────────────────────────────────────────────────────────────────────╯",
    ]


@pytest.mark.parametrize(
    ("width", "description"),
    [
        (100, "AMD Radeon RX 7900 XTX, VRAM 6.0G/24.0G, GTT 114M/16.0G"),
        (80, "AMD Radeon RX 7900 XTX, VRAM 6.0G/24.0G"),
        (70, "AMD Radeon RX 79…, VRAM 6.0G/24.0G"),
        (60, "AMD Radeon RX 7900 XTX"),
    ],
)
def test_compact_is_a_line_for_each_device_and_cuts_no_number_short(width, description):
    _, _, gpu = drawn(DESKTOP, width, compact=True)
    assert gpu.rstrip() == f"GPU  ·······▁·█  100%  84°C         {description}"


@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize(
    ("load", "encoding"), [(UNRULY, "utf-8"), (UNRULY, "ascii"), (BLANK, "utf-8"), (None, "utf-8")]
)
def test_every_line_fills_the_width_and_the_columns_line_up(load, encoding, compact):
    heights = set()
    for width in (*range(1, 130), 200, 400):
        lines = drawn(load, width, compact=compact, encoding=encoding)
        assert ({cells(line) for line in lines}, all(map(str.isprintable, lines))) == ({width}, True), width
        if lines[0][0] in "╭+":
            lines = lines[1:-1]
            assert {line[0] + line[-1] for line in lines} <= {"││", "||"}
        heights.add(len(lines))
        if width >= 12:
            assert len({re.search(r"\d%|\?|unknown", line).end() for line in lines}) == 1, width
    assert len(heights) == 1


def test_the_columns_stay_still_while_the_numbers_change():
    def column(percent, used_bytes):
        load = replace(DESKTOP, cpu=replace(DESKTOP.cpu, percent=percent), gpus=())
        return drawn(replace(load, ram=replace(load.ram, used_bytes=used_bytes)), 80)[1].index("16c")

    assert column(0, 1 << 20) == column(100, 31 * GIB)


@pytest.mark.parametrize("load", [BLANK, None])
def test_unknown_is_never_a_number(load):
    assert drawn(load, 80)[1].split() == ["│", "CPU", "·" * 10, "unknown", "temp", "unknown", "cores", "unknown", "│"]
    assert not any(re.search(r"\d|▁", line) for width in range(1, 90) for line in drawn(load, width))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"ram_geometry": None}, "13.0G/31.0G 31.0G"),
        ({"ram_limited": True}, "13.0G/31.0G container limit"),
        ({"cpu": Cpu(cores=1, threads=1, limit_cores=0.5)}, "1 core (limit 0.5)"),
        ({"cpu": Cpu(threads=8)}, "8 threads"),
        ({"gpus": (Gpu(name="Arc", percent=0, percent_estimated=True),)}, "~0% temp unknown Arc"),
        ({"gpus": (Gpu(name="[red]A", asleep=True),)}, "unknown asleep [red]A"),
        ({"gpus": (RADEON, Gpu(resting=True, vram=Pool(total_bytes=GIB)))}, "GPU1 ·········· unknown resting name"),
        ({"gpus": (Gpu(vram=Pool(total_bytes=GIB)),)}, "VRAM ·········· unknown ?/1.0G"),
    ],
)
def test_the_words_for_each_state(changes, words):
    assert words in " ".join(" ".join(drawn(replace(DESKTOP, **changes), 80)).split())


@pytest.mark.parametrize(
    ("count", "words"),
    [(0, "0B"), (999 << 20, "999M"), (1023 << 20, "1.0G"), (100 * GIB - 1, "100G"), (1536 * GIB, "1.5T")],
)
def test_sizes(count, words):
    assert size(count) == words
