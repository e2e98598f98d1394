"""Handoffs that can be checked: briefs, reports, markers, waves, artifacts and receipts. Start with `Handoffs`.

    from garrison.handoff import Brief, Handoffs, Report

The names are those of `garrison.handoff.api`, loaded on first use, so that a hook pays only for the module it imports.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from garrison.handoff.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # `from garrison.handoff import marker` asks here too, before it imports that module.
        if name[:1].isupper() or name in ("__all__", "digest_text", "parse_brief", "parse_report"):
            return getattr(import_module(f"{__name__}.api"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(__getattr__("__all__"))
