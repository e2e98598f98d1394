"""Where it keeps its files."""

from collections.abc import Mapping
from pathlib import Path

from garrison.vendors.contract import Vendor, from_variable


def _homes(home: Path, environ: Mapping[str, str]) -> list[Path]:
    # The variable replaces the user's home, not the .gemini folder in it.
    home = from_variable(environ, "GEMINI_CLI_HOME", home)
    under_macos_sandbox = home / ".cache" / ".gemini"
    return [home / ".gemini", *([under_macos_sandbox] if under_macos_sandbox.is_dir() else [])]


def _extra_homes(folder: Path) -> list[Path]:
    return [folder / ".gemini" if (folder / ".gemini").is_dir() else folder]


VENDOR = Vendor("gemini", _homes, _extra_homes, ("GEMINI_CLI_TRUSTED_FOLDERS_PATH",))
