"""Whether a plan's quota is being recorded."""

from datetime import UTC, datetime

from garrison.guard import install
from garrison.guard.doctor.model import QuotaReport, State
from garrison.guard.install.scopes import Scope
from garrison.vendors.contract import Site
from garrison.vendors.metering import meter_of
from garrison.vendors.setting import Part


def quota_report(user: Scope, installed: install.Installed | None, obstacle: str | None) -> QuotaReport | None:
    target = user.target
    if not any(need.part is Part.QUOTA for need in user.setup.needs(target)):
        return None
    if installed is None:
        return QuotaReport(State.NOT_INSTALLED, f"`garrison install {target.vendor} --with quota` adds it")
    if obstacle or installed.state is install.State.BROKEN:
        return QuotaReport(State.BROKEN, obstacle or "a part is missing")
    meter = meter_of(target.vendor, Site(target.folder, target.home, target.environ))
    quotas = meter.read(datetime.now(UTC), ()) if meter else ()
    return QuotaReport(State.ON, read_at=max((quota.read_at for quota in quotas), default=None))
