"""The World as a copied home folder shows it. Reads no process table and no ledger, and writes nothing."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from garrison.base.config import Settings
from garrison.sensors.recording import RecordingSensor
from garrison.sensors.sites import sites
from garrison.sensors.worktrees import WorktreeSensor
from garrison.world.model import World
from garrison.world.observations import Observation
from garrison.world.reducer import reduce
from garrison.world.state import State
from garrison.world.view import describe


def replay(home: Path, at: datetime, settings: Settings) -> World:
    # Variables and absolute extra homes lead out of the copy.
    inside = {vendor: [f for f in folders if f.startswith("~/")] for vendor, folders in settings.homes.items()}
    found = list(sites(home.absolute(), {}, inside, live=False))
    worktrees = WorktreeSensor(settings, [site.path for _, site in found], live=False)

    def observations() -> Iterator[Observation]:
        for vendor, site in found:
            for observation in RecordingSensor(vendor, site).poll(at):
                yield from worktrees.enrich(observation)
        yield from worktrees.poll(at)

    return describe(reduce(State(settings), observations(), at), at)
