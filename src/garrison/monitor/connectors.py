"""One look at the connectors, with a folder of the user's choice among the projects."""

import os
from collections.abc import Mapping
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from garrison.base.config import Settings
from garrison.base.errors import UserError
from garrison.ledger.machine import MachineStore
from garrison.processes.table import ProcessTable
from garrison.sensors.connectors import ConnectorSensor
from garrison.sensors.connectors_catalogue import Catalogue, Entry
from garrison.sensors.sites import sites
from garrison.sensors.stored import LedgerSensor
from garrison.sensors.transcripts import TranscriptSensor
from garrison.world.model import World
from garrison.world.reducer import reduce
from garrison.world.state import State
from garrison.world.view import describe


class Survey(NamedTuple):
    world: World
    entries: Mapping[str, Entry]


def survey(settings: Settings, folder: Path) -> Survey:
    found = list(sites(Path.home(), os.environ, settings.homes, live=True))
    now, processes = datetime.now(UTC), ProcessTable(settings.root_pid)
    with closing(MachineStore()) as store:
        # For the names that sessions were given.
        state = reduce(State(settings), LedgerSensor(store).poll(now, ()), now)
    for vendor, site in found:
        with closing(TranscriptSensor(vendor, site, processes)) as transcripts:
            state = reduce(state, transcripts.poll(now), now)
    sensor = ConnectorSensor(found, processes, [str(folder)])
    return Survey(describe(reduce(state, sensor.poll(state, now), now), now), sensor.catalogue.entries)


def named(settings: Settings, folder: Path, name: str) -> list[Entry]:
    """The entries that apply in the folder and have this name, or this id."""
    catalogue = Catalogue(list(sites(Path.home(), os.environ, settings.homes, live=True)))
    catalogue.refresh([str(folder)])
    here = catalogue.at(str(folder))
    entries = [entry for entry in catalogue.entries.values() if entry.id == name]
    entries = entries or [entry for entry in here if entry.name == name]
    if not entries:
        names = ", ".join(sorted({entry.name for entry in here}))
        choice = f"Choose one of: {names}; or name another" if names else "Name its"
        hint = " ".join([*catalogue.problems.values(), f"{choice} project with -d."])
        raise UserError(f"No MCP server named '{name}' is configured for you or for {folder}.", hint=hint)
    # A repository must not get its own program run by borrowing the name of a server that the user has.
    chosen = (
        [entry for entry in entries if not entry.server.off]
        or [entry for entry in entries if not entry.worktree]
        or entries
    )
    targets = {(entry.server.launch.command, entry.server.launch.url) for entry in chosen}
    if len(targets) > 1 and len({entry.worktree for entry in chosen}) > 1:
        raise UserError(
            f"You and this project have different MCP servers named '{name}'. Nothing was started.",
            hint=f"Probe one by its id: {'; '.join(f'{entry.id} from {entry.server.file}' for entry in chosen)}.",
        )
    return chosen
