"""Groups failures that have one cause, and orders the causes so that a common one crowds out no other."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from garrison.distill.engine.failures import Certainty
from garrison.distill.engine.output import Output
from garrison.distill.engine.portraits import Portrait
from garrison.distill.engine.roles import Role, opened_test
from garrison.distill.engine.templates import numeric_outliers, without_numbers
from garrison.distill.engine.vocabulary import FAILURE_GLYPHS

T = TypeVar("T")

# One message at so few places is shown at each.
_MAX_SHOWN_PLACES = 4
# Of more failures than this at one place that differ only in numbers, a few stand for all.
_MAX_VARIANTS = 12

# Addresses, times and threads differ between two copies of one failure.
_VOLATILE = re.compile(
    r"(?=[\dt])(?:0x[\da-f]{6,}|(?:\d{4}-\d\d-\d\d.)?\d\d:\d\d:\d\d[\d.,Z]*"
    r"|^thread '.*?'(?: \(\d+\))?)"
)
_COLUMN = re.compile(r"(?<=\d):\d+$")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|`[^`']*[`']|‘[^’]*’""")  # noqa: RUF001
_BEFORE_NAME = re.compile(
    rf"(?>(?:[-_=*#●\s{FAILURE_GLYPHS}]|\[[^\]]*+\]|\(fail\)|FAIL(?:ED|URE)?\b:?|ERROR\b:?(?: at \w+ of| collecting)?"
    r"|not ok(?: \d+)?|\d+\)|\d+/\d+ Test +#\d+:)*)"
)
_AFTER_NAME = re.compile(
    r"(?<=\S)(?>(?:\s++(?>stdout -+|_+|\.{3}.*|FAIL(?:ED)?|ERROR|\(FAILED - \d+\)|[\[(]? *[\d.]+ ?(?:%|m?s)[\])]?))"
    r"{1,4}):?$"
)


class Fault(NamedTuple):
    shown: Portrait
    copies: list[Portrait]
    # Whether the copies' messages are the same to the digit.
    exact: bool
    # How many faults with much the same message come before it, and how many failures they all stand for.
    rank: int
    family_size: int

    @property
    def certainty(self) -> Certainty:
        return self.shown.failure.certainty


class _Case(NamedTuple):
    """A failure, and what it is compared by, from the most exact to the least."""

    portrait: Portrait
    sites: tuple[str | None, ...]
    message: str
    unnumbered: str
    wording: str


def find_faults(output: Output, portraits: Iterable[Portrait]) -> list[Fault]:
    groups: list[list[_Case]] = []
    for same in _grouped((_case(output, p) for p in portraits), lambda c: (c.portrait.failure.certainty, c.message)):
        groups += _by_cause(same)

    merged: list[list[_Case]] = []
    for variants in _grouped(groups, lambda group: (group[0].unnumbered, group[0].sites)):
        merged += variants if len(variants) <= _MAX_VARIANTS else _sampled(variants)

    wordings = Counter(group[0].wording for group in merged)

    def family(group: list[_Case]) -> Hashable:
        portrait, wording = group[0].portrait, group[0].wording
        first = (portrait.messages or portrait.essentials)[0]
        # A name that is not in quotes makes each wording unique, and only the template shows that they are alike.
        by_template = wordings[wording] == 1 and not output.is_rare(first)
        return portrait.failure.certainty, output.alike(first)[0] if by_template else wording

    faults = []
    for members in _grouped(merged, family):
        size = sum(map(len, members))
        for rank, (shown, *copies) in enumerate(members):
            exact = all(copy.message == shown.message for copy in copies)
            faults.append(Fault(shown.portrait, [copy.portrait for copy in copies], exact, rank, size))
    return faults


def _by_cause(same: list[_Case]) -> Iterator[list[_Case]]:
    """Failures with one message. Each test adds a place of its own, so a cause shows in the places that they share."""
    counts = Counter(site for case in same for site in set(case.sites))
    for cause in _grouped(same, lambda case: tuple(site for site in case.sites if counts[site] > 1)):
        by_place = _grouped(cause, lambda c: (c.sites, () if c.portrait.failure.titled else tuple(c.portrait.name)))
        unrelated_tests = cause[0].portrait.failure.titled and all(counts[site] == 1 for site in cause[0].sites)
        yield from by_place if len(by_place) <= (_MAX_VARIANTS if unrelated_tests else _MAX_SHOWN_PLACES) else [cause]


def _sampled(variants: list[list[_Case]]) -> list[list[_Case]]:
    """The first, those with an odd number, and the second for all the rest."""
    odd = numeric_outliers([group[0].message for group in variants])
    first, *usual = (group for at, group in enumerate(variants) if at not in odd)
    return [first, *(variants[at] for at in sorted(odd)), [case for group in usual for case in group]]


def test_name(output: Output, portrait: Portrait) -> str:
    """A title without its marks, numbers and timing."""
    bodies = [output.readings[place].body for place in portrait.name]
    if output.roles[portrait.failure.head] is Role.OPENER:
        return opened_test(bodies[0])
    name = " ".join([_AFTER_NAME.sub("", _BEFORE_NAME.sub("", bodies[0], count=1)), *bodies[1:]]).strip(" :")
    return name.partition(" - ")[0] if "::" in name else name


def label(output: Output, copy: Portrait, shown: Portrait) -> str:
    """What tells a copy from the failure that is shown for it."""
    known = set(map(output.own_location, shown.sites))
    sites = [str(output.own_location(place)) for place in copy.sites]
    places = list({_COLUMN.sub("", at): at for at in sites if at not in known}.values())
    if copy.failure.titled:
        name = test_name(output, copy)
        # A single new place among known ones is only the test's own line.
        elsewhere = [at for at in places[:2] if at not in name] if len(places) > 1 or known.isdisjoint(sites) else []
        return f"{name} ({' '.join(elsewhere)})" if elsewhere else name
    shared = output.readings[shown.failure.head].body.split()
    words = [word for word in _VOLATILE.sub("", output.readings[copy.failure.head].body).split() if word not in shared]
    heading = [output.readings[place].body for place in copy.name]
    return " ".join(heading + (places[:1] or words[:3])).strip(":,")


def _case(output: Output, portrait: Portrait) -> _Case:
    readings = (output.readings[place] for place in portrait.messages or portrait.sites)
    lines = (_VOLATILE.sub("", reading.body.replace(reading.location or "\n", "")) for reading in readings)
    message = " ".join(word for line in lines for word in line.split())
    unnumbered = without_numbers(message)
    sites = tuple(map(output.own_location, portrait.sites))
    return _Case(portrait, sites, message, unnumbered, _QUOTED.sub("", unnumbered))


def _grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups: defaultdict[Hashable, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())
