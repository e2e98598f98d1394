"""The plan's quota, as `quota_record.py` kept it. Claude Code itself writes it to no file."""

from collections.abc import Collection
from datetime import UTC, datetime

from garrison.vendors.claude.quota_record import WINDOW_MINUTES, record_file, recorded
from garrison.vendors.contract import Site
from garrison.vendors.metering import CLOCK_SLACK, Meter
from garrison.world.quota import Quota


class ClaudeMeter:
    def __init__(self, site: Site) -> None:
        self._path = record_file(str(site.path))

    def read(self, now: datetime, transcripts: Collection[str]) -> list[Quota]:
        quotas = (
            Quota(
                vendor="claude",
                window_minutes=WINDOW_MINUTES[name],
                # It is a fraction times 100, so 29 may come as 28.999999999999996.
                used_percent=round(window["used_percentage"], 6),
                resets_at=datetime.fromtimestamp(window["resets_at"], UTC),
                read_at=datetime.fromtimestamp(window["read_at"], UTC),
            )
            for name, window in recorded(self._path).items()
        )
        return [quota for quota in quotas if quota.read_at <= now + CLOCK_SLACK]


def open_meter(site: Site) -> Meter:
    return ClaudeMeter(site)
