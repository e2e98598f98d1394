"""Which kind of file this is."""

import re
from collections.abc import Sequence
from pathlib import Path

from garrison.base.errors import UserError
from garrison.classify.tables.decoding import lines_of
from garrison.classify.tables.delimited import delimited_table
from garrison.classify.tables.folder import folder_table
from garrison.classify.tables.json_lines import json_table
from garrison.classify.tables.table import Table

_JSON_SUFFIXES = ".jsonl", ".ndjson", ".json"
_OBJECT = re.compile(r'\s*\{\s*"')


def open_table(path: Path, wanted: Sequence[str], encoding: str | None = None) -> Table:
    """A table that has each `wanted` column once. The first is that of the text."""
    if path.is_dir():
        table = folder_table(path, wanted[0], encoding)
    elif path.exists() and not path.is_file():
        raise UserError(f"{path} is a pipe or a device, and items are read twice.", hint="Save them to a file first.")
    else:
        first = next((line for line in lines_of(path, encoding) if line.strip()), "")
        is_json = path.suffix.lower() in _JSON_SUFFIXES or _OBJECT.match(first)
        table = json_table(path, encoding) if is_json else delimited_table(path, wanted, encoding)
    for column in wanted:
        table.index(column)
    return table
