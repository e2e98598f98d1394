"""Write a Claude Code and Codex history of a given size, for when no home is passed to a benchmark."""

import os
import random
import uuid
from datetime import UTC, datetime, timedelta

from tests.support.writers import Claude, Codex

PROJECTS = 12
DAYS = 60


def write_session(home, chance, *, calls, start):
    kind = Claude if chance.random() < 0.7 else Codex
    session = str(uuid.UUID(int=chance.getrandbits(128)))
    agent = kind(home, f"/home/dev/project-{chance.randrange(PROJECTS)}", start=start, session=session)
    agent.prompt()
    for call in range(calls):
        agent.edit(f"{agent.cwd}/file{chance.randrange(40)}.py", tokens=20_000 + call * 100)
        agent.write({"timestamp": agent.iso(), "type": "bookkeeping", "text": "x" * chance.randrange(20_000)})
    agent.finish()
    os.utime(agent.path, (agent.clock.timestamp(),) * 2)
    return agent.path.stat().st_size


def write_history(home, *, megabytes, live):
    chance, now, size = random.Random(1), datetime.now(UTC), 0
    while size < megabytes * 1e6:
        start = now - timedelta(days=chance.uniform(0.1, DAYS))
        size += write_session(home, chance, calls=min(1000, 1 + int(chance.lognormvariate(3, 1))), start=start)
    for _ in range(live):
        write_session(home, random.Random(_ + 2), calls=60, start=datetime.now(UTC) - timedelta(seconds=10))
