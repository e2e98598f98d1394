"""The memory modules, such as "2x16G". Only their sizes are taken; the same tables hold serial numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from garrison.sensors.load import kernel

_KIB, _MIB, _GIB = 1 << 10, 1 << 20, 1 << 30
_MAX_TABLE_BYTES = 1 << 20
_MEMORY_DEVICE, _END_OF_TABLE = 17, 127
# Some firmware lists its own flash chip as a memory device. By SMBIOS's code, and by udev's word.
_NOT_RAM = {0x08: "ROM", 0x09: "Flash", 0x0A: "EEPROM", 0x0B: "FEPROM", 0x0C: "EPROM"}

# In bytes. None is a module whose size is not told.
_Sizes = Iterator[int | None]


def geometry(root: Path, usable_bytes: int | None) -> str | None:
    for source in (_smbios, _udev, _edac):
        listed = list(source(root))
        sizes = [size for size in listed if size]
        # A list that falls short of the memory in use has left modules out.
        if sizes and None not in listed and sum(sizes) >= (usable_bytes or 0):
            return "+".join(f"{count}x{_short(size)}" for size, count in sorted(Counter(sizes).items(), reverse=True))
    return None


def _short(size: int) -> str:
    return f"{size / _GIB:g}G" if size >= _GIB else f"{size / _MIB:g}M"


def _smbios(root: Path) -> _Sizes:
    """Only root may read it. Each structure is a type, a length, its fields, and strings that end in two zeros."""
    table, at = kernel.data(root / "sys/firmware/dmi/tables/DMI", _MAX_TABLE_BYTES), 0
    while at + 4 <= len(table) and table[at] != _END_OF_TABLE:
        length = table[at + 1]
        end = table.find(b"\0\0", at + length)
        if length < 4 or end < 0:
            yield None
            return
        if table[at] == _MEMORY_DEVICE and length > 0x12 and table[at + 0x12] not in _NOT_RAM:
            yield _device_size(table[at : at + length])
        at = end + 2


def _device_size(fields: bytes) -> int | None:
    size = int.from_bytes(fields[0x0C:0x0E], "little")
    if size == 0xFFFF:
        return None
    if size == 0x7FFF and len(fields) >= 0x20:
        return (int.from_bytes(fields[0x1C:0x20], "little") & 0x7FFF_FFFF) * _MIB
    return (size & 0x7FFF) * (_KIB if size & 0x8000 else _MIB)


def _udev(root: Path) -> _Sizes:
    """systemd's copy of the same table, which anyone may read."""
    database = kernel.text(root / "run/udev/data/+dmi:id", _MAX_TABLE_BYTES)
    slots: dict[str, dict[str, str]] = {}
    for slot, key, value in re.findall(r"^E:MEMORY_DEVICE_(\d+)_(\w+)=(.*)", database, re.MULTILINE):
        slots.setdefault(slot, {})[key] = value
    for fields in slots.values():
        if fields.get("PRESENT") != "0" and fields.get("TYPE") not in _NOT_RAM.values():
            yield kernel.parsed(fields.get("SIZE", ""))


def _edac(root: Path) -> _Sizes:
    """Some controllers list ranks instead, which do not tell how many make a module."""
    for controller in kernel.entries(root / "sys/devices/system/edac/mc", "mc"):
        for module in kernel.entries(controller, "dimm"):
            megabytes = kernel.number(module / "size")
            yield None if megabytes is None else megabytes * _MIB
