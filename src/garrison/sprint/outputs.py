"""Read what a command has printed: its new lines, which tests failed, and the little that a worker needs of it."""

import re
from collections.abc import Iterator
from pathlib import Path

from garrison.base.text import without_colour
from garrison.distill.distiller import Distiller

MAX_NAMES = 1_000
_CHUNK_BYTES = 1 << 20
_MAX_LINE_BYTES = 2_000
# After a failure to collect, or with -x, pytest has not run the other tests.
_CUT_SHORT = re.compile(r"!+ (?:Interrupted:|stopping after|xdist\.dsession\.Interrupted).*")
_FAILURE = re.compile(
    r"""
    (?:FAILED|ERROR)\ ([^\s(](?:\S*?\[.*?\]|\S*))(?:\ -\ .*)? # pytest
    | (?:FAIL|ERROR):\ (\w+\ \(.+)                            # unittest
    | ---\ FAIL:\ (\S+).*                                     # go test
    | test\ (.+)\ \.\.\.\ FAILED                              # cargo
    | not\ ok\ \d+\ (?:-\ )?(?!.*\#\ TODO)(.+)                # TAP
    | [\u2716\u2715]\ (.+?)\ \([\d.]+\ ?m?s\)                 # node --test
    | \u25cf\ (?!Console$)(.+)                                # jest
    | FAIL\ +(\S+\ >\ .+)                                     # vitest
    | rspec\ \S+\ \#\ (.+)
    """,
    re.VERBOSE,
)


def failing_tests(log: Path) -> tuple[str, ...]:
    """Empty for a runner whose format we do not know, a run that was cut short, and more names than we compare."""
    names: dict[str, None] = {}
    with log.open("rb") as file:
        while len(names) <= MAX_NAMES and (line := file.readline(_MAX_LINE_BYTES)):
            text = without_colour(line.decode(errors="replace")).strip()
            if _CUT_SHORT.fullmatch(text):
                return ()
            if found := _FAILURE.fullmatch(text):
                names[found[found.lastindex or 0]] = None
    return tuple(names) if len(names) <= MAX_NAMES else ()


def distilled(log: Path, exit_code: int | None) -> str:
    """A long output is kept whole for `garrison log`."""
    distiller = Distiller(command=["sprint"])
    with log.open("rb") as file:
        while data := file.read(_CHUNK_BYTES):
            distiller.feed(data)
    return distiller.finish(exit_code).decode(errors="replace")


def tail(log: Path, size: int) -> str:
    try:
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - size))
            return without_colour(file.read(size).decode(errors="replace"))
    except OSError:
        return ""


class Lines:
    """The new lines of a growing file. Of a line that is too long, only the end is kept."""

    def __init__(self, path: Path, max_line_bytes: int) -> None:
        self._path, self._max_line_bytes = path, max_line_bytes
        self._offset, self._rest = 0, b""

    def new(self, *, to_the_end: bool) -> Iterator[str]:
        """Unless `to_the_end`, one chunk at most, so that a flood cannot keep the supervisor from its budget."""
        with self._path.open("rb") as file:
            file.seek(self._offset)
            while data := file.read(_CHUNK_BYTES):
                self._offset += len(data)
                *lines, rest = (self._rest + data).split(b"\n")
                self._rest = rest[-self._max_line_bytes :]
                yield from (line.decode(errors="replace") for line in lines)
                if not to_the_end:
                    return
        if to_the_end and self._rest:
            yield self._rest.decode(errors="replace")
