"""Run the real `garrison` command, and find the programs that `scripts/test` installed."""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

import pytest

TOOLS = Path(__file__).resolve().parents[2] / ".tools"
COMMAND = (sys.executable, "-m", "garrison")
# Whatever proxy the machine has, these requests stay on loopback.
_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def require(path):
    """A missing tool is a skip on a laptop, and a failure in CI."""
    if not path.exists():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{path} is missing; run scripts/test")
    return path


def garrison(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=60, **options)


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, "-C", folder, *map(str, arguments)], check=True, capture_output=True)


def new_repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init", "--initial-branch=main")
    # With the folder, or two that are made in one second would have the same first commit, and count as clones.
    git(folder, "commit", "--allow-empty", "--message=Start", f"--message={str(folder)!a}")
    return folder


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(probe, timeout_s=10, explain=lambda: ""):
    """The first true value that `probe` returns."""
    deadline = time.monotonic() + timeout_s
    while not (value := probe()):
        assert time.monotonic() < deadline, f"not within {timeout_s} s\n{explain()}"
        time.sleep(0.05)
    return value


class Server:
    """`garrison up`, or another command that prints its link, in the environment of the test."""

    def __init__(self, port=0, *, command=None, **options):
        arguments = command or [*COMMAND, "up", "--no-open", "--port", str(port)]
        self.process = subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)
        self.link = self.process.stdout.readline().strip()
        assert self.link, self.process.stderr.read()
        self.origin, _, self.token = self.link.partition("/?token=")
        self.port = int(self.origin.rpartition(":")[2])

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()

    def stop(self):
        """Returns what else it printed."""
        self.process.terminate()
        return "".join(self.process.communicate(timeout=10))

    def request(self, path, body=None, **headers):
        """The response, whatever its status. A header given as None is left out."""
        headers = {"Authorization": f"Bearer {self.token}", **headers}
        request = urllib.request.Request(self.origin + path, body, {k: v for k, v in headers.items() if v is not None})
        try:
            return _OPENER.open(request, timeout=10)
        except urllib.error.HTTPError as error:
            return error

    def state(self):
        with self.request("/api/state") as response:
            return json.load(response)
