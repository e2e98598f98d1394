"""Context windows by model name, for the vendors that do not record theirs. Always shown as assumed."""

import re

# The first match wins. Names may carry a provider's prefix and a date.
_WINDOWS = (
    (r"\[1m\]", 1_000_000),
    (r"claude-(opus|sonnet|haiku|fable)-5", 1_000_000),
    (r"claude-(3|(opus|sonnet|haiku)-4)", 200_000),
    (r"gemma-4", 256_000),
    (r"gemini-", 1_048_576),
    (r"gpt-[56]", 258_400),
    (r"deepseek-", 1_000_000),
)


def assumed_window(model: str) -> int | None:
    return next((tokens for pattern, tokens in _WINDOWS if re.search(pattern, model, re.IGNORECASE)), None)
