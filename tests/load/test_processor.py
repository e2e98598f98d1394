import os
from datetime import UTC, datetime, timedelta

import psutil
import pytest

from garrison.sensors.load.sensor import LoadSensor
from garrison.world.load import Cpu, Pool
from tests.support.running import eventually
from tests.support.sysfs import GIB, START


@pytest.mark.parametrize(
    ("line", "percent"),
    [
        ("cpu  130 0 0 170 0 0 0 0 0 0", 30),
        ("cpu  110 10 10 130 20 10 5 5 0 0", 50),  # Waiting for a disk is idle.
        ("cpu  150 0 0 150 0 0 0 0 50 0", 50),  # A guest's time is in the first column already.
        ("cpu  100 0 0 200", 0),
        ("cpu  100 0 0 100 0 0 0 0 0 0", None),  # gVisor's counters stand still.
        ("cpu  5 0 0 900 0 0 0 0 0 0", None),
        ("cpu  130 x 0 170 0 0 0 0 0 0", None),
        ("cpu", None),
    ],
)
def test_use_is_the_busy_share_of_the_ticks_between_two_samples(machine, line, percent):
    machine.ticks(100, 100)
    assert machine.sample().cpu.percent is None
    machine.write({"proc/stat": line})
    assert machine.sample().cpu.percent == percent


def test_the_history_rolls_after_ten_samples(machine):
    busy = 0
    for step in range(13):
        busy += step
        machine.ticks(busy, 100 * step - busy)
        load = machine.sample()
    assert (load.cpu.history, load.ram.history) == (tuple(range(3, 13)), (25.8,) * 10)


def test_the_second_sample_comes_early_and_the_rest_every_three_seconds(machine):
    sensor = machine.start()
    times = [*(quarter / 4 for quarter in range(30)), -100, -99.75]
    sampled = [at for at in times if sensor.poll(None, START + timedelta(seconds=at))]
    assert sampled == [0, 0.5, 3.5, 6.5, -100]


def test_cores_are_the_sets_of_siblings_that_are_online(machine):
    """Documentation/admin-guide/cputopology.rst: two cores with two threads, one with one, and one that is off."""
    siblings = ["0-1", "0-1", "2-3", "2-3", "4"]
    machine.write({f"sys/devices/system/cpu/cpu{n}/topology/thread_siblings_list": s for n, s in enumerate(siblings)})
    machine.write({"sys/devices/system/cpu/cpu5/online": 0, "sys/devices/system/cpu/cpufreq/boost": 1})
    assert machine.sample().cpu == Cpu(cores=3, threads=5, history=(None,))


def test_without_sys_only_the_threads_are_known(machine):
    assert machine.sample().cpu == Cpu(threads=2, history=(None,))


@pytest.mark.parametrize(
    ("model", "name"),
    [
        ("Intel(R) Core(TM) i7-8850H CPU @ 2.60GHz", "Intel Core i7-8850H"),
        ("AMD Ryzen 9 7950X 16-Core Processor            ", "AMD Ryzen 9 7950X"),
        ("AMD Ryzen 7 7840U w/ Radeon  780M Graphics", "AMD Ryzen 7 7840U"),
        ("", None),
    ],
)
def test_the_name_is_the_model_without_its_trimmings(machine, model, name):
    machine.write({"proc/cpuinfo": f"processor\t: 0\nmodel\t\t: 97\nmodel name\t: {model}\nstepping\t: 2"})
    assert machine.sample().cpu.name == name


def chip(number, name, *channels):
    """Documentation/hwmon/sysfs-interface.rst"""
    files = {"name": name}
    for index, (label, millidegrees) in enumerate(channels, 1):
        files |= {f"temp{index}_input": millidegrees, f"temp{index}_crit": 100_000}
        files |= {f"temp{index}_label": label} if label else {}
    return {f"sys/class/hwmon/hwmon{number}/{name}": value for name, value in files.items()}


