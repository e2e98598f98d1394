import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from garrison.sensors.load.geometry import geometry
from tests.support.sysfs import GIB

TABLE, UDEV = "sys/firmware/dmi/tables/DMI", "run/udev/data/+dmi:id"
DDR5, FLASH = 0x22, 0x09


@pytest.mark.parametrize(
    ("meminfo", "used_kib", "total_kib"),
    [
        ("MemTotal: 1000 kB\nMemFree: 100 kB\nMemAvailable: 600 kB\nCached: 50 kB", 400, 1000),
        ("MemTotal: 1000 kB\nMemFree: 100 kB\nBuffers: 20 kB\nCached: 50 kB\nSwapCached: 9 kB", 830, 1000),
        ("MemTotal: 1000 kB", None, 1000),
        ("MemTotal: 1000 kB\nMemAvailable: 2000 kB", None, 1000),
        ("", None, None),
    ],
)
def test_memory_in_use_is_what_is_not_available(machine, meminfo, used_kib, total_kib):
    """Documentation/filesystems/proc.rst"""
    machine.write({"proc/meminfo": meminfo})
    ram = machine.sample().ram
    assert (ram.used_bytes, ram.total_bytes) == (used_kib and used_kib * 1024, total_kib and total_kib * 1024)


def structure(kind, fields, *strings):
    """The SMBIOS specification, 6.1."""
    return struct.pack("<BBH", kind, 4 + len(fields), 0x40) + fields + b"\0".join(strings) + b"\0\0"


def device(size, extended_mib=0, memory_type=DDR5):
    """Type 17, as of version 2.7: the size is at 0Ch, the type at 12h and the extended size at 1Ch."""
    fields = bytearray(b"\1" * 0x22)
    fields[0x12] = memory_type
    struct.pack_into("<H", fields, 0x0C, size)
    struct.pack_into("<I", fields, 0x1C, extended_mib)
    return structure(17, bytes(fields[4:]), b"DIMM 0", b"CHANNEL A", b"SERIAL")


def table(*devices):
    return b"".join([structure(0, bytes(20), b"BIOS"), structure(16, bytes(19)), *devices, structure(127, b"")])


def udev(*slots):
    lines = [f"E:MEMORY_DEVICE_{n}_{field}" for n, slot in enumerate(slots) for field in ("LOCATOR=DIMM", *slot)]
    return "\n".join(["I:4261734", "E:MEMORY_ARRAY_MAX_CAPACITY=137438953472", *lines, "V:1"])


def edac(*modules):
    """Documentation/ABI/testing/sysfs-devices-edac"""
    return {f"sys/devices/system/edac/mc/{module}/size": megabytes for module, megabytes in modules}


SIXTEEN = (f"SIZE={16 * GIB}", f"VOLATILE_SIZE={16 * GIB}", "TYPE=DDR5")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({TABLE: table(device(0), device(16384), device(0), device(16384))}, "2x16G"),
        ({TABLE: table(device(0x7FFF, 49152), device(0x7FFF, 49152))}, "2x48G"),
        ({TABLE: table(device(8192), device(16384), device(8192), device(512))}, "1x16G+2x8G+1x512M"),
        ({TABLE: table(device(0x7FFF, 32768), device(0x8000 | 2048))}, "1x32G+1x2M"),
        ({TABLE: table(device(16384), device(16384), device(16, memory_type=FLASH))}, "2x16G"),
        ({TABLE: table(device(16384), device(16384), device(0xFFFF))}, None),
        ({TABLE: table(device(16384))}, None),
        ({TABLE: table(device(16384), device(16384), device(16384))[:-20]}, None),
        ({TABLE: table(device(16384), device(16384)) + device(16384)}, "2x16G"),
        ({UDEV: udev(["PRESENT=0"], SIXTEEN, ["PRESENT=0"], SIXTEEN, ["SIZE=4194304", "TYPE=Flash"])}, "2x16G"),
        ({UDEV: udev(SIXTEEN, SIXTEEN, [])}, None),
        ({UDEV: udev(SIXTEEN, SIXTEEN), TABLE: b"\x11\x00\x00\x00"}, "2x16G"),
        (edac(("mc0/dimm0", 16384), ("mc0/dimm1", 0), ("mc1/dimm0", 16384)), "2x16G"),
        (edac(*((f"mc0/rank{n}", 8192) for n in range(4))), None),
        ({}, None),
    ],
)
def test_the_geometry_is_given_only_if_every_module_is_known(machine, files, expected):
    machine.write(files)
    load = machine.sample()
    assert (load.ram_geometry, load.ram.total_bytes) == (expected, 31 * GIB)


@given(st.integers(0, 150), st.binary(max_size=8))
def test_a_damaged_table_gives_no_less_memory_than_there_is(machine, at, damage):
    whole = table(device(16384), device(16384))
    machine.write({TABLE: whole[:at] + damage + whole[at + len(damage) :]})
    if described := geometry(machine.root, 31 * GIB):
        groups = [group.split("x") for group in described.split("+")]
        assert sum(int(count) * float(size[:-1]) / (1024 if "M" in size else 1) for count, size in groups) >= 31


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"memory.max": 4 * GIB, "memory.current": 3 * GIB, "memory.stat": f"anon 5\ninactive_file {GIB}"}, (2, 4)),
        (
            {
                "memory/memory.limit_in_bytes": 4 * GIB,
                "memory/memory.usage_in_bytes": 3 * GIB,
                "memory/memory.stat": f"inactive_file 0\ntotal_inactive_file {GIB}",
            },
            (2, 4),
        ),
        ({"memory.max": "max", "memory.current": GIB}, (8, 31)),
        ({"memory/memory.limit_in_bytes": 9223372036854771712, "memory/memory.usage_in_bytes": GIB}, (8, 31)),
        ({"user.slice/memory.max": GIB}, (8, 31)),
    ],
)
def test_a_container_shows_its_own_allowance(machine, files, expected):
    """Documentation/admin-guide/cgroup-v2.rst, and cgroup-v1/memory.rst."""
    machine.write({UDEV: udev(SIXTEEN, SIXTEEN), **{f"sys/fs/cgroup/{name}": value for name, value in files.items()}})
    load, limited = machine.sample(), expected == (2, 4)
    assert (load.ram.used_bytes / GIB, load.ram.total_bytes / GIB) == expected
    assert (load.ram_limited, load.ram_geometry) == (limited, None if limited else "2x16G")
