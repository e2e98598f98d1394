"""A JSON object on each line. The columns are all the keys that any of them has."""

import json
from collections.abc import Iterator
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.text import encodable
from garrison.classify.tables.decoding import lines_of
from garrison.classify.tables.table import MAX_COLUMNS, Row, Table, name_key, too_wide


def json_table(path: Path, encoding: str | None) -> Table:
    columns: dict[str, str] = {}
    for _, fields in _objects(path, encoding):
        for key, (name, _cell) in fields.items():
            columns.setdefault(key, name)
        if len(columns) > MAX_COLUMNS:
            raise too_wide(str(path))
    if not columns:
        raise UserError(f"{path} is empty.", hint='It needs a line such as {"text": "..."} for each item.')

    def rows() -> Iterator[Row]:
        for line, fields in _objects(path, encoding):
            yield Row(line, [fields[key][1] if key in fields else "" for key in columns])

    return Table(str(path), list(columns.values()), rows)


def _objects(path: Path, encoding: str | None) -> Iterator[tuple[int, dict[str, tuple[str, str]]]]:
    """Each field's name and cell, under a key that ignores case."""
    for number, line in enumerate(lines_of(path, encoding), 1):
        if not line.strip():
            continue
        try:
            # Not strict, since a raw tab in a string has only one meaning.
            value = json.loads(line, strict=False)
            if not isinstance(value, dict):
                raise ValueError
            fields = {name_key(name): (encodable(name.strip()), _cell(cell)) for name, cell in value.items()}
        except (ValueError, RecursionError) as error:
            cause = f" ({error.msg}, at character {error.pos + 1})" if isinstance(error, json.JSONDecodeError) else ""
            raise UserError(
                f"{path}, line {number}, is not one whole JSON object{cause}.",
                hint="Put each item's object on a line of its own. `jq -c '.[]'` does that for an array.",
            ) from error
        if len(fields) < len(value):
            raise UserError(f"{path}, line {number}, has two keys that differ only in case.", hint="Rename one.")
        if fields:
            yield number, fields


def _cell(value: object) -> str:
    if value is None:
        return ""
    return encodable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
