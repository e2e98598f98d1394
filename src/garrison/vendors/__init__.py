"""Everything that is particular to one agent CLI. A new vendor is one folder and one line here."""

from garrison.vendors import claude, codex, deepseek, gemini, opencode, vibe
from garrison.vendors.contract import Vendor

VENDORS: dict[str, Vendor] = {
    vendor.id: vendor
    for vendor in (
        claude.VENDOR,
        codex.VENDOR,
        gemini.VENDOR,
        vibe.VENDOR,
        deepseek.VENDOR,
        opencode.VENDOR,
    )
}
