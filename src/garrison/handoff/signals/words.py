"""Text as the detectors compare it: sentences, clauses, the words that carry meaning, and cue phrases.

Every pattern here and in the detectors repeats only a bounded number of times wherever it could backtrack, so
that the time taken follows the length of the text.
"""

import re
from collections.abc import Set
from functools import lru_cache

from garrison.base.text import folded

_FILLER = frozenset(
    """a about above actually after again ago all almost already also am an and another any anything are aren't around
    as at back be because been before being below both but by can can't cannot could couldn't did didn't do does
    doesn't doing don't done down each either else even ever every everything few first for from further get gets
    getting go goes going got had has hasn't have haven't having he here here's how however i i'd i'll i'm i've if in
    indeed instead into is isn't it it's its itself just let let's like made make makes many may maybe me might more
    most much must my need needs next no nor not nothing now of off ok okay on once one only onto or other our out over
    own per please quite rather really same see seems shall she should shouldn't since so some something still such
    than that that's the their them then there there's these they thing things think this those though through to too
    under until up upon us use used uses using very via want was wasn't way we we'd we'll we're we've well were what
    what's when where whether which while who why will with within without won't would wouldn't yeah yes yet you you'd
    you'll you're you've your yours""".split()  # noqa: SIM905
)
_FOREIGN = frozenset(
    """auf avec che con dans das del della der des een ein eine el est esta het ich ist je la las le les los mit nicht
    niet nous para pas pour que sono sur una und une uma wir yang""".split()  # noqa: SIM905
)
# Chinese and Japanese have no spaces, so there a word is each pair of neighbouring characters.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|([^\W_{_UNSPACED}]+(?:'[a-z]+)?)")
_HUMP = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z]{2})")
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n+")
_CLAUSE_END = re.compile(r"[,:]\s|\s[-\u2013]\s|\u2014|\s(?=(?:but|so|because|although|though)\s)")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ions?|ings?|ures?|ie[sd]?|ers?|ed|es|ly|(?<!s)s|e|y)$")
_EXCERPT_CHARACTERS = 200


def cue(alternatives: str) -> re.Pattern[str]:
    """A pattern for whole words in any case. A line break in `alternatives` stands for `|`."""
    joined = "|".join(line.strip() for line in alternatives.strip().splitlines())
    return re.compile(rf"(?<!\w)(?:{joined})(?!\w)", re.IGNORECASE)


NEGATION = cue(r"not|no|never|nothing|none|neither|nor|without|cannot|\w{2,6}n't")


def sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]


def clauses(sentence: str) -> list[str]:
    return _CLAUSE_END.split(sentence)


def words(text: str) -> list[str]:
    return [pair or word for pair, word in _WORD.findall(folded(_HUMP.sub(" ", text)))]


def terms(text: str) -> frozenset[str]:
    """The words that carry meaning, without their endings: "caches", "cached" and "caching" are one term."""
    return frozenset(_stem(word) for word in words(text) if word not in _FILLER)


@lru_cache(maxsize=1 << 14)
def _stem(word: str) -> str:
    stem = _ENDING.sub("", word.removesuffix("'s"))
    if not stem.isalpha():
        return word
    return re.sub(r"(?<=\w\w)(\w)\1$|(?<=\w{4})at$", r"\1", stem)


def share(part: Set[str], whole: Set[str]) -> float:
    """How much of `part` is in `whole`."""
    return len(part & whole) / len(part) if part else 0.0


def is_english(text: str) -> bool:
    found = words(text)
    foreign = sum(word in _FOREIGN or not word.isascii() for word in found)
    return foreign == 0 or foreign < sum(word in _FILLER for word in found)


def excerpt(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _EXCERPT_CHARACTERS else line[: _EXCERPT_CHARACTERS - 1] + "…"
