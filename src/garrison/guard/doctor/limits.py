"""What a vendor makes impossible."""

from collections.abc import Mapping

from garrison.base.lazy import load
from garrison.guard.doctor.model import Guard
from garrison.vendors.shelling import shell_of


def limits(vendor: str, environ: Mapping[str, str]) -> dict[str, str]:
    """A sentence for each guard that cannot work, in this user's environment."""
    found = dict(load(f"garrison.vendors.{vendor}.hooks").LIMITS)
    if obstacle := shell_of(vendor).obstacle(environ):
        found[Guard.DISTILL] = obstacle
    return found
