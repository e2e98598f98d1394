"""The real binding: with no driver, and over a stand-in for the driver's library."""

import ctypes
import shutil
import subprocess
from pathlib import Path

import pynvml
import pytest

from garrison.world.load import Gpu, Pool
from tests.support.running import eventually, require
from tests.support.sysfs import GIB, write

UNREAD = Gpu(name="NVIDIA GPU 10de:2684", history=(None,), vram=Pool(history=(None,)))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    library = tmp_path_factory.mktemp("nvml") / "libnvidia-ml.so.1"
    compiler = require(Path(shutil.which("cc") or "/usr/bin/cc"))
    subprocess.run([compiler, "-shared", "-fPIC", "-o", library, Path(__file__).with_name("nvml.c")], check=True)
    return library


@pytest.fixture
def driver(built, tmp_path, monkeypatch):
    """Gives the library's variables by name. Each test loads a copy of its own."""
    library = ctypes.CDLL(shutil.copy(built, tmp_path))
    monkeypatch.setattr(pynvml, "nvmlLib", library)
    monkeypatch.setattr(pynvml, "_nvmlGetFunctionPointer_cache", {})
    return lambda name: ctypes.c_int.in_dll(library, name)


@pytest.fixture
def cards(machine):
    return [machine.card(address, 0x10DE, 0x2684, "nvidia") for address in ("0000:0a:00.0", "0000:65:00.0")]


def figures(load):
    return [(gpu.name, gpu.percent, gpu.temperature_c, gpu.vram.used_bytes) for gpu in load.gpus]


BOTH = [("NVIDIA GeForce RTX 4090", 61, 72, 6 * GIB), ("NVIDIA RTX A6000", 0, 35, 6 * GIB)]


@pytest.fixture
def no_library():
    try:
        ctypes.CDLL("libnvidia-ml.so.1")
    except OSError:
        return
    pytest.skip("this machine has NVIDIA's library")


def test_without_the_library_the_cards_are_listed_as_unknown(no_library, machine, cards):
    assert machine.sample().gpus == (UNREAD, UNREAD)


def test_wsl_without_nvidia_has_no_gpu(no_library, machine):
    machine.write({"dev/dxg": ""})
    machine.card("a1b2:00:00.0", 0x1414, 0x008E, "dxgkrnl", kind=0x030200)
    assert machine.sample().gpus == ()


def test_each_card_is_listed_once_in_the_order_of_the_bus(machine, cards, driver):
    assert figures(machine.sample()) == BOTH
    driver("busy").value = 100
    vram = Pool(used_bytes=6 * GIB, total_bytes=24 * GIB, history=(25, 25))
    assert machine.sample().gpus[0] == Gpu(name=BOTH[0][0], percent=100, temperature_c=72, history=(61, 100), vram=vram)
    assert (driver("starts").value, driver("open_count").value) == (1, 1)
    machine.sensor.close()
    eventually(lambda: driver("open_count").value == 0)


@pytest.mark.parametrize(
    ("node", "expected"), [("dev/dxg", BOTH[::-1]), ("dev/nvidiactl", BOTH[::-1]), ("dev/null", [])]
)
def test_cards_that_are_not_on_the_bus_are_found_through_their_device_node(machine, driver, node, expected):
    machine.write({node: ""})
    assert figures(machine.sample()) == expected


@pytest.mark.parametrize(
    ("variable", "value", "expected"),
    [
        ("supported", 0, (BOTH[0][0], None, None, None)),
        ("lost", 1, (BOTH[0][0], None, None, None)),
        ("has_v2", 0, (BOTH[0][0], 61, 72, 7 * GIB)),
        ("garbled", 1, (UNREAD.name, 61, 72, 6 * GIB)),
        ("forbidden", 1, (UNREAD.name, None, None, None)),
        ("loaded", 0, (UNREAD.name, None, None, None)),
    ],
)
def test_what_the_driver_does_not_tell_is_unknown(machine, cards, driver, variable, value, expected):
    driver(variable).value = value
    assert figures(machine.sample())[0] == expected


def test_a_driver_that_goes_away_is_tried_again_once_a_minute(machine, cards, driver):
    machine.sample()
    driver("loaded").value = 0
    assert {machine.sample().gpus[0].percent for _ in range(5)} == {None}
    driver("loaded").value = 1
    assert (driver("starts").value, figures(machine.sample(after_s=60)), driver("open_count").value) == (2, BOTH, 1)


def test_the_library_is_not_started_while_any_card_sleeps(machine, cards, driver):
    write(cards[1], {"power/runtime_status": "suspended"})
    states = [(gpu.asleep, gpu.percent) for gpu in machine.sample().gpus]
    assert (states, driver("starts").value) == ([(False, None), (True, None)], 0)


def test_the_library_is_closed_for_a_rest_since_it_holds_the_card_awake(machine, cards, driver):
    write(cards[0], {"power/control": "auto"})
    driver("busy").value = 0
    seen = [(machine.sample().gpus[0].resting, driver("open_count").value) for _ in range(3)]
    assert seen == [(False, 1), (False, 1), (True, 0)]
    write(cards[0], {"power/runtime_status": "suspended"})
    gpu = machine.sample(after_s=60).gpus[0]
    assert (gpu.name, gpu.asleep, driver("starts").value) == (BOTH[0][0], True, 1)
