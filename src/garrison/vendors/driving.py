"""How one CLI is run as a sprint's worker, and what its output says. Each vendor has a `DRIVER` in `driver.py`.

A driver starts nothing and decides nothing. It words a command line, and turns what the CLI prints into a `Tally`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from garrison.base.lazy import load


class Job(NamedTuple):
    prompt: str
    # Where it runs: the root of a new worktree, or a folder within it.
    folder: Path
    worktree: Path
    # The user's own checkout, whose trust and local permission rules the worktree should have too.
    checkout: Path
    # False for a reader, which gets the vendor's read-only mode. No worker may delegate.
    writes: bool
    # Shell commands that it may run, with any further arguments, besides what the user's own rules allow.
    commands: tuple[str, ...]
    # The worker's own temporary folder, which is its TMPDIR and writable even when it is confined.
    scratch: Path
    environ: Mapping[str, str]
    # The JSON Schema of the report, for a CLI that can hold its model to one. The prompt asks for it in any case.
    schema: Mapping[str, Any]
    max_turns: int
    model: str | None = None
    # False inside Landlock or `sandbox-exec`, where the vendor's own sandbox cannot start.
    may_sandbox: bool = True


class Launch(NamedTuple):
    # What follows the program's name.
    arguments: tuple[str, ...]
    stdin: str = ""
    environ: Mapping[str, str] = {}
    # The CLI's own state, which it must be able to write even when it is confined. All of these exist.
    state: tuple[Path, ...] = ()
    # What it reads outside the worktree, the home and the scratch folder.
    reads: tuple[Path, ...] = ()


@dataclass
class Tally:
    """What a worker has done so far. None is unknown."""

    # As the monitor names it.
    session: str | None = None
    tool_calls: int | None = None
    # Every request's prompt, cache included, and its output.
    tokens: int | None = None
    # The size of each request's prompt, in order.
    prompts: list[int] = field(default_factory=list)
    # Time in shell commands, those still running included.
    command_s: float | None = None
    # Each refused call, as in `Bash(rm -rf build)`.
    denials: list[str] = field(default_factory=list)
    # The vendor's words, if its usage limit ended the run.
    limit: str | None = None
    # The vendor's words, if the run failed for a reason that another try would meet too: sign-in, server, settings.
    error: str | None = None
    # Its last message, or its structured output as JSON.
    answer: str | None = None
    # The CLI has said that its turn is over, whether or not it has exited.
    finished: bool = False


class Listener(Protocol):
    """Follows one run. Times are `time.monotonic()`. Nothing that a CLI prints makes a method raise."""

    def hear(self, line: str, now: float) -> None:
        """A whole line of its stdout."""

    def tally(self, now: float) -> Tally:
        """Called several times a second, so what it reads from the CLI's files costs only their new bytes."""

    def end(self, exit_code: int | None, stderr: str, now: float) -> Tally:
        """After its last line. `exit_code` is None if it was stopped, and `stderr` is the end of that stream."""


class Driver(NamedTuple):
    program: str
    # May write files into the job's scratch folder, make what the CLI would make at its start, and copy the
    # checkout's ignored rule files into the worktree. It changes nothing else, and never the worktree's tree.
    launch: Callable[[Job], Launch]
    listen: Callable[[Job], Listener]
    # What cannot be promised or known with this CLI, a sentence each, for the sprint's account.
    caveats: Callable[[Job], tuple[str, ...]] = lambda job: ()
    # On macOS a reader is confined by the CLI's own sandbox alone, which cannot start inside another.
    sandboxes_itself: bool = False


def driver_of(vendor: str) -> Driver:
    driver: Driver = load(f"garrison.vendors.{vendor}.driver").DRIVER
    return driver
