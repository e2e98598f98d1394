"""Store what a paid call came to. What the ledger cannot take waits in a file for the batch's next worker here."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from uuid import uuid4

import msgspec

from garrison.base.paths import state_dir
from garrison.base.saving import replace_file, writing
from garrison.classify.backends import Answer, Failure
from garrison.classify.model import State
from garrison.ledger.batches import BatchStore, Tokens


class Reply(msgspec.Struct, frozen=True):
    answer: str
    state: str
    columns: dict[str, object]
    # None if the bill is not known.
    billed_tokens: int | None
    # The most that the back end expected it to cost, and what was held for it.
    most_tokens: int
    held_tokens: int


def reply_of(answer: str, outcome: Answer | Failure, most_tokens: int, held_tokens: int) -> Reply:
    state = "answered" if isinstance(outcome, Answer) else outcome.state
    billed = 0 if state in (State.PENDING, State.REFUSED) else outcome.tokens
    return Reply(answer, state, outcome.columns(), billed, most_tokens, held_tokens)


def settle(store: BatchStore, batch: str, worker: str, reply: Reply) -> None:
    """Within a step. The bill counts even if another worker has answered meanwhile."""
    store.settle(reply.answer, reply.state, reply.columns, None if reply.state == "answered" else worker)
    _bill(store, batch, reply)


def put_aside(batch: str, replies: Sequence[Reply]) -> None:
    with writing():
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(_folder() / f"{batch}.{uuid4().hex}.replies", msgspec.json.encode(replies), mode=0o600)


def deliver(store: BatchStore, batch: str) -> None:
    """What was put aside. An answer that is there already is not billed again, so this may be cut off and repeated."""

    def keep(replies: Sequence[Reply]) -> None:
        for reply in replies:
            if store.settle(reply.answer, reply.state, reply.columns):
                _bill(store, batch, reply)

    for path in _folder().glob(f"{batch}.*.replies"):
        try:
            replies = msgspec.json.decode(path.read_bytes(), type=list[Reply])
        except (OSError, msgspec.DecodeError):
            # Another worker has delivered it. If it is damaged instead, its items show as unknown.
            continue
        store.repeatably(partial(keep, replies))
        path.unlink(missing_ok=True)


def _bill(store: BatchStore, batch: str, reply: Reply) -> None:
    if (billed := reply.billed_tokens) is not None:
        was = store.tokens(batch)
        excess = max(was.excess, billed - reply.most_tokens)
        store.put_tokens(batch, Tokens(was.billed + billed, was.open - reply.held_tokens, excess))


def _folder() -> Path:
    return state_dir() / "batches"
