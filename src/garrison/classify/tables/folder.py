"""A folder in which each text file is an item."""

import os
from collections.abc import Iterator
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.text import encodable
from garrison.classify.tables.decoding import MAX_ITEM_CHARS, NotTextError, lines_of, too_long, unreadable
from garrison.classify.tables.table import Row, Table, listed

# What file managers and archivers leave behind, besides hidden files.
_LITTER = {"thumbs.db", "desktop.ini", "__macosx"}


def folder_table(folder: Path, text_column: str, encoding: str | None) -> Table:
    names: list[str] = []
    others: list[str] = []
    for name in _names(folder):
        (names if _is_text(folder / name, encoding) else others).append(name)

    def rows() -> Iterator[Row]:
        for number, name in enumerate(names, 1):
            yield Row(number, [encodable(name), _read(folder / name, encoding)])

    notes = [f"{folder}: these are not text files, and are left out: {listed(others)}."] * bool(others)
    if not names:
        raise UserError(f"{folder} has no text file.", hint="Put each item in a file of its own, as UTF-8.")
    return Table(str(folder), ["file", text_column], rows, notes)


def _names(folder: Path) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise unreadable(error.filename, error)

    for above, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(filter(_is_wanted, folders))
        # Linked folders are not entered, and so must be named among what is left out.
        files += [name for name in folders if os.path.islink(os.path.join(above, name))]
        yield from (os.path.relpath(os.path.join(above, name), folder) for name in sorted(filter(_is_wanted, files)))


def _is_wanted(name: str) -> bool:
    return not name.startswith(".") and not name.endswith("~") and name.lower() not in _LITTER


def _is_text(path: Path, encoding: str | None) -> bool:
    try:
        if path.is_file():
            next(lines_of(path, encoding), None)
    except NotTextError:
        return False
    return path.is_file()


def _read(path: Path, encoding: str | None) -> str:
    lines, size = [], 0
    for line in lines_of(path, encoding):
        lines.append(line)
        if (size := size + len(line)) > MAX_ITEM_CHARS:
            raise too_long(str(path))
    return "".join(lines).rstrip("\n")
