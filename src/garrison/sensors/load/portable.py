"""The processor and the memory through psutil, for macOS and other systems without Linux's /proc."""

import psutil

from garrison.sensors.load.cpu import Effort
from garrison.world.load import Cpu, Pool


def identity() -> Cpu:
    return Cpu(cores=psutil.cpu_count(logical=False), threads=psutil.cpu_count())


def effort() -> Effort | None:
    try:
        times = psutil.cpu_times()
    except OSError:
        return None
    busy = times.user + times.nice + times.system
    return Effort(busy, busy + times.idle)


def ram() -> Pool:
    try:
        memory = psutil.virtual_memory()
    except OSError:
        return Pool()
    return Pool(used_bytes=memory.total - memory.available, total_bytes=memory.total)
