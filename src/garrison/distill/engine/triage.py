"""Sorts an output's faults by how surely an agent needs them."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from garrison.distill.engine.failures import Certainty, Failure
from garrison.distill.engine.faults import Fault, find_faults, test_name
from garrison.distill.engine.output import Output
from garrison.distill.engine.portraits import Portrait, portray

# More findings than this with much the same message are a crowd, of which two are sure of a place.
_MAX_FAMILY = 40
# The same for errors that are only logged, by a run that passed or whose failed tests say more.
_MAX_LOGGED_FAMILY = 12
_MAX_MINOR_FAMILY = 5
_NAME_SEPARATOR = re.compile(r"::| [›>] |\.(?=test)")  # noqa: RUF001


class Triage(NamedTuple):
    # One fault of each family, then the others, then those of crowds.
    first: list[Fault]
    further: list[Fault]
    crowd: list[Fault]
    suspects: list[Fault]
    # Warnings, and findings that did not fail the run.
    minor: list[Fault]
    # Titles with no details, once for each test: of tests that have no report, and of those whose report is shown.
    unreported: list[int]
    named_again: list[int]


def triage(output: Output, failures: Sequence[Failure], *, failed: bool) -> Triage:
    portraits = [portray(output, failure) for failure in failures]
    faults = find_faults(output, (portrait for portrait in portraits if not _is_bare(portrait)))
    located = {fault.certainty for fault in faults if fault.shown.sites}
    tests_failed = any(fault.shown.failure.titled and fault.shown.sites for fault in faults)
    found = Triage([], [], [], [], [], *_roll_call(output, filter(_is_bare, portraits), faults))
    for fault in sorted(
        faults, key=lambda fault: (fault.rank, -fault.certainty, fault.family_size, fault.shown.failure.head)
    ):
        if fault.certainty is Certainty.CERTAIN:
            logged = not fault.shown.failure.titled and (tests_failed or not failed)
            crowded = logged and fault.family_size > _MAX_LOGGED_FAMILY
        else:
            crowded = fault.family_size > _MAX_FAMILY
        if fault.certainty is Certainty.SUSPECT:
            found.suspects.append(fault)
        elif not _is_needed(fault, located, failed) or (crowded and fault.certainty < max(located, default=0)):
            found.minor.extend([fault] * (fault.rank == 0 or fault.family_size <= _MAX_MINOR_FAMILY))
        elif fault.rank == 0:
            found.first.append(fault)
        else:
            (found.crowd if crowded and fault.rank > 1 else found.further).append(fault)
    found.suspects.sort(key=lambda fault: (fault.rank, not fault.shown.sites, -fault.shown.failure.head))
    return found


def _is_needed(fault: Fault, located: set[Certainty], failed: bool) -> bool:
    if fault.certainty is Certainty.WARNING:
        # A linter can fail on warnings alone.
        return failed and bool(fault.shown.sites) and located.isdisjoint((Certainty.FINDING, Certainty.CERTAIN))
    return failed or fault.certainty is Certainty.CERTAIN


def _is_bare(portrait: Portrait) -> bool:
    return portrait.failure.titled and not portrait.messages and not portrait.sites


def _roll_call(output: Output, bare: Iterable[Portrait], faults: list[Fault]) -> tuple[list[int], list[int]]:
    def key(portrait: Portrait) -> str:
        # A runner gives a test's file and suite in one place and not in another.
        return _NAME_SEPARATOR.split(test_name(output, portrait))[-1]

    shown = {key(fault.shown) for fault in faults if fault.shown.failure.titled}
    listed = {key(copy) for fault in faults for copy in fault.copies if copy.failure.titled}
    last = {test_name(output, portrait): portrait for portrait in bare}.values()
    return (
        [portrait.failure.head for portrait in last if key(portrait) not in shown and key(portrait) not in listed],
        [portrait.failure.head for portrait in last if key(portrait) in shown],
    )
