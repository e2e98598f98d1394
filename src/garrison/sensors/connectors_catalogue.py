"""Which MCP servers are configured, for the user and in the folders that matter now."""

import zlib
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from garrison.base.text import encodable
from garrison.sensors.health import explain
from garrison.vendors.contract import Site, Vendor
from garrison.vendors.reading.configs import Configs
from garrison.vendors.servers import Place, Server, mcp_of

_MAX_NAME = 200


class Entry(NamedTuple):
    id: str
    name: str
    vendor: str
    # None if it is configured for the user.
    worktree: str | None
    server: Server


class Catalogue:
    def __init__(self, sites: Sequence[tuple[Vendor, Site]]) -> None:
        self._sites = sites
        self._configs = Configs()
        self._folders: dict[str | None, dict[str, Entry]] = {}
        self.entries: dict[str, Entry] = {}
        # By file.
        self.problems: Mapping[str, str] = {}

    def refresh(self, folders: Collection[str]) -> None:
        wanted = [None, *sorted(folders)]
        if not self._configs.changed() and wanted == list(self._folders):
            return
        self._configs.begin()
        bugs: dict[str, str] = {}
        self._folders = {}
        for folder in wanted:
            self._folders[folder] = self._read(Place.of(folder) if folder else None, bugs)
        self.entries = {}
        for entries in self._folders.values():
            self.entries = entries | self.entries
        self.problems = {**self._configs.problems(), **bugs}

    def at(self, folder: str | None) -> list[Entry]:
        """What a session that starts there has, switched off or not."""
        return list(self._folders.get(folder, {}).values())

    def _read(self, place: Place | None, bugs: dict[str, str]) -> dict[str, Entry]:
        folders = place.downwards() if place else []
        found: dict[str, Entry] = {}
        for vendor, site in self._sites:
            mcp = mcp_of(vendor.id)
            paths = (f"{folder}/{name}" for folder in folders for name in mcp.project_files or ())
            if place and mcp.project_files is not None and not any(map(self._configs.exists, paths)):
                found |= {entry.id: entry for entry in self.at(None) if entry.vendor == vendor.id}
                continue
            try:
                for server in mcp.servers(site, place, self._configs):
                    entry = _entry(vendor.id, server, place)
                    # A session does not say which of a vendor's homes is its own, so they share a connector.
                    if entry.id not in found or (found[entry.id].server.off and not server.off):
                        found[entry.id] = entry
            except Exception as error:  # noqa: BLE001 - one vendor's trouble must not blind us to the others
                bugs[str(site.path)] = explain(site.path, error)
        return found


def _entry(vendor: str, server: Server, place: Place | None) -> Entry:
    name = encodable(server.name)[:_MAX_NAME]
    worktree = encodable(str(place.worktree)) if place and server.for_project else None
    suffix = f":{zlib.crc32(worktree.encode()):08x}" if worktree else ""
    return Entry(f"{vendor}:{name}{suffix}", name, vendor, worktree, server)
