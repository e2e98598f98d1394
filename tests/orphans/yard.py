"""Real processes for a test to orphan."""

import json
import subprocess
import sys
from itertools import count
from pathlib import Path

import psutil

from tests.support.running import eventually
from tests.support.writers import Claude

SLEEP = ("sleep", "600")
# The variables of a Claude Code that is long gone: no pid is that high.
ENDED = {"CLAUDE_CODE_SESSION_ID": "ended-long-ago", "CLAUDE_PID": "99999999"}
LISTEN = "s = socket.create_server(('127.0.0.1', 0)); said = s.getsockname()[1]"
IGNORE_TERM = "signal.signal(signal.SIGTERM, signal.SIG_IGN)"


class Agent:
    def __init__(self, script, cwd, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([sys.executable, "-S", script], cwd=cwd, text=True, **pipes, **options)
        self.pid, self.session, self.marks = self.process.pid, None, {}

    def start(self, *command, marks=None, detach=False):
        """With `detach`, by a double fork."""
        order = [list(map(str, command or SLEEP)), self.marks if marks is None else marks, detach]
        print(json.dumps(order), file=self.process.stdin, flush=True)
        pid, _ = self.process.stdout.readline(), self.process.stdout.readline()
        return int(pid)

    def let_go(self, descriptor):
        print(descriptor, file=self.process.stdin, flush=True)
        self.process.stdout.readline()

    def kill(self):
        self.process.kill()
        self.process.wait()


class Yard:
    def __init__(self, home, repo):
        self.home, self.repo = home, repo
        self._numbers = count()

    def agent(self, name="stand-in", **options):
        script = self.home / name
        script.write_text(Path(__file__).with_name("stand_in.py").read_text())
        return Agent(script, self.repo, **options)

    def claude(self, session=None):
        """A process with a Claude Code session, whose children get the variables that the real one gives."""
        agent = self.agent()
        self.begin_session(agent, session)
        return agent

    def begin_session(self, agent, session=None):
        agent.session = Claude(self.home, self.repo, session=session)
        agent.session.prompt()
        agent.session.status(agent.pid, "busy")
        agent.marks = {"CLAUDE_CODE_SESSION_ID": agent.session.id, "CLAUDE_PID": str(agent.pid)}

    def leave(self, *command, marks=ENDED):
        """Double-fork a command, from a parent that is gone before Garrison sees it."""
        agent = self.agent()
        pid = agent.start(*command, marks=marks, detach=True)
        agent.kill()
        return pid

    def python(self, code):
        """A command that runs `code` and waits; and a function that waits until it has, and gets its `said`."""
        file = self.home / f"said-{next(self._numbers)}"
        script = self.home / f"{file.name}.py"
        ending = f"open({str(file)!r}, 'w').write(json.dumps(said))\ntime.sleep(600)"
        script.write_text(f"import json, os, signal, socket, subprocess, time\nsaid = None\n{code}\n{ending}")
        return (sys.executable, "-S", script), lambda: json.loads(
            eventually(lambda: file.exists() and file.read_text())
        )


def running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def child_of(pid, name):
    """Wait for a process of that name below `pid`."""
    return eventually(lambda: next((c.pid for c in psutil.Process(pid).children(True) if c.name() == name), None))


def orphans(world):
    return {process.pid for process in world.processes if process.orphaned_at}
