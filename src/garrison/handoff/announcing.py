"""Put waves on the map. The monitor never opens the work store, so whoever changes a wave says how it now stands."""

from collections.abc import Iterator
from contextlib import contextmanager

from garrison.base import log
from garrison.base.errors import UserError
from garrison.base.text import encodable
from garrison.handoff import alarms
from garrison.handoff.model import State
from garrison.handoff.records import Records, Site, now
from garrison.ledger.waves import announce
from garrison.world import waves


@contextmanager
def changing_waves(site: Site) -> Iterator[Records]:
    """A transaction that writes. No handoff depends on the map, so a failure to announce is only logged."""
    with site.records(write=True) as records:
        yield records
    changed = {wave.id for wave in records.waves.written} | {each.wave for each in records.assignments.written}
    try:
        if changed:
            announce(_standings(site, sorted(changed)))
    except UserError as error:
        log.debug(f"a wave was not announced: {error}")


def _standings(site: Site, ids: list[str]) -> list[waves.Wave]:
    """Looked at afresh, since the search for signals is too slow for the write lock."""
    # Before the look, so that of two who race, the one with the later time has seen what both wrote.
    at, found = now(), []
    with site.records() as records:
        for id in ids:
            wave, members = records.waves.get(id), records.assignments.oldest(id)
            signals = () if wave.closed else alarms.open_signals(records, wave)
            standing = waves.Wave(
                id=encodable(f"{site.common_dir} {id}"),
                name=id,
                worktree=encodable(str(site.root)),
                state=wave.state(members),
                assignments=sum(member.standing for member in members),
                reported=sum(member.state is State.REPORTED for member in members),
                signals=tuple(dict.fromkeys(signal.kind for signal in signals)),
                updated_at=at,
            )
            found.append(standing)
    return found
