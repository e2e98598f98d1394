"""The ways out of Garrison. Each is a program, started with an argument list and never through a shell."""

import html
import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from garrison.base.config import Settings
from garrison.base.paths import config_file
from garrison.monitor.notify.message import Message
from garrison.world.terms import Severity

DESKTOP = "desktop"
COMMAND = "command"
_DESKTOP_TIMEOUT_S = 10
# The words arrive as arguments, so that none of them is ever read as AppleScript.
_APPLESCRIPT = ("on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run")


class Call(NamedTuple):
    arguments: Sequence[str]
    stdin: bytes = b""


class Channel:
    def __init__(self, name: str, call: Callable[[Message], Call], timeout_s: int, hint: str) -> None:
        self.name, self._call, self._timeout_s, self._hint = name, call, timeout_s, hint
        self._running: subprocess.Popen[bytes] | None = None

    def send(self, message: Message, *, show_errors: bool = False) -> str | None:
        """What went wrong, if anything. What the program prints may quote a key, so it is never kept."""
        arguments, stdin = self._call(message)
        program = Path(arguments[0]).name
        try:
            process = self._running = subprocess.Popen(
                arguments,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=None if show_errors else subprocess.DEVNULL,
                cwd="/",
                # A group of its own, so that what a script started ends with it.
                start_new_session=True,
            )
        except OSError as error:
            return f"{program} cannot be started: {error.strerror}. {self._hint}"
        with process:
            try:
                process.communicate(stdin, self._timeout_s)
            except subprocess.TimeoutExpired:
                return f"{program} was stopped after {self._timeout_s} s. {self._hint}"
            finally:
                self.interrupt()
        return f"{program} exited with {process.returncode}. {self._hint}" if process.returncode else None

    def interrupt(self) -> None:
        # Until a child is waited for, its pid cannot be anyone else's.
        if (process := self._running) and process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def channels(settings: Settings) -> list[Channel]:
    found = []
    if settings.notify_desktop and has_desktop():
        if sys.platform == "darwin":
            call, hint = on_macos, "Allow notifications from Script Editor in System Settings"
        else:
            call, hint = on_linux, "Install libnotify (Debian: libnotify-bin) and run a notification daemon"
        found.append(Channel(DESKTOP, call, _DESKTOP_TIMEOUT_S, f"{hint}, or set notifications.desktop = false."))
    if settings.notify_command:
        program, *rest = settings.notify_command
        arguments = [os.path.expanduser(program), *rest]
        hint = f"Check notifications.command in {config_file()}."
        found.append(Channel(COMMAND, lambda m: Call(arguments, _as_json(m)), settings.notify_timeout_s, hint))
    return found


def has_desktop() -> bool:
    if sys.platform == "darwin" or os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
        return True
    runtime = os.environ.get("XDG_RUNTIME_DIR")
    return bool(runtime) and os.path.exists(f"{runtime}/bus")


def on_linux(message: Message) -> Call:
    # The specification reads markup in the body but not in the title, and notify-send reads backslashes there too.
    body = html.escape(message.body, quote=False).replace("\\", "\\\\")
    is_critical = any(item.severity is Severity.CRITICAL for item in message.alerts)
    urgency = "critical" if is_critical else "normal"
    return Call(["notify-send", "--app-name=Garrison", f"--urgency={urgency}", "--", message.title, body])


def on_macos(message: Message) -> Call:
    script = [word for line in _APPLESCRIPT for word in ("-e", line)]
    return Call(["osascript", *script, "--", message.title, message.body])


def _as_json(message: Message) -> bytes:
    return json.dumps(msgspec.to_builtins(message)).encode() + b"\n"
