"""The keeper: a process that runs one command, and outlives all that the command starts.

It is a subreaper, so a descendant whose parent ends becomes its child. Having no child is therefore the kernel's own
word that nothing is left, which no search of the process table could give. Its orders come down the lifeline, and
the end of the lifeline means stop, whether the supervisor asked for that or died.
"""

import marshal
import os
import select
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

from msgspec.structs import replace

from garrison.processes.keeper_launch import adopt_orphans, become, give_up, prctl, reset_signals, shell_code
from garrison.processes.keeping_family import Family
from garrison.processes.keeping_record import Trail, save, trail_path
from garrison.processes.tree import system
from garrison.processes.vitals import Identity

# Freeing many gigabytes takes a moment, and a process that waits for a dead disk never goes.
AFTER_KILL_S = 5
POLL_S = 0.02
_SLOWEST_SAMPLE_S = 0.5
_KILLS_EACH_ROUND = 100
_STOPS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT)
_PR_SET_PDEATHSIG = 1


class Orders(NamedTuple):
    """In bytes, since the two processes need not agree on an encoding."""

    command: list[bytes]
    cwd: bytes
    environ: dict[bytes, bytes]
    record: bytes
    grace_s: float
    supervisor: int


def main() -> None:
    lifeline = int(sys.argv[1])
    os.set_inheritable(lifeline, False)
    with open(lifeline, "rb", closefd=False) as file:
        try:
            orders = Orders(*marshal.load(file))
        except EOFError:
            return
    _Keeper(orders, lifeline).run()


def first_trail(keeper: int) -> Trail:
    vitals = system.vitals(keeper)
    return Trail(system.boot(), Identity(keeper, vitals.start if vitals else ""))


class _Keeper:
    def __init__(self, orders: Orders, lifeline: int) -> None:
        self._orders, self._lifeline, self._record = orders, lifeline, Path(os.fsdecode(orders.record))
        self._trail = first_trail(os.getpid())
        self._family = Family(self._trail)
        self._adopts = _become_subreaper()
        self._exit_code: int | None = None
        reset_signals()
        self._command = os.fork() or _start(orders, self._trail.keeper.pid)
        # After the fork, or these handlers would swallow a TERM that came before the exec.
        self._signals = _signal_pipe()

    def run(self) -> None:
        try:
            self._watch()
            exit_code = self._exit_code
            self._ask()
        finally:
            self._kill()
        childless = not self._collect()
        ending = self._family.ending(exit_code)
        # A child with nothing in the table to account for it is one that we cannot see.
        ending = replace(ending, confirmed=self._adopts and (childless or bool(ending.left)))
        # The folder may be gone, or the disk full. With only the trail, the ending is taken for unknown.
        with suppress(OSError):
            save(self._record, ending)
            trail_path(self._record).unlink()

    def _watch(self) -> None:
        """Until the command ends or is to be stopped."""
        pause_s = POLL_S
        sample_at = time.monotonic() + pause_s
        # A fork of the supervisor would hold the lifeline open, so the parent is watched too.
        while self._collect() and self._exit_code is None and os.getppid() == self._orders.supervisor:
            if time.monotonic() >= sample_at:
                self._sample()
                pause_s = min(pause_s * 1.5, _SLOWEST_SAMPLE_S)
                sample_at = time.monotonic() + pause_s
            ready = select.select([self._lifeline, self._signals], [], [], max(sample_at - time.monotonic(), 0))[0]
            if self._lifeline in ready or (ready and set(os.read(self._signals, 4096)) & set(_STOPS)):
                self._collect()
                return

    def _sample(self) -> None:
        self._family.sample()
        if (trail := self._family.trail()) != self._trail:
            # A full disk is no reason to end the command.
            with suppress(OSError):
                save(trail_path(self._record), trail)
                self._trail = trail

    def _ask(self) -> None:
        asked, deadline = False, time.monotonic() + self._orders.grace_s
        while self._anything_runs():
            # Once, so that what they start in order to clear up can finish. But a confinement that is still being
            # built has nobody to ask yet. CONT, because a suspended process would not hear of it.
            asked = asked or self._family.signal(signal.SIGTERM, signal.SIGCONT)
            if time.monotonic() >= deadline:
                return
            time.sleep(POLL_S)

    def _kill(self) -> None:
        deadline = time.monotonic() + AFTER_KILL_S
        while self._anything_runs() and time.monotonic() < deadline:
            self._family.signal(signal.SIGKILL)
            # One that forks and exits over and over is gone before any search of the table gets to it.
            for _ in range(_KILLS_EACH_ROUND if self._adopts else 0):
                _kill_children()
                if not self._collect():
                    return
            time.sleep(POLL_S)

    def _anything_runs(self) -> bool:
        return self._collect() or (not self._adopts and self._family.is_alive())

    def _collect(self) -> bool:
        """Collect the children that have ended, and say whether any other is left."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._command and self._exit_code is None:
                    self._exit_code = shell_code(ended[1])
        except ChildProcessError:
            return False
        return True


def _start(orders: Orders, keeper: int) -> NoReturn:
    try:
        # Or a script's `kill 0` would reach the keeper.
        os.setpgid(0, 0)
        if sys.platform == "linux":
            prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != keeper:
            os._exit(1)
        os.chdir(orders.cwd)
    except (OSError, ValueError) as error:
        give_up(f"cannot start in {os.fsdecode(orders.cwd)}", error)
    become(orders.command, orders.environ)


def _become_subreaper() -> bool:
    with suppress(OSError):
        # A /proc that belongs to another pid namespace describes other processes.
        if sys.platform == "linux" and os.readlink("/proc/self") == str(os.getpid()):
            adopt_orphans(on=True)
            return True
    return False


def _signal_pipe() -> int:
    """Gives a byte for each signal, with its number."""
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    signal.set_wakeup_fd(writing, warn_on_full_buffer=False)
    for number in (*_STOPS, signal.SIGCHLD):
        signal.signal(number, lambda *_: None)
    return reading


def _kill_children() -> None:
    """With their process groups, which no fork can outrun. A child's pid is not reused before we collect it."""
    for pid in reversed(system.children(os.getpid())):
        with suppress(ChildProcessError, ProcessLookupError, PermissionError):
            if sys.platform == "linux":
                # A long list is cut short, perhaps within a number. This fails unless the pid is our child's.
                os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            os.kill(pid, signal.SIGKILL)
            # A group cannot span sessions, and every session here is ours or a descendant's.
            if (group := os.getpgid(pid)) != os.getpgrp():
                os.killpg(group, signal.SIGKILL)
