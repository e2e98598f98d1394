"""What a vendor that reports a plan's quota provides, in its `quota.py`: an `open_meter(site)`."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from importlib import import_module
from importlib.util import find_spec
from typing import Protocol

from garrison.vendors.contract import Site
from garrison.world.quota import Quota

# A reading dated later than this comes from a wrong clock, and would outrank every true one.
CLOCK_SLACK = timedelta(minutes=1)


class Meter(Protocol):
    def read(self, now: datetime, transcripts: Collection[str]) -> Iterable[Quota]:
        """The latest reading of each window. `transcripts` are those in use; the first call looks further."""


def meter_of(vendor: str, site: Site) -> Meter | None:
    """None for a vendor that reports no quota."""
    name = f"garrison.vendors.{vendor}.quota"
    meter: Meter | None = import_module(name).open_meter(site) if find_spec(name) else None
    return meter
