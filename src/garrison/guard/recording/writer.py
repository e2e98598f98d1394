"""Store one hook call. This is the privacy boundary for hooks: of their texts, only sizes get past it."""

import json
import os
import zlib

from garrison.base.text import encodable
from garrison.guard.call import Call
from garrison.ledger import appending
from garrison.ledger.guards import GuardStore
from garrison.vendors.hooking import Event, Moment

# Nobody waits for this process, so it can outlast a burst of other writers.
_BUSY_TIMEOUT_S = 3
_MAX_ID_LENGTH = 200
_MAX_PATH_LENGTH = 4096
_TAG_MASK = 0xFFF
# How the last line of a distilled output begins, and how far from the end that can be.
_DISTILLED, _FOOTER_LENGTH = "\n[garrison] ", 500


def write(call: Call, ancestors: list[tuple[int, str]] | None) -> None:
    event, at = call.event, call.now
    if (session := _id(event.session)) is None:
        return
    store, acted = GuardStore(call.store.path, _BUSY_TIMEOUT_S), _acted(call)
    try:
        agent = None
        if ancestors is not None and _may_have_moved(event, ancestors, store):
            from garrison.guard.recording.agent import find_agent

            agent = find_agent(event, ancestors)
        details = {"agent": _id(event.agent), "window": event.context_window or None, "acted": acted or None}
        with store as connection:
            appending.note_session(
                connection,
                at,
                event.vendor,
                session,
                transcript=_path(event.transcript),
                # A tool's folder can be one of its arguments.
                cwd=None if event.tool else _path(event.cwd),
                ended=event.moment is Moment.SESSION_END,
            )
            # An agent may exit as soon as its last hook has answered.
            if agent and (agent.pid or event.moment is not Moment.SESSION_END):
                appending.note_process(connection, at, session, *agent)
            appending.append_event(connection, at, event.vendor, session, event.moment.value, details | _tool(call))
            appending.note_firings(connection, at, event.vendor, call.rules, [*acted, "telemetry"])
    finally:
        store.close()


def _may_have_moved(event: Event, ancestors: list[tuple[int, str]], store: GuardStore) -> bool:
    """Naming the agent takes imports, so it is not done at every tool call."""
    rows = store.read("SELECT pid, start FROM hooked WHERE session = ? AND boot NOTNULL", event.session)
    if not rows or event.moment is Moment.SESSION_START:
        return True
    return rows[0] not in ancestors if rows[0][0] else event.tool is None


def _acted(call: Call) -> list[str]:
    """A shim distils between the two hooks, and shows only in the output."""
    event = call.event
    by_shim = event.command and _DISTILLED in (event.output or "")[-_FOOTER_LENGTH:]
    return list(dict.fromkeys([*call.acted, *(["distill"] if by_shim else [])]))


def _tool(call: Call) -> dict[str, object]:
    event, reply = call.event, call.reply
    if event.tool is None:
        return {"outcome": "denied" if reply.deny else None}
    arguments = json.dumps(event.arguments, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    # An approval describes its call in other arguments than the call's own, but with the same command or file.
    subject = event.command or (os.path.basename(event.edits[0]) if event.edits else arguments)
    details: dict[str, object] = {
        "tool": event.tool.value,
        "call": _id(event.call),
        "tag": zlib.crc32(subject.encode(errors="replace")) & _TAG_MASK,
        "input_bytes": _size(arguments),
    }
    if event.moment is not Moment.AFTER_TOOL:
        return details | {"outcome": "denied" if reply.deny else None}
    return details | {
        "outcome": {True: "failed", False: "done", None: "unknown"}[event.failed],
        "duration_ms": event.duration_ms,
        "output_bytes": _size(event.output),
        "replaced_bytes": _size(reply.output),
    }


def _size(text: str | None) -> int | None:
    return None if text is None else len(text.encode(errors="replace"))


def _id(text: str | None) -> str | None:
    return text if text and len(text) <= _MAX_ID_LENGTH and text.isprintable() and " " not in text else None


def _path(text: str | None) -> str | None:
    return encodable(text) if text and len(text) <= _MAX_PATH_LENGTH and os.path.isabs(text) else None
