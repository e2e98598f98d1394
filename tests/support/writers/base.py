import json
import time
import uuid
from datetime import UTC, datetime, timedelta

SECRET = "private-7f3a9c"


class Writer:
    """One session. Its clock starts at `start` and moves 10 ms a record; with no `start` it is the real one.

    Each vendor's writer has:
        prompt()                          a person starts a turn
        call(kind, argument, tokens)      the model calls a tool (edit, read, shell, ask); returns the call's id
        result(call_id, ok)               that call ends
        finish(tokens)                    the model's last reply; tokens=None carries no usage
        interrupt(), fail(status), compact()
    """

    vendor = ""

    def __init__(self, home, cwd, *, start=None, parent=None, session=None):
        self.home, self.cwd, self.parent = home, str(cwd), parent
        self.id = session or str(uuid.uuid4())
        self.clock = start
        self.calls = {}
        self._count = 0
        self.begin()

    def begin(self):
        raise NotImplementedError

    def subagent(self):
        return type(self)(self.home, self.cwd, start=self.clock, parent=self)

    def edit(self, path, *, ok=True, tokens=20_000):
        self.result(self.call("edit", str(path), tokens), ok=ok)

    def read(self, path):
        self.result(self.call("read", str(path)))

    def wait(self, **duration):
        self.clock += timedelta(**duration)

    def now(self):
        if self.clock is None:
            # Vendors write milliseconds, and the order of two sessions' records must show in them.
            time.sleep(0.001)
            return datetime.now(UTC)
        self.clock += timedelta(milliseconds=10)
        return self.clock

    def iso(self):
        return self.now().isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def ms(self):
        return int(self.now().timestamp() * 1000)

    def next_id(self, prefix):
        self._count += 1
        return f"{prefix}_{self.id[:8]}{self._count:06}"

    def write(self, record):
        self.raw(json.dumps(record, ensure_ascii=False).encode() + b"\n")

    def raw(self, data):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(data)
