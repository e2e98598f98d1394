"""Where it keeps its files."""

from garrison.vendors.contract import Vendor, from_variable

VENDOR = Vendor("codex", lambda home, environ: [from_variable(environ, "CODEX_HOME", home / ".codex")])
