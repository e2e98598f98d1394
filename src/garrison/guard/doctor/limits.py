"""What a vendor makes impossible."""

from collections.abc import Mapping

from garrison.guard.doctor.model import Guard
from garrison.vendors.shelling import shell_of


def limits(vendor: str, environ: Mapping[str, str]) -> dict[str, str]:
    """A sentence for each guard that cannot work, in this user's environment."""
    obstacle = shell_of(vendor).obstacle(environ)
    return {Guard.DISTILL: obstacle} if obstacle else {}
