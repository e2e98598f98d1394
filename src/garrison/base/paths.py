"""Where Garrison keeps its own files."""

import os
from pathlib import Path


def _garrison_home() -> Path | None:
    home = os.environ.get("GARRISON_HOME")
    return Path(home).expanduser().absolute() if home else None


def state_dir() -> Path:
    if home := _garrison_home():
        return home
    import platformdirs

    return platformdirs.user_state_path("garrison")


def config_file() -> Path:
    if home := _garrison_home():
        return home / "config.toml"
    import platformdirs

    return platformdirs.user_config_path("garrison") / "config.toml"


def private_file(path: Path) -> Path:
    """Make sure that `path` exists, creating it and its folder for their owner's eyes only."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Not touch(): closing any descriptor of a file drops the SQLite locks that this process holds on it.
    if not path.exists():
        path.touch(mode=0o600)
    return path
