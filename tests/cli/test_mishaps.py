"""What goes wrong on any day ends in a plain message or in none: never in a traceback, or a report of a bug."""

import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

from garrison.cli.help import examples, walk
from garrison.cli.main import garrison
from tests.support.calling import arguments_in, call
from tests.support.running import COMMAND

# These go on until they are stopped, reach beyond the test, or take over the process.
LEFT_OUT = {"up", "top", "stream", "mcp", "service", "hook", "exec", "distill", "--watch", "--live", "--host", "pytest"}
LINES = [
    arguments
    for _, command in walk(garrison)
    if not isinstance(command, click.Group) or command.invoke_without_command
    for arguments in map(arguments_in, examples(command))
    if not LEFT_OUT & {*arguments}
]


def files_in(arguments):
    return [Path(word) for word in arguments if re.fullmatch(r"\w+\.[a-z]+", word)]


def assert_taken_calmly(arguments):
    done = call(*arguments)
    assert "bug in Garrison" not in done.stderr, arguments
    assert done.code != 2 or done.stderr.splitlines()[-1].startswith("garrison: "), arguments


@pytest.mark.parametrize("is_deleted", [False, True], ids=["no repository", "deleted"])
def test_every_example_in_the_wrong_folder(home, monkeypatch, is_deleted):
    (home / "here").mkdir()
    monkeypatch.chdir(home / "here")
    if is_deleted:
        (home / "here").rmdir()
    for arguments in LINES:
        assert_taken_calmly(arguments)


@pytest.mark.parametrize(
    "make",
    [lambda path: None, Path.mkdir, lambda path: path.write_bytes(b"\x80\0{"), lambda path: path.symlink_to(path)],
    ids=["missing", "folder", "binary", "loop"],
)
def test_every_example_with_the_wrong_file(repo, monkeypatch, make):
    monkeypatch.chdir(repo)
    for path in {path for arguments in LINES for path in files_in(arguments)}:
        make(path)
    for arguments in filter(files_in, LINES):
        assert_taken_calmly(arguments)


def test_a_deleted_folder_is_named_as_the_cause(home, monkeypatch):
    (home / "here").mkdir()
    monkeypatch.chdir(home / "here")
    (home / "here").rmdir()
    assert call("config") == (2, "", "garrison: The current folder no longer exists. Change to one that does.\n")


def test_a_path_that_the_system_refuses_is_named():
    done = call("config", "-d", "x" * 300)
    assert (done.code, done.stderr.partition("x" * 300)[2]) == (
        2,
        " cannot be used: File name too long. Check the path.\n",
    )


@pytest.mark.parametrize(
    ("ending", "code", "said"),
    [
        ("<&- >&- 2>&-", 0, ""),
        pytest.param(
            ">/dev/full",
            2,
            "garrison: A file or the output cannot be used: No space left on device. "
            "Free some space, then try again.\n",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /dev/full"),
        ),
    ],
)
def test_a_stream_that_takes_nothing(ending, code, said):
    done = subprocess.run(
        ["sh", "-c", f'"$@" {ending}', "sh", *COMMAND, "usage", "--csv"], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (code, said)


# The first is still in its buffer when the command returns.
@pytest.mark.parametrize("arguments", [["usage", "--csv"], ["--help"]])
def test_a_reader_that_has_left_gets_no_complaint(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run([*COMMAND, *arguments], stdout=writer, stderr=subprocess.PIPE).stderr == b""
    os.close(writer)


@pytest.mark.parametrize(
    ("module", "arguments", "code"),
    [("click", ["status"], 130), ("garrison.cli.status", ["status"], 130), ("garrison.guard", ["hook", "claude"], 0)],
)
def test_ctrl_c_during_an_import(module, arguments, code):
    script = f"""
import signal, sys
class Interrupting:
    def find_spec(name, *_):
        if name == {module!r}:
            signal.raise_signal(signal.SIGINT)
sys.meta_path.insert(0, Interrupting)
from garrison.__main__ import main
main()
"""
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, input="")
    assert (done.returncode, done.stdout, done.stderr.strip()) == (code, "", "")
