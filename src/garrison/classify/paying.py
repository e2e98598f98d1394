"""Send a batch's items to a paid back end, each at most once.

One transaction takes an item, marks it `in_flight` and holds the most that it can cost against the cap. Only once that
is on the disk does the request leave, so whatever kills this process, an item that may have been billed is never found
pending. Calls run in threads of their own; only the thread that calls `drain` touches the store.
"""

import math
import time
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.classify import replies
from garrison.classify.backends import Answer, Failure, PaidBackend
from garrison.classify.loading import text_of
from garrison.classify.model import Batch, State
from garrison.classify.records import stored_batch
from garrison.classify.tracking import Tracker
from garrison.ledger.batches import BatchStore, Taken
from garrison.ledger.outages import OutageError

# The lower of the limits that TypeSafe has published.
_TOKENS_A_SECOND = 100_000
_FIRST_WAIT_S, _LONGEST_WAIT_S = 0.25, 30
# A service that asks for a longer wait is better left until the user resumes.
_LONGEST_ASKED_WAIT_S = 120
# The SDK's timeout is for each step of a call, so a reply that trickles in would never meet it.
_TIMEOUTS_A_CALL = 3
_TICK_S, _SUSPENDED_AFTER_S = 0.1, 1


class _Call(NamedTuple):
    item: Taken
    # The most that the back end expects it to cost, and what is held for it.
    most_tokens: int
    held_tokens: int
    sent_at: float


