"""Receives signals, and tells those that were sent to this process from those that its whole group got.

The command stays in our process group, so that the terminal and a caller's `killpg` reach it as they would without
us. Passing those on as well would deliver them twice, and a second Ctrl-C makes many tools skip their clean-up. The
system does not say how a signal was addressed, so a witness stands by: an idle shell in the same group, which any
such signal ends.
"""

import os
import signal

STOPPING = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)
RELAYED = (*STOPPING, signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM)

# The trap spares a core dump.
_WITNESS = ("/bin/sh", "-c", "trap exit QUIT; while read -r line; do echo; done")


class Inbox:
    """From its creation on, these signals only make `fd` readable. One that was ignored, as under nohup, stays so."""

    def __init__(self, *numbers: int) -> None:
        self.fd, writable = os.pipe()
        os.set_blocking(writable, False)
        signal.set_wakeup_fd(writable, warn_on_full_buffer=False)
        for number in numbers:
            if number == signal.SIGCHLD or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, lambda *_: None)

    def take(self) -> list[int]:
        return list(os.read(self.fd, 256))


class Witness:
    def __init__(self) -> None:
        self._start()

    def was_signalled(self) -> bool:
        """Since the last call. A process with a deadly signal pending does not live to answer."""
        try:
            os.write(self._ask, b"\n")
            if os.read(self._answer, 1):
                return False
        except OSError:
            pass
        stood_by = self._pid is not None
        self.dismiss()
        self._start()
        return stood_by

    def dismiss(self) -> None:
        os.close(self._ask)
        os.close(self._answer)
        if self._pid is not None:
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)

    def _start(self) -> None:
        (question, self._ask), (self._answer, reply) = os.pipe(), os.pipe()
        ends = [(os.POSIX_SPAWN_DUP2, question, 0), (os.POSIX_SPAWN_DUP2, reply, 1), (os.POSIX_SPAWN_DUP2, reply, 2)]
        try:
            self._pid: int | None = os.posix_spawn(_WITNESS[0], _WITNESS, {}, file_actions=ends)
        except OSError:
            # Every signal is then passed on: better twice than never.
            self._pid = None
        os.close(question)
        os.close(reply)


def end_as(exit_code: int) -> int:
    """Die of signal -`exit_code` if it is negative, so that the caller sees what it would have seen without us."""
    if exit_code >= 0:
        return exit_code
    import resource

    # Any core worth having is the command's.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if -exit_code != signal.SIGKILL:
        signal.signal(-exit_code, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [-exit_code])
    signal.raise_signal(-exit_code)
    return 128 - exit_code


def name_of(number: int) -> str:
    return next((known.name for known in signal.Signals if known == number), f"signal {number}")
