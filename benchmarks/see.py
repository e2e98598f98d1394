"""What watching costs on a long history: `status`, the delay to the page, and the idle server.

Two homes are compared, one ten times the size of the other, each with six live sessions. Homes that
you pass in are only read, and their sessions count as live for 30 minutes after they were written.
"""

import argparse
import json
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.harness import await_element, report, use_home
from benchmarks.history import write_history
from tests.support.browser import launch
from tests.support.running import COMMAND, Server, new_repository
from tests.support.writers import Claude

LIVE_SESSIONS = 6
STATUS_RUNS = 21
APPENDS = 30
IDLE_S = 60
PROCESSES = 500
CHILDREN = 8


def status_seconds(homes, scratch, *flags):
    """The median for each home, taking turns so that both meet the same noise."""
    times = {home: [] for home in homes}
    for _ in range(STATUS_RUNS):
        for home in homes:
            use_home(home, scratch)
            began = time.perf_counter()
            subprocess.run([*COMMAND, "status", *flags], check=True, stdout=subprocess.DEVNULL, cwd=scratch)
            times[home].append(time.perf_counter() - began)
    return [statistics.median(times[home]) for home in homes]


def live_sessions(home, scratch):
    use_home(home, scratch)
    world = json.loads(subprocess.run([*COMMAND, "status", "--json"], check=True, capture_output=True).stdout)
    return sum(session["parent_id"] is None for session in world["sessions"])


def append_seconds(page, agent):
    delays, chance = [], random.Random(1)
    for tokens in range(30_000, 30_000 + APPENDS):
        # Appends should fall anywhere in the monitor's cycle.
        time.sleep(chance.uniform(0.2, 1.5))
        began = time.perf_counter()
        agent.finish(tokens)
        row = f'[data-session="{agent.id}"][data-context-tokens="{tokens}"]'
        await_element(page, row)
        delays.append(time.perf_counter() - began)
    return delays


def idle_cost(server):
    """Percent of one core, and the most memory resident, in MB."""
    process = psutil.Process(server.process.pid)
    time.sleep(6)
    before, began, resident = sum(process.cpu_times()[:2]), time.perf_counter(), 0
    while time.perf_counter() - began < IDLE_S:
        time.sleep(1)
        resident = max(resident, process.memory_info().rss)
    return (sum(process.cpu_times()[:2]) - before) / (time.perf_counter() - began) * 100, resident / 1e6


@contextmanager
def busy_machine(scratch):
    """Shells stand in for running agents, each with children and an MCP server; the other processes are nobody's."""
    servers = {"mcpServers": {"docs": {"command": "sleep", "args": ["901"]}}}
    script = "sleep 901 & " + "sleep 900 & " * (CHILDREN - 1) + "wait"
    started = []
    try:
        for number in range(LIVE_SESSIONS):
            folder = new_repository(scratch / f"project-{number}")
            (folder / ".mcp.json").write_text(json.dumps(servers))
            started.append(subprocess.Popen(["sh", "-c", script], start_new_session=True))
            session = Claude(scratch, folder)
            session.finish()
            session.status(started[-1].pid, "idle")
        others = PROCESSES - LIVE_SESSIONS * (CHILDREN + 1)
        started += [subprocess.Popen(["sleep", "900"], start_new_session=True) for _ in range(others)]
        yield
    finally:
        for process in started:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def measure(small, large, scratch):
    """Each figure with its target and unit."""
    for home in (small, large):
        if (found := live_sessions(home, scratch)) < LIVE_SESSIONS:
            sys.exit(f"{home} has {found} live sessions, and {LIVE_SESSIONS} are needed. Write it anew.")
    for flags in ([], ["--json"]):
        on_small, on_large = status_seconds((small, large), scratch, *flags)
        name = " ".join(["status", *flags])
        yield f"{name}, large home", on_large, 0.3, "s"
        yield f"{name}, large over small", on_large / on_small, 1.5, "x"

    use_home(large, scratch)
    agent = Claude(scratch, "/home/dev/benchmark")
    agent.finish()
    with busy_machine(scratch), Server() as server, sync_playwright() as playwright:
        yield f"status, with {PROCESSES} processes", status_seconds([large], scratch)[0], None, "s"
        page = launch(playwright).new_page()
        page.goto(server.link)
        page.wait_for_selector(f'[data-session="{agent.id}"]')
        delays = append_seconds(page, agent)
        yield "append to page, median", statistics.median(delays), 0.5, "s"
        yield f"append to page, worst of {APPENDS}", max(delays), 0.5, "s"
        cpu, memory = idle_cost(server)
        yield f"idle server, {PROCESSES} processes, CPU", cpu, 1, "% of a core"
        yield f"idle server, {PROCESSES} processes, memory", memory, 80, "MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--homes", nargs=2, type=Path, metavar=("SMALL", "LARGE"), help="default: write 100 MB and 1 GB"
    )
    homes = parser.parse_args().homes
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if homes is None:
            homes = scratch / "small", scratch / "large"
            for home, megabytes in zip(homes, (100, 1000), strict=True):
                write_history(home, megabytes=megabytes, live=LIVE_SESSIONS)
        return report(measure(*(home.resolve() for home in homes), scratch))


if __name__ == "__main__":
    sys.exit(main())
