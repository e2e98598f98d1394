"""What the system says of one process, in the same shape on every system."""

from typing import NamedTuple


class Identity(NamedTuple):
    """A pid is reused, so only with its exact start does it name a process."""

    pid: int
    start: str


class Vitals(NamedTuple):
    parent: int
    # A number that grows with time, as text.
    start: str
    # The system's own short name for it, which changes when it becomes another program. Never shown.
    label: bytes
    # The pid of the leader of its process session.
    leader: int
    has_terminal: bool
    cpu_s: float
    # Of the children that have ended and that it has collected.
    collected_cpu_s: float
    memory_bytes: int


class Listening(NamedTuple):
    # TCP and UDP.
    ports: tuple[int, ...] = ()
    # The paths of Unix sockets.
    sockets: tuple[str, ...] = ()
