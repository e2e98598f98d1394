"""`garrison usage` on 1 GB of transcripts, beside ccusage run offline. An argument names another home."""

import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.harness import report, use_home
from tests.support.billing import write_history
from tests.support.running import COMMAND, TOOLS

RUNS = 3
USAGE = [*COMMAND, "usage", "--json"]


def measured(command):
    """Seconds on the clock, CPU seconds of all its processes, the MB of the largest of them, and its output."""
    with tempfile.TemporaryFile() as output:
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        _, process.returncode, used = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - began
        assert process.returncode == 0
        output.seek(0)
        return wall_s, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, output.read()


def ccusage(scratch):
    """Its native program, without the Node launcher."""
    processor = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    installed = TOOLS.parent / f"node_modules/@ccusage/ccusage-{sys.platform}-{processor}/bin/ccusage"
    program = Path(shutil.copy(installed, scratch))
    program.chmod(0o700)
    return [program, "daily", "--offline", "--json"]


def figures(scratch, truth):
    index, peer, ours, theirs = scratch / "usage.db", ccusage(scratch), [], []
    for _ in range(RUNS):
        index.unlink(missing_ok=True)
        ours.append(measured(USAGE))
        theirs.append(measured(peer))
    total = json.loads(ours[0][3])["total"]
    assert truth is None or {kind: total[kind] for kind in truth} == truth
    (wall_s, cpu_s), (peer_wall_s, peer_cpu_s) = (
        [statistics.median(run[n] for run in runs) for n in (0, 1)] for runs in (ours, theirs)
    )
    yield "cold, CPU", cpu_s, None, "s"
    yield "  ccusage", peer_cpu_s, None, "s"
    yield "  over ccusage", cpu_s / peer_cpu_s, 0.7, "times"
    yield "cold, on the clock", wall_s, None, "s"
    yield "  ccusage", peer_wall_s, None, "s"
    yield "cold, largest process", max(run[2] for run in ours), 100, "MB"
    yield "  ccusage", max(run[2] for run in theirs), None, "MB"
    yield "warm, as JSON", statistics.median(measured(USAGE)[0] for _ in range(9)), 0.3, "s"
    yield "warm, as a table", statistics.median(measured(USAGE[:-1])[0] for _ in range(9)), 0.3, "s"
    yield "the index", index.stat().st_size / 1e6, 20, "MB"


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch, truth = Path(name).resolve(), None
        home = Path(sys.argv[1]).resolve() if sys.argv[1:] else scratch / "home"
        if not sys.argv[1:]:
            # In another process, since a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1) as pool:
                truth = pool.submit(write_history, home, 1_000_000_000, seed=1).result()
        use_home(home, scratch)
        return report(figures(scratch, truth))


if __name__ == "__main__":
    sys.exit(main())
