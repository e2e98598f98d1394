"""The guards' settings, without the cost of a TOML parser on every hook call."""

import os

from garrison import __version__
from garrison.base import quick_json as json
from garrison.base.folders import config_folder
from garrison.ledger.guards import GuardStore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EVERYONE = ""


def guard_settings(store: GuardStore) -> "dict[str, Any]":
    """The file is parsed when it has changed, and the result is kept in the store."""
    path = os.path.join(config_folder(), "config.toml")
    try:
        status = os.stat(path)
        stamp = [__version__, path, status.st_ino, status.st_size, status.st_ctime_ns]
    except OSError:
        stamp = [__version__]
    kept_stamp, settings = json.loads(store.recall(_EVERYONE, "settings") or "[null, {}]")
    if kept_stamp != stamp:
        settings = parsed_settings()
        store.remember(_EVERYONE, "settings", json.dumps([stamp, settings]))
    return dict(settings)


def parsed_settings() -> "dict[str, Any]":
    from garrison.base.config import guard_section

    return {name: value for name, value in guard_section()._asdict().items() if name.startswith("guard_")}
