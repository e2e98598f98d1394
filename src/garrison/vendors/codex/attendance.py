"""Tell the threads that a terminal shows from those that were cleared or quit.

Codex keeps both kinds open (its daemon for about a minute), and does not say which is which. But a
terminal shows one thread. So where threads outnumber terminals, those idle longest have been left.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from garrison.vendors.contract import Presence


class Thread(NamedTuple):
    presence: Presence
    # Its real folder, if it is a root thread that a terminal started; None for any other.
    terminal_folder: str | None
    busy: bool
    written_at: datetime


def attended(threads: Iterable[Thread], daemon_terminals: Counter[str | None]) -> Iterator[Presence]:
    """`daemon_terminals` counts, by folder, the terminals that leave their threads to the daemon."""
    taken: Counter[object] = Counter()
    for thread in sorted(threads, key=lambda thread: (thread.busy, thread.written_at), reverse=True):
        group = thread.terminal_folder if thread.presence.shared else thread.presence.process
        terminals = _terminals_for(thread, daemon_terminals)
        if terminals is None or thread.busy or taken[group] < terminals:
            yield thread.presence
        taken[group] += terminals is not None


def _terminals_for(thread: Thread, daemon_terminals: Counter[str | None]) -> int | None:
    """How many terminals could be showing it; None if that cannot be counted."""
    if thread.terminal_folder is None:
        return None
    if not thread.presence.shared:
        return 1
    # With terminals only in other folders, one of them may have been started with --cd.
    return daemon_terminals[thread.terminal_folder] or (None if daemon_terminals else 0)
