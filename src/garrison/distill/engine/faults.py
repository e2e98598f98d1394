"""Groups failures that have one cause, and orders the causes so that a common one crowds out no other."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, TypeVar

from garrison.distill.engine.failures import Certainty
from garrison.distill.engine.output import Output
from garrison.distill.engine.portraits import Portrait
from garrison.distill.engine.roles import Role, opened_test
from garrison.distill.engine.templates import without_numbers
from garrison.distill.engine.vocabulary import FAILURE_GLYPHS

T = TypeVar("T")

# One message at so few places is shown at each.
_MAX_SHOWN_PLACES = 4
# Of more failures than this at one place that differ only in numbers, a few stand for all.
_MAX_VARIANTS = 12
_SAMPLE_VARIANTS = 2

_VOLATILE = re.compile(r"0x[\da-f]{6,}|\b[\d.]+ ?(?:m?s|sec)\b|\S*\d\d:\d\d:\d\d\S*|^thread '.*?'(?: \(\d+\))?")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|`[^`']*[`']|‘[^’]*’""")  # noqa: RUF001
_DECORATION = re.compile(
    rf"^(?:[-_=*#●\s{FAILURE_GLYPHS}]|\[[^\]]*\]|\(fail\)|FAIL(?:ED|URE)?\b:?|ERROR\b:?(?: at \w+ of| collecting)?"
    r"|not ok(?: \d+)?|\d+\)|\d+/\d+ Test +#\d+:)+"
    r"|(?:\s(?:stdout -+|_+|\.{3,}.*|FAIL(?:ED)?|ERROR|\(FAILED - \d+\)|[\[(] *[\d.]+ ?(?:%|m?s)[\])]|[\d.]+m?s|))+:?$"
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


def find_faults(output: Output, portraits: Iterable[Portrait]) -> list[Fault]:
    def sites(portrait: Portrait) -> tuple[str | None, ...]:
        return tuple(map(output.own_location, portrait.sites))

    def message(portrait: Portrait) -> str:
        return "\n".join(_message(output, place) for place in portrait.messages or portrait.sites)

    groups: list[list[Portrait]] = []
    for same in _grouped(portraits, lambda p: (p.failure.certainty, message(p))):
        by_place = _grouped(same, lambda p: (sites(p), () if p.failure.titled else tuple(p.name)))
        groups += by_place if len(by_place) <= _MAX_SHOWN_PLACES else [same]

    faults: list[Fault] = []
    for variants in _grouped(groups, lambda group: (without_numbers(message(group[0])), sites(group[0]))):
        shown = variants if len(variants) <= _MAX_VARIANTS else variants[:_SAMPLE_VARIANTS]
        others = [portrait for group in variants[len(shown) :] for portrait in group]
        faults += [Fault(group[0], group[1:], True, 0, 0) for group in shown[:-1]]
        faults.append(Fault(shown[-1][0], shown[-1][1:] + others, not others, 0, 0))

    ranked = []
    for family in _grouped(faults, lambda fault: (fault.certainty, _family(output, fault.shown))):
        # Within a family too, each wording gets its turn before any gets a second.
        turns: Counter[str] = Counter()
        order = []
        for fault in family:
            wording = _QUOTED.sub("", without_numbers(message(fault.shown)))
            order.append((turns[wording], fault))
            turns[wording] += 1
        order.sort(key=lambda turn: turn[0])
        size = sum(1 + len(fault.copies) for fault in family)
        ranked += [fault._replace(rank=rank, family_size=size) for rank, (_, fault) in enumerate(order)]
    return sorted(ranked, key=lambda fault: (fault.rank, fault.shown.failure.head))


def test_name(output: Output, portrait: Portrait) -> str:
    """A title without its marks, numbers and timing."""
    bodies = [output.readings[place].body for place in portrait.name]
    if output.roles[portrait.failure.head] is Role.OPENER:
        return opened_test(bodies[0])
    name = " ".join([_DECORATION.sub("", bodies[0]), *bodies[1:]]).strip(" :")
    return name.partition(" - ")[0] if "::" in name else name


def label(output: Output, copy: Portrait, shown: Portrait) -> str:
    """What tells a copy from the failure that is shown for it."""
    known = set(map(output.own_location, shown.sites))
    sites = [str(output.own_location(place)) for place in copy.sites]
    places = [at for at in sites if at not in known][:1]
    if copy.failure.titled:
        name = test_name(output, copy)
        elsewhere = places and known.isdisjoint(sites) and places[0] not in name
        return f"{name} ({places[0]})" if elsewhere else name
    shared = output.readings[shown.failure.head].body.split()
    words = [word for word in _VOLATILE.sub("", output.readings[copy.failure.head].body).split() if word not in shared]
    heading = [output.readings[place].body for place in copy.name]
    return " ".join(heading + (places or words[:3])).strip(":,")


def _message(output: Output, place: int) -> str:
    reading = output.readings[place]
    return " ".join(_VOLATILE.sub("", reading.body.replace(reading.location or "\n", "")).split())


def _family(output: Output, portrait: Portrait) -> Hashable:
    first = (portrait.messages or portrait.essentials)[0]
    if output.is_rare(first):
        return _QUOTED.sub("", without_numbers(_message(output, first)))
    return output.alike(first)[0]


def _grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups: defaultdict[Hashable, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())
