"""Where the work store is: in `work.db`, or on the PostgreSQL server that the user names.

A URL can hold a password, so no message quotes one. libpq would read part of a badly escaped password as the host or
the database, and quote that, so such a URL is refused before libpq sees it.
"""

import os
import re

from garrison.base.errors import UserError
from garrison.base.paths import config_file

VARIABLE = "GARRISON_LEDGER"
LOCAL = "local"
# Holds the path of the store that a sprint's worker must leave to its supervisor.
SUPERVISED = "GARRISON_SUPERVISED"

_HOST = r"(?:\[[\w:.%]+\]|[\w.%-]*)(?::[0-9]{1,5})?"
_URL = re.compile(
    rf"""postgres(?:ql)?://
    (?:(?P<user>[^\s:@/?=]*)(?::[^\s@/]*)?@)?
    (?P<place>{_HOST}(?:,{_HOST})*(?:/[^\s:@/?&=;]*)?)
    (?:\?[^\s@]*)?""",
    re.VERBOSE,
)


class Address:
    """Of a server. It prints without its password and its parameters. `origin` is the setting that gave it."""

    def __init__(self, url: str, origin: str) -> None:
        self.url, self.origin = url, origin
        if not (url.isprintable() and (parts := _URL.fullmatch(url))):
            raise self.malformed()
        user = f"{parts['user']}@" if parts["user"] else ""
        self._name = f"postgresql://{user}{parts['place']}"

    def __repr__(self) -> str:
        return self._name

    def malformed(self) -> UserError:
        return UserError(
            f"{self.origin} is not a valid PostgreSQL URL. It is not shown, since it may hold a password.",
            hint="Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode any of `@ / % & =` and "
            "spaces within a part, as in %40.",
        )


def setting() -> tuple[str, str] | None:
    """The user's choice and its origin, if they have made one. A repository has no say in this."""
    if (value := os.environ.get(VARIABLE)) is not None:
        return value.strip(), VARIABLE
    return (value.strip(), f"ledger.url in {config_file()}") if (value := configured()) else None


def configured() -> str | None:
    """A config.toml that says nothing of a ledger is not parsed, so that a fault in it stops no ticket or batch."""
    try:
        if not config_file().is_file() or b"ledger" not in config_file().read_bytes().replace(b"\0", b""):
            return None
    except OSError:
        return None
    from garrison.base.config import ledger_url

    return ledger_url()


def shared_address() -> Address | None:
    """None if the work store is this machine's own."""
    value, origin = setting() or (LOCAL, "")
    if not value:
        # As when a script expands a secret that is missing. Taking it for `local` would start a second copy.
        raise UserError(f"{origin} is set, but empty.", hint=f"Give it the server's URL, or `{LOCAL}`, or unset it.")
    return None if value == LOCAL else Address(value, origin)
