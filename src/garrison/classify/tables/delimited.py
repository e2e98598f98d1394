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
    line: int
    header: list[str]
    separator: str
    # Whether a space follows each separator, as people type it.
    spaced: bool
    quoted: bool = True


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
    filled = [(number, line) for number, line in enumerate(top, 1) if _has_words(line)]
    if not filled:
        raise UserError(f"{path} is empty.", hint=f"It needs a header with `{','.join(wanted)}`, and a row an item.")
    layouts = [layout for number, line in filled for layout in _readings(number, line)]
    fitting = [layout for layout in layouts if not _missing(layout, wanted)]
    if not fitting:
        nearest = min(layouts, key=lambda layout: len(_missing(layout, wanted)))
        shown = top[nearest.line - 1].strip()[:80]
        raise no_column(str(path), _missing(nearest, wanted)[0], f"Its line {nearest.line} is `{shown}`.")
    first, *others = fitting
    following = next((number for number, _ in filled if number > first.line), first.line)
    for other in others:
        if other.line == first.line:
            ways = f"{_SEPARATORS[first.separator]}s or by {_SEPARATORS[other.separator]}s"
            raise UserError(f"{path}: its header can be split by {ways}.", hint="Rename a column, to settle it.")
        if other.line == following and len(other.header) > len(first.header):
            problem = f"{path}: both line {first.line} and line {other.line} could be the header."
            raise UserError(problem, hint="Remove the title, or the other line.")
    return first


def _readings(number: int, line: str) -> list[_Layout]:
    """The line as a header, under each separator that splits it, or else as a single column."""
    layouts: list[_Layout] = []
    for separator in (*_SEPARATORS, _NO_SEPARATOR):
        cells = _split(line, separator)
        if len(cells) > 1 or (separator == _NO_SEPARATOR and not layouts):
            layouts.append(_Layout(number, [cell.strip() for cell in cells], separator, f"{separator} " in line))
    return layouts


def _split(line: str, separator: str) -> list[str]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ITEM_CHARS))
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _missing(layout: _Layout, wanted: Sequence[str]) -> list[str]:
    names = set(map(name_key, layout.header))
    return [column for column in wanted if name_key(column) not in names]


def _has_words(line: str) -> bool:
    return bool(line.strip().strip('" ' + "".join(_SEPARATORS)))


def _with_its_quoting(path: Path, encoding: str | None, layout: _Layout) -> _Layout:
    """Spreadsheets quote the cells of a TSV file. Other programs do not, and their text may begin with a quote."""
    try:
        for _ in _rows(path, encoding, layout):
            pass
    except UserError:
        lines = filter(_has_words, islice(lines_of(path, encoding), layout.line, None))
        if all(line.count("\t") == len(layout.header) - 1 for line in lines):
            return layout._replace(quoted=False)
        raise
    return layout


def _is_item(cells: list[str], layout: _Layout) -> bool:
    """Not an empty row, the header of a second file, or the end of a block that was pasted from a chat."""
    return any(cells) and (len(cells) == 1 or cells != layout.header) and (layout.line == 1 or cells != ["```"])


def _rows(path: Path, encoding: str | None, layout: _Layout) -> Iterator[Row]:
    width, lines = len(layout.header), islice(lines_of(path, encoding), layout.line, None)
    quoting = csv.QUOTE_MINIMAL if layout.quoted else csv.QUOTE_NONE
    # Strict, or a quote that is never closed would swallow the rest of the file as one item.
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=layout.spaced, quoting=quoting, strict=True)  # type: ignore[arg-type]
    line = layout.line + 1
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
            line = layout.line + reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_long(f"{path}, line {line}, has a quote that is never closed, or a cell that") from error
        raise UserError(
            f"{path}, line {line}, has a double quote that is not closed at the end of its cell.",
            hint='Put the whole cell in double quotes, and write each one inside it as "".',
        ) from error
