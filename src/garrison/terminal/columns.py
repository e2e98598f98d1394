"""Plain columns, for reports that agents and pipes read too."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size

from garrison.base.text import printable


def aligned(rows: Iterable[Sequence[str]], *, words: int | None = None, widest: int | None = None) -> list[str]:
    """The first `words` columns are text, by default all, and the others figures. Text is cut at `widest`."""
    lines = [list(map(printable, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    widths = [min(width, widest or width) for width in widths]

    def cell(column: int, text: str) -> str:
        is_text = words is None or column < words
        return set_cell_size(text, widths[column]) if is_text else text.rjust(widths[column])

    return ["  ".join(cell(*each) for each in enumerate(line)).rstrip() for line in lines]
