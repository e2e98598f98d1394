"""Predictions against gold labels. `Validation` is stored: add to its fields, with defaults."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
from msgspec import Struct

from garrison.base.errors import UserError
from garrison.classify import records
from garrison.classify.bounds import Cut, fewest_labels, lower_bound, lowest_cut
from garrison.classify.labelled import Labelled, gist
from garrison.classify.model import Batch
from garrison.classify.rubric import Rubric
from garrison.handoff.wording import some
from garrison.ledger.batches import Bar, BatchStore

_BINS = 10


class CategoryScore(Struct, frozen=True):
    name: str
    gold: int
    predicted: int
    precision: float | None
    recall: float | None
    f1: float | None


class Confusion(Struct, frozen=True):
    label: str
    prediction: str
    count: int


class Bin(Struct, frozen=True):
    """The predictions whose confidence lies between `low` and `high`."""

    low: float
    high: float
    count: int
    confidence: float
    accuracy: float


class Validation(Struct, frozen=True, kw_only=True):
    """`coverage` is the share of the gold set at or above the threshold, and `precision` is that share's."""

    validated: bool
    why_not: str | None
    accuracy: float
    calibration_error: float
    target_precision: float
    threshold: float | None
    coverage: float | None
    precision: float | None
    precision_lower_bound: float | None
    scored: int
    skipped: int
    far: int
    rubric: str
    rubric_version: str
    rubric_hash: str
    backend: str
    model: str
    batch: str
    at: datetime
    categories: list[CategoryScore]
    confusions: list[Confusion]
    calibration: list[Bin]


class Guess(NamedTuple):
    text: str
    label: str
    prediction: str
    confidence: float
    familiar: bool
    model: str

    @property
    def is_right(self) -> bool:
        return self.label == self.prediction


def refuse_overlap(rubric: Rubric, gold: Sequence[Labelled], name: str) -> None:
    examples = {gist(example.text) for example in rubric.examples}
    if lines := [each.line for each in gold if gist(each.text) in examples]:
        where = some(list(map(str, lines)), 10)
        raise UserError(
            f"{name} overlaps with the rubric's examples (line {where}), which would flatter the score.",
            hint="Remove those rows from the gold set.",
        )


def bar_for(store: BatchStore, rubric: Rubric, batch: Batch) -> Bar:
    """What the rubric's policy lets pass unseen."""
    if rubric.review_policy == "all":
        return Bar()
    body = store.validation(batch.classifier)
    validation = msgspec.json.decode(body, type=Validation) if body else None
    if validation is None or not validation.validated:
        standing = "failed its last validation" if validation else "has not been validated"
        raise UserError(
            f'review_policy is "{rubric.review_policy}", but version {rubric.version} of `{rubric.name}` {standing} '
            f"with the {batch.backend} back end and {batch.model}.",
            hint='Run `garrison classify validate`, or set review_policy = "all".',
        )
    return Bar(validation.threshold, validation.model)


def keep_validation(store: BatchStore, classifier: str, validation: Validation) -> None:
    """Batches that went by an earlier one follow it, so that a failure takes back what that had accepted."""
    with store.writing():
        store.put_validation(classifier, records.encoded(validation))
        for batch in records.all_batches(store):
            if batch.classifier == classifier and batch.bar != Bar():
                followed = msgspec.structs.replace(batch, bar=Bar(validation.threshold, validation.model))
                store.amend_batch(batch.id, records.encoded(followed))


def guesses_of(store: BatchStore, batch: Batch) -> Iterator[Guess]:
    for row in store.rows(batch.id, Bar()):
        if row.prediction and row.confidence is not None:
            text, label = msgspec.json.decode(row.cells)
            yield Guess(text, label, row.prediction, row.confidence, bool(row.familiar), row.model or "")


def score(guesses: Sequence[Guess], categories: Sequence[str], batch: Batch, target: float) -> Validation:
    models, evidence = sorted({guess.model for guess in guesses}), _evidence(guesses)
    cut = lowest_cut(evidence, target) if len(models) == 1 else None
    bins = list(_bins(guesses))
    wrong = Counter((guess.label, guess.prediction) for guess in guesses if not guess.is_right)
    passing = sum(guess.familiar and guess.confidence >= cut.confidence for guess in guesses) if cut else 0
    return Validation(
        validated=cut is not None,
        why_not=_why_not(cut, models, len(evidence), target),
        accuracy=1 - wrong.total() / len(guesses),
        calibration_error=sum(each.count * abs(each.confidence - each.accuracy) for each in bins) / len(guesses),
        target_precision=target,
        threshold=cut.confidence if cut else None,
        coverage=passing / len(guesses) if cut else None,
        precision=cut.right / cut.total if cut else None,
        precision_lower_bound=lower_bound(cut.right, cut.total) if cut else None,
        scored=len(guesses),
        skipped=batch.total - len(guesses),
        far=sum(not guess.familiar for guess in guesses),
        rubric=batch.rubric,
        rubric_version=batch.rubric_version,
        rubric_hash=batch.rubric_hash,
        backend=batch.backend,
        model=", ".join(models),
        batch=batch.id,
        at=datetime.now(UTC).astimezone(),
        categories=list(_by_category(guesses, categories)),
        confusions=[Confusion(*pair, count) for pair, count in wrong.most_common()],
        calibration=bins,
    )


def _evidence(guesses: Iterable[Guess]) -> list[tuple[float, bool]]:
    """Far texts are never accepted, so they prove nothing. Nor does a text's second copy."""
    copies = defaultdict(list)
    for guess in guesses:
        if guess.familiar:
            copies[gist(guess.text)].append(guess)
    return [(same[0].confidence, all(guess.is_right for guess in same)) for same in copies.values()]


def _why_not(cut: Cut | None, models: Sequence[str], evidence: int, target: float) -> str | None:
    if cut:
        return None
    if len(models) > 1:
        return f"The answers came from {len(models)} models. Pin one with --model."
    if evidence < (fewest := fewest_labels(target)):
        return (
            f"To show a precision of {target * 100:g}% takes {fewest:,} different texts even if none is wrong, and "
            f"{evidence:,} count here. Label more."
        )
    return (
        f"No confidence is shown to give a precision of {target * 100:g}%. Add gold labels, improve the examples, or "
        "lower --precision."
    )


def _bins(guesses: Iterable[Guess]) -> Iterator[Bin]:
    binned = defaultdict(list)
    for guess in guesses:
        binned[min(int(guess.confidence * _BINS), _BINS - 1)].append(guess)
    for number, group in sorted(binned.items()):
        confidence, right = sum(guess.confidence for guess in group), sum(guess.is_right for guess in group)
        yield Bin(number / _BINS, (number + 1) / _BINS, len(group), confidence / len(group), right / len(group))


def _by_category(guesses: Sequence[Guess], categories: Iterable[str]) -> Iterator[CategoryScore]:
    def share(part: int, whole: int) -> float | None:
        return part / whole if whole else None

    gold, predicted = Counter(guess.label for guess in guesses), Counter(guess.prediction for guess in guesses)
    right = Counter(guess.label for guess in guesses if guess.is_right)
    for name in categories:
        hits, wanted, given = right[name], gold[name], predicted[name]
        yield CategoryScore(
            name, wanted, given, share(hits, given), share(hits, wanted), share(2 * hits, wanted + given)
        )
