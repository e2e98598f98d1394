"""Where it keeps its files."""

from garrison.vendors.contract import Vendor, from_variable

VENDOR = Vendor("claude", lambda home, environ: [from_variable(environ, "CLAUDE_CONFIG_DIR", home / ".claude")])
