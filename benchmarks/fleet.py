"""What many hosts cost one monitor: the delay from a host's event to the page, and the server's CPU.

The server, its protocol and the page are real. The hosts are simulated: `ssh` is a script that copies a named pipe,
into which this process writes what `garrison stream` would.
"""

import os
import random
import statistics
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.harness import await_element, report, use_home
from garrison.monitor.remote.stream import Writer
from garrison.world import observations as o
from garrison.world.load import Cpu, Load, Pool
from garrison.world.terms import Health, Need, ToolKind
from tests.support.browser import launch
from tests.support.running import COMMAND, Server, eventually
from tests.support.sshd import script

WORKTREES = 4
# Every session finishes a tool call and begins the next this often.
CALL_EVERY_S = 5
POLL_S = 0.25
SURVEY_EVERY_S = 3
WARM_UP_S, CPU_S, EVENTS = 5, 30, 40


def now():
    return datetime.now(UTC)


class Host:
    def __init__(self, pipe, sessions):
        self._writer, self._lock = Writer(pipe), threading.Lock()
        self.sessions = [f"{random.getrandbits(128):032x}" for _ in range(sessions)]
        self._calls = dict.fromkeys(self.sessions, 0)
        for number, session in enumerate(self.sessions):
            worktree = f"/srv/shop-{number % WORKTREES}"
            self.tell(
                o.SessionOpened(session, now(), "claude", worktree),
                o.Located(session, now(), worktree, "/srv/shop-0", "main", 250_000),
                o.ModelUsed(session, now(), "claude-opus-5-6", 1_000_000),
                o.TurnStarted(session, now()),
                # As long a history as a session keeps.
                *(o.ContextMeasured(session, now(), 20_000 + step) for step in range(60)),
                *(o.FileEdited(session, now(), f"{worktree}/src/part_{number}_{file}.py") for file in range(10)),
            )

    def tell(self, *observations):
        with self._lock:
            for observation in observations:
                self._writer.send(observation)
            self._writer.tick()

    def poll(self):
        told = []
        # The first is left to the one who times events.
        for session in self.sessions[1:]:
            if random.random() < POLL_S / CALL_EVERY_S:
                call = self._calls[session] = self._calls[session] + 1
                told += [
                    o.ToolFinished(session, now(), str(call - 1)),
                    o.ContextMeasured(session, now(), 20_100 + 100 * call),
                    o.ToolStarted(session, now(), str(call), random.choice([ToolKind.READ, ToolKind.SHELL])),
                ]
        if random.random() < POLL_S / SURVEY_EVERY_S:
            cpu = Cpu(cores=16, percent=random.uniform(10, 90), history=(50.0,) * 10)
            told.append(Load(at=now(), cpu=cpu, ram=Pool(used_bytes=2**34, total_bytes=2**36, history=(25.0,) * 10)))
        self.tell(*told, o.SensorRead("claude", "/home/dev/.claude", Health.OK, now()))


@contextmanager
def fleet(scratch, hosts, sessions_each):
    """A server with these hosts at work."""
    names = [f"host-{number:02}" for number in range(hosts)]
    with tempfile.TemporaryDirectory(dir=scratch) as pipes, ExitStack() as stack:
        script(scratch / "bin/ssh", f'while [ "$1" != -- ]; do shift; done; exec cat "{pipes}/$2"')
        for name in names:
            os.mkfifo(f"{pipes}/{name}")
        command = [*COMMAND, "up", "--no-open", "--port", "0", *(f"--host={name}" for name in names)]
        server = stack.enter_context(Server(command=command, cwd=scratch))
        simulated = [Host(stack.enter_context(open(f"{pipes}/{name}", "wb")), sessions_each) for name in names]
        stop = threading.Event()

        def work():
            while not stop.is_set():
                for host in simulated:
                    host.poll()
                    time.sleep(POLL_S / hosts)

        worker = threading.Thread(target=work)
        worker.start()
        stack.callback(worker.join)
        stack.callback(stop.set)
        eventually(lambda: len(server.state()["sessions"]) == hosts * sessions_each, 60)
        yield server, simulated
        if lost := [host["problem"] for host in server.state()["hosts"] if host["link"] != "connected"]:
            sys.exit(f"{len(lost)} hosts were lost on the way: {lost[0]}")


def cpu_percent(server):
    process = psutil.Process(server.process.pid)
    time.sleep(WARM_UP_S)
    before = sum(process.cpu_times()[:2])
    time.sleep(CPU_S)
    return (sum(process.cpu_times()[:2]) - before) / CPU_S * 100


def event_seconds(page, hosts):
    """From a question on some host until its session, which that makes the most urgent, has the new number."""
    delays = []
    for tokens in range(30_000, 30_000 + EVENTS):
        time.sleep(random.uniform(0.2, 1))
        host = random.choice(hosts)
        session, began = host.sessions[0], time.perf_counter()
        host.tell(o.ContextMeasured(session, now(), tokens), o.InputRequested(session, now(), "ask", Need.QUESTION))
        await_element(page, f'[data-session^="{session}@"][data-context-tokens="{tokens}"]')
        delays.append(time.perf_counter() - began)
        host.tell(o.InputAnswered(session, now(), "ask"))
    return delays


def measure(scratch, browser):
    percents = {}
    for size in ((5, 20), (50, 2), (50, 20)):
        with fleet(scratch, *size) as (server, hosts), browser.new_page() as page:
            page.goto(server.link)
            page.wait_for_selector("[data-session]")
            percents[size] = cpu_percent(server)
            yield f"{size[0]} hosts of {size[1]} sessions, CPU", percents[size], None, "% of a core"
            if size == (50, 20):
                delays = event_seconds(page, hosts)
                yield "event to page, median", statistics.median(delays), 1, "s"
                yield f"event to page, worst of {EVENTS}", max(delays), 1, "s"
                yield "server's memory", psutil.Process(server.process.pid).memory_info().rss / 1e6, None, "MB"
    yield "CPU, ten times the hosts", percents[50, 20] / percents[5, 20], 10, "x"
    yield "CPU, ten times the sessions a host", percents[50, 20] / percents[50, 2], 10, "x"


def main():
    random.seed(1)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ["PATH"] = f"{scratch / 'bin'}{os.pathsep}{os.environ['PATH']}"
        use_home(scratch, scratch)
        with sync_playwright() as playwright:
            return report(measure(scratch, launch(playwright)))


if __name__ == "__main__":
    sys.exit(main())
