"""Learn a rubric's examples, and place texts among them."""

import hashlib
import re
from pathlib import Path

from garrison.base.extras import needing
from garrison.base.files import sha256_of
from garrison.classify.backends import Answer
from garrison.classify.labelled import not_for_local
from garrison.classify.local.fetching import model_files
from garrison.classify.rubric import Rubric
from garrison.classify.tables.decoding import unreadable

with needing("classify"):
    import numpy as np

    from garrison.classify.local.embedding import Embedder
    from garrison.classify.local.regression import Floats, fit_calibrated, softmax

# Part of the model's name. Raise it with any change that alters predictions, so that validations lapse.
_RECIPE = 1
_KNOWN_FILES = {"80f4ac48976a": "all-MiniLM-L6-v2-int8"}
# A text is far if it is lonelier than all but this share of the examples.
_LONELY_SHARE = 0.05
# Examples that are near copies of each other would otherwise make every other text far.
_ALWAYS_NEAR = 0.6
_MOST_COMPARED = 2_000


class LocalBackend:
    def __init__(self, rubric: Rubric, folder: Path | None) -> None:
        if any(example.from_typesafe for example in rubric.filed_examples):
            raise not_for_local("The rubric's examples file")
        self._rubric, self._names, self._files = rubric, rubric.names, model_files(folder)
        self._embedder = Embedder(self._files)
        digest = hashlib.sha256(b"".join(map(_file_hash, self._files))).hexdigest()[:12]
        self.model = f"{_KNOWN_FILES.get(digest, f'onnx-{digest}')}+lr{_RECIPE}"
        self._is_prepared = False

    def prepare(self) -> None:
        if self._is_prepared:
            return
        examples, numbers = self._rubric.examples, {name: number for number, name in enumerate(self._names)}
        texts = [example.text for example in examples] + list(map(_as_words, self._names))
        self._known = np.array([self._embedder.embed(text) for text in texts])
        labels = np.array([numbers[example.label] for example in examples], dtype=np.intp)
        self._linear = fit_calibrated(self._known[: len(labels)], labels, self._known[len(labels) :])
        self._near = _least_similarity(self._known, len(labels) or len(texts))
        self._is_prepared = True

    def classify(self, text: str) -> Answer:
        point = self._embedder.embed(text)
        shares = softmax(self._linear.scores(point))
        familiar = bool((self._known @ point).max() >= self._near)
        probabilities = dict(zip(self._names, shares.tolist(), strict=True))
        return Answer(self._names[shares.argmax()], probabilities, self.model, familiar)


def _least_similarity(known: Floats, examples: int) -> float:
    """How like its nearest example a text must be. Topics differ in how tight they are, so the examples say."""
    sample = range(0, examples, -(-examples // _MOST_COMPARED))
    nearest = [np.delete(known @ known[index], index).max() for index in sample]
    return min(float(np.quantile(nearest, _LONELY_SHARE)), _ALWAYS_NEAR)


def _as_words(name: str) -> str:
    return re.sub(r"[_/-]|(?<=[a-z])(?=[A-Z])", " ", name)


def _file_hash(path: Path) -> bytes:
    try:
        return bytes.fromhex(sha256_of(path))
    except OSError as error:
        raise unreadable(path, error) from error
