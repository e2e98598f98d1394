"""What stops Claude Code from running hooks."""

from garrison.vendors.claude.setup import SETUP
from garrison.vendors.setting import Target
from garrison.vendors.switching import Switch


def switches(target: Target) -> list[Switch]:
    return [Switch([*SETUP.shim_settings(target)], ("disableAllHooks",), lambda value: value is True)]
