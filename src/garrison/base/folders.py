"""Garrison's two folders, as plain strings.

A hook may take three times as long as Python's start, and importing `pathlib` and `platformdirs` would use up most of
that. So Linux's rule is spelt out here, and a test holds it equal to that of `platformdirs`.
"""

import os
import sys


def state_folder() -> str:
    return _own_home() or _platform_folder("state", "XDG_STATE_HOME", "~/.local/state")


def config_folder() -> str:
    return _own_home() or _platform_folder("config", "XDG_CONFIG_HOME", "~/.config")


def _own_home() -> str | None:
    home = os.path.expanduser(os.environ.get("GARRISON_HOME", ""))
    return home if os.path.isabs(home) or not home else os.path.join(os.getcwd(), home)


def _platform_folder(kind: str, variable: str, default: str) -> str:
    given = os.environ.get(variable, "")
    if sys.platform == "linux" and (not given or (os.path.isabs(given) and given == given.strip())):
        return os.path.join(given or os.path.expanduser(default), "garrison")
    import platformdirs

    return str(getattr(platformdirs, f"user_{kind}_dir")("garrison"))
