"""A busy day, squeezed: sessions write, rotate and die while hooks fire, clerks fight for the ledger and pages watch.

Everything that is written is numbered, so a gap or a repeat shows. A session's replies report contexts that count up,
and every page checks each history that it is sent. At the end the writing stops, the stalled page reads on, and all
pages must come to the World that was written.
"""

import argparse
import json
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import psutil

from benchmarks.harness import report, use_home
from garrison.handoff import Handoffs
from garrison.ledger import events, progress
from garrison.ledger.guards import GuardStore
from tests.support.payloads import Hooks, read_answer
from tests.support.running import Server, garrison, new_repository
from tests.support.telemetry import stored
from tests.support.writers import Claude, Codex, DeepSeek, Gemini

SESSIONS, PAGES, ROOMS, CLERKS, HOOK_THREADS = 50, 20, 5, 2, 2
VENDORS = (Claude, Claude, Claude, Codex, Gemini, DeepSeek)
TURNS_A_SECOND = 20
LIFE_S = 10, 70
# The dead stay in the World for half an hour, so a shorter run would only see it fill. Their files go sooner instead.
BURIED_AFTER_S = 20
REWRITES_A_TURN = 0.02
FIRST_TOKENS = 10_000
SETTLE_S = 60


class Agent:
    """One session. Only Claude Code's files name a process, so only its death can be seen."""

    def __init__(self, home, room, vendor, process=None):
        self.writer, self.room = vendor(home, room), room
        self.replies = self.denials = 0
        self.dies_at = time.monotonic() + random.uniform(*LIFE_S)
        self.process = process or (subprocess.Popen(["sleep", "86400"]) if vendor is Claude else None)
        self.turn()
        if self.process:
            self.writer.status(self.process.pid, "busy")

    def turn(self):
        self.writer.prompt()
        self.writer.finish(FIRST_TOKENS + self.replies)
        self.replies += 1

    def rewrite(self):
        """Another file with the same records takes the transcript's place, and has to be read from its start."""
        draft = self.writer.path.with_name("draft")
        draft.write_bytes(self.writer.path.read_bytes())
        draft.replace(self.writer.path)

    def kill(self):
        self.writer.raw(b'{"type": "torn')
        if self.process:
            self.process.kill()
            self.process.wait()


class Colony:
    def __init__(self, home, rooms):
        self._home, self._rooms = home, rooms
        self.alive = [self._born() for _ in range(SESSIONS)]
        self.dead, self.buried, self.rewrites = [], [], 0

    def step(self):
        now, place = time.monotonic(), random.randrange(SESSIONS)
        agent = self.alive[place]
        agent.turn()
        if now >= agent.dies_at:
            self.alive[place] = self._heir_of(agent)
            agent.dies_at = now
            self.dead.append(agent)
        elif random.random() < REWRITES_A_TURN:
            agent.rewrite()
            self.rewrites += 1
        while self.dead and now - self.dead[0].dies_at > BURIED_AFTER_S:
            self.buried.append(self.dead.pop(0))
            self.buried[-1].writer.path.unlink()

    def close(self):
        for agent in self.alive:
            agent.kill()

    def _born(self):
        return Agent(self._home, random.choice(self._rooms), random.choice(VENDORS))

    def _heir_of(self, agent):
        if agent.process and random.random() < 0.5:
            # As after /clear: the process goes on, with another session.
            return Agent(self._home, agent.room, Claude, agent.process)
        agent.kill()
        return self._born()


class Page:
    """Reads the stream of patches as the real page does. A stalled one reads nothing until `wakes` is set."""

    def __init__(self, server, wakes=None):
        self.world, self.seen, self.faults, self.is_dropped = {}, {}, Counter(), False
        self._stream, self._wakes = server.request("/api/events?patches=1"), wakes
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        if self._wakes:
            self._wakes.wait()
        try:
            for line in self._stream:
                if line.startswith(b"data: "):
                    self._take(json.loads(line.removeprefix(b"data: ")))
        finally:
            self.is_dropped = True

    def _take(self, patch):
        def whole(name, items):
            return [self.world[name][item] if type(item) is int else item for item in items]

        self.world = {name: whole(name, value) if type(value) is list else value for name, value in patch.items()}
        self.faults["doubled"] += len(patch["sessions"]) - len({session["id"] for session in self.world["sessions"]})
        for session in patch["sessions"]:
            if type(session) is not int and session["context_history"]:
                self._check(session["id"], [tokens - FIRST_TOKENS for _, tokens in session["context_history"]])

    def _check(self, session, replies):
        seen = self.seen.get(session, 0)
        self.faults["doubled"] += any(later <= earlier for earlier, later in pairwise(replies))
        self.faults["missed"] += any(later > earlier + 1 for earlier, later in pairwise(replies))
        # A page that stalls is meant to skip Worlds.
        self.faults["missed"] += replies[0] > seen and not self._wakes
        self.seen[session] = max(seen, replies[-1] + 1)


