"""A worker that is a real process: `python acting.py SCRIPT` runs that script with the names below at hand."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

FIXED = "def total(prices, discount=0):\n    return sum(prices) - discount\n"
TEST = "import unittest\nfrom cart import total\n\n\nclass T(unittest.TestCase):\n    def test_{}(self):\n        {}\n"


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def add_test(name="discount", check="assert total([5], discount=2) == 3"):
    write(f"tests/test_{name}.py", TEST.format(name, check))


def fix():
    write("cart.py", FIXED)
    add_test()


def emit(**fields):
    print(json.dumps(fields), flush=True)


def report(status="complete", summary="Done.", **fields):
    emit(status=status, summary=summary, **fields)


def cite(quote="return sum(prices)", path="cart.py", observation="The discount is ignored.", **fields):
    return [{"observation": observation, "location": {"path": path, "line": 1, "quote": quote}, **fields}]


def wait_for(path):
    while not os.path.exists(path):
        time.sleep(0.02)


def hang():
    emit(usage={"tool_calls": 1})
    time.sleep(600)


def daemon():
    """Forked twice, in a session of its own, deaf to TERM, and listening on a port."""
    code = (
        "import os, signal, socket, time\n"
        "os.fork() and os._exit(0); os.setsid(); os.fork() and os._exit(0)\n"
        "signal.signal(signal.SIGTERM, signal.SIG_IGN); server = socket.create_server(('127.0.0.1', 0))\n"
        "print(server.getsockname()[1], flush=True); time.sleep(600)"
    )
    return int(subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE).stdout.readline())


if __name__ == "__main__":
    brief = sys.stdin.read()
    name = re.search(r"as (\S+) for", brief)[1]
    again = "Repair the patch" in brief or "the one follow-up" in brief
    exec(Path(sys.argv[1]).read_text())
