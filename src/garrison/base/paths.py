"""Where Garrison keeps its own files."""

from pathlib import Path

from garrison.base.folders import config_folder, state_folder


def state_dir() -> Path:
    return Path(state_folder())


def config_file() -> Path:
    return Path(config_folder(), "config.toml")


def private_file(path: Path) -> Path:
    """Make sure that `path` exists, creating it and its folder for their owner's eyes only."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Not touch(): closing any descriptor of a file drops the SQLite locks that this process holds on it.
    if not path.exists():
        path.touch(mode=0o600)
    return path
