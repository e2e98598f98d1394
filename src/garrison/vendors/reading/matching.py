"""Pair processes with sessions: by the files that they hold, or failing that by folder and time."""

import os
from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from garrison.world.observations import Process

# A process's start is known only to a clock tick, and a file's time may be rounded down.
START_SLACK = timedelta(seconds=1)


class Stint(NamedTuple):
    """Work in one folder that some process did."""

    key: str
    began_at: datetime
    last_at: datetime


def held_below(folder: Path, suffix: str, open_files: Iterable[str]) -> list[str]:
    """The open files in `folder`, named through it: the system names them with symlinks followed."""
    real_folder = os.path.realpath(folder) + os.sep
    held = {file for file in open_files if file.startswith(real_folder) and file.endswith(suffix)}
    return [str(folder / file.removeprefix(real_folder)) for file in sorted(held)]


def pair(processes: Iterable[Process], stints: Iterable[Stint]) -> dict[str, Process]:
    """Give each process of one folder the first stint that began after it did, or else one that it resumed.

    The youngest process chooses first, since an older one could have begun any of the later stints.
    """
    free = sorted(stints, key=lambda stint: stint.began_at)
    owners = {}
    for started_at, _, process in sorted(((p.started_at, p.pid, p) for p in processes if p.started_at), reverse=True):
        touched = [stint for stint in free if stint.last_at >= started_at - START_SLACK]
        fresh = [stint for stint in touched if stint.began_at >= started_at - START_SLACK]
        if touched:
            stint = fresh[0] if fresh else max(touched, key=lambda stint: stint.last_at)
            free.remove(stint)
            owners[stint.key] = process
    return owners
