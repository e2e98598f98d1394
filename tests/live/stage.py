"""Start real agent CLIs against the scripted model, and watch them through a real Garrison server."""

import json
import os
import subprocess
import time
from itertools import count

from garrison.rehearsal.home import prepare_home
from garrison.rehearsal.model import dialect
from tests.support.running import TOOLS, eventually, require

PROGRAMS = {
    "claude": TOOLS / "agents/node_modules/.bin/claude",
    "codex": TOOLS / "agents/node_modules/.bin/codex",
    "gemini": TOOLS / "agents/node_modules/.bin/gemini",
    "opencode": TOOLS / "agents/node_modules/.bin/opencode",
    "vibe": TOOLS / "vibe/bin/vibe",
    "deepseek": TOOLS / "deepseek/bin/dsh",
}
TMUX = TOOLS / "conda/bin/tmux"
PATH = os.pathsep.join([str(TOOLS / "conda/bin"), "/usr/bin", "/bin"])
PATIENCE_S = 120
PRIVATE = "private-prompt-51c2"


class Stage:
    def __init__(self, home, project, model, server):
        self.home, self.project, self.model, self.server = home, project, model, server
        self._socket = home / "tmux"
        self._numbers = count()
        self._environments = {}
        self._terminals = []
        self._log = home / "headless.log"
        self._log.touch()
        # In the foreground, so that the agents are this test's descendants.
        subprocess.Popen([require(TMUX), "-S", self._socket, "-f", os.devnull, "-D"], stdin=subprocess.DEVNULL)
        eventually(self._socket.exists)

    def prompt(self, *steps, **options):
        return f"{PRIVATE} {self.model.script(*steps, **options)}"

    def headless(self, vendor, prompt, *flags):
        command = [require(PROGRAMS[vendor]), *dialect(vendor).headless(prompt), *flags]
        with self._log.open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            return subprocess.Popen(command, cwd=self.project, env=self.environment(vendor), **streams)

    def command(self, vendor, *arguments, cwd=None):
        """One of the CLI's own subcommands, run to its end."""
        options = {"cwd": cwd or self.project, "env": self.environment(vendor), "stdin": subprocess.DEVNULL}
        command = [require(PROGRAMS[vendor]), *arguments]
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    def terminal(self, vendor, prompt, *flags):
        name = f"terminal{next(self._numbers)}"
        variables = [f"{key}={value}" for key, value in self.environment(vendor).items()]
        command = ["env", *variables, require(PROGRAMS[vendor]), *flags, *dialect(vendor).interactive(prompt)]
        self._tmux("new-session", "-d", "-s", name, "-x", "120", "-y", "40", "-c", self.project, *command)
        self._terminals.append(name)
        return name

    def screen(self, terminal):
        return self._tmux("capture-pane", "-p", "-t", terminal)

    def await_screen(self, terminal, text):
        eventually(lambda: text in self.screen(terminal), PATIENCE_S, self._explain)

    def press(self, terminal, key):
        # The CLIs ignore a key that follows a paste or a new dialog too closely.
        time.sleep(1)
        self._tmux("send-keys", "-t", terminal, key)

    def type(self, terminal, text):
        self._tmux("send-keys", "-t", terminal, "-l", text)
        self.await_screen(terminal, text)
        self.press(terminal, "Enter")

    def world(self):
        world = self.server.state()
        assert PRIVATE not in json.dumps(world)
        assert not [s for s in world["sensors"] if s["health"] == "degraded" or s["bad_lines"]]
        return world

    def session(self, **fields):
        """Wait for a session with these fields."""
        return self._first("sessions", fields)

    def alert(self, kind, **fields):
        return self._first("alerts", {"kind": kind, **fields})

    def connector(self, name, **fields):
        return self._first("connectors", {"name": name, **fields})

    def alert_kinds(self):
        return [alert["kind"] for alert in self.world()["alerts"]]

    def _first(self, part, fields):
        def probe():
            return next((item for item in self.world()[part] if fields.items() <= item.items()), None)

        return eventually(probe, PATIENCE_S, lambda: f"wanted {fields}\n{self._explain()}")

    def _explain(self):
        screens = (self.screen(terminal).strip() for terminal in self._terminals)
        return "\n".join([json.dumps(self.server.state()), *screens, self._log.read_text(errors="replace")[-3000:]])

    def environment(self, vendor):
        """The first call writes the CLI's settings."""
        if vendor not in self._environments:
            self._environments[vendor] = prepare_home(
                vendor, self.model, home=self.home, project=self.project, path=PATH
            )
        return self._environments[vendor]

    def _tmux(self, *arguments):
        return subprocess.run([TMUX, "-S", self._socket, *arguments], capture_output=True, text=True).stdout
