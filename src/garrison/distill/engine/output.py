"""An excerpt with all that is known of each line. Lines are addressed by their place in it."""

from collections.abc import Iterable, Iterator
from functools import cache

from garrison.distill.engine.roles import Reading, Role, read
from garrison.distill.engine.sieve import Excerpt
from garrison.distill.engine.templates import group_by_template

_MAX_RARE = 5


class Output:
    def __init__(self, excerpt: Excerpt) -> None:
        self.excerpt = excerpt
        self.lines = excerpt.lines
        self.readings = list(_with_tracebacks(map(cache(read), (line.text for line in self.lines))))
        self.roles = [reading.role for reading in self.readings]
        self.templates = group_by_template([reading.body for reading in self.readings])
        self._template_of = {place: template for template in self.templates for place in template}
        self._parents = self._find_parents()
        self._most_in_failures = max(_MAX_RARE, 2 * (self.roles.count(Role.TITLE) or self.roles.count(Role.ERROR)))

    def __len__(self) -> int:
        return len(self.lines)

    def alike(self, place: int) -> list[int]:
        """The lines that share this one's template, itself included."""
        return self._template_of[place]

    def is_rare(self, place: int) -> bool:
        return len(self.alike(place)) <= _MAX_RARE

    def is_background(self, place: int) -> bool:
        """Whether lines like it are too many to come from the failures."""
        return len(self.alike(place)) > self._most_in_failures

    def own_location(self, place: int) -> str | None:
        """The file and line that it names, if they are the project's."""
        reading = self.readings[place]
        return None if reading.foreign else reading.location

    def follows(self, place: int) -> bool:
        """Whether the line before it in the excerpt came right before it."""
        return place > 0 and self.lines[place - 1].number + 1 == self.lines[place].number

    def parent(self, place: int) -> int | None:
        """The heading that an indented line stands under: its file, or its suite."""
        return self._parents.get(place)

    def _find_parents(self) -> dict[int, int]:
        parents = {}
        above: list[int] = []
        for place, (role, _, indent, *_) in enumerate(self.readings):
            if not self.follows(place):
                above.clear()
            if role is Role.BLANK:
                continue
            while above and self.readings[above[-1]].indent >= indent:
                above.pop()
            if above and self.roles[above[-1]] not in (Role.PASS, Role.OPENER):
                parents[place] = above[-1]
            above.append(place)
        return parents


def _with_tracebacks(readings: Iterable[Reading]) -> Iterator[Reading]:
    """In Python's tracebacks, position says more than words: quoted source, and last an exception of any name."""
    margin = None
    for reading in readings:
        role = reading.role
        if reading.body.startswith("Traceback (most recent call last)"):
            margin = reading.indent
        elif margin is not None and role not in (Role.BLANK, Role.FRAME):
            if reading.indent > margin:
                role = Role.SOURCE
            else:
                role, margin = role if role in (Role.PASS, Role.TITLE, Role.OPENER) else Role.MESSAGE, None
        yield reading._replace(role=role)
