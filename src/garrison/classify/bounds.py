"""The confidence above which a precision holds, by the one-sided Clopper-Pearson bound.

A threshold set where the gold set's own precision just meets the target falls short on new items half the time.
"""

import math
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

# The chance that one bound is too high.
RISK = 0.05


class Cut(NamedTuple):
    """The predictions whose confidence is at least this."""

    confidence: float
    right: int
    total: int


def lowest_cut(predictions: Iterable[tuple[float, bool]], precision: float) -> Cut | None:
    """Of confidences, each with whether it was right: the widest cut whose bound meets `precision`."""
    cuts, right, count = [], 0, 0
    # Equal confidences go together, since no threshold can part them.
    for confidence, group in groupby(sorted(predictions, reverse=True), key=lambda prediction: prediction[0]):
        outcomes = [was_right for _, was_right in group]
        right, count = right + sum(outcomes), count + len(outcomes)
        cuts.append(Cut(confidence, right, count))
    return next((cut for cut in reversed(cuts) if _rules_out(cut.right, cut.total, precision)), None)


def lower_bound(right: int, count: int) -> float:
    low, high = 0.0, 1.0
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if _rules_out(right, count, middle) else (low, middle)
    return low


def fewest_labels(precision: float) -> int:
    """How many predictions it takes, if none is wrong."""
    return math.ceil(math.log(RISK) / math.log(precision))


def _rules_out(right: int, count: int, precision: float) -> bool:
    """Whether so many right answers would be rare, were this the true precision."""
    if right <= count * precision:
        return False
    ways = math.lgamma(count + 1) - math.lgamma(right + 1) - math.lgamma(count - right + 1)
    term = chance = math.exp(ways + right * math.log(precision) + (count - right) * math.log1p(-precision))
    # Beyond the mean each term is smaller than the last.
    for hits in range(right, count):
        term *= (count - hits) / (hits + 1) * precision / (1 - precision)
        chance += term
        if chance > RISK or term < 1e-15:
            break
    return chance <= RISK
