"""How `ssh` is started, and what its failures mean."""

from collections.abc import Iterable
from typing import NamedTuple

from garrison.base.config import HOST_NAME, Settings, is_host_name
from garrison.base.errors import UserError
from garrison.base.text import printable

CONNECT_TIMEOUT_S = 10
# All else, from keys and jump hosts to a shared connection that is already open, is up to the user's ssh config.
_OPTIONS = (
    # Nobody is there to answer a prompt.
    "BatchMode=yes",
    f"ConnectTimeout={CONNECT_TIMEOUT_S}",
    # A first reading is megabytes of much the same line.
    "Compression=yes",
    # What is configured for typing on that host: ports, the agent, a display, a terminal, tmux.
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "ForwardX11=no",
    "RequestTTY=no",
    "RemoteCommand=none",
    "PermitLocalCommand=no",
    # If other sessions shared ours, dropping it would end them too.
    "ControlMaster=no",
)
# For any login shell, fish and csh included. pipx and uv install where only interactive shells look.
_USUAL_COMMAND = """sh -c 'PATH="$PATH:$HOME/.local/bin"; exec garrison "$0"'"""
_SSH_FAILED = 255
_CANNOT_RUN = (126, 127)
_LONGEST_QUOTE = 300


class Target(NamedTuple):
    name: str
    # Shell text that starts Garrison there.
    command: str | None = None
    # For a host that is read in batches, the seconds between two readings.
    every_s: int | None = None


class LinkError(UserError):
    """A `lasting` one needs a person, so it is not worth many attempts."""

    def __init__(self, message: str, *, hint: str, lasting: bool = False) -> None:
        super().__init__(message, hint=hint)
        self.lasting = lasting


def targets(settings: Settings, names: Iterable[str]) -> list[Target]:
    found = []
    for name in dict.fromkeys(names):
        if not is_host_name(name):
            raise UserError(f"{name!r} cannot be a host.", hint=f"Give {HOST_NAME}.")
        found.append(Target(name, settings.host_commands.get(name), settings.host_batches_s.get(name)))
    return found


def command_line(target: Target) -> list[str]:
    options = [word for option in _OPTIONS for word in ("-o", option)]
    return ["ssh", *options, "--", target.name, f"{target.command or _USUAL_COMMAND} stream"]


def closed(name: str) -> LinkError:
    return LinkError(f"The connection to {name} was closed.", hint="Check the network and the host.")


def why_ended(target: Target, exit_code: int | None, stderr: bytes, *, greeted: bool) -> LinkError:
    """Only the last line is quoted: a server's banner comes first, on the same stream."""
    name, text = target.name, stderr.decode(errors="replace").strip()
    last = printable(text.rpartition("\n")[2].strip())[:_LONGEST_QUOTE]
    said = f" ({last.rstrip('.')})" if last else ""
    if last.startswith("garrison: ") and "No such command" in last:
        return LinkError(f"The Garrison on {name} is too old to be watched.", hint="Upgrade it there.", lasting=True)
    if last.startswith("garrison: "):
        problem = f"Garrison stopped on {name}, saying: {last.removeprefix('garrison: ')}"
        return LinkError(problem, hint=f"See to that on {name}.", lasting=True)
    if greeted:
        return closed(name)
    if exit_code in _CANNOT_RUN and target.command:
        hint = "Correct it under [remote.commands] in your settings."
        return LinkError(f"The command that is set for {name} cannot be run{said}.", hint=hint, lasting=True)
    if exit_code in _CANNOT_RUN:
        problem = f"Garrison is not on the PATH of {name}, nor in ~/.local/bin there."
        hint = "Install it there, or say where it is under [remote.commands] in your settings."
        return LinkError(problem, hint=hint, lasting=True)
    if exit_code != _SSH_FAILED:
        hint = f"Check that `ssh {name} garrison --version` works, and that no login script ends or replaces the shell."
        return LinkError(f"The login to {name} ended before Garrison started{said}.", hint=hint, lasting=True)
    # Not only the last line, since a jump host's complaint is followed by that of the ssh that started it.
    if "Host key verification failed" in text:
        hint = f"Run `ssh {name}` once, and check the key that it shows."
        whose = name if "verification" in last else f"a jump host of {name}"
        return LinkError(f"The key of {whose} is unknown, or has changed.", hint=hint, lasting=True)
    if "Permission denied (" in text or "Too many authentication failures" in text:
        hint = f"Make `ssh -o BatchMode=yes {name}` work with no prompt: use a key or an agent, or share a connection."
        return LinkError(f"{name} refused the login{said}.", hint=hint, lasting=True)
    return LinkError(f"{name} cannot be reached{said}.", hint=f"Check that `ssh {name}` works.")
