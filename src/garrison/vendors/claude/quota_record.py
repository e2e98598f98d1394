"""Keep the `rate_limits` that Claude Code gives its status line. It runs at every redraw, so it imports little.

A session that has been idle for hours is redrawn with the figures of its last reply. So a reading is dated by that
reply, which the transcript has, and replaces only an older one.
"""

import fcntl
import os
import time
from zlib import crc32

from garrison.base import quick_json as json
from garrison.base.folders import state_folder
from garrison.vendors import gauging as g
from garrison.vendors import payloads as p

WINDOW_MINUTES = {"five_hour": 300, "seven_day": 10_080}
# Which keeps arithmetic on a time from overflowing.
_LATEST = 4e9
_MAX_PERCENT = 10_000


def record_file(home: str) -> str:
    """One for each home, since each may have an account of its own."""
    return os.path.join(state_folder(), "quota", f"claude-{crc32(os.fsencode(os.path.realpath(home))):08x}.json")


def recorded(path: str) -> dict[str, dict[str, float]]:
    """For each window its `used_percentage`, `resets_at` and `read_at`."""
    return _windows(g.document(path), "read_at") if os.path.exists(path) else {}


def record(payload: "p.Json") -> None:
    windows = _windows(payload.get("rate_limits"))
    if not windows or not (replied_at := _replied_at(p.text(payload, "transcript_path") or "")):
        return
    path = record_file(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))
    for folder in (state_folder(), os.path.dirname(path)):
        os.makedirs(folder, mode=0o700, exist_ok=True)
    with open(f"{path}.lock", "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        # A window that has reset is left out of the input, and stays here to be shown as such.
        known, now = recorded(path), time.time()
        newer = {
            name: {**window, "read_at": replied_at}
            for name, window in windows.items()
            if name not in known or not replied_at <= known[name]["read_at"] <= now
        }
        if newer:
            with open(f"{path}.tmp", "w", encoding="ascii") as draft:
                draft.write(json.dumps(known | newer))
            os.replace(draft.name, path)


def _windows(value: object, *times: str) -> dict[str, dict[str, float]]:
    """The windows that we know, with their numbers and nothing else."""
    limits = {"used_percentage": _MAX_PERCENT, **dict.fromkeys(("resets_at", *times), _LATEST)}
    windows = {name: p.table(value, name) for name in WINDOW_MINUTES} if isinstance(value, dict) else {}
    return {
        name: {field: window[field] for field in limits}
        for name, window in windows.items()
        if all(type(window.get(field)) in (int, float) and 0 <= window[field] <= top for field, top in limits.items())
    }


def _replied_at(transcript: str) -> float | None:
    """A subagent's replies bring new figures too."""
    try:
        with os.scandir(os.path.join(transcript.removesuffix(".jsonl"), "subagents")) as entries:
            children = sorted((entry.stat().st_mtime, entry.path) for entry in entries if entry.name.endswith(".jsonl"))
    except OSError:
        children = []
    times = (_last_reply_at(path) for path in (transcript, *(path for _, path in children[-1:])))
    return max(filter(None, times), default=None)


def _last_reply_at(transcript: str) -> float | None:
    from datetime import datetime

    for row in g.last_records(transcript, b'"assistant"'):
        # A refusal at the limit is written up by the CLI itself, and is the only such row that comes with figures.
        is_real = p.table(row, "message").get("model") != "<synthetic>" or row.get("error") == "rate_limit"
        if row.get("type") == "assistant" and is_real:
            return datetime.fromisoformat(p.text(row, "timestamp") or "").timestamp()
    return None
