"""Start real agent CLIs against the scripted model, and watch them through a real Garrison server."""

import json
import os
import subprocess
import time
from itertools import count

from garrison.rehearsal.home import prepare_home
from garrison.rehearsal.model import Then, dialect
from garrison.vendors.script import Delegate, Tool
from tests.support.running import TOOLS, eventually, garrison, require

PROGRAMS = {
    "claude": TOOLS / "agents/node_modules/.bin/claude",
    "codex": TOOLS / "agents/node_modules/.bin/codex",
    "gemini": TOOLS / "agents/node_modules/.bin/gemini",
    "opencode": TOOLS / "agents/node_modules/.bin/opencode",
    "vibe": TOOLS / "vibe/bin/vibe",
    "deepseek": TOOLS / "deepseek/bin/dsh",
}
COMMANDS_ALLOWED = {
    "claude": ("--allowedTools", "Bash"),
    "codex": (),
    "gemini": ("--allowed-tools", "run_shell_command"),
    "opencode": ("--auto",),
    "vibe": ("--auto-approve",),
    "deepseek": (),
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

    def delegate(self, vendor, prompt):
        """The steps that start a subagent, and wait for it where the CLI would not."""

        def unless_it_has_reported(request):
            return Tool("wait", {"timeout_ms": 60_000 if request.body["messages"][-1]["role"] == "tool" else 1})

        waits = {"codex": [Tool("wait_agent", {"timeout_ms": 60_000})], "vibe": [Then(unless_it_has_reported)]}
        return [Delegate(prompt), *waits.get(vendor, [])]

    def heard(self, prompt):
        """All the text of the latest request that the model got in the conversation which this prompt began."""
        return self.model.heard(prompt)

    def await_heard(self, prompt, text):
        eventually(lambda: text in self.heard(prompt), PATIENCE_S, self._explain)

    def await_steps(self, prompt, left=0):
        """Until the agent has taken all but `left` steps of its script. It has taken a Hold once it waits there."""
        eventually(lambda: self.model.steps_left(prompt) <= left, PATIENCE_S, self._explain)

    def install(self, *vendors, flags=()):
        """The real `garrison install`, and then what it leaves to the user. Change the CLIs' settings before this."""
        environment = {name: value for vendor in vendors for name, value in self.environment(vendor).items()}
        done = garrison("install", *vendors, "--yes", *flags, env=environment, cwd=self.project)
        assert done.returncode == 0, done.stdout + done.stderr
        if "codex" in vendors:
            self.trust_codex_hooks()
        return done.stdout

    def trust_codex_hooks(self):
        """As its "Trust all" button does: Codex computes the hashes, and they are kept in config.toml."""
        requests = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "stage", "version": "0"}}},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.project)]}},
        ]
        options = {"env": self.environment("codex"), "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([require(PROGRAMS["codex"]), "app-server"], **options) as server:
            print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
            (listed,) = next(line for line in map(json.loads, server.stdout) if line.get("id") == 2)["result"]["data"]
        with (self.home / ".codex/config.toml").open("a") as config:
            for hook in (hook for hook in listed["hooks"] if hook["trustStatus"] == "untrusted"):
                config.write(f'\n[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n')

    def run(self, vendor, *steps, flags=(), **options):
        """Play these steps headless, with every command allowed, to the end. Returns all that the model heard."""
        prompt = self.prompt(*steps, **options)
        agent = self.headless(vendor, prompt, *(flags or COMMANDS_ALLOWED[vendor]))
        assert agent.wait(PATIENCE_S) == 0, self._explain()
        return self.heard(prompt)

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
            ) | {"GARRISON_HOME": os.environ["GARRISON_HOME"]}
        return self._environments[vendor]

    def _tmux(self, *arguments):
        return subprocess.run([TMUX, "-S", self._socket, *arguments], capture_output=True, text=True).stdout
