"""Find the running service, without trusting whatever listens on its port.

Any local user can take a free port, so the token is not sent there. The server is asked instead to sign a random
challenge with it. Its own port is signed too, which makes useless an answer fetched from a real Garrison elsewhere.
"""

import hmac
import re
import secrets
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from garrison.base.files import first_line
from garrison.base.paths import private_file, state_dir

HOST = "127.0.0.1"
HELLO = "/hello"
_TIMEOUT_S = 3


def token_file() -> Path:
    return state_dir() / "token"


def kept_token() -> str | None:
    kept = first_line(token_file()).strip()
    return kept.decode() if re.fullmatch(rb"[\w-]{43}", kept) else None


def port_file() -> Path:
    return state_dir() / "service.port"


def service_port() -> int | None:
    kept = first_line(port_file()).strip()
    return int(kept) if re.fullmatch(rb"\d{1,5}", kept) and 0 < int(kept) < 65_536 else None


def keep_port(port: int) -> None:
    if service_port() != port:
        private_file(port_file()).write_text(f"{port}\n", "ascii")


def address(port: int) -> str:
    return f"http://{HOST}:{port}/"


def link(port: int, token: str) -> str:
    return f"{address(port)}?token={token}"


def proof(token: str, port: int, challenge: bytes) -> bytes:
    return hmac.new(token.encode(), b"garrison %d %b" % (port, challenge), "sha256").hexdigest().encode()


def proven_link(port: int) -> str | None:
    """The link to that port, if this user's service answers there."""
    if (token := kept_token()) is None:
        return None
    challenge = secrets.token_hex(16)
    expected = proof(token, port, challenge.encode())
    connection = HTTPConnection(HOST, port, timeout=_TIMEOUT_S)
    try:
        with suppress(OSError, HTTPException):
            connection.request("GET", f"{HELLO}?{challenge}")
            with connection.getresponse() as response:
                if hmac.compare_digest(response.read(len(expected)), expected):
                    return link(port, token)
        return None
    finally:
        connection.close()
