"""The lines worth showing that belong to no failure. Each method gives them best first."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice, takewhile

from garrison.distill.engine.failures import Certainty, Failure
from garrison.distill.engine.output import Output
from garrison.distill.engine.roles import Role, tells_of_failure

_NOISE = (Role.BLANK, Role.PASS, Role.OPENER)
_TAIL_LINES = 15
_LAST_LINES = 3
_LAST_WORDS = 6
_LAST_TALLIES = 6
# A count that is logged more often than this is no final tally, unless it is a few words at the very end.
_MAX_TALLIES_ALIKE = 20
_MAX_SHORT_TALLY_CHARACTERS = 30
_OPENING_ALIKE = 8
_MAX_SAMPLED = 5
_MAX_MINORITY_LINES = 12
_MINORITY_SHARE = 0.05
_MAX_LINES_TO_ENTRY = 4


class Surroundings:
    def __init__(self, output: Output, failures: Iterable[Failure]) -> None:
        self._output = output
        self._claimed = {at for f in failures if f.certainty is not Certainty.SUSPECT for at in (f.head, *f.body)}
        self._backwards = range(len(output) - 1, -1, -1)

    def ending(self) -> Iterator[int]:
        """The last lines, and the last tallies."""
        output = self._output
        yield from islice((place for place in self._backwards if output.roles[place] is not Role.BLANK), 1)
        tallies = [place for place in self._backwards if output.roles[place] is Role.TALLY]
        yield from [place for place in tallies if tells_of_failure(output.readings[place].body)][:_LAST_TALLIES]
        yield from islice(filter(self._is_final, tallies), _LAST_TALLIES)
        yield from islice(self.tail(), _LAST_LINES)

    def tail(self) -> Iterator[int]:
        output = self._output
        for place in self._backwards[:_TAIL_LINES]:
            if output.roles[place] not in _NOISE and output.is_rare(place) and not output.readings[place].foreign:
                yield place

    def last_words(self) -> list[int]:
        """What a program was doing when it ended, routine or not."""
        return [place for place in self._backwards[:_LAST_WORDS] if self._output.roles[place] not in _NOISE]

    def odd_lines(self) -> Iterator[int]:
        """Rare lines. One that stands alone amid routine is the oddest."""
        runs = [list(run) for rare, run in groupby(range(len(self._output)), self._output.is_rare) if rare]
        for run in sorted(runs, key=lambda run: (len(run), -run[0])):
            for place in filter(self._is_loose, run):
                yield from (place, *self._first_entry(place))

    def opening(self) -> Iterator[int]:
        """The start of a listing, such as a history, whose first entries are what was asked for."""
        output = self._output

        def is_early(place: int) -> bool:
            return output.roles[place] is Role.BLANK or place in output.alike(place)[:_OPENING_ALIKE]

        if not any(role in (Role.PASS, Role.WARNING, Role.TALLY) for role in output.roles[-_TAIL_LINES:]):
            yield from takewhile(is_early, range(len(output)))

    def samples(self) -> list[int]:
        """The first line of each of the least common routines."""
        return [alike[0] for alike in self._routines()]

    def minorities(self) -> list[int]:
        """All lines of the routines that are small beside the whole. In unknown words, these may be the failures."""
        most = max(_MAX_MINORITY_LINES, int(_MINORITY_SHARE * len(self._output)))
        return [place for alike in self._routines() if len(alike) <= most for place in alike]

    def _routines(self) -> list[list[int]]:
        output = self._output
        routines = (alike for alike in output.templates if not output.is_rare(alike[0]) and self._is_loose(alike[0]))
        least_common = sorted(routines, key=len)[:_MAX_SAMPLED]
        return [alike for alike in least_common if alike[0] == 0 or output.roles[alike[0] - 1] is not Role.OPENER]

    def _is_final(self, tally: int) -> bool:
        output = self._output
        short = len(output.readings[tally].body) <= _MAX_SHORT_TALLY_CHARACTERS
        return len(output.alike(tally)) <= _MAX_TALLIES_ALIKE or (short and tally >= len(output) - _TAIL_LINES)

    def _first_entry(self, heading: int) -> list[int]:
        """Of the list that a line announces."""
        output = self._output
        if not output.readings[heading].body.endswith(":"):
            return []
        below = range(heading + 1, min(len(output), heading + 1 + _MAX_LINES_TO_ENTRY))
        return [place for place in below if output.parent(place) == heading and self._is_loose(place)][:1]

    def _is_loose(self, place: int) -> bool:
        """Whether it is no noise, and belongs neither to a failure nor to passing tests."""
        output = self._output
        heads_passes = output.roles[place + 1 : place + 2] == [Role.PASS] and output.parent(place + 1) == place
        noise = output.roles[place] in _NOISE or output.readings[place].foreign or heads_passes
        return not noise and place not in self._claimed
