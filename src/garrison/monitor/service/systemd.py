"""A systemd user unit."""

import os
import re
from pathlib import Path

from garrison.base.errors import UserError
from garrison.monitor.service.manager import MARK, RESTART_AFTER_S, Job, must, succeeds

UNIT = "garrison.service"
_SYSTEMCTL = ("systemctl", "--user")
_TEMPLATE = """\
# {mark}
# Put changes of your own in a drop-in: systemctl --user edit garrison

[Unit]
Description=Garrison, the monitor of CLI coding agents
# A port that is taken now may be free in an hour.
StartLimitIntervalSec=0

[Service]
ExecStart={command}
{variables}
Restart=on-failure
RestartSec={restart_s}
SyslogIdentifier=garrison

[Install]
WantedBy=default.target
"""


class Systemd:
    name = "systemd"
    log = "journalctl --user -u garrison"

    def __init__(self) -> None:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config").absolute()
        self.file = config / "systemd/user" / UNIT

    def is_there(self) -> bool:
        return succeeds(*_SYSTEMCTL, "show", "--property=Version")

    def is_running(self) -> bool:
        return succeeds(*_SYSTEMCTL, "is-active", "--quiet", UNIT)

    def render(self, job: Job) -> bytes:
        # systemd takes no program whose path holds these, but any argument.
        through = ["/usr/bin/env"] if re.search(r"""["'\\$\x00-\x1f\x7f]""", job.command[0]) else []
        text = _TEMPLATE.format(
            mark=MARK,
            # A dollar is special in a command, and not in a variable's value.
            command=" ".join(_quoted(word.replace("$", "$$")) for word in (*through, *job.command)),
            variables="\n".join(f"Environment={_quoted(f'{name}={value}')}" for name, value in job.variables.items()),
            restart_s=RESTART_AFTER_S,
        )
        try:
            return text.encode()
        except UnicodeEncodeError as error:
            hint = "Rename that folder, or take it out of PATH, then run this again."
            raise UserError("A path that the service needs is not UTF-8, as systemd requires.", hint=hint) from error

    def enable(self) -> None:
        # By its path, which also works where the manager's XDG_CONFIG_HOME is not the shell's. This reloads, too.
        must(*_SYSTEMCTL, "enable", str(self.file))

    def restart(self) -> None:
        must(*_SYSTEMCTL, "restart", UNIT)

    def remove(self) -> None:
        if is_there := self.is_there():
            must(*_SYSTEMCTL, "disable", "--now", UNIT)
        (self.file.parent / "default.target.wants" / UNIT).unlink(missing_ok=True)
        self.file.unlink(missing_ok=True)
        if is_there:
            must(*_SYSTEMCTL, "daemon-reload")


def _quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return '"' + re.sub(r"[\x00-\x1f\x7f]", lambda found: f"\\x{ord(found[0]):02x}", escaped) + '"'
