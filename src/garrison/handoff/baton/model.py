"""What writing and resuming give back."""

from datetime import datetime
from typing import Literal

import msgspec

from garrison.handoff.model import Receipt

Baseline = Literal["snapshot", "handoff_commit", "base_commit"]


class Written(msgspec.Struct, frozen=True, kw_only=True):
    """What `write_handoff` recorded."""

    path: str
    at: datetime
    tree: str
    # None before the first commit.
    commit: str | None
    # The files that differ from that commit.
    changed: tuple[str, ...]
    receipts: tuple[Receipt, ...]
    # The headings under which text written by hand was kept, and those that the agent has yet to fill in.
    kept: tuple[str, ...]
    unstated: tuple[str, ...]


class Resumed(msgspec.Struct, frozen=True, kw_only=True):
    """HANDOFF.md, and how the worktree differs from the one that it describes."""

    path: str
    text: str
    # Both None for a file that Garrison never wrote to.
    written_at: datetime | None
    written_tree: str | None
    tree: str
    # What `changed` and `commits` start from. All three are None if this clone has nothing to compare with.
    compared_with: Baseline | None
    changed: tuple[str, ...] | None
    commits: tuple[str, ...] | None
    # The latest run of each command on the files as they are now.
    receipts: tuple[Receipt, ...]
