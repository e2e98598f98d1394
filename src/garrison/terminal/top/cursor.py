"""The selection. It holds on to a thing, not to a place, so a key never lands on a row that has just moved in."""

from collections.abc import Sequence

from garrison.terminal.top.rows import Row, Section


class Cursor:
    def __init__(self) -> None:
        self._key: str | None = None
        # Where it last was, which is where moving starts from if its row has gone.
        self._index = 0
        self._sections: Sequence[Section] = ()
        self._rows: list[Row] = []

    @property
    def row(self) -> Row | None:
        return next((row for row in self._rows if row.key == self._key), None)

    def follow(self, sections: Sequence[Section]) -> None:
        self._sections, self._rows = sections, [row for section in sections for row in section.rows]
        if self._key is None:
            self._select(0)
        elif row := self.row:
            self._index = self._rows.index(row)

    def move(self, step: int) -> None:
        # The row that followed a lost one is now in its place.
        self._select(self._index + step - (step > 0 and self.row is None))

    def leap(self, step: int) -> None:
        """To the top of another section."""
        starts = [self._rows.index(section.rows[0]) for section in self._sections]
        if starts:
            here = sum(start <= self._index for start in starts) - 1
            self._select(starts[(here + step) % len(starts)])

    def _select(self, index: int) -> None:
        if self._rows:
            self._index = max(0, min(index, len(self._rows) - 1))
            self._key = self._rows[self._index].key
