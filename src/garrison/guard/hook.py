"""`garrison hook VENDOR`: one dispatcher for every event. Whatever goes wrong, the agent works as it did without us."""

import os
import select
import time

from garrison.base import quick_json as json
from garrison.base.lazy import load
from garrison.guard.call import Call
from garrison.vendors import IDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from garrison.vendors.hooking import Dialect

MAX_PAYLOAD_BYTES = 16 << 20
_PAYLOAD_WAIT_S = 0.7


class PayloadError(Exception):
    """Its message is shown by `doctor`, so it never quotes the payload."""


def run(arguments: list[str]) -> None:
    vendor = arguments[0] if arguments and arguments[0] in IDS else None
    with _FailingOpen(vendor, "hook"):
        if vendor is None:
            raise PayloadError("the hook was given no vendor that Garrison knows")
        reply, afterwards = answer(vendor, _read_payload())
        print(reply, end="", flush=True)
        if afterwards and os.fork() == 0:
            _finish_alone(vendor, afterwards)


def answer(vendor: str, data: bytes) -> "tuple[str, list[Callable[[], None]]]":
    """The reply to print, and the work for afterwards. A rule that fails is passed over, and the others still run."""
    try:
        payload = json.loads(data.decode("utf-8", "replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise PayloadError("a payload was not JSON" if data.strip() else "a payload was empty") from error
    if not isinstance(payload, dict):
        raise PayloadError("a payload was not a JSON object")
    dialect: Dialect = load(f"garrison.vendors.{vendor}.hooks")
    event = dialect.parse(payload)
    if event is None:
        return "", []
    call = Call(event)
    for rule in call.rules:
        with _FailingOpen(vendor, rule):
            load(f"garrison.guard.rules.{rule}").apply(call)
    if call.has_ledger:
        with _FailingOpen(vendor, "hook"):
            _deliver(call, dialect)
    # A connection must not cross a fork. The store opens again when it is next used.
    call.store.close(checkpoint=not call.afterwards)
    if call.afterwards:
        call.afterwards.append(call.store.close)
    rendered = dialect.render(event, call.reply)
    return "" if rendered is None else json.dumps(rendered), call.afterwards


def _finish_alone(vendor: str, work: "list[Callable[[], None]]") -> None:
    """The vendor waits until its pipes are closed, and may then signal the hook's whole group."""
    os.setsid()
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nothing, descriptor)
    for step in work:
        with _FailingOpen(vendor, "telemetry"):
            step()
    os._exit(0)


def _deliver(call: Call, dialect: "Dialect") -> None:
    """A note that the vendor cannot carry at this moment waits for one at which it can."""
    event = call.event
    for reader, notes, moments, is_there in (
        (f"agent {event.agent or ''}", call.reply.for_agent, dialect.TELLS_AGENT, event.agent_hears),
        ("person", call.reply.for_person, dialect.TELLS_PERSON, event.person_sees),
    ):
        if is_there and event.moment in moments:
            notes[:0] = call.store.take_notes(event.session, reader)
        elif notes:
            held, notes[:] = notes[:], []
            if moments:
                call.store.hold_notes(event.session, reader, held, call.now)


def _read_payload() -> bytes:
    """To its end even if it is too long, since a vendor may take a closed pipe for a failed hook."""
    chunks, size = [], 0
    deadline = time.monotonic() + _PAYLOAD_WAIT_S
    while select.select([0], [], [], max(0, deadline - time.monotonic()))[0] and (chunk := os.read(0, 1 << 20)):
        size += len(chunk)
        if size <= MAX_PAYLOAD_BYTES:
            chunks.append(chunk)
        elif time.monotonic() > deadline:
            break
    if size > MAX_PAYLOAD_BYTES:
        raise PayloadError(f"a payload was over {MAX_PAYLOAD_BYTES >> 20} MB")
    return b"".join(chunks)


class _FailingOpen:
    """Swallows anything, since any exit code but 0 can block the agent's tool, and leaves word for `doctor`."""

    def __init__(self, vendor: str | None, guard: str) -> None:
        self._where = vendor, guard

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if error:
            from garrison.guard.trouble import note

            note(*self._where, error, shown=isinstance(error, PayloadError))
        return True
