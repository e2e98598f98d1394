"""One World from this machine's and those of remote hosts.

Each host has a state of its own, so no rule ever compares one machine's paths or pids with another's. Only the
descriptions meet, once everything in them is marked with its host.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import chain

from garrison.world.alerts import urgency
from garrison.world.model import Alert, Host, Session, World
from garrison.world.state import State
from garrison.world.terms import LOCAL_HOST, Activity, Health, Link, Mode, Stage, Weather
from garrison.world.urgency import family_order, headline
from garrison.world.view import describe
from garrison.world.waves import wave_order

# The worst wins. A host's fog lies over that host alone.
_WEATHERS = (Weather.FOG, Weather.SNOW, Weather.CLEAR, Weather.RAIN, Weather.THUNDERSTORM)


def on_host(key: str, host: str) -> str:
    """The id that a remote thing has in our World. Two hosts that share a home folder have the same ids."""
    return f"{key}@{host}"


def off_host(key: str, host: str) -> str:
    return key.removesuffix(f"@{host}")


def describe_host(host: Host, state: State, now: datetime) -> World:
    """A host's part of the World. What is not being heard as it happens is shown as of its last reading."""
    is_heard = host.link is Link.CONNECTED
    world = describe(state, now if is_heard and host.mode is Mode.STREAMING else host.read_at or now)
    if not is_heard:
        return _marked(_in_fog(world), replace(host, weather=Weather.FOG))
    sensors = tuple(sensor for sensor in world.sensors if sensor.health is not Health.ABSENT)
    return _marked(world, replace(host, weather=world.weather, load=world.load, sensors=sensors, quotas=world.quotas))


def with_hosts(local: World, parts: Sequence[World]) -> World:
    worlds = (local, *parts)
    hosts = tuple(host for part in parts for host in part.hosts)
    alerts = sorted(chain.from_iterable(world.alerts for world in worlds), key=urgency)
    order = family_order(alerts)
    families = [family for world in worlds for family in _families(world.sessions)]
    families.sort(key=lambda family: order((member.id for member in family), family[0].activity))
    worst = max((world.weather for world in worlds), key=_WEATHERS.index)
    return replace(
        local,
        weather=Weather.FOG if local.weather is Weather.FOG else worst,
        headline=headline((family[0] for family in families), alerts, hosts),
        sessions=tuple(chain.from_iterable(families)),
        alerts=tuple(alerts),
        silenced_alerts=tuple(sorted(chain.from_iterable(world.silenced_alerts for world in worlds), key=urgency)),
        leases=tuple(chain.from_iterable(world.leases for world in worlds)),
        handoffs=tuple(sorted(chain.from_iterable(world.handoffs for world in worlds), key=lambda h: h.at)),
        connectors=tuple(chain.from_iterable(world.connectors for world in worlds)),
        processes=tuple(chain.from_iterable(world.processes for world in worlds)),
        batches=tuple(chain.from_iterable(world.batches for world in worlds)),
        hosts=hosts,
        waves=tuple(sorted(chain.from_iterable(world.waves for world in worlds), key=wave_order)),
    )


def _families(sessions: Sequence[Session]) -> list[list[Session]]:
    """In a World, each root is followed by its subagents."""
    ids = {session.id for session in sessions}
    families: list[list[Session]] = []
    for session in sessions:
        if session.parent_id not in ids or not families:
            families.append([])
        families[-1].append(session)
    return families


def _in_fog(world: World) -> World:
    """Who was where, and nothing that would have to be true now."""
    sessions = tuple(
        replace(
            session,
            activity=Activity.ENDED if session.activity is Activity.ENDED else Activity.UNKNOWN,
            tool=None,
            waiting_for=None,
            waiting_since=None,
            context_tokens=None,
            context_stage=Stage.UNKNOWN,
            cpu_percent=None,
            memory_bytes=None,
        )
        for session in world.sessions
    )
    nothing = replace(world, alerts=(), silenced_alerts=(), leases=(), connectors=(), processes=(), batches=())
    return replace(nothing, weather=Weather.FOG, sessions=sessions, waves=())


def _marked(world: World, host: Host) -> World:
    name = host.name

    def one(key: str) -> str:
        return on_host(key, name)

    def maybe(key: str | None) -> str | None:
        return key and one(key)

    def each(keys: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(one, keys))

    def alert(a: Alert) -> Alert:
        return replace(
            a,
            host=name,
            id=one(a.id),
            sessions=each(a.sessions),
            subagent=maybe(a.subagent),
            subject=maybe(a.subject),
            summary=f"{name}: {a.summary}",
            advice=advice_for(a.advice, name),
        )

    return replace(
        world,
        hosts=(host,),
        sessions=tuple(
            replace(s, host=name, id=one(s.id), parent_id=maybe(s.parent_id), handoff_from=maybe(s.handoff_from))
            for s in world.sessions
        ),
        alerts=tuple(map(alert, world.alerts)),
        silenced_alerts=tuple(map(alert, world.silenced_alerts)),
        leases=tuple(replace(lease, host=name, session=one(lease.session)) for lease in world.leases),
        handoffs=tuple(replace(h, host=name, session=one(h.session)) for h in world.handoffs),
        connectors=tuple(replace(c, host=name, id=one(c.id), sessions=each(c.sessions)) for c in world.connectors),
        processes=tuple(replace(p, host=name, id=one(p.id), session=maybe(p.session)) for p in world.processes),
        batches=tuple(replace(batch, host=name, id=one(batch.id)) for batch in world.batches),
        waves=tuple(replace(wave, host=name, id=one(wave.id)) for wave in world.waves),
    )


def advice_for(advice: str, host: str) -> str:
    """Typed here as it stands, a command would act on whatever has that pid or path on this machine."""
    if host == LOCAL_HOST:
        return advice
    if "`garrison orphans" in advice:
        return advice.replace("`garrison orphans", f"`garrison orphans --host {host}")
    return f"{advice} Run that on {host}." if "`garrison " in advice else advice
