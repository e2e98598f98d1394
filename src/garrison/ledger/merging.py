"""What a copy does with a row that its target has too, with other content.

A ledger notes a hash of each changeable row that a copy brings it, in the table `received`: one of the row alone, and
one that includes its sender. If the target's version is one that the source once received or sent, the source has moved
on from it, and wins. If the source's version is one that the target once received, the target wins. So data can go
there, change, and come back. If both have changed, only the user can choose.
"""

import hashlib
from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from garrison.ledger.registers import LAST_NUMBER, last_number
from garrison.ledger.work import PARENTS

Row = dict[str, Any]
_TOKENS = "billed_tokens", "open_tokens", "excess_tokens"


class Side(StrEnum):
    SOURCE = "source"
    TARGET = "target"


def _undecided(source: Row, target: Row) -> Row | None:
    return None


def _keep(source: Row, target: Row) -> Row | None:
    return target


def _ticket(source: Row, target: Row) -> Row | None:
    if source["id"] != LAST_NUMBER:
        return None
    return max(target, source, key=lambda row: last_number(row["body"].encode()))


def _rubric(source: Row, target: Row) -> Row | None:
    return target if source["hash"] == target["hash"] else None


def _batch(source: Row, target: Row) -> Row | None:
    """Its id stands for its items and its classifier. The rest is settings, and a bill that only grows."""
    return target | {column: max(source[column], target[column]) for column in _TOKENS}


def _answer(source: Row, target: Row) -> Row | None:
    """The one that got further. A decision outweighs an answer, and a call that may have been billed outweighs none."""
    if source["decision"] and target["decision"] and source["decision"] != target["decision"]:
        return None

    def progress(row: Row) -> tuple[bool, ...]:
        return bool(row["decision"]), row["state"] == "answered", row["state"] not in ("pending", "taken")

    return max(target, source, key=progress)


class Table(NamedTuple):
    name: str
    key: tuple[str, ...]
    values: tuple[str, ...]
    # Where `received` does not tell: gives the row to keep, or None if it cannot tell either.
    merge: Callable[[Row, Row], Row | None] = _undecided
    # Whether `received` keeps track of its rows.
    is_tracked: bool = False
    # Whether it has a `number`, which each ledger gives out for itself.
    is_numbered: bool = False
    page: int = 500

    @property
    def columns(self) -> tuple[str, ...]:
        return *self.key, *self.values

    def version(self, row: Mapping[str, object], sender: str = "") -> str:
        """Without the repository, whose key differs between ledgers."""
        content = [sender, self.name, *(row[column] for column in self.columns if column != "repository")]
        return hashlib.sha256(ascii(content).encode()).hexdigest()[:32]


def _of_repository(name: str, **traits: Any) -> Table:
    values = ("body", PARENTS[name]) if name in PARENTS else ("body",)
    return Table(name, ("repository", "id"), values, is_numbered=True, **traits)


OF_REPOSITORIES = (
    *(_of_repository(name, is_tracked=True) for name in ("wave", "assignment", "sprint")),
    *(_of_repository(name) for name in ("report", "artifact", "receipt")),
    # Up to 10 MB each.
    _of_repository("artifact_text", page=20),
    _of_repository("ticket", merge=_ticket, is_tracked=True),
)
_ANSWER = "state worker problem prediction confidence probabilities familiar model request decision decided"
OF_BATCHES = (
    Table("rubric", ("name", "version"), ("hash", "body"), _rubric),
    Table("validation", ("classifier",), ("body",), is_tracked=True),
    Table("batch", ("id",), ("body", *_TOKENS), _batch, is_tracked=True, is_numbered=True),
    Table("item", ("batch", "position"), ("answer", "cells"), _keep),
    Table("answer", ("id",), tuple(_ANSWER.split()), _answer),
)
REMOTES = Table("repository", ("name",), ("remote",), _keep)
