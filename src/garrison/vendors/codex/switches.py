"""What stops Codex from running hooks."""

from garrison.vendors.codex.setup import SETUP
from garrison.vendors.setting import Target
from garrison.vendors.switching import Switch


def switches(target: Target) -> list[Switch]:
    return [Switch([*SETUP.shim_settings(target)], ("features", "hooks"), lambda value: value is False)]
