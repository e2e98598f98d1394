"""How much of the machine's memory is in use."""

from pathlib import Path

from garrison.sensors.load import kernel
from garrison.world.load import Pool


def ram(root: Path) -> Pool:
    """What the kernel could give back, such as the page cache, is not in use."""
    kib = kernel.counters(root / "proc/meminfo")
    total, available = kib.get("MemTotal"), kib.get("MemAvailable")
    if not total:
        return Pool()
    if available is None and "MemFree" in kib:
        # WSL 1 has no estimate of its own.
        available = kib["MemFree"] + kib.get("Buffers", 0) + kib.get("Cached", 0)
    used = None if available is None or available > total else (total - available) * 1024
    return Pool(used_bytes=used, total_bytes=total * 1024)
