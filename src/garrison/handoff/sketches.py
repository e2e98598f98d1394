"""Compare a snapshot in a clone that does not have it.

A snapshot's objects stay in the clone that took it. A sketch says how it differs from a committed tree, which other
clones can fetch, and holds only paths and object ids.
"""

from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.plumbing import git
from garrison.handoff.model import Sketch
from garrison.handoff.snapshot import changed_paths

_MAX_EDITS = 1_000


def sketch_of(root: Path, tree: str) -> Sketch | None:
    """None without a commit, and with too many uncommitted files to keep a list of."""
    base = git(root, "rev-parse", "--quiet", "--verify", "HEAD^{tree}", ok=(0, 1)).decode().strip()
    edits = _edits(root, base, tree) if base else None
    return Sketch(base=base, edits=edits) if edits is not None and len(edits) <= _MAX_EDITS else None


def changed_since(root: Path, old_tree: str, sketch: Sketch | None, new_tree: str) -> tuple[str, ...] | None:
    """As `changed_paths`, where `sketch` may stand in for the old tree."""
    if (changed := changed_paths(root, old_tree, new_tree)) is not None or sketch is None:
        return changed
    if (edits := _edits(root, sketch.base, new_tree)) is None:
        return None
    return tuple(sorted({path for path, _ in edits.items() ^ sketch.edits.items()}))


def _edits(root: Path, base: str, tree: str) -> dict[str, str] | None:
    compare = "diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", "--end-of-options"
    try:
        fields = git(root, *compare, base, tree).decode(errors="replace").split("\0")[:-1]
    except UserError:
        return None
    # Each path follows its old and new mode, its old and new id, and a letter.
    return {path: " ".join(entry.split()[1:4:2]) for entry, path in zip(fields[::2], fields[1::2], strict=True)}
