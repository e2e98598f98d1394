"""A batch's standing and a validation, in words and tables."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

from garrison.base.text import counted
from garrison.classify import State, Status, Validation
from garrison.classify.costs import dollars
from garrison.terminal.columns import aligned
from garrison.terminal.words import age, short_path
from garrison.world.terms import BatchState

_WEAKEST, _COMMONEST = 15, 10
_WIDEST_CELL = 44
_STUCK = {
    State.UNKNOWN: "may have been billed, and no reply is stored",
    State.INVALID: "billed, with a reply that cannot be used",
    State.REFUSED: "refused by the service, presumably unbilled",
}


def status_text(status: Status) -> str:
    return "\n".join(_status_lines(status))


def _status_lines(status: Status) -> Iterator[str]:
    yield f"Batch {status.batch} is {status.state}: {status.done:,} of {counted(status.total, 'item')}."
    yield _classifier(status)
    for state, count in status.counts.items():
        if count:
            word = "classified" if status.is_gold and state is State.NEEDS_REVIEW else state
            yield f"{count:>9,}  {word:<12}  {_STUCK.get(state, '')}".rstrip()
    if status.max_cost_usd is not None:
        unsure = f", or up to {dollars(status.max_spent_usd)}" * (status.max_spent_usd > status.cost_usd)
        yield f"Cost {dollars(status.cost_usd)}{unsure}, of a cap of {dollars(status.max_cost_usd)}"
    if status.out:
        yield f"Output {short_path(status.out)}"
    if status.paused_because:
        yield status.paused_because
    resume = f"garrison classify resume {status.batch}"
    if status.state is BatchState.PAUSED and status.counts[State.PENDING]:
        yield f"To go on with the untouched items: {resume}"
    for state in _STUCK:
        if status.counts[state]:
            yield f"For the {state} ones: {resume} --resend {state}, or --skip {state}"
    if status.is_gold:
        yield "This is a gold set. Once it is finished, `garrison classify validate` scores it at no further cost."
    elif status.counts[State.NEEDS_REVIEW]:
        yield f"To review: garrison classify review {status.batch}"


def batches_text(batches: Sequence[Status]) -> str:
    if not batches:
        return "There is no batch yet. `garrison classify init RUBRIC.toml` writes a rubric to start from."
    now = datetime.now(UTC)
    rows = [
        (
            each.batch,
            f"{each.rubric} {each.rubric_version}",
            each.backend,
            f"{each.state}{' (gold set)' * each.is_gold}",
            f"{each.done:,}/{each.total:,}",
            "" if each.is_gold else f"{each.counts[State.NEEDS_REVIEW]:,}",
            age(each.started_at, now),
        )
        for each in batches
    ]
    table = _table(("Batch", "Rubric", "Back end", "State", "Done", "To review", "Age"), rows, words=4)
    return "\n".join([*table, "", status_text(batches[0])])


def validation_text(result: Validation, *, every_row: bool) -> str:
    return "\n".join(_validation_lines(result, every_row))


def _validation_lines(result: Validation, every_row: bool) -> Iterator[str]:
    yield _classifier(result)
    weakest = sorted(result.categories, key=lambda each: -1 if each.f1 is None else each.f1)
    shown = weakest[: None if every_row else _WEAKEST]
    yield ""
    rows = [(c.name, f"{c.gold:,}", f"{c.predicted:,}", *map(_percent, (c.precision, c.recall, c.f1))) for c in shown]
    yield from _table(("Category, weakest first", "Gold", "Predicted", "Precision", "Recall", "F1"), rows, words=1)
    yield from _more(len(weakest) - len(shown))
    if commonest := result.confusions[: None if every_row else _COMMONEST]:
        yield ""
        pairs = [(each.label, each.prediction, f"{each.count:,}") for each in commonest]
        yield from _table(("Gold label", "Taken for", "Times"), pairs, words=2)
        yield from _more(len(result.confusions) - len(commonest))
    yield ""
    bins = [
        (f"{each.low:.1f} to {each.high:.1f}", f"{each.count:,}", _percent(each.confidence), _percent(each.accuracy))
        for each in result.calibration
    ]
    yield from _table(("Confidence", "Items", "Claimed", "Right"), bins, words=1)
    yield ""
    yield (
        f"Accuracy {result.accuracy:.1%} on {counted(result.scored, 'item')}, calibration error "
        f"{result.calibration_error:.3f}."
    )
    if result.far:
        yield f"Far from every example, and so always reviewed: {result.far:,}."
    if result.skipped:
        yield f"Skipped, and so not scored: {result.skipped:,}."
    if untested := sum(not each.gold for each in result.categories):
        yield f"Categories with no gold label, and so untested: {untested:,}."
    if not result.validated:
        yield f"Not validated. {result.why_not}"
        return
    yield (
        f"Validated. At a confidence of {result.threshold:.3f} or more ({result.coverage:.1%} of the items), precision "
        f"was {result.precision:.1%} and its lower bound {result.precision_lower_bound:.1%}."
    )
    yield 'To accept those without review, set review_policy = "uncertain" and run again.'


def _classifier(of: Status | Validation) -> str:
    return f"Rubric {of.rubric} version {of.rubric_version} ({of.rubric_hash[:12]}), {of.backend} with {of.model}"


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _more(count: int) -> list[str]:
    return [f"and {count:,} more; --all shows them"] * bool(count)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], *, words: int) -> list[str]:
    return aligned((header, *rows), words=words, widest=_WIDEST_CELL)
