"""Call the command in this process, for tests that go through all of its subcommands."""

import contextlib
import io
import shlex
import signal
import sys
from itertools import takewhile
from typing import NamedTuple
from unittest import mock

from garrison.cli.main import run

_CAUGHT = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Called(NamedTuple):
    code: int
    stdout: str
    stderr: str


def call(*arguments, stdin=""):
    given, out, err = (io.TextIOWrapper(io.BytesIO(data), "utf-8") for data in (stdin.encode(), b"", b""))
    given.buffer.name = "<stdin>"
    handlers = {number: signal.getsignal(number) for number in _CAUGHT}
    with (
        mock.patch.multiple(sys, argv=["garrison", *map(str, arguments)], stdin=given),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            run()
        except SystemExit as end:
            return Called(end.code or 0, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)


def arguments_in(example):
    """Of the last `garrison` in a line of shell."""
    words = shlex.split(example.removeprefix('eval "$(').removesuffix(')"'))
    start = len(words) - words[::-1].index("garrison")
    return list(takewhile(lambda word: word not in ("<", ">", "|"), words[start:]))
