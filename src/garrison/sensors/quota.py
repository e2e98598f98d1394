"""The plan quotas that the vendors report."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from garrison.base import log
from garrison.base.config import Settings
from garrison.base.text import encodable
from garrison.sensors.sites import sites
from garrison.vendors.contract import Site, Vendor
from garrison.vendors.metering import Meter, meter_of
from garrison.world.observations import QuotasRead
from garrison.world.quota import Quota, quotas_at

READ_EVERY = timedelta(seconds=3)


def read_quotas(settings: Settings, now: datetime) -> tuple[Quota, ...]:
    """One look, with no monitor."""
    return quotas_at(QuotaSensor(sites(Path.home(), os.environ, settings.homes, live=True)).read(now), now)


class QuotaSensor:
    def __init__(
        self, found: Iterable[tuple[Vendor, Site]], in_use: Callable[[Site], Collection[str]] = lambda site: ()
    ) -> None:
        """`in_use` gives the keys of a home's transcripts that may have grown."""
        self._found, self._in_use = list(found), in_use
        self._meters: dict[tuple[str, Path], Meter | None] = {}
        self._read_at: datetime | None = None
        self._told: tuple[Quota, ...] = ()

    def poll(self, state: object, now: datetime) -> Iterator[QuotasRead]:
        # abs(), since the clock can be set back.
        if self._read_at is None or abs(now - self._read_at) >= READ_EVERY:
            self._read_at = now
            if (quotas := tuple(self.read(now))) != self._told:
                self._told = quotas
                yield QuotasRead(quotas)

    def read(self, now: datetime) -> Iterator[Quota]:
        for vendor, site in self._found:
            try:
                yield from self._read_home(vendor, site, now)
            except Exception as error:  # noqa: BLE001 - a quota must not cost the view of the sessions
                self._meters[vendor.id, site.path] = None
                log.bug(f"reading the quota in {site.path}", error)

    def close(self) -> None:
        pass

    def _read_home(self, vendor: Vendor, site: Site, now: datetime) -> Iterator[Quota]:
        key = vendor.id, site.path
        if key not in self._meters and os.path.isdir(site.path):
            self._meters[key] = meter_of(vendor.id, site)
        if meter := self._meters.get(key):
            for quota in meter.read(now, self._in_use(site)):
                is_usual = site.path in vendor.homes(site.user_home, site.environ)
                yield quota if is_usual else replace(quota, home=encodable(str(site.path)))
