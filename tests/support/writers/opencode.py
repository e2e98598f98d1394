import json
import os
import sqlite3
import time
from contextlib import closing

from tests.support.writers.base import SECRET, Writer

TOOLS = {"edit": "edit", "read": "read", "shell": "bash", "ask": "question"}
TABLES = f"""
PRAGMA journal_mode = WAL;
CREATE TABLE session (id TEXT PRIMARY KEY, parent_id, directory, title, agent, time_created, time_updated);
CREATE TABLE message (id TEXT PRIMARY KEY, session_id, time_created, time_updated, data);
CREATE TABLE part (id TEXT PRIMARY KEY, message_id, data);
CREATE TABLE credential AS SELECT '{SECRET}' AS token;
"""


class OpenCode(Writer):
    vendor = "opencode"
    model = "claude-opus-5-6"

    def begin(self):
        self.id = f"ses_{self.id.replace('-', '')}"
        self.path = self.home / ".local/share/opencode/opencode.db"
        if not self.path.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path)) as connection:
                connection.executescript(TABLES)
        parent, now = self.parent.id if self.parent else None, self.ms()
        self.put("session", self.id, parent, self.cwd, SECRET, "general", now, now)

    def put(self, table, *values):
        with closing(sqlite3.connect(self.path)) as connection, connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(values))})", values)
            connection.execute("UPDATE session SET time_updated = ? WHERE id = ?", (self.ms(), self.id))
        # Two writes can fall within one tick of the file system's clock.
        os.utime(self.path, ns=(time.time_ns(), time.time_ns()))

    def raw(self, data):
        self.put("message", self.next_id("msg"), self.id, *[self.ms()] * 2, data)

    def log(self, message, run="a1b2c3d4"):
        (self.path.parent / "log").mkdir(exist_ok=True)
        with (self.path.parent / "log/opencode.log").open("a") as log:
            log.write(f"timestamp={self.iso()} level=INFO run={run} message={message}\n")

    def step(self):
        step = self.next_id("msg"), self.ms()
        self.save(step, None)
        return step

    def save(self, step, tokens, **ending):
        fresh = min(tokens or 0, 7)
        usage = {"input": fresh, "output": 99, "cache": {"read": (tokens or 0) - fresh, "write": 0}}
        times = {"created": step[1], "completed": self.ms() if ending else None}
        message = {"role": "assistant", "modelID": self.model, "providerID": "local", "time": times, "tokens": usage}
        self.put("message", step[0], self.id, step[1], times["completed"] or step[1], json.dumps(message | ending))

    def prompt(self):
        self.raw(json.dumps({"role": "user", "time": {}, "summary": {"diffs": [SECRET]}}))

    def call(self, kind, argument=SECRET, tokens=20_000):
        call_id = self.next_id("prt")
        given = {"filePath" if kind in ("edit", "read") else "command": argument, "newString": SECRET}
        self.calls[call_id] = self.step(), TOOLS.get(kind, kind), {"input": given, "time": {"start": self.ms()}}, tokens
        self.update(call_id, status="running")
        return call_id

    def update(self, call_id, **state):
        step, tool, begun, _ = self.calls[call_id]
        self.put("part", call_id, step[0], json.dumps({"type": "tool", "tool": tool, "state": begun | state}))

    def result(self, call_id, ok=True, **state):
        step, _, _, tokens = self.calls[call_id]
        self.update(call_id, status="completed" if ok else "error", output=SECRET, **state)
        self.save(step, tokens, finish="tool-calls")

    def finish(self, tokens=20_000):
        self.save(self.step(), tokens, finish="stop")

    def interrupt(self):
        self.save(self.step(), None, error={"name": "MessageAbortedError", "data": {"message": SECRET}})

    def fail(self, status):
        self.save(self.step(), None, error={"name": "APIError", "data": {"statusCode": status, "message": SECRET}})

    def compact(self):
        self.prompt()
        self.save(self.step(), 90_000, finish="stop", summary=True)
