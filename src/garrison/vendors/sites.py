"""Where to look for each vendor."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from garrison.base.git import real
from garrison.vendors import VENDORS
from garrison.vendors.contract import Site, Vendor


def sites(
    user_home: Path, environ: Mapping[str, str], extra: Mapping[str, list[str]], *, live: bool
) -> Iterator[tuple[Vendor, Site]]:
    for vendor in VENDORS.values():
        named = (user_home / folder.removeprefix("~/") for folder in extra.get(vendor.id, ()))
        paths = [*vendor.homes(user_home, environ), *(path for folder in named for path in vendor.extra_homes(folder))]
        distinct: dict[Path, Path] = {}
        for path in paths:
            distinct.setdefault(real(path), path)
        yield from ((vendor, Site(path, user_home, environ, live)) for path in distinct.values())
