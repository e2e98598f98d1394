"""The processor: what it is, and how busy."""

import re
from pathlib import Path
from typing import NamedTuple

from garrison.sensors.load import kernel
from garrison.world.load import Cpu, share

_NOISE = re.compile(r"\((R|TM)\)|\s(CPU|Processor)\b|\s@.*|\s\w+-Cores?\b|\s(with|w/) Radeon.*", re.IGNORECASE)
# user, nice, system, idle, iowait, irq, softirq, steal. The guest columns after these are counted in the first two.
_COLUMNS = 8


class Effort(NamedTuple):
    """Two running totals in one unit: the time spent working, and the time that there was."""

    busy: float
    offered: float


def percent_between(before: Effort | None, after: Effort | None) -> float | None:
    if before is None or after is None or after.busy < before.busy:
        return None
    return share(after.busy - before.busy, after.offered - before.offered)


def effort(root: Path) -> Effort | None:
    ticks = [kernel.parsed(word) for word in kernel.text(root / "proc/stat", 512).partition("\n")[0].split()[1:]]
    known = [count for count in ticks[:_COLUMNS] if count is not None]
    if len(known) < 4 or None in ticks:
        return None
    return Effort(sum(known) - sum(known[3:5]), sum(known))


def identity(root: Path) -> Cpu:
    # Only the first processor's entry: the whole file is slow to make on a large machine.
    model = re.search(r"^(?:model name|cpu model)\s*:(.*)", kernel.text(root / "proc/cpuinfo", 1024), re.MULTILINE)
    name = " ".join(_NOISE.sub("", model[1]).split()) if model else None
    # A thread that is offline has no topology.
    folders = kernel.entries(root / "sys/devices/system/cpu", "cpu")
    siblings = [listed for folder in folders if (listed := kernel.text(folder / "topology/thread_siblings_list"))]
    threads = len(siblings) or len(re.findall(r"^cpu\d", kernel.text(root / "proc/stat", 1 << 16), re.MULTILINE))
    return Cpu(name=name or None, cores=len(set(siblings)) or None, threads=threads or None)
