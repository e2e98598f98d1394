"""One connection to a host: its messages, with their times moved to our clock, for as long as they can be trusted.

The difference of the clocks is measured once, at the greeting. After that one rule covers a dead link, a backlog, a
laptop's sleep and a clock that is set: if the last tick is too far from our own time, the connection is given up, and
the next one measures and reads everything afresh. Only the first reading is let off: it may be long and the link slow,
and starting again would make it no shorter.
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
# To log in and start Garrison, and between any two parts of the first reading.
FIRST_READING_WITHIN_S = CONNECT_TIMEOUT_S + 50
# A smaller difference may be only the time that the greeting took to arrive.
_SAME_TIME = timedelta(seconds=2)
_CLOCK_SET = 2 * _SAME_TIME
_LOOK_EVERY_S = 0.5
_ODDITIES = {
    "banner": "Its login prints {} before Garrison starts. That is ignored.",
    "noise": "Skipped {} that Garrison did not write. Something else there may be printing to the connection.",
    "oversized": f"Skipped {{}} of more than {wire.MAX_LINE_BYTES // 10**6} MB.",
    "unknown": "Skipped {} that this version cannot read, so something may be missing. Run one version on both ends.",
}


def fallen_silent(name: str) -> LinkError:
    return LinkError(f"{name} has fallen silent.", hint="Check the network, and whether the host is overloaded.")


class Connection:
    """One thread reads `messages` and closes; any may ask or interrupt."""

    def __init__(self, target: Target) -> None:
        self.name, self._target, self._pipe = target.name, target, Pipe(target)
        self._heard_at = time.monotonic()
        self._oddities: Counter[str] = Counter()
        self._lines = 0
        self._ticked_at: datetime | None = None
        self._first_read_at: datetime | None = None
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
            if messages:
                self._heard_at = time.monotonic()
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
            older = "this machine" if hello.protocol > wire.PROTOCOL else self.name
            problem = f"{self.name} runs Garrison {self.version}, which cannot talk to this one, {__version__}."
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
                f"Part of what {self.name} sent was damaged, or too long to read.",
                hint="If it happens again, look for a program that its login starts and that prints.",
            )
        now = datetime.now(UTC)
        if not (self._ticked_at or message.now) - _CLOCK_SET <= message.now <= now + _CLOCK_SET:
            problem = f"The clock of {self.name}, or ours, was changed."
            raise LinkError(problem, hint="The next connection allows for that.")
        self._lines, self._ticked_at, self._first_read_at = 0, message.now, self._first_read_at or now
        return message

    def _check_time(self) -> None:
        name = self.name
        if self._ticked_at is None or self._first_read_at is None:
            if time.monotonic() - self._heard_at > FIRST_READING_WITHIN_S:
                hint = f"Check that `ssh {name} garrison status` works, and that its login asks for nothing."
                raise LinkError(f"{name} gave no reading within {FIRST_READING_WITHIN_S} s.", hint=hint)
        elif datetime.now(UTC) - max(self._ticked_at, self._first_read_at) > LOST_AFTER:
            raise fallen_silent(name)
