"""A launchd agent."""

import os
import plistlib
import time
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.paths import private_file, state_dir
from garrison.monitor.service.manager import MARK, RESTART_AFTER_S, Job, must, succeeds

LABEL = "local.garrison"
_UNLOAD_TRIES = 50


class Launchd:
    name = "launchd"

    def __init__(self) -> None:
        self.file = Path.home() / "Library/LaunchAgents" / f"{LABEL}.plist"
        self.log = str(state_dir() / "service.log")
        self._domain = f"gui/{os.getuid()}"
        self._target = f"{self._domain}/{LABEL}"

    def is_there(self) -> bool:
        return succeeds("launchctl", "print", self._domain)

    def is_running(self) -> bool:
        try:
            return "state = running" in must("launchctl", "print", self._target)
        except UserError:
            return False

    def render(self, job: Job) -> bytes:
        agent = {
            "Label": LABEL,
            "Comment": MARK,
            "ProgramArguments": list(job.command),
            "EnvironmentVariables": dict(job.variables),
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ThrottleInterval": RESTART_AFTER_S,
            "StandardErrorPath": self.log,
        }
        try:
            return plistlib.dumps(agent)
        except ValueError as error:
            hint = "Rename that folder, or take it out of PATH, then run this again."
            raise UserError("A path that the service needs cannot be written in a plist.", hint=hint) from error

    def enable(self) -> None:
        private_file(Path(self.log))
        must("launchctl", "enable", self._target)

    def restart(self) -> None:
        # launchd reads the file only when it loads the agent.
        self._unload()
        must("launchctl", "bootstrap", self._domain, str(self.file))

    def remove(self) -> None:
        self._unload()
        self.file.unlink(missing_ok=True)
        Path(self.log).unlink(missing_ok=True)

    def _unload(self) -> None:
        # It fails for an agent that is not loaded, and can return before one that is has gone.
        succeeds("launchctl", "bootout", self._target)
        for _ in range(_UNLOAD_TRIES):
            if not succeeds("launchctl", "print", self._target):
                return
            time.sleep(0.1)
        raise UserError(f"launchd did not unload {LABEL}.", hint=f"Try `launchctl bootout {self._target}`.")
