"""The settings that a monitor starts with."""

from contextlib import suppress
from pathlib import Path

from garrison.base.config import Settings, load_settings, with_repository
from garrison.base.git import find_checkout, real
from garrison.vendors import VENDORS
from garrison.world.terms import AlertKind, Outfit


def user_settings() -> Settings:
    """The user's settings. A repository's apply to its own sessions only, as those are found."""
    settings = load_settings(vendor_ids=VENDORS, alert_kinds=list(AlertKind), outfits=list(Outfit))
    # Someone who runs Garrison in a repository hears of a mistake in its file at once.
    with suppress(FileNotFoundError):
        here = real(Path.cwd())
        checkout = find_checkout(here)
        with_repository(settings, checkout.root if checkout else here)
    return settings
