"""One `ssh` process, as lines of bounded length."""

import os
import selectors
import signal
import subprocess
import threading
from contextlib import suppress

from garrison.sensors.remote.ssh import LinkError, Target, command_line
from garrison.sensors.remote.wire import MAX_LINE_BYTES

_CHUNK_BYTES = 65_536
_STDERR_BYTES = 4_096
_EXIT_WITHIN_S = 1


class Pipe:
    """One thread reads and closes; any may write or interrupt."""

    def __init__(self, target: Target) -> None:
        try:
            # In a session of its own, it is spared the Ctrl-C that is meant for us, and has no terminal to prompt on.
            # The ssh that it starts for a jump host gets none of our options, and would ask in a window instead.
            self._process = subprocess.Popen(
                command_line(target),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                env={**os.environ, "SSH_ASKPASS_REQUIRE": "never"},
                start_new_session=True,
            )
        except OSError as error:
            hint = "Install OpenSSH's client, and put it on the PATH."
            raise LinkError(f"ssh cannot be started: {error.strerror}.", hint=hint, lasting=True) from error
        assert self._process.stdin
        assert self._process.stdout
        assert self._process.stderr
        self._input, self._output, self._errors = self._process.stdin, self._process.stdout, self._process.stderr
        self._selector = selectors.DefaultSelector()
        for stream in (self._output, self._errors):
            self._selector.register(stream, selectors.EVENT_READ)
        self._writing = threading.Lock()
        self._unfinished: bytearray | None = bytearray()
        self._is_interrupted = False
        self.stderr = b""

    def read(self, timeout_s: float) -> list[bytes | None]:
        """The whole lines that have come, with None for each that was too long. EOFError at the end."""
        # The output need not end with ssh: a ControlMaster holds it open until the host answers.
        if self._is_interrupted:
            raise EOFError
        ready = {key.fileobj for key, _ in self._selector.select(timeout_s)}
        if self._errors in ready:
            self._read_errors()
        if self._output not in ready:
            return []
        if not (chunk := os.read(self._output.fileno(), _CHUNK_BYTES)):
            raise EOFError
        lines: list[bytes | None] = []
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            self._keep(end)
            lines.append(None if self._unfinished is None else bytes(self._unfinished))
            self._unfinished = bytearray()
        self._keep(rest)
        return lines

    def write(self, line: bytes) -> None:
        """A broken pipe is left to the reader, who can say why it broke."""
        with self._writing, suppress(OSError, ValueError):
            self._input.write(line)

    def exit_code(self) -> int | None:
        """Once the output has ended. It also collects the last of `stderr`."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_WITHIN_S)
        self._selector.unregister(self._output)
        # Not to its end: a proxy that ssh started can hold it open, or go on writing.
        if self._selector.select(0):
            self._read_errors()
        return self._process.returncode

    def interrupt(self) -> None:
        self._is_interrupted = True
        self._signal(signal.SIGTERM)

    def close(self) -> None:
        self._signal(signal.SIGTERM)
        try:
            self._process.wait(_EXIT_WITHIN_S)
        except subprocess.TimeoutExpired:
            self._signal(signal.SIGKILL)
            self._process.wait()
        with self._writing:
            for closable in (self._selector, self._input, self._output, self._errors):
                closable.close()

    def _signal(self, number: signal.Signals) -> None:
        """To its whole group, or a proxy that waits for a dead jump host would be left behind at every attempt."""
        # Until a child is waited for, its pid cannot be anyone else's.
        if self._process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, number)

    def _keep(self, part: bytes) -> None:
        if self._unfinished is not None:
            self._unfinished += part
            if len(self._unfinished) > MAX_LINE_BYTES:
                self._unfinished = None

    def _read_errors(self) -> None:
        if chunk := os.read(self._errors.fileno(), _CHUNK_BYTES):
            self.stderr = (self.stderr + chunk)[-_STDERR_BYTES:]
        else:
            self._selector.unregister(self._errors)
