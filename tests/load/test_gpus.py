"""From Documentation/gpu/amdgpu/{thermal,driver-misc}.rst, gpu/xe, and ABI/testing/sysfs-driver-intel-*-hwmon."""

import os
import shutil
import threading
from dataclasses import replace

import pytest

from garrison.base import log
from garrison.sensors.load import kernel
from garrison.sensors.load.errand import Errand
from garrison.world.load import Gpu, Pool
from tests.support.running import eventually
from tests.support.sysfs import GIB, write

AMD, INTEL, NVIDIA = 0x1002, 0x8086, 0x10DE
RADEON = {
    "gpu_busy_percent": 37,
    "mem_busy_percent": 99,
    "mem_info_vram_total": 24 * GIB,
    "mem_info_vram_used": 6 * GIB,
    "mem_info_vis_vram_used": 1,
    "mem_info_gtt_total": 16 * GIB,
    "mem_info_gtt_used": 2 * GIB,
    "hwmon/hwmon4/temp1_input": 44_000,
    "hwmon/hwmon4/temp2_input": 58_000,
    "drm/card1/card1-DP-1/enabled": "disabled",
}
PCI_IDS = """\
# List of PCI IDs
1002  Advanced Micro Devices, Inc. [AMD/ATI]
\t15bf  Phoenix1
# A comment among the devices
\t744c  Navi 31 [Radeon RX 7900 XT/7900 XTX]
\t\t1002 0e3b  A board
1003  Another vendor
\t7480  Not AMD's
8086  Intel Corporation
\t56a0  DG2 [Arc A770]"""


def radeon(machine, **changes):
    return machine.card("0000:03:00.0", AMD, 0x744C, "amdgpu", RADEON | changes)


@pytest.fixture
def opened(monkeypatch):
    """The names of the files that were read."""
    names, read = [], kernel.data
    monkeypatch.setattr(kernel, "data", lambda path, *rest: names.append(path.name) or read(path, *rest))
    return names


def disturbing(names):
    return [name for name in names if name.startswith(("gpu_", "mem_info", "temp", "product", "rc6", "idle"))]


def test_amdgpu_tells_everything(machine):
    card = radeon(machine)
    machine.sample()
    write(card, {"gpu_busy_percent": 0, "mem_info_vram_used": 12 * GIB})
    assert machine.sample().gpus == (
        Gpu(
            name="AMD GPU 1002:744c",
            percent=0,
            temperature_c=44,
            history=(37, 0),
            vram=Pool(used_bytes=12 * GIB, total_bytes=24 * GIB, history=(25, 50)),
            gtt=Pool(used_bytes=2 * GIB, total_bytes=16 * GIB, history=(12.5, 12.5)),
        ),
    )


@pytest.mark.parametrize("damage", ["missing", "refused", "", "N/A", "-22", b"\xff\x00"])
def test_a_figure_that_cannot_be_read_is_unknown_and_spoils_no_other(machine, damage):
    card = radeon(machine)
    for name in ("gpu_busy_percent", "mem_info_vram_used"):
        (card / name).unlink()
        if damage == "refused":
            (card / name).mkdir()
        elif damage != "missing":
            write(card, {name: damage})
    [gpu] = machine.sample().gpus
    assert (gpu.percent, gpu.vram, gpu.temperature_c) == (None, Pool(total_bytes=24 * GIB, history=(None,)), 44)


@pytest.mark.parametrize(
    ("vendor", "device", "files", "name"),
    [
        (AMD, 0x744C, {}, "AMD Radeon RX 7900 XT/7900 XTX"),
        (AMD, 0x744C, {"usr/share/libdrm/amdgpu.ids": "744C,\tCC,\tAMD XT\n744C,\tC8,\tAMD XTX"}, "AMD XTX"),
        (AMD, 0x15BF, {}, "AMD Phoenix1"),
        (AMD, 0x7480, {}, "AMD GPU 1002:7480"),
        (INTEL, 0x56A0, {}, "Intel Arc A770"),
        (NVIDIA, 0x2684, {}, "NVIDIA GPU 10de:2684"),
    ],
)
def test_a_card_without_a_driver_has_only_its_name(machine, vendor, device, files, name):
    machine.write({"usr/share/misc/pci.ids": PCI_IDS, **files})
    machine.card("0000:03:00.0", vendor, device, None)
    assert machine.sample().gpus == (Gpu(name=name, history=(None,), vram=Pool(history=(None,))),)


def test_only_gpus_are_listed(machine):
    machine.card("0000:01:00.0", 0x1A03, 0x2000, "ast")
    machine.card("0000:02:00.1", AMD, 0xAB30, "snd_hda_intel", kind=0x040300)
    machine.card("0000:00:0b.0", INTEL, 0x7D1D, "intel_vpu", kind=0x120000)
    machine.card("0000:00:02.1", INTEL, 0x46A6, "i915", {"physfn/vendor": "0x8086"})
    instinct = {"product_name": "AMD Instinct MI300X", "hwmon/hwmon1/temp2_input": 41_000, "gpu_busy_percent": 65535}
    machine.card("0000:05:00.0", AMD, 0x74A1, "amdgpu", instinct, kind=0x120000)
    machine.card("0000:06:00.0", NVIDIA, 0x1180, "nouveau", {"hwmon/hwmon2/temp1_input": 50_000}, kind=0x030200)
    figures = [(gpu.name, gpu.percent, gpu.temperature_c) for gpu in machine.sample().gpus]
    assert figures == [("AMD Instinct MI300X", None, 41), ("NVIDIA GPU 10de:1180", None, 50)]


