"""Make a checkout beside the user's that an agent can work in at once."""

from garrison.worktrees.making import Worktree, new_worktree

__all__ = ["Worktree", "new_worktree"]
