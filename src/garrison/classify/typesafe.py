"""The paid back end: TypeSafe's `system_one`, through its own SDK. Seen in typesafe-sdk 0.7.6."""

import json
import os
from collections import defaultdict
from contextlib import suppress
from typing import Any

from garrison.base.errors import UserError
from garrison.base.extras import needing
from garrison.base.text import encodable
from garrison.base.tokens import estimate_tokens
from garrison.classify.backends import Answer, Failure
from garrison.classify.model import Limits, State
from garrison.classify.rubric import Rubric

with needing("typesafe"):
    import httpx2
    import typesafe_sdk as sdk

# Pinned, since `jev-latest` moves and a validation holds for one model.
DEFAULT_MODEL = "jev-1.13.0"
MAX_CATEGORIES = 255
MAX_QUESTION_TOKENS = 32_000
_MAX_REQUEST_TOKENS = 64_000
# The smallest request that TypeSafe has published was billed about this much.
_FRAME_TOKENS = 300
# The rubric is paid for again with every item, so an examples file only tops a category up to this many.
_EXAMPLES_SENT = 5
# Probabilities come rounded to two places.
_ROUNDING = 0.005
_QUESTION = "category"

_NEVER_SENT = (
    httpx2.ConnectError,
    httpx2.ConnectTimeout,
    httpx2.PoolTimeout,
    httpx2.ProxyError,
    httpx2.UnsupportedProtocol,
)
_ITEM_REFUSED = 400, 413, 422
_ADVICE = {
    401: "Check TYPESAFE_API_KEY",
    402: "Add credit to the account",
    403: "Check what the key is allowed to do",
}


class TypeSafeBackend:
    def __init__(self, rubric: Rubric, model: str | None) -> None:
        self.model = model or os.environ.get("TYPESAFE_DEFAULT_MODEL", "").strip() or DEFAULT_MODEL
        self._names = set(rubric.names)
        self._question = sdk.Choice(instructions=_instructions(rubric), criteria=_criteria(rubric))
        sent = json.dumps([_instructions(rubric), _criteria(rubric)], ensure_ascii=False)
        self._question_tokens, self._question_bytes = estimate_tokens(sent), len(sent.encode())
        self._client: sdk.TypeSafeClient | None = None
        if len(self._names) > MAX_CATEGORIES:
            problem = f"The rubric has {len(self._names)} categories, and TypeSafe takes {MAX_CATEGORIES}."
            raise UserError(problem, hint="Merge some, or use the local back end.")
        if self._question_tokens > MAX_QUESTION_TOKENS:
            raise UserError(
                f"The rubric comes to about {self._question_tokens:,} tokens, and TypeSafe takes "
                f"{MAX_QUESTION_TOKENS:,} with the item.",
                hint="Shorten its criteria or its examples.",
            )

    def likely_tokens(self, text: str) -> int:
        return _FRAME_TOKENS + self._question_tokens + estimate_tokens(text)

    def most_tokens(self, text: str) -> int:
        """No tokenizer makes more than a token of a byte."""
        return min(2 * _FRAME_TOKENS + self._question_bytes + len(text.encode()), _MAX_REQUEST_TOKENS)

    def connect(self, limits: Limits) -> None:
        try:
            # The SDK would find a faulty address only in mid-call, where it looks like a lost request.
            httpx2.URL(os.environ.get("TYPESAFE_BASE_URL", "").strip())
            self._client = self._client or sdk.TypeSafeClient(
                model=self.model,
                # By default a lost reply is asked for three times, and each may be billed.
                retry=sdk.RetryPolicy(max_retries=0),
                timeout=limits.timeout_s,
                compression=False,
            )
        except sdk.TypeSafeError as error:
            problem = "TYPESAFE_API_KEY is not set, or is not a key. Nothing was sent."
            raise UserError(problem, hint="Set it, or use the free local back end.") from error
        except (httpx2.InvalidURL, ImportError, ValueError, OSError) as error:
            # Not its message, since a proxy's address can hold a password.
            problem = f"No connection to TypeSafe can be set up ({type(error).__name__}). Nothing was sent."
            hint = "Check TYPESAFE_BASE_URL, SSL_CERT_FILE and the proxy variables. A SOCKS proxy needs `socksio`."
            raise UserError(problem, hint=hint) from error

    def ask(self, text: str) -> Answer | Failure:
        assert self._client
        try:
            return self._checked(self._client.system_one(text, {_QUESTION: self._question}))
        except sdk.TypeSafeAPIResponseValidationError as error:
            return Failure(State.INVALID, "the reply could not be read", error.request_id)
        except sdk.TypeSafeAPIError as error:
            return _of_status(error)
        except sdk.TypeSafeAPIConnectionError as error:
            # The class cannot tell a request that never left from a reply that was lost. Its cause can.
            if isinstance(error.__cause__, _NEVER_SENT):
                advice = "Check the network and TYPESAFE_BASE_URL"
                return Failure(State.PENDING, "TypeSafe could not be reached", advice=advice)
            is_timeout = isinstance(error, sdk.TypeSafeAPITimeoutError)
            return Failure(State.UNKNOWN, "no reply came in time" if is_timeout else "the connection broke")
        except Exception as error:  # noqa: BLE001 - what we cannot place may have been sent
            return Failure(State.UNKNOWN, f"the SDK raised {type(error).__name__}")

    def close(self) -> None:
        if self._client:
            self._client.close()
        self._client = None

    def _checked(self, reply: sdk.SystemOneResponse) -> Answer | Failure:
        """The SDK lets through a choice that was not offered, and probabilities of 3 or -1."""
        request = None
        # Without its header this raises, though the reply is good and paid for.
        with suppress(sdk.TypeSafeError):
            request = reply.request_id
        billed = reply.usage.input_tokens
        tokens = billed if billed is not None and 0 <= billed < 2**31 else None
        answer = reply.answers.get(_QUESTION)
        if not isinstance(answer, sdk.ChoiceAnswer):
            return Failure(State.INVALID, "the reply has no answer", request, tokens)
        if problem := self._fault(answer.choice, answer.probabilities):
            return Failure(State.INVALID, f"the reply's {problem}", request, tokens)
        # Not `answer.confidence`, which sums up the spread and is not the chance of being right.
        return Answer(answer.choice, answer.probabilities, encodable(reply.model), request=request, tokens=tokens)

    def _fault(self, choice: str, shares: dict[str, float]) -> str | None:
        if choice not in self._names or not shares.keys() <= self._names:
            return "choice is no category of the rubric"
        if choice not in shares or not all(0 <= share <= 1 for share in shares.values()):
            return "probabilities are missing, or not between 0 and 1"
        if abs(sum(shares.values()) - 1) > _ROUNDING * (len(self._names) + 1):
            return "probabilities do not add up to 1"
        if shares[choice] < max(shares.values()) - 2.5 * _ROUNDING:
            return "choice is not its likeliest category"
        return None


