"""A small project, and sprints on it whose workers are scripts."""

import json
import os
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from textwrap import dedent

import psutil
import pytest

from garrison.handoff.api import Handoffs
from garrison.handoff.records import Site
from garrison.sprint import store
from tests.sprint import acting
from tests.support.calling import call
from tests.support.running import COMMAND, eventually, git

PATIENCE_S = 120
BUGGY = "def total(prices, discount=0):\n    return sum(prices)\n"


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


class Shop:
    def __init__(self, root, spawn):
        self.root, self._spawn = root, spawn
        # Outside the checkout, where readers can see it too.
        self.desk = root.parent / "desk"
        self.desk.mkdir()
        self.commit({"cart.py": BUGGY, "tests/__init__.py": "", "notes.txt": "one\n", ".gitignore": "*.log\n"})
        self.commit({"tests/test_sum.py": acting.TEST.format("sum", "assert total([1, 2]) == 3")})

    def write(self, files):
        for name, text in files.items():
            acting.write(self.root / name, text)

    def commit(self, files):
        self.write(files)
        git(self.root, "add", "--", *files)
        git(self.root, "commit", "-m", "Add files")

    def git(self, *arguments):
        return subprocess.check_output(["git", "-C", self.root, *arguments], text=True).rstrip("\n")

    def agent(self, role, script):
        path = self.desk / f"{role}.py"
        path.write_text(f"desk = Path({str(self.desk)!r})\n{dedent(script)}")
        return {"command": [sys.executable, acting.__file__, str(path)]}

    def plan(self, writer="fix(); report()", reviewer="report()", researcher=None, name="plan", **keys):
        """A researcher's script comes with one question, unless `research` is given."""
        scripts = {"writer": writer, "reviewer": reviewer, "researcher": researcher}
        fields = {"objective": "Subtract the discount", "test": f"{sys.executable} -m unittest"}
        fields |= {role: self.agent(f"{name}-{role}", script) for role, script in scripts.items() if script}
        fields |= {"research": [{"question": "Where is the discount lost?"}]} if researcher else {}
        path = self.desk / f"{name}.toml"
        path.write_text("".join(f"{key} = {toml(value)}\n" for key, value in (fields | keys).items()))
        return path

    def cli(self, *arguments):
        """In this process, since Python's start and the imports are a quarter of a small sprint. See `start`."""
        with chdir(self.root):
            return call("sprint", *arguments)

    def json(self, *arguments, code=0):
        done = self.cli(*arguments, "--json")
        assert done.code == code, done.stderr + done.stdout
        return json.loads(done.stdout)

    def run(self, *flags, code=0, **plan):
        return self.json("run", self.plan(**plan), *flags, code=code)

    def start(self, *flags, **plan):
        """As a process of its own."""
        command = [*COMMAND, "sprint", "run", self.plan(**plan), "--json", *flags]
        return self._spawn(*command, cwd=self.root, stdout=subprocess.PIPE, text=True, start_new_session=True)

    def finish(self, process, code):
        output = process.communicate(timeout=PATIENCE_S)[0]
        assert process.returncode == code, output
        return json.loads(output)

    def until(self, condition):
        """The latest sprint, once its record meets the condition."""
        site = Site(self.root)
        return eventually(lambda: next(filter(condition, store.newest(site, 1)), None), PATIENCE_S)

    def hanging(self, count=1):
        """Those of its workers that have called `hang`."""

        def found(sprint):
            return [each for each in sprint.workers if each.state == "running" and each.tool_calls]

        return found(self.until(lambda sprint: len(found(sprint)) >= count))

    def summary(self, worker):
        return Handoffs(self.root).reports(worker["assignment"])[0].report.summary

    def worktrees(self):
        return sorted(path.name for path in self.root.parent.glob(f"{self.root.name}-sprint-*"))

    def processes(self):
        """Every process that a sprint of this test has started, wherever it has got to."""

        def is_ours(process):
            environ = process.info["environ"] or {}
            return environ.get("GARRISON_HOME") == os.environ["GARRISON_HOME"] and "-sprint-" in environ.get("PWD", "")

        return list(filter(is_ours, psutil.process_iter(["environ"])))


@pytest.fixture
def shop(repo, spawn):
    return Shop(Path(repo), spawn)


def names(account):
    return [worker["name"] for worker in account["workers"]]


def purposes(account):
    return [run["purpose"] for run in account["runs"]]
