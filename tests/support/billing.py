"""Claude Code and Codex transcripts with known token totals, holding all that makes a call appear twice."""

import json
import random
import uuid
from collections import Counter
from datetime import UTC, datetime, timedelta

from tests.support.writers import SECRET

KINDS = ("input", "output", "cache_read", "cache_write")
START = datetime(2026, 3, 2, 9, tzinfo=UTC)


class Ledger:
    """What was billed, and the source of chance for whatever does not matter to that."""

    def __init__(self, home, seed=0, filler_bytes=0):
        self.home, self.chance, self.billed = home, random.Random(seed), Counter(dict.fromkeys(KINDS, 0))
        self.written_bytes, self._filler_bytes = 0, filler_bytes

    def id(self):
        return str(uuid.UUID(int=self.chance.getrandbits(128)))

    def text(self, share=1.0):
        decoy = f'{SECRET} → "usage": {{"output_tokens": 7, "input_tokens": 9}}\n'
        line = '    return sum(item.price * item.count for item in cart if item.kind != "gift")\n'
        return decoy + line * int(self.chance.expovariate(1) * self._filler_bytes * share / len(line))


class _Log:
    def __init__(self, ledger, at, cwd):
        self.ledger, self.at, self.cwd, self.id, self.rows = ledger, at, str(cwd), ledger.id(), []

    def now(self):
        self.at += timedelta(seconds=1)
        return self.at.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def append(self, row):
        self.rows.append(row)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            line = json.dumps(row, separators=(",", ":"), ensure_ascii=False).encode() + b"\n"
            self.ledger.written_bytes += file.write(line)


class ClaudeLog(_Log):
    def __init__(self, ledger, at=START, cwd="/work/shop", parent=None):
        super().__init__(ledger, at, cwd)
        self.parent = parent
        name = f"{parent.id}/subagents/agent-{self.id}" if parent else self.id
        self.path = ledger.home / f".claude/projects/shop/{name}.jsonl"

    def row(self, kind, **fields):
        agent = {"isSidechain": True, "agentId": self.id} if self.parent else {"isSidechain": False}
        about = {"uuid": self.ledger.id(), "timestamp": self.now(), "cwd": self.cwd, "version": "2.1.358"}
        self.append({**agent, **fields, "type": kind, **about, "sessionId": (self.parent or self).id})

    def call(self, fresh=5, output=100, read=20_000, write=1000, *, model="claude-opus-4-5", blocks=2, id=None, **more):
        """Its output count grows from block to block."""
        ledger = self.ledger
        ledger.billed.update(input=fresh, output=output, cache_read=read, cache_write=write)
        usage = {"input_tokens": fresh, "cache_creation_input_tokens": write, "cache_read_input_tokens": read, **more}
        message = {"id": id or f"msg_{ledger.id()}", "model": model, "role": "assistant"}
        request = {"requestId": f"req_{ledger.id()}"} if ledger.chance.random() < 0.8 else {}
        for block in range(1, blocks + 1):
            content, so_far = [{"type": "text", "text": ledger.text(0.1)}], output * block // blocks
            self.row(
                "assistant",
                message=message | {"content": content, "usage": usage | {"output_tokens": so_far}},
                **request,
            )
        result = {"role": "user", "content": [{"type": "tool_result", "content": ledger.text(0.5)}]}
        # As a subagent's result does, it repeats a usage.
        echo = {"usage": usage | {"output_tokens": output}} if ledger.chance.random() < 0.05 else {}
        self.row("user", message=result, toolUseResult={"stdout": ledger.text(0.5), **echo})

    def fork(self, *, marked=False):
        fork = ClaudeLog(self.ledger, self.at, self.cwd)
        for row in self.rows:
            fork.append(row | {"sessionId": fork.id} | ({"requestSessionId": self.id} if marked else {}))
        return fork


