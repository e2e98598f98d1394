"""A real tmux server on a socket of the test's own."""

import os
import subprocess
from contextlib import suppress

import psutil

from tests.support.running import TOOLS, eventually, require

TMUX = TOOLS / "conda/bin/tmux"


class Tmux:
    def __init__(self, socket):
        self.socket = socket
        # In the foreground, so that all in its panes are this test's descendants.
        self.process = subprocess.Popen(
            [require(TMUX), "-u", "-S", socket, "-f", os.devnull, "-D"], stdin=subprocess.DEVNULL
        )
        eventually(socket.exists)
        self("set", "-g", "status", "off", ";", "set", "-g", "remain-on-exit", "on", ";", "set", "-s", "escape-time", 0)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.kill()
        self.process.wait()

    def __call__(self, *arguments):
        command = [TMUX, "-u", "-S", self.socket, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.rstrip("\n")

    def open(self, *command, size=(80, 24), name=None):
        """A new session. Returns its pane."""
        options = ["-x", size[0], "-y", size[1], *(["-s", name] if name else [])]
        return self("new-session", "-d", "-P", "-F", "#{pane_id}", *options, *(command or ("sleep", "600")))

    def add(self, how, pane, *command):
        """Another pane, by `new-window` or `split-window`, which does not take the focus."""
        target = self.ask(pane, "session_id") + ":" if how == "new-window" else pane
        return self(how, "-d", "-P", "-F", "#{pane_id}", "-t", target, *(command or ("sleep", "600")))

    def ask(self, pane, variable):
        return self("display-message", "-p", "-t", pane, f"#{{{variable}}}")

    def pid(self, pane):
        return int(self.ask(pane, "pane_pid"))

    def attach(self, pane, outer):
        """Attach a real client, whose terminal is a pane of the server `outer`. Returns that pane."""
        before = len(self.shown())
        terminal = outer.open("env", "-u", "TMUX", TMUX, "-u", "-S", self.socket, "attach", "-t", pane)
        eventually(lambda: len(self.shown()) > before)
        return terminal

    def shown(self):
        """The pane that each client is in."""
        return self("list-clients", "-F", "#{pane_id}").split()

    def screen(self, pane, *flags):
        return self("capture-pane", "-p", *flags, "-t", pane)

    def wait_for(self, pane, *texts):
        """The screen, once it has all of these."""

        def probe():
            screen = self.screen(pane)
            return screen if all(text in screen for text in texts) else None

        return eventually(probe, 30, lambda: f"wanted {texts}\n{self.screen(pane)}")

    def press(self, pane, *keys):
        self("send-keys", "-t", pane, *keys)
