"""Spread jobs over processes, any of which may be killed.

Each reader has a pipe of its own, so a death on either side is an end of file. The standard library's pools share one
pipe, and wait for ever on a worker that was killed in the middle of a result.
"""

import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from garrison.base.errors import UserError

# The jobs that a reader holds, so that it has work while the parent is busy with a result.
_AHEAD = 4

Job = TypeVar("Job")
Result = TypeVar("Result")


@contextmanager
def in_processes(work: Callable[[Job], Result], jobs: Sequence[Job], count: int) -> Iterator[Iterator[Result]]:
    """The results, in the order of the jobs."""
    # A fork has the vendors imported already.
    context = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")
    readers, pipes = [], list[Connection]()
    try:
        for _ in range(count):
            ours, theirs = context.Pipe()
            pipes.append(ours)
            with theirs:
                reader = context.Process(target=_serve, args=(work, jobs, theirs, pipes), daemon=True)
                reader.start()
            readers.append(reader)
        yield _in_order(pipes, len(jobs))
    finally:
        for reader in readers:
            reader.kill()
            reader.join()
        for pipe in pipes:
            pipe.close()


def _serve(work: Callable[[Job], Result], jobs: Sequence[Job], pipe: Connection, parents: list[Connection]) -> None:
    # Ctrl-C is for the parent to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for end in parents:
        end.close()
    with suppress(EOFError, ConnectionError):
        while True:
            number = pipe.recv()
            pipe.send((number, work(jobs[number])))


def _in_order(pipes: Sequence[Connection], count: int) -> Iterator[Any]:
    waiting, done = iter(range(count)), dict[int, Any]()
    try:
        for pipe, number in zip([*pipes] * _AHEAD, waiting, strict=False):
            pipe.send(number)
        for wanted in range(count):
            while wanted not in done:
                for pipe in set(pipes).intersection(wait(pipes)):
                    done.update([pipe.recv()])
                    for number in islice(waiting, 1):
                        pipe.send(number)
            yield done.pop(wanted)
    except (EOFError, OSError) as error:
        raise UserError(
            "A process that was reading transcripts has been killed, perhaps for want of memory.",
            hint="Run this again: it goes on from what is counted.",
        ) from error
