"""A session's goal, from the same settings as the map's, without the cost of a TOML parser on every hook call."""

import os

from garrison import __version__
from garrison.base.files import stamp
from garrison.base.folders import config_folder
from garrison.base.roots import find_root
from garrison.guard.call import Call
from garrison.vendors.gauging import Fill
from garrison.world.context import handoff_goal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def goal_of(call: Call, fill: Fill, known: "dict[str, Any]") -> int:
    """`known` is kept from call to call, and is brought up to date here."""
    event = call.event
    folder = os.path.realpath(event.cwd) if event.cwd else None
    root = folder and (find_root(folder) or [folder])[0]
    files = [os.path.join(config_folder(), "config.toml"), *([os.path.join(root, "garrison.toml")] if root else [])]
    model = fill.model or event.model or known.get("model")
    if model != known.get("model"):
        known.update(model=model, reported=None)
    # Not every payload has the window.
    known["reported"] = event.context_window or known.get("reported")
    basis = ascii([__version__, model, files, *map(stamp, files)])
    if basis != known.get("basis"):
        known.update(_looked_up(root, model), basis=basis)
    measured = known["reported"] or (None if fill.assumed else fill.window)
    # A request that is larger than an assumed window proves the assumption wrong.
    assumed = [window for window in (fill.window, known["assumed"]) if window and window >= (fill.tokens or 0)]
    return handoff_goal(known["configured"], measured or next(iter(assumed), None))


def _looked_up(root: str | None, model: str | None) -> dict[str, int | None]:
    from contextlib import suppress
    from pathlib import Path

    from garrison.base.config import Settings, load_settings, with_repository
    from garrison.base.errors import UserError
    from garrison.vendors import IDS
    from garrison.vendors.windows import assumed_window
    from garrison.world.terms import AlertKind, Outfit

    # A file with a mistake in it switches no guard off.
    settings = Settings()
    with suppress(UserError):
        settings = load_settings(vendor_ids=IDS, alert_kinds=list(AlertKind), outfits=list(Outfit))
    with suppress(UserError):
        settings = with_repository(settings, Path(root)) if root else settings
    window = (settings.windows.get(model) or assumed_window(model)) if model else None
    return {"configured": settings.handoff_goal_tokens, "assumed": window}
