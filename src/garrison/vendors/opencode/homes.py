"""Where it keeps its files."""

from collections.abc import Mapping
from pathlib import Path

from garrison.vendors.contract import Vendor, from_variable


def data_folder(home: Path, environ: Mapping[str, str]) -> Path:
    return from_variable(environ, "XDG_DATA_HOME", home / ".local" / "share") / "opencode"


def _databases(place: Path) -> list[Path]:
    # Builds that are not releases keep a database per channel.
    return [place] if place.suffix == ".db" else [place / "opencode.db", *sorted(place.glob("opencode-*.db"))]


def _homes(home: Path, environ: Mapping[str, str]) -> list[Path]:
    folder = data_folder(home, environ)
    return [folder / named] if (named := environ.get("OPENCODE_DB")) else _databases(folder)


VENDOR = Vendor("opencode", _homes, _databases, ("OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"))
