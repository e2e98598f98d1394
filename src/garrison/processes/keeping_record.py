"""What a keeper writes down: a trail while it runs, and an ending."""

from pathlib import Path
from typing import TypeVar

import msgspec

from garrison.processes.vitals import Identity

T = TypeVar("T")


class Straggler(msgspec.Struct, frozen=True):
    pid: int
    # The executable's name, never its arguments.
    program: str
    ports: tuple[int, ...] = ()


class Ending(msgspec.Struct, frozen=True, kw_only=True):
    # As a shell gives it. None if the command was stopped on request, or nobody saw it end.
    exit_code: int | None
    # The process table was inspected afterwards, and no descendant could have got out of sight.
    confirmed: bool
    # Still running when the command ended or the stop came, and gone now.
    stopped: tuple[Straggler, ...] = ()
    # Still running after KILL.
    left: tuple[Straggler, ...] = ()
    # Every port on which the tree was seen listening, and those of them on which something still does.
    ports: tuple[int, ...] = ()
    ports_held: tuple[int, ...] = ()
    # Database files that the tree was seen holding open.
    databases: tuple[str, ...] = ()


class Trail(msgspec.Struct, frozen=True):
    """Enough for another process to wait for the keeper, and to clear up if it is killed."""

    boot: str
    keeper: Identity
    members: tuple[Identity, ...] = ()
    ports: tuple[int, ...] = ()
    databases: tuple[str, ...] = ()


def trail_path(record: Path) -> Path:
    return record.with_name(f"{record.name}.trail")


def save(path: Path, value: Ending | Trail) -> None:
    # Not `replace_file`: a stop must not wait for its fsync, and a file torn by a power cut just reads as missing.
    draft = path.with_name(f"{path.name}.tmp")
    draft.write_bytes(msgspec.json.encode(value))
    draft.replace(path)


def load(path: Path, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (OSError, msgspec.DecodeError):
        return None