class Till:
    def __init__(
        self, store: BatchStore, batch: Batch, backend: PaidBackend, worker: str, tracker: Tracker, stop: Event
    ) -> None:
        self._store, self._batch, self._backend, self._worker = store, batch, backend, worker
        self._tracker, self._stop, self._limits = tracker, stop, batch.limits
        self._replies: SimpleQueue[tuple[_Call, Answer | Failure]] = SimpleQueue()
        self._calls: set[_Call] = set()
        # One call at a time until one succeeds, at the start and after a failure, since each failure may cost.
        self._width = 1
        self._failures, self._failed_at, self._send_at = 0, -math.inf, 0.0
        self._after, self._has_more = 0, True
        self._looked_at = self._woke_at = -math.inf
        self._pause: str | None = None

    def drain(self) -> str | None:
        """One pass over what is pending. Gives the reason for a pause, if there is one."""
        self._after, self._has_more = 0, True
        try:
            self._send_all()
        except KeyboardInterrupt:
            # The calls under way are paid for. A second interrupt does not wait for them.
            while self._calls and not self._stop.is_set():
                self._collect(_TICK_S)
            raise
        except UserError as error:
            kept, resume = self._put_aside(), f"run `garrison classify resume {self._batch.id}` here."
            if isinstance(error, OutageError):
                raise OutageError(error.message, hint=f"{kept}Once the server is back, {resume}") from error
            raise UserError(error.message, hint=f"{error.hint} {kept}To go on, {resume}") from error
        return self._pause

    def _send_all(self) -> None:
        while self._calls or self._may_send():
            wait_s = _TICK_S
            if self._may_send() and len(self._calls) < self._width:
                wait_s = min(wait_s, self._send_at - time.monotonic())
                if wait_s <= 0 and not self._send_next():
                    wait_s = _TICK_S if self._calls else 0
            self._collect(max(wait_s, 0))

    def _may_send(self) -> bool:
        return self._has_more and not self._pause and not self._stop.is_set()

    def _send_next(self) -> bool:
        if (call := self._store.step(self._worker, self._take)) is None:
            return False
        call, text = call._replace(sent_at=time.monotonic()), text_of(self._batch, call.item.cells)
        self._calls.add(call)
        self._after = call.item.position
        gap_s = max(60 / self._limits.requests_per_minute, self._backend.likely_tokens(text) / _TOKENS_A_SECOND)
        self._send_at = call.sent_at + gap_s
        # A daemon, so that a call which hangs cannot keep the process alive.
        Thread(target=lambda: self._replies.put((call, self._backend.ask(text))), daemon=True).start()
        return True

    def _take(self) -> _Call | None:
        items = self._store.pending(self._batch.id, self._after, 1)
        self._has_more = bool(items)
        if not items:
            return None
        most = self._backend.most_tokens(text_of(self._batch, items[0].cells))
        tokens = self._store.tokens(self._batch.id)
        held = most + tokens.excess
        if not self._can_afford(tokens.billed + tokens.open + held):
            return None
        self._store.take(items, self._worker, State.IN_FLIGHT)
        self._store.put_tokens(self._batch.id, tokens._replace(open=tokens.open + held))
        return _Call(items[0], most, held, time.monotonic())

    def _can_afford(self, tokens: int) -> bool:
        # As they are now, since another command may have lowered the cap.
        limits = (stored_batch(self._store, self._batch.id) or self._batch).limits
        if limits.cost_usd(tokens) <= limits.max_cost_usd:
            return True
        # The calls under way will give back what was held for them and not billed.
        if not self._calls:
            cap = f"${limits.max_cost_usd:g}"
            self._pause = f"The next call could take it past its cap of {cap}. Raise that with --max-cost."
        return False

    def _collect(self, wait_s: float) -> None:
        with suppress(Empty):
            while True:
                self._settle(*self._replies.get(timeout=wait_s))
                wait_s = 0
        now = time.monotonic()
        if now - self._looked_at > _SUSPENDED_AFTER_S:
            # Replies that came meanwhile have yet to be read.
            self._woke_at = now
        self._looked_at, overdue_before = now, now - _TIMEOUTS_A_CALL * self._limits.timeout_s
        for call in [call for call in self._calls if max(call.sent_at, self._woke_at) < overdue_before]:
            self._settle(call, Failure(State.UNKNOWN, "no whole reply came in time"))
        self._tracker.advance(0)

    def _settle(self, call: _Call, outcome: Answer | Failure) -> None:
        if call not in self._calls:
            # It was given up on, and the user may since have resent it.
            return
        reply = replies.reply_of(call.item.answer, outcome, call.most_tokens, call.held_tokens)
        try:
            self._store.step(self._worker, partial(replies.settle, self._store, self._batch.id, self._worker, reply))
        except UserError:
            self._replies.put((call, outcome))
            raise
        self._calls.remove(call)
        if reply.state == State.PENDING:
            self._after, self._has_more = min(self._after, call.item.position - 1), True
        else:
            self._tracker.advance(1)
        if isinstance(outcome, Failure):
            self._back_off(call, outcome)
        elif call.sent_at > self._failed_at:
            self._failures, self._width = 0, self._limits.concurrency

    def _put_aside(self) -> str:
        """Keep the answers that the ledger cannot take, and say so. They are paid for, so late ones are waited for."""
        kept = []
        with suppress(Empty):
            while self._calls:
                call, outcome = self._replies.get(timeout=self._limits.timeout_s)
                if call in self._calls and isinstance(outcome, Answer):
                    kept.append(replies.reply_of(call.item.answer, outcome, call.most_tokens, call.held_tokens))
                self._calls.discard(call)
        if not kept:
            return ""
        try:
            replies.put_aside(self._batch.id, kept)
        except UserError:
            return f"The answers in hand ({len(kept)}) could not be kept, and their items will show as unknown. "
        return f"The answers in hand ({len(kept)}) are kept on this machine. "

    def _back_off(self, call: _Call, failure: Failure) -> None:
        # Calls that were under way together have met one fault, not several.
        if call.sent_at > self._failed_at:
            self._failures, self._failed_at, self._width = self._failures + 1, time.monotonic(), 1
        wait_s = max(failure.wait_s or 0, min(_FIRST_WAIT_S * 2 ** (self._failures - 1), _LONGEST_WAIT_S))
        self._send_at = max(self._send_at, time.monotonic() + wait_s)
        problem = failure.problem[0].upper() + failure.problem[1:]
        if wait_s > _LONGEST_ASKED_WAIT_S:
            self._pause = f"{problem}, and asked for a wait of {wait_s / 60:,.0f} minutes."
        elif failure.patience == 1:
            self._pause = f"{problem}. {failure.advice}."
        elif self._failures >= failure.patience:
            self._pause = f"{self._failures} calls failed in a row. The last: {failure.problem}. {failure.advice}."
