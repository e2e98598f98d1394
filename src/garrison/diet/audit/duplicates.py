"""Rules that one vendor is sent twice."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from garrison.base.text import encodable
from garrison.base.tokens import estimate_tokens
from garrison.diet.audit.claims import Claim, claim_of, similarity
from garrison.diet.audit.model import Duplicate, Passage
from garrison.diet.baseline import Page
from garrison.handoff.signals.words import excerpt, terms

# Each statement is compared with the few that share the most terms with it, so that time follows the size of the text.
_MAX_CANDIDATES, _MAX_PER_TERM = 12, 60
_MIN_TERMS = 3
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=\u3002)|\n(?=[A-Z][a-z]* [a-z])")
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|(?<=\])\([^()]*\)|^\[[ xX]\]|^\*\*[^*\n]{1,24}(?::\*\*|\*\*:)|(?<!\S)@\S+", re.DOTALL
)
_FORBIDDING = re.compile(
    r"(?:things to |what )?(?:never|do not|don'?ts?|avoid|forbidden|not to do)(?: do(?: th\w+)?)?|.* (?:never|must not)"
)


class _Statement(NamedTuple):
    page: Page
    line: int
    text: str
    claim: Claim

    def passage(self) -> Passage:
        return Passage(encodable(str(self.page.source.path)), self.line + 1, excerpt(self.text))


def duplicates(pages: Sequence[Page]) -> tuple[Duplicate, ...]:
    """Each repetition once, with the earlier statement that is most like it."""
    statements = [statement for page in pages for statement in _statements(page)]
    holders: defaultdict[str, list[int]] = defaultdict(list)
    found: dict[tuple[int, ...], Duplicate] = {}
    for index, later in enumerate(statements):
        shared = Counter(earlier for term in later.claim.signs for earlier in holders[term][-_MAX_PER_TERM:])
        candidates = (statements[earlier] for earlier, count in shared.most_common() if count > 1)
        if pair := _best(later, candidates):
            found.setdefault((id(later.page), later.line, pair.places[0].line), pair)
        for term in later.claim.signs:
            holders[term].append(index)
    return tuple(found.values())


def _best(later: _Statement, candidates: Iterator[_Statement]) -> Duplicate | None:
    together = (earlier for earlier in candidates if _readers(earlier, later))
    scored = [(similarity(earlier.claim, later.claim), earlier) for earlier in islice(together, _MAX_CANDIDATES)]
    score, earlier = max(scored, key=lambda each: each[0], default=(0, later))
    if not score:
        return None
    tokens = min(estimate_tokens(earlier.text), estimate_tokens(later.text))
    return Duplicate((earlier.passage(), later.passage()), round(score, 2), tokens, _readers(earlier, later))


def _readers(one: _Statement, other: _Statement) -> tuple[str, ...]:
    return tuple(vendor for vendor in one.page.vendors if vendor in other.page.vendors)


def _statements(page: Page) -> Iterator[_Statement]:
    for paragraph in page.outline.paragraphs:
        negated = _FORBIDDING.fullmatch(re.sub(r"[^a-z' ]", "", paragraph.lead[-200:].lower()).strip()) is not None
        line = paragraph.line
        for sentence in _sentences(paragraph.text):
            yield _Statement(page, line, sentence, claim_of(_MARKUP.sub(" ", sentence), negated=negated))
            line += sentence.count("\n")


def _sentences(text: str) -> list[str]:
    """With the space after each. One too short to stand alone goes with its neighbour, as in `Use pnpm. Never npm.`"""
    found: list[str] = []
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    was_short = False
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        is_short = len(terms(text[start:end])) < _MIN_TERMS
        if found and (was_short or (is_short and "\n" not in found[-1][-2:])):
            found[-1] += text[start:end]
            was_short = False
        else:
            found.append(text[start:end])
            was_short = is_short and "\n" not in text[start:end]
    return found
