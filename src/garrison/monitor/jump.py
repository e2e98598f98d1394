"""Take the user to a session."""

from garrison.world.model import World


def jump(world: World, session_id: str) -> str:
    """Focus its tmux pane if it has one. Returns what was done, or where to look."""
    raise NotImplementedError
