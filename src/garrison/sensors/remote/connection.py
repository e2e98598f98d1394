"""One connection to a host: its messages, with their times moved to our clock, for as long as they can be trusted.

The difference of the clocks is measured once, at the greeting. After that one rule covers a dead link, a backlog, a
laptop's sleep and a clock that is set: if the last tick is too far from our own time, the connection is given up, and
the next one measures and reads everything afresh.
"""

import time
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from garrison import __version__
from garrison.base.errors import UserError
from garrison.base.text import printable
from garrison.sensors.remote import wire
from garrison.sensors.remote.pipe import Pipe
from garrison.sensors.remote.ssh import CONNECT_TIMEOUT_S, LinkError, Target, why_ended

LOST_AFTER = timedelta(seconds=10)
# To log in, start Garrison and read every session for the first time.
FIRST_READING_WITHIN_S = CONNECT_TIMEOUT_S + 50
# A smaller difference may be only the time that the greeting took to arrive.
_SAME_TIME = timedelta(seconds=2)
_LOOK_EVERY_S = 0.5
_ODDITIES = {
    "banner": "Its login prints {} before Garrison starts. That is ignored.",
    "noise": "Skipped {} that Garrison did not write. Something else there may be printing to the connection.",
    "oversized": f"Skipped {{}} of more than {wire.MAX_LINE_BYTES // 10**6} MB.",
    "unknown": "Skipped {} that this version cannot read, so something may be missing. Run one version on both ends.",
}


class Connection:
    """One thread reads `messages` and closes; any may ask or interrupt."""

    def __init__(self, target: Target) -> None:
        self._target, self._pipe = target, Pipe(target)
        self._began = time.monotonic()
        self._oddities: Counter[str] = Counter()
        self._lines = 0
        self._ticked_at: datetime | None = None
        self.version: str | None = None
        # How far its clock is ahead of ours.
        self.skew = timedelta()

    def messages(self) -> Iterator[list[wire.Message]]:
        """As many at a time as have come, which may be none. It ends only with a LinkError."""
        while True:
            try:
                lines = self._pipe.read(_LOOK_EVERY_S)
            except EOFError:
                exit_code = self._pipe.exit_code()
                raise why_ended(self._target, exit_code, self._pipe.stderr, greeted=self.version is not None) from None
            messages = [message for line in lines if (message := self._take(line))]
            self._check_time()
            yield messages

    def notes(self) -> tuple[str, ...]:
        notes = [_ODDITIES[kind].format(f"{n} line{'s' * (n > 1)}") for kind, n in self._oddities.items()]
        if self.version not in (None, __version__):
            notes.append(f"It runs Garrison {self.version}, and this is {__version__}. The two work together.")
        if seconds := int(self.skew.total_seconds()):
            way = "ahead" if seconds > 0 else "behind"
            notes.append(f"Its clock is {abs(seconds):,} s {way}. Its times are corrected for that.")
        return tuple(notes)

    def ask(self, ask: wire.Ask) -> None:
        try:
            self._pipe.write(wire.encode(ask))
        except UnicodeError as error:
            raise UserError("That is not valid UTF-8 text.", hint="Type it again.") from error

    def interrupt(self) -> None:
        self._pipe.interrupt()

    def close(self) -> None:
        self._pipe.close()

    def _take(self, line: bytes | None) -> wire.Message | None:
        if line is None:
            self._oddities["oversized"] += 1
        elif line.strip() and self.version is None:
            self._greet(wire.read_greeting(line))
        elif line.strip():
            return self._decode(line)
        return None

    def _greet(self, hello: wire.Hello | None) -> None:
        if hello is None:
            self._oddities["banner"] += 1
            return
        self.version = printable(hello.version)[:40]
        if hello.protocol != wire.PROTOCOL:
            older = "this machine" if hello.protocol > wire.PROTOCOL else self._target.name
            problem = f"{self._target.name} runs Garrison {self.version}, which cannot talk to this one, {__version__}."
            raise LinkError(problem, hint=f"Upgrade Garrison on {older}.", lasting=True)
        skew = hello.now - datetime.now(UTC)
        if abs(skew) > _SAME_TIME:
            self.skew = timedelta(seconds=round(skew.total_seconds()))

    def _decode(self, line: bytes) -> wire.Message | None:
        try:
            message = wire.decode(line, -self.skew)
        except wire.NoiseError:
            self._oddities["noise"] += 1
            return None
        except wire.UnknownMessageError:
            self._oddities["unknown"] += 1
            self._lines += 1
            return None
        if not isinstance(message, wire.Tick):
            self._lines += 1
            return message
        if message.lines != self._lines:
            # Going on could leave a session working for ever, or on an old number.
            raise LinkError(
                f"Part of what {self._target.name} sent was damaged, or too long to read.",
                hint="If it happens again, look for a program that its login starts and that prints.",
            )
        self._lines, self._ticked_at = 0, message.now
        return message

    def _check_time(self) -> None:
        name = self._target.name
        if self._ticked_at is None:
            if time.monotonic() - self._began > FIRST_READING_WITHIN_S:
                hint = f"Check that `ssh {name} garrison status` works, and that its login asks for nothing."
                raise LinkError(f"{name} gave no reading within {FIRST_READING_WITHIN_S} s.", hint=hint)
        elif (age := datetime.now(UTC) - self._ticked_at) > LOST_AFTER:
            raise LinkError(f"{name} has fallen silent.", hint="Check the network and the host.")
        elif -age > 2 * _SAME_TIME:
            raise LinkError(f"The clock of {name}, or ours, was changed.", hint="The next connection allows for that.")