class CodexLog(_Log):
    """`records` is the newer format. Without `turn_ids`, it is the oldest."""

    def __init__(self, ledger, at=START, cwd="/work/shop", *, records=True, turn_ids=True, **meta):
        super().__init__(ledger, at, cwd)
        self.records, self.turn_ids, self.total, self.info = records, turn_ids, Counter(), None
        self.path = ledger.home / f".codex/sessions/{at:%Y/%m/%d}/rollout-{at:%Y-%m-%dT%H-%M-%S}-{self.id}.jsonl"
        self.line("session_meta", id=self.id, cwd=self.cwd, base_instructions={"text": ledger.text(3)}, **meta)

    def line(self, kind, **payload):
        ordinal = {"ordinal": len(self.rows)} if self.records else {}
        self.append({"timestamp": self.now(), **ordinal, "type": kind, "payload": payload})

    def turn(self, model="gpt-5-codex"):
        self.line("turn_context", **({"turn_id": self.ledger.id()} if self.turn_ids else {}), model=model)
        self.line("event_msg", type="token_count", info=self.info)
        return self

    def call(self, fresh=1000, output=100, read=20_000):
        ledger = self.ledger
        ledger.billed.update(input=fresh, output=output, cache_read=read)
        usage = {"input_tokens": fresh + read, "cached_input_tokens": read, "output_tokens": output}
        usage |= {"reasoning_output_tokens": output // 2, "total_tokens": fresh + read + output}
        self.total.update(usage)
        if self.records:
            self.line("token_usage_record", response_id=f"resp_{ledger.id()}", usage=usage)
        self.line("response_item", type="function_call_output", output=ledger.text())
        self.info = {"total_token_usage": dict(self.total), "last_token_usage": usage, "model_context_window": 258_400}
        for _ in range(ledger.chance.choice((1, 1, 2))):
            self.line("event_msg", type="token_count", info=self.info)

    def fork(self):
        meta = {"forked_from_id": self.id} | ({"forked_from_ordinal_exclusive": len(self.rows)} if self.records else {})
        fork = CodexLog(self.ledger, self.at, self.cwd, records=self.records, turn_ids=self.turn_ids, **meta)
        fork.total, fork.info = self.total.copy(), self.info
        for row in [] if self.records else self.rows:
            fork.append(row | {"timestamp": fork.now()})
        return fork


def work(log, calls):
    chance = log.ledger.chance
    for number in range(calls):
        counts = chance.randint(1, 2000), chance.randint(10, 1500), min(15_000 + 1500 * number, 160_000)
        if isinstance(log, ClaudeLog):
            log.call(*counts, chance.randint(0, 3000), blocks=chance.randint(1, 3))
        else:
            (log if number % 10 else log.turn()).call(*counts)
    return log


def write_sessions(ledger, enough, most_calls):
    """Until `enough` says so of the logs, which it returns."""
    chance, logs = ledger.chance, []
    while not enough(logs):
        at, cwd = START + timedelta(days=chance.uniform(0, 60)), f"/work/project{chance.randrange(7)}"
        if logs and chance.random() < 0.15:
            parent = chance.choice(logs)
            is_subagent = isinstance(parent, ClaudeLog) and (parent.parent or chance.random() < 0.4)
            log = ClaudeLog(ledger, parent.at, parent.cwd, parent.parent or parent) if is_subagent else parent.fork()
        elif chance.random() < 0.7:
            log = ClaudeLog(ledger, at, cwd)
        else:
            log = CodexLog(ledger, at, cwd, records=chance.random() < 0.5)
        logs.append(work(log, chance.randint(1, most_calls)))
        # Only the latest are forked, so that a large history does not have to fit into memory.
        if len(logs) > 50:
            del logs[0]
    return logs


def write_history(home, size_bytes, seed):
    """Returns the totals."""
    ledger = Ledger(home, seed, filler_bytes=4500)
    write_sessions(ledger, lambda logs: ledger.written_bytes >= size_bytes, most_calls=110)
    return dict(ledger.billed)