def run_hook(payload, complaints):
    """Says whether it denied the call."""
    done = garrison("hook", "claude", input=json.dumps(payload))
    if done.returncode or done.stderr:
        complaints.append(f"A hook exited with {done.returncode}: {done.stderr}")
    return bool(read_answer(json.loads(done.stdout or "{}")).denied)


def fire_hooks(colony, name, stop, complaints):
    """Edits of one file in each room, so that some are denied. Returns each hook's event and call."""
    sent = []
    while not stop.wait(random.uniform(0.5, 1.5)):
        agent = random.choice([agent for agent in colony.alive if agent.process])
        hooks, call = Hooks("claude", agent.room, agent.writer.id), f"{name}-{len(sent)}"
        edit = hooks.edit(agent.room / "shared.py", call=call)
        sent.append(("before_tool", call))
        if run_hook(edit, complaints):
            agent.denials += 1
        else:
            run_hook(hooks.after(edit), complaints)
            sent.append(("after_tool", call))
    return sent


def clerk(name, room, until):
    """A process that writes to both stores: a batch's progress, and a wave of one assignment every few seconds."""
    handoffs, began, done, assignments = Handoffs(room), time.time(), 0, []
    while time.monotonic() < until:
        done += 1
        counts = {"done": done, "total": 10**6, "needs_review": 0, "finished": False}
        batch = {"batch": name, "name": name, "worktree": str(room), "started_at": began, "heard_at": time.time()}
        progress.announce(progress.Progress(**batch, **counts))
        with closing(GuardStore(timeout_s=10)) as store, store:
            # A slow disk, which every other writer has to wait for.
            time.sleep(0.02)
        if done % 20 == 1:
            brief = {"agent": name, "task": f"Count the {done} rooms.", "scope": ["."], "output_format": "A number."}
            assignments.append(handoffs.brief(brief, wave=f"{name}-{done}").id)
            handoffs.submit(assignments[-1], {"status": "complete", "summary": f"There are {done}."})
            handoffs.merge_wave(f"{name}-{done}")
        time.sleep(0.2)
    return name, done, assignments


def differences(world, colony, clerks):
    """Where a page's World is not what was written."""
    sessions = {session["id"]: session for session in world.get("sessions", ())}
    for agent in (*colony.alive, *colony.dead):
        session, who = sessions.pop(agent.writer.id, {}), f"{agent.writer.vendor} {agent.writer.id}"
        if session.get("context_tokens") != FIRST_TOKENS + agent.replies - 1:
            yield f"{who} is not at its last reply"
        elif agent.process and (session["activity"] == "ended") != (agent in colony.dead):
            yield f"{who} is {session['activity']}"
        elif sum(denials["count"] for denials in session["denials"]) != agent.denials:
            yield f"{who} was denied {agent.denials} times, and shows {session['denials']}"
    yield from (f"{session} has no transcript, and is still there" for session in sessions)
    if {batch["id"]: batch["done"] for batch in world.get("batches", ())} != {name: done for name, done, _ in clerks}:
        yield "a batch is not at its last count"
    if {wave["state"] for wave in world.get("waves", ())} != {"merged"}:
        yield "a wave is not merged"


def settled(pages, colony, clerks):
    deadline = time.monotonic() + SETTLE_S
    while (found := [d for p in pages for d in differences(p.world, colony, clerks)]) and time.monotonic() < deadline:
        time.sleep(0.5)
    for difference, times in Counter(found).items():
        print(f"On {times} page(s): {difference}", file=sys.stderr)
    return found


