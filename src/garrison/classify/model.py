"""What a batch is made of. `Batch` and `Limits` are stored: add to their fields, with defaults."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from threading import Event
from typing import Annotated

from msgspec import Meta, Struct

from garrison.ledger.batches import Bar
from garrison.ledger.origin import is_this_machine
from garrison.world.terms import BatchState


class State(StrEnum):
    """Of one item."""

    ACCEPTED = "accepted"
    NEEDS_REVIEW = "needs_review"
    REVIEWED = "reviewed"
    PENDING = "pending"
    IN_FLIGHT = "in_flight"
    UNKNOWN = "unknown"
    INVALID = "invalid"
    REFUSED = "refused"
    SKIPPED = "skipped"
    EMPTY = "empty"


# These wait for a worker, and these for the user to resend or skip them.
WAITING = State.PENDING, State.IN_FLIGHT
STUCK = State.UNKNOWN, State.INVALID, State.REFUSED


class Limits(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """On a paid back end. The cap is for the whole batch, and the pace for each worker."""

    max_cost_usd: Annotated[float, Meta(ge=0, le=1e6)] = 1.0
    # For a million input tokens. Output is free.
    price_usd: Annotated[float, Meta(ge=1e-6, le=1e6)] = 0.042
    concurrency: Annotated[int, Meta(ge=1, le=64)] = 4
    requests_per_minute: Annotated[float, Meta(ge=0.1, le=1e6)] = 1_000
    timeout_s: Annotated[float, Meta(gt=0, le=3_600)] = 30

    def cost_usd(self, tokens: int) -> float:
        return tokens * self.price_usd / 1e6


class Batch(Struct, frozen=True, kw_only=True):
    id: str
    rubric: str
    rubric_version: str
    rubric_hash: str
    backend: str
    model: str
    model_folder: str | None = None
    # Whether it only serves a validation.
    is_gold: bool = False
    folder: str
    items: str | None = None
    items_hash: str
    encoding: str | None = None
    columns: tuple[str, ...]
    text_at: int
    total: int
    # Whether all its items are in the store.
    loaded: bool = False
    out: str | None = None
    # What `out` may hold for us to replace it: the hashes of what we found there or wrote.
    out_hashes: tuple[str, ...] = ()
    bar: Bar = Bar()
    limits: Limits = Limits()
    started_at: datetime
    # Why its last worker stopped early.
    paused_because: str | None = None
    # Where `folder`, `items` and `model_folder` are, and where `out` is.
    machine: str | None = None
    out_machine: str | None = None

    @property
    def is_from_here(self) -> bool:
        return is_this_machine(self.machine)

    @property
    def own_items(self) -> str | None:
        return self.items if self.is_from_here else None

    @property
    def own_out(self) -> str | None:
        """Its output, if that is a file of this machine."""
        return self.out if is_this_machine(self.out_machine) else None

    @property
    def classifier(self) -> str:
        return classifier_id(self.rubric_hash, self.backend, self.model)


class Status(Struct, frozen=True, kw_only=True):
    """Where a batch stands. `cost_usd` is what was billed; `max_spent_usd` adds the calls whose bill is unknown."""

    batch: str
    state: BatchState
    paused_because: str | None
    rubric: str
    rubric_version: str
    rubric_hash: str
    backend: str
    model: str
    items: str | None
    out: str | None
    is_gold: bool
    started_at: datetime
    total: int
    done: int
    counts: dict[State, int]
    threshold: float | None
    cost_usd: float
    max_spent_usd: float
    max_cost_usd: float | None


class Result(Struct, frozen=True, kw_only=True):
    """One item, and what became of it. `position` counts from 1."""

    position: int
    text: str
    cells: tuple[str, ...]
    prediction: str | None
    confidence: float | None
    state: State
    state_reason: str | None
    reviewed_as: str | None
    probabilities: dict[str, float] | None
    rubric: str
    rubric_version: str
    rubric_hash: str
    backend: str
    backend_model: str | None
    request_id: str | None


@dataclass(frozen=True)
class Listener:
    """A caller's view of a batch at work. Setting `stop` ends it once the calls under way are stored."""

    on_note: Callable[[str], None] = lambda note: None
    # Given the number of items that are done, and of all items.
    on_progress: Callable[[int, int], None] = lambda done, total: None
    stop: Event = field(default_factory=Event)


def classifier_id(rubric_hash: str, backend: str, model: str) -> str:
    return digest(rubric_hash, backend, model)


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:32]
