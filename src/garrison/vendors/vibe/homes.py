"""Where it keeps its files."""

from garrison.vendors.contract import Vendor, from_variable

VENDOR = Vendor("vibe", lambda home, environ: [from_variable(environ, "VIBE_HOME", home / ".vibe")])