def _of_status(error: sdk.TypeSafeAPIError) -> Failure:
    problem, request = f"TypeSafe answered HTTP {error.status}", error.request_id
    if isinstance(error, sdk.TypeSafeRateLimitError):
        wait_s = None if error.retry_after_ms is None else error.retry_after_ms / 1000
        advice = "Wait, or lower --rate"
        return Failure(State.PENDING, f"{problem}, too many requests", patience=10, advice=advice, wait_s=wait_s)
    if error.status == 408 or not 300 <= error.status < 500:
        return Failure(State.UNKNOWN, problem, request)
    if error.status in _ITEM_REFUSED:
        too_long = error.status == 413 or "max_tokens_exceeded" in str(error.body)
        return Failure(State.REFUSED, problem + ", too much text" * too_long, request, advice="Check --model")
    advice = _ADVICE.get(error.status, "Check --model and TYPESAFE_BASE_URL")
    return Failure(State.PENDING, problem, patience=1, advice=advice)


def _instructions(rubric: Rubric) -> str:
    rules = "A category's `include` rules say what belongs in it. Never choose one whose `exclude` rules match."
    has_rules = any(category.include or category.exclude for category in rubric.categories)
    return "\n\n".join([rubric.instructions or "Choose the category that fits the text.", *[rules] * has_rules])


def _criteria(rubric: Rubric) -> dict[str, Any]:
    examples = defaultdict(list)
    for example in rubric.examples:
        examples[example.label].append(example.text)
    criteria = {}
    for category in rubric.categories:
        parts = {
            "description": category.description,
            "include": list(category.include),
            "exclude": list(category.exclude),
            "examples": examples[category.name][: max(_EXAMPLES_SENT, len(category.examples))],
        }
        criteria[category.name] = {name: part for name, part in parts.items() if part} or None
    return criteria