def zone(number, kind, millidegrees):
    """Documentation/driver-api/thermal/sysfs-api.rst"""
    folder = f"sys/class/thermal/thermal_zone{number}"
    return {f"{folder}/type": kind, f"{folder}/temp": millidegrees}


@pytest.mark.parametrize(
    ("files", "celsius"),
    [
        (
            chip(0, "nvme", ("Composite", 70_000)) | chip(1, "coretemp", ("Package id 0", 54_000), ("Core 0", 60_000)),
            54,
        ),
        (chip(0, "coretemp", ("Package id 0", 54_000)) | chip(1, "coretemp", ("Package id 1", 61_000)), 61),
        (chip(0, "coretemp", ("Core 0", 40_000), ("Core 1", 43_000)), 43),
        (chip(0, "k10temp", ("Tctl", 74_500), ("Tdie", 54_500)), 54.5),
        (chip(0, "k10temp", ("Tctl", 61_000), ("Tccd1", 70_000)), 61),
        (chip(0, "k10temp", (None, 38_000)), 38),
        (zone(0, "acpitz", 27_800) | zone(1, "x86_pkg_temp", 48_000), 48),
        (zone(0, "cpu-thermal", 51_100) | zone(1, "gpu-thermal", 80_000), 51.1),
        (zone(0, "acpitz", 27_800), None),
        (chip(0, "k10temp", ("Tctl", 0)), None),
        (chip(0, "k10temp", ("Tctl", 255_000)), None),
        (chip(0, "k10temp", ("Tctl", "")), None),
    ],
)
def test_the_temperature_is_the_processors_own(machine, files, celsius):
    machine.write(files)
    assert machine.sample().cpu.temperature_c == celsius


@pytest.mark.parametrize(
    "files",
    [
        lambda seconds: {"cpu.max": "50000 100000", "cpu.stat": f"usage_usec {seconds * 10**6}\nuser_usec 1"},
        lambda seconds: {
            "cpu/cpu.cfs_quota_us": 50_000,
            "cpu/cpu.cfs_period_us": 100_000,
            "cpuacct/cpuacct.usage": seconds * 10**9,
        },
    ],
)
def test_in_a_container_use_is_the_share_of_its_quota(machine, files):
    """Documentation/admin-guide/cgroup-v2.rst, and scheduler/sched-bwc.rst."""
    for seconds in (10, 11):
        machine.write({f"sys/fs/cgroup/{name}": value for name, value in files(seconds).items()})
        cpu = machine.sample(after_s=4).cpu
    assert (cpu.limit_cores, cpu.percent) == (0.5, 50)


@pytest.mark.parametrize(
    "files",
    [{"cpu.max": "max 100000"}, {"cpu.max": "800000 100000"}, {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 1}],
)
def test_a_quota_that_limits_nothing_is_passed_over(machine, files):
    machine.write({f"sys/fs/cgroup/{name}": value for name, value in files.items()})
    machine.sample()
    machine.ticks(25, 75)
    cpu = machine.sample().cpu
    assert (cpu.limit_cores, cpu.percent) == (None, 25)


@pytest.mark.parametrize("proc", [True, False])
def test_this_machine_reads_as_psutil_reads_it(tmp_path, spawn, proc):
    """With no /proc under the root, psutil is what is read."""
    root = tmp_path / "machine"
    root.mkdir()
    if proc:
        (root / "proc").symlink_to("/proc")
        (root / "sys").mkdir()
        (root / "sys/devices").symlink_to("/sys/devices")
    spawn("sh", "-c", "while :; do :; done")
    sensor = LoadSensor(root)
    load = eventually(lambda: (load := sensor.sample(datetime.now(UTC))).cpu.percent and load)
    memory = psutil.virtual_memory()
    assert (load.cpu.threads, load.cpu.cores) == (os.cpu_count(), psutil.cpu_count(logical=False))
    used = pytest.approx(memory.total - memory.available, abs=GIB)
    assert load.ram == Pool(used_bytes=used, total_bytes=memory.total, history=load.ram.history)