def growth(samples):
    """From the second quarter of the run to the last. In the first, the histories are still filling."""
    quarter = max(1, len(samples) // 4)
    return statistics.median(samples[-quarter:]) - statistics.median(samples[quarter : 2 * quarter])


def measure(home, seconds):
    use_home(home, home / "state")
    rooms = [new_repository(home / f"room-{number}") for number in range(ROOMS)]
    stop, spawn, complaints = threading.Event(), multiprocessing.get_context("spawn"), []
    with (
        closing(Colony(home, rooms)) as colony,
        Server() as server,
        ThreadPoolExecutor(HOOK_THREADS) as threads,
        ProcessPoolExecutor(CLERKS, spawn) as processes,
    ):
        pages = [Page(server, stop), *(Page(server) for _ in range(PAGES - 1))]
        watched, samples, began = psutil.Process(server.process.pid), [], time.monotonic()
        hooks = [threads.submit(fire_hooks, colony, f"hook{n}", stop, complaints) for n in range(HOOK_THREADS)]
        clerks = [processes.submit(clerk, f"clerk{n}", rooms[0], began + seconds) for n in range(CLERKS)]
        try:
            while (elapsed := time.monotonic() - began) < seconds:
                colony.step()
                if elapsed >= len(samples):
                    samples.append((watched.memory_info().rss / 1e6, watched.num_fds()))
                time.sleep(1 / TURNS_A_SECOND)
        finally:
            stop.set()
        cpu = sum(watched.cpu_times()[:2]) / elapsed * 100
        sent, clerks = Counter(hook for each in hooks for hook in each.result()), [each.result() for each in clerks]
        wrong, dropped = settled(pages, colony, clerks), sum(page.is_dropped for page in pages)
        rows = stored(lambda connection: list(events.events_after(connection, 0)))
        complaints += server.stop().splitlines()

    everyone, (memory, descriptors) = [*colony.alive, *colony.dead, *colony.buried], zip(*samples, strict=True)
    unseen = sum(page.seen.get(agent.writer.id) != agent.replies for page in pages[1:] for agent in everyone)
    recorded = Counter((row.kind, row.details.call) for row in rows if row.details.call)
    opened = Counter(id for *_, assignments in clerks for id in assignments)
    kept = Counter(m.assignment for wave in Handoffs(rooms[0]).wave_status(closed=True) for m in wave.assignments)
    for log in (home / "state/garrison.log", home / "state/hook-trouble.jsonl"):
        complaints += log.read_text().splitlines() if log.exists() else []
    # That is the guard's way with a busy machine, and no fault: it then judges by the hooks' events alone.
    hurried = [line for line in complaints if "could not be read in time" in line]
    complaints = [line for line in complaints if line not in hurried]
    print(*complaints[:20], sep="\n", end="\n" * bool(complaints), file=sys.stderr)
    return [
        ("sessions", len(everyone), None, ""),
        ("replies written", sum(agent.replies for agent in everyone), None, ""),
        ("transcripts rewritten", colony.rewrites, None, ""),
        ("hooks run", sent.total(), None, ""),
        ("edits denied", sum(agent.denials for agent in everyone), None, ""),
        ("edits judged without the transcripts", len(hurried), None, ""),
        ("assignments", opened.total(), None, ""),
        ("replies missed by a page", unseen + sum(page.faults["missed"] for page in pages), 0, ""),
        ("replies doubled on a page", sum(page.faults["doubled"] for page in pages), 0, ""),
        ("hooks' events missed", (sent - recorded).total(), 0, ""),
        ("hooks' events doubled", (recorded - sent).total(), 0, ""),
        ("assignments missed or doubled", (opened - kept).total() + (kept - opened).total(), 0, ""),
        ("faults in the pages' last Worlds", len(wrong), 0, ""),
        ("pages dropped", dropped, 0, ""),
        ("lines of trouble logged", len(complaints), 0, ""),
        ("server's CPU", cpu, None, "% of a core"),
        ("server's memory, most", max(memory), None, "MB"),
        ("server's memory, growth", growth(memory), 5, "MB"),
        ("server's descriptors, most", max(descriptors), None, ""),
        ("server's descriptors, growth", growth(descriptors), 1, ""),
        ("generator's CPU", (sum(os.times()[:4]) - cpu * elapsed / 100) / elapsed * 100, None, "% of a core"),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20, help="default: 20")
    seconds = parser.parse_args().minutes * 60
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        (home / "state").mkdir()
        return report(measure(home, seconds))


if __name__ == "__main__":
    sys.exit(main())
