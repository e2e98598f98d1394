"""What a back end is, and what can come of asking one."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from garrison.classify.model import Limits, State

# Less than this is not stored, so that a result's size does not grow with the number of categories.
_LEAST_PROBABILITY = 0.001


@dataclass(frozen=True)
class Answer:
    prediction: str
    probabilities: Mapping[str, float]
    model: str
    # Whether the text is like some example.
    familiar: bool = True
    request: str | None = None
    # None where a paid reply did not say.
    tokens: int | None = None

    def columns(self) -> dict[str, object]:
        likeliest = sorted(self.probabilities.items(), key=lambda pair: (pair[0] != self.prediction, -pair[1]))
        kept = {name: round(share, 4) for name, share in likeliest if share >= _LEAST_PROBABILITY}
        return {
            "prediction": self.prediction,
            "confidence": round(self.probabilities[self.prediction], 6),
            "probabilities": json.dumps(kept, ensure_ascii=False),
            "familiar": int(self.familiar),
            "model": self.model,
            "request": self.request,
        }


@dataclass(frozen=True)
class Failure:
    """`problem` never quotes a reply, which can quote the item."""

    state: State
    problem: str
    request: str | None = None
    tokens: int | None = None
    # How many failures in a row may come before the batch pauses, and what the user can do then.
    patience: int = 5
    advice: str = "Check the service"
    wait_s: float | None = None

    def columns(self) -> dict[str, object]:
        return {"problem": self.problem, "request": self.request}


class FreeBackend(Protocol):
    model: str

    def prepare(self) -> None:
        """Learn the examples, unless that is done."""

    def classify(self, text: str) -> Answer:
        """From any thread, once prepared."""


@runtime_checkable
class PaidBackend(Protocol):
    model: str

    def likely_tokens(self, text: str) -> int: ...

    def most_tokens(self, text: str) -> int: ...

    def connect(self, limits: Limits) -> None: ...

    def ask(self, text: str) -> Answer | Failure:
        """Send one request, once, from any thread. It does not raise."""

    def close(self) -> None: ...
