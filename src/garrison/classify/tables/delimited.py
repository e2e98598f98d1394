"""CSV and its kin. The separator is the one under which a line near the top names the wanted columns.

That finds the header below a title too, and never mistakes the commas of prose for separators.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.classify.tables.decoding import MAX_ITEM_CHARS, lines_of, too_long
from garrison.classify.tables.table import MAX_COLUMNS, Row, Table, name_key, no_column, too_wide

_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
# A single column has no separator, so a comma in it needs no quotes. No text has this character.
_NO_SEPARATOR = "\uffff"
_HEADER_WITHIN_LINES = 30
_EXCEL_HINT = re.compile(r'"?sep=.', re.IGNORECASE)


class _Layout(NamedTuple):
    # The header's first and last lines, which differ where a name is wrapped.
    line: int
    last_line: int
    header: list[str]
    separator: str
    # Whether a space follows each separator, as people type it.
    spaced: bool
    quoted: bool = True

    @property
    def named(self) -> int:
        return sum(map(bool, self.header))


def delimited_table(path: Path, wanted: Sequence[str], encoding: str | None) -> Table:
    top = list(islice(lines_of(path, encoding), _HEADER_WITHIN_LINES))
    layout = _find_header(path, top, wanted)
    if len(layout.header) > MAX_COLUMNS:
        raise too_wide(str(path))
    if layout.separator == "\t":
        layout = _with_its_quoting(path, encoding, layout)
    # Spreadsheets pad every row to the widest that the sheet ever had.
    kept = [index for index, name in enumerate(layout.header) if name]
    if len(kept) < len(layout.header):
        used = {index for row in _rows(path, encoding, layout) for index, cell in enumerate(row.cells) if cell.strip()}
        kept = sorted({*kept, *used})

    def rows() -> Iterator[Row]:
        return (Row(line, [cells[index] for index in kept]) for line, cells in _rows(path, encoding, layout))

    above = sum(1 for line in top[: layout.line - 1] if _has_words(line) and not _EXCEL_HINT.match(line))
    notes = [f"{path}: the header is on line {layout.line}, and what is above it is left out."] * bool(above)
    return Table(str(path), [layout.header[index] for index in kept], rows, notes)


def _find_header(path: Path, top: Sequence[str], wanted: Sequence[str]) -> _Layout:
    filled = [number for number, line in enumerate(top, 1) if _has_words(line)]
    if not filled:
        raise UserError(f"{path} is empty.", hint=f"It needs a header with `{','.join(wanted)}`, and a row an item.")
    layouts = [layout for number in filled for layout in _readings(number, top[number - 1 :])]
    fitting = [layout for layout in layouts if not _missing(layout, wanted)]
    if not fitting:
        nearest = min(layouts, key=lambda layout: len(_missing(layout, wanted)))
        shown = top[nearest.line - 1].strip()[:80]
        raise no_column(str(path), _missing(nearest, wanted)[0], f"Its line {nearest.line} is `{shown}`.")
    first, *others = fitting
    following = next((number for number in filled if number > first.last_line), None)
    for other in others:
        if other.line == first.line:
            ways = f"{_SEPARATORS[first.separator]}s or by {_SEPARATORS[other.separator]}s"
            raise UserError(f"{path}: its header can be split by {ways}.", hint="Rename a column, to settle it.")
        if other.line == following and other.named > first.named:
            raise _two_headers(path, first, other)
    for other in layouts:
        if other.line < first.line and _is_like_a_header(other, first):
            raise _two_headers(path, other, first)
    return first


def _is_like_a_header(above: _Layout, found: _Layout) -> bool:
    """If so, `found` may be a row that happens to hold the word `text`. Titles are shorter, or prose, or dated."""
    same_shape = (above.separator, above.spaced, len(above.header)) == (
        found.separator,
        found.spaced,
        len(found.header),
    )
    return same_shape and above.named >= found.named > 1 and not re.search("[0-9]", "".join(above.header))


def _two_headers(path: Path, upper: _Layout, lower: _Layout) -> UserError:
    problem = f"{path}: both line {upper.line} and line {lower.line} could be the header."
    return UserError(problem, hint="Remove the first if it is a title. If not, name its text's column `text`.")


def _readings(number: int, lines: Sequence[str]) -> list[_Layout]:
    """The row that starts here as a header: under each separator that splits it, or else as a single column."""
    layouts: list[_Layout] = []
    for separator in (*_SEPARATORS, _NO_SEPARATOR):
        cells, length = _first_row(lines, separator)
        if len(cells) > 1 or (separator == _NO_SEPARATOR and not layouts):
            header = [cell.strip() for cell in cells]
            layouts.append(_Layout(number, number + length - 1, header, separator, f"{separator} " in lines[0]))
    return layouts


def _first_row(lines: Sequence[str], separator: str) -> tuple[list[str], int]:
    """Its cells, and the number of lines that it takes."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ITEM_CHARS))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return next(csv.reader(lines[:1], delimiter=separator, skipinitialspace=True)), 1


def _missing(layout: _Layout, wanted: Sequence[str]) -> list[str]:
    names = set(map(name_key, layout.header))
    return [column for column in wanted if name_key(column) not in names]


def _has_words(line: str) -> bool:
    return bool(line.strip().strip('" ' + "".join(_SEPARATORS)))


def _with_its_quoting(path: Path, encoding: str | None, layout: _Layout) -> _Layout:
    """Spreadsheets quote the cells of a TSV file. Other programs do not, and their text may begin with a quote."""
    lines = filter(str.strip, islice(lines_of(path, encoding), layout.last_line, None))
    if any(line.count("\t") != len(layout.header) - 1 for line in lines):
        return layout
    try:
        joining = [row.line for row in _rows(path, encoding, layout) if any("\n" in cell for cell in row.cells)]
    except UserError:
        return layout._replace(quoted=False)
    if joining:
        raise UserError(
            f"{path}, line {joining[0]}, has a double quote that either opens a cell of several lines or is text.",
            hint="If it is text, put a space before it. If not, save the file as CSV.",
        )
    return layout


def _is_item(cells: list[str], layout: _Layout) -> bool:
    """Not an empty row, the header of a second file, or the end of a block that was pasted from a chat."""
    return any(cells) and (len(cells) == 1 or cells != layout.header) and (layout.line == 1 or cells != ["```"])


def _rows(path: Path, encoding: str | None, layout: _Layout) -> Iterator[Row]:
    width, lines = len(layout.header), islice(lines_of(path, encoding), layout.last_line, None)
    quoting = csv.QUOTE_MINIMAL if layout.quoted else csv.QUOTE_NONE
    # Strict, or a quote that is never closed would swallow the rest of the file as one item.
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=layout.spaced, quoting=quoting, strict=True)  # type: ignore[arg-type]
    line = layout.last_line + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[width:]):
                separator = _SEPARATORS.get(layout.separator, "separator")
                raise UserError(
                    f"{path}, line {line}, has {len(cells)} cells, and the header has {width}.",
                    hint=f"Put a cell that holds a {separator} in double quotes.",
                )
            if _is_item([cell.strip() for cell in cells], layout):
                yield Row(line, cells[:width] + [""] * (width - len(cells)))
            line = layout.last_line + reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_long(f"{path}, line {line}, has a quote that is never closed, or a cell that") from error
        raise UserError(
            f"{path}, line {line}, has a double quote that is not closed at the end of its cell.",
            hint='Put the whole cell in double quotes, and write each one inside it as "".',
        ) from error
