"""What has become of a batch, and of each of its items."""

from collections.abc import Iterator

import msgspec

from garrison.classify.labelled import TYPESAFE
from garrison.classify.model import STUCK, WAITING, Batch, Result, State, Status
from garrison.ledger.batches import BatchStore, Row
from garrison.world.terms import BatchState


def status_of(store: BatchStore, batch: Batch) -> Status:
    store.reap()
    stored = store.counts(batch.id, batch.bar)
    counts = {state: stored[state] for state in State}
    counts[State.PENDING] += batch.total - stored.total()
    state = BatchState.FINISHED
    if any(counts[each] for each in (*WAITING, *STUCK)):
        state = BatchState.RUNNING if store.is_worked_on(batch.id) else BatchState.PAUSED
    billed, unbilled, _ = store.tokens(batch.id)
    return Status(
        batch=batch.id,
        state=state,
        paused_because=batch.paused_because if state is BatchState.PAUSED else None,
        rubric=batch.rubric,
        rubric_version=batch.rubric_version,
        rubric_hash=batch.rubric_hash,
        backend=batch.backend,
        model=batch.model,
        items=batch.items,
        out=batch.out,
        is_gold=batch.is_gold,
        started_at=batch.started_at,
        total=batch.total,
        done=batch.total - sum(counts[each] for each in WAITING),
        counts=counts,
        threshold=batch.bar.confidence,
        cost_usd=batch.limits.cost_usd(billed),
        max_spent_usd=batch.limits.cost_usd(billed + unbilled),
        max_cost_usd=batch.limits.max_cost_usd if batch.backend == TYPESAFE else None,
    )


def results_of(store: BatchStore, batch: Batch) -> Iterator[Result]:
    return (as_result(batch, row) for row in store.rows(batch.id, batch.bar))


def as_result(batch: Batch, row: Row) -> Result:
    cells = msgspec.json.decode(row.cells, type=tuple[str, ...])
    return Result(
        position=row.position,
        text=cells[batch.text_at],
        cells=cells,
        prediction=row.prediction,
        confidence=row.confidence,
        state=State(row.state),
        state_reason=_why_review(batch, row) if row.state == State.NEEDS_REVIEW else row.problem,
        reviewed_as=row.decision,
        probabilities=msgspec.json.decode(row.probabilities) if row.probabilities else None,
        rubric=batch.rubric,
        rubric_version=batch.rubric_version,
        rubric_hash=batch.rubric_hash,
        backend=batch.backend,
        backend_model=row.model,
        request_id=row.request,
    )


def _why_review(batch: Batch, row: Row) -> str:
    if not row.familiar:
        return "far from every example"
    if batch.bar.confidence is None:
        return "the last validation failed" if batch.bar.model else "review_policy is all"
    return "below the validated confidence" if row.model == batch.bar.model else "not the validated model"
