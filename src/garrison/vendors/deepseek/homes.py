"""Where it keeps its files."""

from garrison.vendors.contract import Vendor, from_variable

VENDOR = Vendor("deepseek", lambda home, environ: [from_variable(environ, "DSH_HOME", home / ".dsh")])
