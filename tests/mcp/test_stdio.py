"""The real `garrison mcp` process."""

import json
import os
import shutil
import subprocess

import anyio
import pytest
from mcp import Client, StdioServerParameters, stdio_client

from garrison.handoff.api import Handoffs
from garrison.mcp.lines import MAX_MESSAGE_CHARS
from tests.mcp.samples import BRIEF, REPORT, assignment_in
from tests.support.running import COMMAND, garrison


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdk_client_completes_brief_report_and_accept(shop, mode):
    server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], cwd=shop, env=dict(os.environ))

    async def converse():
        async with Client(stdio_client(server), mode=mode) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                assert not result.is_error, result
                return result.content[0].text

            assignment = assignment_in(await call("handoff_brief", brief=BRIEF))
            marker = (await call("handoff_submit", assignment=assignment, report=REPORT)).splitlines()[-1]
            await call("handoff_marker", assignment=assignment, message=f"Done.\n{marker}")
            return assignment, await call("handoff_accept", assignment=assignment)

    assignment, digest = anyio.run(converse)
    assert digest.startswith(f"COMPLETE: {assignment} (scout)")
    assert "cache.py:2: return page" in digest
    assert Handoffs(shop).assignment(assignment).verdict == "COMPLETE"


class Wire:
    """A client by hand, which can cancel at a chosen moment and sees every byte of stdout."""

    def __init__(self, spawn, folder, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = spawn(*COMMAND, "mcp", "-d", folder, **pipes, **options)
        client = {"name": "test", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send("notifications/initialized")

    def send(self, method, id=None, **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params} | ({"id": id} if id else {})
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def ask(self, method, **params):
        self.send(method, "asked", **params)
        reply = json.loads(self.process.stdout.readline())
        assert reply["id"] == "asked"
        return reply["result"]


@pytest.fixture
def halfway(shop, home, spawn):
    """A server in the middle of storing a report: its git waits until the pipe that this gives is closed."""
    assignment = Handoffs(shop).brief(BRIEF).id
    os.mkfifo(home / "pipe")
    (home / "git").write_text(
        f'#!/bin/sh\ncase "$*" in *write-tree*) cat {home}/pipe;; esac\nexec {shutil.which("git")} "$@"\n'
    )
    (home / "git").chmod(0o755)
    wire = Wire(spawn, shop, env={**os.environ, "PATH": f"{home}:{os.environ['PATH']}"})
    wire.send("tools/call", "submit", name="handoff_submit", arguments={"assignment": assignment, "report": REPORT})
    with (home / "pipe").open("w") as pipe:
        (home / "pipe").unlink()
        (home / "pipe").touch()
        yield wire, assignment, pipe


def test_a_cancelled_call_is_finished_whole_and_not_answered(shop, halfway):
    wire, assignment, pipe = halfway
    wire.send("notifications/cancelled", requestId="submit")
    assert wire.ask("ping") == {}
    assert Handoffs(shop).reports(assignment) == []

    pipe.close()
    assert wire.process.communicate(timeout=30)[0] == ""
    assert wire.process.returncode == 0
    handoffs = Handoffs(shop)
    (stored,) = handoffs.reports(assignment)
    assert handoffs.accept(assignment).status == "COMPLETE"
    # The agent never saw its marker. Sending the same again gives it.
    assert handoffs.submit(assignment, REPORT) == stored


def test_a_server_killed_in_a_call_leaves_nothing_of_it(shop, halfway):
    wire, assignment, pipe = halfway
    wire.process.kill()
    wire.process.wait()
    pipe.close()
    handoffs = Handoffs(shop)
    assert (handoffs.reports(assignment), handoffs.artifacts()) == ([], [])
    handoffs.submit(assignment, REPORT)
    assert handoffs.accept(assignment).status == "COMPLETE"


def test_stdout_holds_only_protocol_even_outside_a_repository(home, spawn):
    wire = Wire(spawn, home, stderr=subprocess.PIPE)
    refused = wire.ask("tools/call", name="wave_status")
    assert refused["isError"]
    assert "is not in a git repository" in refused["content"][0]["text"]
    assert not wire.ask("tools/call", name="fleet_status")["isError"]
    assert wire.process.communicate(timeout=30) == ("", "")


def test_a_message_past_the_limit_ends_the_server_with_the_reason():
    done = garrison("mcp", input="x" * (MAX_MESSAGE_CHARS + 1))
    assert (done.returncode, done.stdout) == (2, "")
    assert "over the limit of 64,000,000 characters" in done.stderr


def test_a_missing_folder_is_refused_at_the_start():
    done = garrison("mcp", "-d", "nowhere", input="")
    assert (done.returncode, done.stdout) == (2, "")
    assert "nowhere is not a folder" in done.stderr
