"""Pour one ledger's tables into another's, a page at a time, within the caller's two transactions."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from garrison.ledger.engines import Connection, marks
from garrison.ledger.merging import Row, Side, Table


class Pouring:
    """Nothing in the target is deleted. Rows that neither a rule nor `prefer` settles are listed in `conflicts`.

    `sender` names a source that lives on. A backup has none, since it may be older than the last that was poured.
    """

    def __init__(self, source: Connection, target: Connection, prefer: Side | None = None, sender: str = "") -> None:
        self._source, self._target, self._prefer, self._sender = source, target, prefer, sender
        self.added: Counter[str] = Counter()
        self.updated: Counter[str] = Counter()
        self.conflicts: list[tuple[Table, Row]] = []

    def pour(self, table: Table, repository: tuple[str, str] | None = None) -> None:
        """All of a table, or the rows of one repository, whose key in the source and in the target is given."""
        # Two clones on one machine are two senders.
        sender = f"{self._sender} {repository[0]}" if self._sender and repository else self._sender
        for page in self._pages(table, repository[0] if repository else None):
            rows = [row | {"repository": repository[1]} for row in page] if repository else page
            new, changed, known = [], [], self._known(table, rows)
            for row in rows:
                if (old := known.get(_key(table, row))) is None:
                    new.append(row)
                elif old != row and (kept := self._merged(table, row, old, sender)) != old:
                    changed.append(kept)
            self._add(table, new, repository[1] if repository else None)
            self._update(table, changed)
            if table.is_tracked:
                note = "INSERT INTO received VALUES (?) ON CONFLICT DO NOTHING"
                self._target.executemany(note, [(table.version(row, by),) for row in rows for by in {"", sender}])

    def _pages(self, table: Table, repository: str | None) -> Iterator[list[Row]]:
        """In the order of arrival, where there is one."""
        order = ("number",) if table.is_numbered else table.key
        where, scope = ("repository = ?", [repository]) if repository else ("1 = 1", [])
        selected = list(dict.fromkeys((*table.columns, *order)))
        select, by = f"SELECT {', '.join(selected)} FROM {table.name} WHERE {where}", ", ".join(order)
        page = self._source.execute(f"{select} ORDER BY {by} LIMIT {table.page}", scope).fetchall()
        following = f"{select} AND ({by}) > ({marks(len(order))}) ORDER BY {by} LIMIT {table.page}"
        while page:
            yield [dict(zip(table.columns, row, strict=False)) for row in page]
            last = (page[-1][selected.index(column)] for column in order)
            page = self._source.execute(following, [*scope, *last]).fetchall()

    def _known(self, table: Table, rows: Sequence[Row]) -> Mapping[tuple[object, ...], Row]:
        """The target's rows with these keys, and perhaps a few more."""
        wanted = {column: {row[column] for row in rows} for column in table.key}
        where = " AND ".join(f"{column} IN ({marks(len(values))})" for column, values in wanted.items())
        select = f"SELECT {', '.join(table.columns)} FROM {table.name} WHERE {where}"
        found = self._target.execute(select, [value for values in wanted.values() for value in values])
        return {tuple(row[: len(table.key)]): dict(zip(table.columns, row, strict=True)) for row in found}

    def _merged(self, table: Table, source: Row, target: Row, sender: str) -> Row:
        if table.is_tracked:
            if sender and _has_received(self._target, table.version(target, sender)):
                return source
            source_knows = _has_received(self._source, table.version(target))
            target_knows = _has_received(self._target, table.version(source))
            if source_knows and not target_knows:
                return source
            # To prefer the source is also to go back to it, as from a backup.
            if target_knows and not source_knows and self._prefer is not Side.SOURCE:
                return target
        if kept := table.merge(source, target):
            return kept
        # Answers belong to a rubric's content, so one rubric cannot be put in the place of another.
        if self._prefer is None or table.name == "rubric":
            self.conflicts.append((table, source))
        return source if self._prefer is Side.SOURCE else target

    def _add(self, table: Table, rows: Sequence[Row], repository: str | None) -> None:
        if not rows:
            return
        if table.is_numbered:
            where, scope = ("WHERE repository = ?", [repository]) if repository else ("", [])
            last = next(self._target.execute(f"SELECT coalesce(max(number), 0) FROM {table.name} {where}", scope))[0]
            rows = [row | {"number": number} for number, row in enumerate(rows, last + 1)]
        insert = f"INSERT INTO {table.name} ({', '.join(rows[0])}) VALUES ({marks(len(rows[0]))})"
        self._target.executemany(insert, [tuple(row.values()) for row in rows])
        self.added[table.name] += len(rows)

    def _update(self, table: Table, rows: Sequence[Row]) -> None:
        if not rows:
            return
        values, key = ([f"{column} = ?" for column in columns] for columns in (table.values, table.key))
        update = f"UPDATE {table.name} SET {', '.join(values)} WHERE {' AND '.join(key)}"
        self._target.executemany(update, [[row[column] for column in (*table.values, *table.key)] for row in rows])
        self.updated[table.name] += len(rows)


def _key(table: Table, row: Row) -> tuple[object, ...]:
    return tuple(row[column] for column in table.key)


def _has_received(connection: Connection, version: str) -> bool:
    return connection.execute("SELECT 1 FROM received WHERE hash = ?", (version,)).fetchone() is not None
