"""Sort a model's error into the three kinds that need different remedies. Its text is not kept."""

import re

from garrison.world.terms import Outcome

_BY_STATUS = {401: Outcome.SIGN_IN_EXPIRED, 402: Outcome.USAGE_LIMIT, 429: Outcome.USAGE_LIMIT}
_BY_WORDS = (
    (r"(rate|usage|session|weekly|spend).?limit|quota|billing|credit balance|exhausted|\b429\b", Outcome.USAGE_LIMIT),
    (
        r"unauthori[sz]ed|authenticat|auth.?error|\bauth\b|oauth|api.?key|/login|(sign|log).?in again|\b401\b",
        Outcome.SIGN_IN_EXPIRED,
    ),
)


def failure(text: str, status: int | None = None) -> Outcome:
    if status in _BY_STATUS:
        return _BY_STATUS[status]
    matches = (outcome for words, outcome in _BY_WORDS if re.search(words, text[:2000], re.IGNORECASE))
    return next(matches, Outcome.API_ERROR)
