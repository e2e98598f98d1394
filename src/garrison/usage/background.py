"""The user's history, as a server uses it: each scan is a process of its own, which gives way to everything else.

A scan in the server would keep its memory for good, and hold the GIL that the live view needs. The child's stdin is
its lifeline. The settings come down it, and its end means stop, whether the server asked for that or died.
"""

import json
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from datetime import datetime
from typing import IO, TYPE_CHECKING, Protocol

from msgspec import Struct
from msgspec.structs import replace

from garrison.base import log
from garrison.base.config import Settings
from garrison.base.errors import UserError
from garrison.base.text import encodable

if TYPE_CHECKING:
    from garrison.usage.api import Usage

# Not the lowest, at which a machine that is busy with builds would leave the page empty for minutes.
NICENESS = 10
_STOP_PATIENCE_S = 2


class ScanState(Struct, frozen=True, kw_only=True):
    running: bool = False
    # Of the transcripts that have changed. The total is None until they have been listed.
    done_bytes: int = 0
    total_bytes: int | None = None
    # Why the last scan did not get to its end, unless it was stopped.
    failure: str | None = None
    # Of the last scan that did.
    finished_at: datetime | None = None
    problems: tuple[str, ...] = ()
    bad_lines: int = 0


class History(Protocol):
    """The user's, or the demo's."""

    is_demo: bool

    def open(self) -> "AbstractContextManager[Usage]": ...
    def scan_state(self) -> ScanState: ...
    def start_scan(self) -> None: ...
    def stop_scan(self) -> None: ...


class RealHistory:
    """Does nothing until it is asked. Called from several threads."""

    is_demo = False

    def __init__(self, settings: Settings, reread: Callable[[], Settings]) -> None:
        """Each scan calls `reread`. With older prices than the command's, the two would redo each other's totals."""
        self._settings, self._reread = settings, reread
        self._lock = threading.Lock()
        self._state = ScanState()
        self._child: tuple[IO[bytes], threading.Thread] | None = None

    def open(self) -> "AbstractContextManager[Usage]":
        from garrison.usage.api import open_usage

        return open_usage(self._settings)

    def scan_state(self) -> ScanState:
        return self._state

    def start_scan(self) -> None:
        """Unless one is at work."""
        with self._lock:
            if self._state.running:
                return
            try:
                self._settings = self._reread()
                self._spawn()
            except UserError as error:
                self._change(failure=encodable(str(error)))
            except OSError as error:
                self._change(failure=f"The scan cannot be started: {error.strerror}.")

    def stop_scan(self) -> None:
        """What it has committed stays, and the next goes on from there."""
        with self._lock:
            if self._child:
                lifeline, follower = self._child
                lifeline.close()
                follower.join(_STOP_PATIENCE_S)

    def _spawn(self) -> None:
        # A group, so that its readers end with it. A session would be scheduled apart from ours, whatever its niceness.
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        assert child.stdin
        with suppress(BrokenPipeError):
            os.write(child.stdin.fileno(), pickle.dumps(self._settings))
        self._change(running=True, done_bytes=0, total_bytes=None)
        follower = threading.Thread(target=self._follow, args=(child,), name="usage scan", daemon=True)
        self._child = child.stdin, follower
        follower.start()

    def _follow(self, child: "subprocess.Popen[bytes]") -> None:
        assert child.stdin
        assert child.stdout
        outcome: dict[str, object] = {}
        try:
            with child:
                for line in child.stdout:
                    # A child that is killed can leave half a line.
                    match json.loads(line) if line.endswith(b"\n") else None:
                        case {"progress": [done, total]}:
                            self._change(done_bytes=done, total_bytes=total)
                        case {"problems": problems, "bad_lines": bad_lines}:
                            outcome = {"problems": tuple(problems), "bad_lines": bad_lines, "failure": None}
                            outcome["finished_at"] = datetime.now().astimezone()
                        case {"failure": failure}:
                            outcome = {"failure": failure}
                child.wait()
                if not outcome and not child.stdin.closed:
                    outcome = {"failure": f"The scan ended early. If that is a bug, it is noted in {log.log_file()}."}
        finally:
            self._change(running=False, **outcome)

    def _change(self, **fields: object) -> None:
        self._state = replace(self._state, **fields)


def main() -> None:
    """The child."""
    os.nice(NICENESS)
    settings = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_lifeline, daemon=True).start()
    try:
        from garrison.usage.api import open_usage

        with open_usage(settings) as usage:
            _tell(**usage.scan(lambda done, total: _tell(progress=(done, total)))._asdict())
    except UserError as error:
        _tell(failure=encodable(str(error)))
    except Exception as error:  # noqa: BLE001 - nobody reads this process's stderr
        log.bug("scanning for the usage page", error)


def _end_with_lifeline() -> None:
    os.read(sys.stdin.fileno(), 1)
    # The index is made to be cut off at any point.
    os.killpg(os.getpid(), signal.SIGKILL)


def _tell(**news: object) -> None:
    # With the server gone, the lifeline is about to end this.
    with suppress(BrokenPipeError):
        print(json.dumps(news), flush=True)


if __name__ == "__main__":
    main()
