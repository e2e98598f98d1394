"""Which lines are the same line but for their details. This knows no words, so it works in any language.

Lines are first grouped by their punctuation. A group is then split, again and again, at the place where its words
vary least. A test's name varies freely and splits nothing, while the one odd word in a column of `ok` sets its line
apart.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

_NUMBER = re.compile(r"(?<![^\W_])(?:0x)?[a-f]*+\d[\da-f]{4,}(?![^\W_])|\d+(?:[.,:]\d+)*")
_WORD = r"[\w/@+~]++(?>(?:[.'-][\w/@+~]++)*)"
_PHRASE = re.compile(rf"{_WORD}(?>(?: {_WORD})*)")
_RUN = re.compile(r"(.)\1+")
# A whole number that stands alone, and so may be a status and not a time or a part of a name.
_CODE = re.compile(r"(?<![\w./-])\d++(?![\w%/-]|[.:]\d| ?m?s\b)")
_MAX_CODES = 6
_MIN_ROUTINE = 50
_MAX_PHRASES = 8
# A word is a fixture of a group only if this many lines have it.
_MIN_SHARED = 5
# Lines with no word in common are alike only if there are this many with their punctuation.
_MIN_UNWORDED = 20


class _Shape:
    """All the lines that differ only in their numbers."""

    __slots__ = ("places", "words")

    def __init__(self, text: str) -> None:
        self.places: list[int] = []
        self.words: list[str] = []
        for phrase in _PHRASE.findall(text)[:_MAX_PHRASES]:
            words = phrase.split(" ")
            self.words += words[0], words[min(1, len(words) - 1)], words[-1]


def without_numbers(text: str) -> str:
    return _NUMBER.sub("0", text)


def group_by_template(texts: Sequence[str]) -> list[list[int]]:
    """The places of the lines, in order within each template."""
    shapes: dict[str, _Shape] = {}
    skeletons: defaultdict[tuple[str, int], list[_Shape]] = defaultdict(list)
    for place, text in enumerate(texts):
        masked = " ".join(without_numbers(text).split())
        if masked not in shapes:
            shape = shapes[masked] = _Shape(masked)
            skeletons[_RUN.sub(r"\1", _PHRASE.sub("w", masked)), len(shape.words)].append(shape)
        shapes[masked].places.append(place)
    templates = []
    for (_, width), group in skeletons.items():
        for template in _split(group, range(width)):
            places = sorted(place for shape in template for place in shape.places)
            odd = numeric_outliers([texts[place] for place in places]) if len(places) >= _MIN_ROUTINE else set()
            templates.append([place for at, place in enumerate(places) if at not in odd])
            templates += [[places[at]] for at in sorted(odd)]
    return templates


def numeric_outliers(texts: Sequence[str]) -> set[int]:
    """Which of these like texts have an odd number where nearly all the others agree: a 500 among 200s."""
    rows = [_CODE.findall(text) for text in texts]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    regular = [(at, row) for at, row in enumerate(rows) if len(row) == width]
    odd: set[int] = set()
    for column in range(min(width, _MAX_PHRASES)):
        counts = Counter(row[column] for _, row in regular)
        rare = {code for code, count in counts.items() if count < _MIN_SHARED}
        if len(counts) - len(rare) <= _MAX_CODES and sum(map(counts.__getitem__, rare)) <= min(
            _MAX_CODES, len(rows) // 10
        ):
            odd.update(at for at, row in regular if row[column] in rare)
    return odd


def _split(whole: list[_Shape], all_slots: Sequence[int]) -> Iterator[list[_Shape]]:
    work = [(whole, all_slots, False)]
    while work:
        group, slots, shares_a_word = work.pop()
        size = sum(len(shape.places) for shape in group)
        if len(group) == 1 or size < _MIN_SHARED:
            yield from ([shape] for shape in group)
            continue
        tops = {slot: _commonest(group, slot) for slot in slots}
        varying = [slot for slot in slots if size not in tops[slot].values()]
        shares_a_word = shares_a_word or len(varying) < len(slots)
        best = max(varying, key=lambda slot: sum(tops[slot].values()), default=None)
        if best is not None and 2 * sum(tops[best].values()) > size:
            parts: defaultdict[str | None, list[_Shape]] = defaultdict(list)
            for shape in group:
                parts[shape.words[best] if shape.words[best] in tops[best] else None].append(shape)
            work += [(part, varying, word is not None) for word, part in parts.items()]
        elif shares_a_word or size >= _MIN_UNWORDED:
            yield group
        else:
            yield from ([shape] for shape in group)


def _commonest(group: list[_Shape], slot: int) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for shape in group:
        counts[shape.words[slot]] += len(shape.places)
    return {word: count for word, count in counts.most_common(3) if count >= _MIN_SHARED}