@pytest.mark.parametrize(
    ("driver", "counters", "channel"),
    [
        ("i915", ["drm/card0/power/rc6_residency_ms"], 1),
        ("i915", ["drm/card0/gt/gt0/rc6_residency_ms", "drm/card0/gt/gt1/rc6_residency_ms"], 1),
        ("xe", ["tile0/gt1/gtidle/idle_residency_ms", "tile0/gt0/gtidle/idle_residency_ms"], 2),
    ],
)
def test_intels_use_is_estimated_from_its_time_idle(machine, driver, counters, channel):
    heat = {f"hwmon/hwmon3/temp{channel}_input": 52_000, "hwmon/hwmon3/temp3_input": 70_000}
    card = machine.card("0000:03:00.0", INTEL, 0x56A0, driver, heat | dict.fromkeys(counters, 10_000))
    machine.sample()
    write(card, dict.fromkeys(counters, 14_000) | {counters[0]: 13_000})
    assert machine.sample(after_s=4).gpus == (
        Gpu(
            name="Intel GPU 8086:56a0",
            percent=25,
            percent_estimated=True,
            temperature_c=52,
            history=(None, 25),
            vram=Pool(history=(None, None)),
        ),
    )
    write(card, dict.fromkeys(counters, 5))
    assert machine.sample().gpus[0].percent is None


def test_integrated_graphics_without_an_idle_state_are_not_taken_to_be_busy(machine):
    unit = {"drm/card0/gt/gt0/rc6_enable": 0, "drm/card0/gt/gt0/rc6_residency_ms": 0}
    machine.card("0000:00:02.0", INTEL, 0x46A6, "i915", unit)
    machine.sample()
    assert machine.sample().gpus == (Gpu(name="Intel GPU 8086:46a6", history=(None, None)),)


@pytest.mark.parametrize("status", ["suspended", "suspending"])
def test_a_sleeping_card_is_not_asked(machine, opened, status):
    card = radeon(machine, **{"power/runtime_status": status})
    machine.write({"sys/class/hwmon/hwmon4/name": "amdgpu", "sys/class/hwmon/hwmon4/temp1_input": 44_000})
    assert (machine.sample().gpus[0].asleep, disturbing(opened)) == (True, [])
    write(card, {"power/runtime_status": "active"})
    [awake] = machine.sample().gpus
    assert (awake.asleep, awake.percent, "gpu_busy_percent" in disturbing(opened)) == (False, 37, True)
    write(card, {"power/runtime_status": status})
    vram = Pool(total_bytes=24 * GIB, history=(None, 25, None))
    [gpu] = machine.sample().gpus
    assert gpu == Gpu(name=awake.name, asleep=True, history=(None, 37, None), vram=vram, gtt=gpu.gtt)


@pytest.mark.parametrize(
    ("changes", "pattern"),
    [
        ({}, "rr" + "-" * 10 + "r" * 30 + "--"),
        ({"gpu_busy_percent": 37}, "r" * 44),
        ({"power/control": "on"}, "r" * 44),
        ({"power/runtime_status": "unsupported"}, "r" * 44),
        ({"drm/card1/card1-DP-1/enabled": "enabled", "drm/card1/card1-DP-1/dpms": "On"}, "r" * 44),
    ],
)
def test_an_idle_card_that_could_sleep_is_given_rests(machine, opened, changes, pattern):
    radeon(machine, **{"power/control": "auto", "gpu_busy_percent": 0, **changes})
    seen = ""
    for _ in pattern:
        opened.clear()
        [gpu] = machine.sample().gpus
        assert gpu.resting == (gpu.percent is None) == (not disturbing(opened))
        seen += "-" if gpu.resting else "r"
    assert seen == pattern


def test_a_card_that_is_plugged_in_or_out_is_noticed_within_a_minute(machine):
    radeon(machine)
    machine.sample()
    card = machine.card("0000:01:00.0", INTEL, 0x56A0, "i915")
    assert [gpu.history for gpu in machine.sample(after_s=60).gpus] == [(None,), (37, 37)]
    shutil.rmtree(card)
    assert [gpu.history for gpu in machine.sample(after_s=60).gpus] == [(37, 37, 37)]


def test_a_driver_that_hangs_holds_up_nothing_else(machine):
    """Opening a pipe waits for a writer, as a reading waits for a driver."""
    stuck = radeon(machine) / "gpu_busy_percent"
    stuck.unlink()
    os.mkfifo(stuck)
    machine.card("0000:04:00.0", AMD, 0x744C, "amdgpu", RADEON)
    machine.start(patience_s=0.05)
    threads = threading.active_count()
    for _ in range(12):
        machine.sample()
    load = eventually(lambda: (load := machine.sample()).gpus[1].percent == 37 and load)
    assert (load.gpus[0].history, load.ram.used_bytes) == ((None,) * 10, 8 * GIB)
    eventually(lambda: threading.active_count() <= threads + 1)

    with stuck.open("w") as pipe:
        write(stuck.parent, {"next": 12})
        (stuck.parent / "next").replace(stuck)
        pipe.write("12\n")
    gpu = eventually(lambda: (gpu := machine.sample().gpus[0]).percent and gpu)
    assert replace(gpu, history=(), vram=None, gtt=None) == Gpu(name="AMD GPU 1002:744c", percent=12, temperature_c=44)


def test_a_late_answer_is_given_once():
    gate = threading.Event()
    errand = Errand(gate.wait)
    errand.start()
    assert errand.answer(deadline=0) is None
    gate.set()
    eventually(lambda: not errand.running())
    assert [errand.answer(deadline=0), errand.answer(deadline=0)] == [True, None]


def test_a_bug_on_an_errand_is_logged_once():
    errand = Errand(lambda: 1 / 0)
    for _ in range(2):
        errand.start()
        eventually(lambda: not errand.running())
        assert errand.answer(deadline=0) is None
    assert log.log_file().read_text().count("ZeroDivisionError") == 1
