"""CSV in which other people's text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

_FORMULA = re.compile(r" *[\t\r]|\s*[-=+@\uff1d\uff0b\uff0d\uff20]")
_NUMBER = re.compile(r"-[0-9]+([.,][0-9]+)?")


def csv_text(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """None is an empty cell."""
    return "".join(csv_lines(header, rows))


def csv_lines(header: Sequence[str], rows: Iterable[Iterable[object]], separator: str = ",") -> Iterator[str]:
    for row in chain([header], rows):
        line = io.StringIO()
        # Older Pythons quote a lone CR, which starts a new row in a spreadsheet, only if their own lines end in one.
        csv.writer(line, delimiter=separator, lineterminator="\r\n").writerow(map(_cell, row))
        yield line.getvalue().removesuffix("\r\n") + "\n"


def unguarded(cell: str) -> str:
    """A cell without the apostrophe that kept it from being a formula."""
    return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:f}"
    return f"'{value}" if isinstance(value, str) and _is_formula(value) else value


def _is_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _NUMBER.fullmatch(text)
