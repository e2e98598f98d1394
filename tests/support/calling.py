"""Call the command in this process, for tests that go through all of its subcommands."""

import shlex
import signal
import sys
from itertools import takewhile
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple
from unittest import mock

from garrison.cli.main import run

_CAUGHT = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Called(NamedTuple):
    code: int
    stdout: str
    stderr: str


def call(*arguments, stdin=""):
    handlers = {number: signal.getsignal(number) for number in _CAUGHT}
    # Real files, since a command may hand its streams to a child.
    with (
        NamedTemporaryFile("w+", encoding="utf-8") as given,
        NamedTemporaryFile("w+", encoding="utf-8") as out,
        NamedTemporaryFile("w+", encoding="utf-8") as err,
        mock.patch.multiple(sys, argv=["garrison", *map(str, arguments)], stdin=given, stdout=out, stderr=err),
    ):
        Path(given.name).write_text(stdin)
        try:
            run()
        except SystemExit as end:
            return Called(end.code or 0, Path(out.name).read_text(), Path(err.name).read_text())
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)


def arguments_in(example):
    """Of the last `garrison` in a line of shell."""
    words = shlex.split(example.removeprefix('eval "$(').removesuffix(')"'))
    start = len(words) - words[::-1].index("garrison")
    return list(takewhile(lambda word: word not in ("<", ">", "|"), words[start:]))
