"""`garrison orphans`, with each step in a process of its own and no server."""

import json
import shutil

import pytest
from click.testing import CliRunner

from garrison.cli.main import garrison as command
from tests.orphans.yard import LISTEN, running
from tests.support.running import garrison


def as_json(*arguments, code=0):
    result = garrison("orphans", *arguments, "--json")
    assert (result.returncode, result.stderr) == (code, "")
    return json.loads(result.stdout)


def as_text(*arguments, code=0):
    result = CliRunner().invoke(command, ["orphans", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == code
    return result.output


def test_list_inspect_and_stop_as_json(yard, repo):
    server, said = yard.python(LISTEN)
    pid, port = yard.leave(*server), said()
    (row,) = as_json()["orphans"]
    assert (row["pid"], row["ports"], row["worktree"], row["cpu_percent"]) == (pid, [port], str(repo), 0)
    refused = as_json("inspect", pid, code=1)
    assert (refused["token"], refused["refusals"][0]["ports"]) == (None, [port])
    token = as_json("inspect", "--all", "--allow-port", port)["token"]
    assert ([m["pid"] for m in as_json("stop", token)["stopped"]], running(pid)) == ([pid], False)
    assert "used already" in as_json("stop", token, code=1)["refusals"][0]["reason"]
    assert as_json("stops")["stops"][0]["report"]["stopped"][0]["signal"] == "TERM"


def test_the_same_as_text_with_a_name_that_would_steer_a_terminal(yard):
    assert (as_text(), as_text("stops")) == ("No orphans.\n", "No stop is recorded.\n")
    assert "no orphan to inspect" in as_text("inspect", "--all", code=1)
    pid, shown = yard.leave(shutil.copy("/bin/sleep", yard.home / "[red]x\x1b[2J"), 600), "[red]x\\x1b[2J"
    assert "1 process left running" in as_text()
    as_text("keep", pid)
    assert as_text().startswith("No orphans.\n\nKept\n")
    assert json.loads(as_text("--json", "keep", "--undo", pid)) == {"pid": pid, "kept": False}
    listing, inspection = as_text(), as_text("inspect", pid)
    stop = as_text(*inspection.splitlines()[-1].split()[2:])
    assert stop.startswith("Gone after TERM")
    assert all(shown in report for report in (listing, inspection, stop, as_text("stops")))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["inspect"], "either the pids"),
        (["inspect", "7", "--all"], "either the pids"),
        (["inspect", "0"], "not in the range"),
        (["keep", "99999999"], "No process 99999999"),
        (["keep", "--undo", "99999999"], "is not kept"),
    ],
)
def test_bad_usage_is_one_line(arguments, message):
    result = garrison("orphans", *arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
