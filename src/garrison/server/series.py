"""The World as Prometheus series.

Every label's values are a fixed list or the names of the configured hosts, so nothing that a session or a remote host
says can add a series. A count that is known to be zero is there, since a rule cannot compare what is absent. What is
unknown is absent, and that is everything about a host that is not connected, but for its link and its last reading.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from garrison.usage.spending import Spent
from garrison.vendors import IDS
from garrison.world.model import Alert, Session, World
from garrison.world.observations import SensorRead
from garrison.world.terms import LOCAL_HOST, Activity, AlertKind, Health, Link, Severity, Stage

OTHER = "other"
VENDORS = (*IDS, OTHER)
SENSORS = (*IDS, "connectors", "ledger", "settings", OTHER)
TOKEN_KINDS = ("input", "output", "cache_read", "cache_write")

# The values of its labels, and its own.
_Sample = tuple[Sequence[str], float]


@dataclass
class _Machine:
    """One machine's share of the World."""

    sensors: Sequence[SensorRead]
    roots: list[Session] = field(default_factory=list)
    subagents: list[Session] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    silenced: list[Alert] = field(default_factory=list)

    def running(self) -> list[Session]:
        return [session for session in self.roots if session.activity is not Activity.ENDED]


class _Gauge(NamedTuple):
    name: str
    # Those after `host`.
    labels: tuple[str, ...]
    help: str
    measure: Callable[[_Machine], Iterable[_Sample]]


def exposition(world: World, spent: Spent) -> bytes:
    return generate_latest(_Snapshot(world, spent))


@dataclass(frozen=True)
class _Snapshot(Collector):
    world: World
    spent: Spent

    def collect(self) -> Iterator[Metric]:
        machines = _machines(self.world)
        for gauge in _GAUGES:
            family = GaugeMetricFamily(gauge.name, gauge.help, labels=("host", *gauge.labels))
            for host, machine in machines.items():
                for labels, value in gauge.measure(machine):
                    family.add_metric((host, *labels), value)
            yield family
        yield from _links(self.world)
        yield from _spending(self.spent)


def _machines(world: World) -> dict[str, _Machine]:
    """Those that are heard."""
    machines = {LOCAL_HOST: _Machine(world.sensors)} | {host.name: _Machine(host.sensors) for host in world.hosts}
    for session in world.sessions:
        machine = machines[session.host]
        (machine.subagents if session.parent_id else machine.roots).append(session)
    for alert in world.alerts:
        machines[alert.host].alerts.append(alert)
    for alert in world.silenced_alerts:
        machines[alert.host].silenced.append(alert)
    for host in world.hosts:
        if host.link is not Link.CONNECTED:
            del machines[host.name]
    return machines


def _counts(found: Iterable[tuple[str, ...]], *choices: Iterable[str]) -> Iterator[_Sample]:
    """One for every combination of the choices, whether or not it was found."""
    counts = Counter(found)
    return ((labels, counts[labels]) for labels in product(*choices))


def _folded(name: str, known: Sequence[str]) -> str:
    return name if name in known else OTHER


def _sessions(machine: _Machine) -> Iterable[_Sample]:
    return _counts(((_folded(s.vendor, VENDORS), s.activity) for s in machine.roots), VENDORS, Activity)


def _subagents(machine: _Machine) -> Iterable[_Sample]:
    return _counts(((subagent.activity,) for subagent in machine.subagents), Activity)


def _stages(machine: _Machine) -> Iterable[_Sample]:
    return _counts(((session.context_stage,) for session in machine.running()), Stage)


def _context_tokens(machine: _Machine) -> Iterator[_Sample]:
    running = machine.running()
    for vendor in VENDORS:
        contexts = [session.context_tokens for session in running if _folded(session.vendor, VENDORS) == vendor]
        measured = [tokens for tokens in contexts if tokens is not None]
        if measured or not contexts:
            yield (vendor,), sum(measured)


def _fullest_context(machine: _Machine) -> Iterator[_Sample]:
    shares = [s.context_tokens / max(s.context_goal, 1) for s in machine.running() if s.context_tokens is not None]
    if shares:
        yield (), max(shares)


def _alerts(machine: _Machine) -> Iterable[_Sample]:
    return _counts(((alert.kind, alert.severity) for alert in machine.alerts), AlertKind, Severity)


def _silenced(machine: _Machine) -> Iterable[_Sample]:
    return _counts(((alert.kind,) for alert in machine.silenced), AlertKind)


def _sensors(machine: _Machine) -> Iterable[_Sample]:
    # Without "absent": a remote host does not list those, so its count of them is unknown.
    found = ((_folded(sensor.name, SENSORS), sensor.health) for sensor in machine.sensors)
    return _counts(found, SENSORS, (Health.OK, Health.DEGRADED))


def _bad_lines(machine: _Machine) -> Iterator[_Sample]:
    for name, sensors in _by_name(machine).items():
        yield (name,), sum(sensor.bad_lines for sensor in sensors)


def _sensor_readings(machine: _Machine) -> Iterator[_Sample]:
    for name, sensors in _by_name(machine).items():
        if times := [sensor.read_at for sensor in sensors if sensor.read_at]:
            yield (name,), min(times).timestamp()


def _by_name(machine: _Machine) -> dict[str, list[SensorRead]]:
    """A sensor has an entry for each place that it looks in."""
    found: dict[str, list[SensorRead]] = {}
    for sensor in machine.sensors:
        if sensor.health is not Health.ABSENT:
            found.setdefault(_folded(sensor.name, SENSORS), []).append(sensor)
    return found


_GAUGES = (
    _Gauge("garrison_sessions", ("vendor", "state"), "Root sessions.", _sessions),
    _Gauge("garrison_subagents", ("state",), "Subagents.", _subagents),
    _Gauge("garrison_context_sessions", ("stage",), "Running root sessions, by their context's stage.", _stages),
    _Gauge("garrison_context_tokens", ("vendor",), "Measured context of running root sessions.", _context_tokens),
    _Gauge("garrison_context_fullest_ratio", (), "The fullest context, where 1 is its handoff goal.", _fullest_context),
    _Gauge("garrison_alerts", ("kind", "severity"), "Alerts that are not silenced.", _alerts),
    _Gauge("garrison_silenced_alerts", ("kind",), "Alerts that are seen, snoozed or muted.", _silenced),
    _Gauge("garrison_sensors", ("sensor", "health"), "Places that each sensor reads.", _sensors),
    _Gauge("garrison_sensor_bad_lines", ("sensor",), "Damaged lines that a sensor passed over.", _bad_lines),
    _Gauge(
        "garrison_sensor_last_reading_timestamp_seconds",
        ("sensor",),
        "A sensor's last good reading, in the place where that is oldest.",
        _sensor_readings,
    ),
)


def _links(world: World) -> Iterator[Metric]:
    links = GaugeMetricFamily("garrison_host_link", "1 for a remote host's state.", labels=("host", "mode", "link"))
    readings = GaugeMetricFamily(
        "garrison_host_last_reading_timestamp_seconds", "When a remote host was last heard.", labels=("host",)
    )
    for host in world.hosts:
        for link in Link:
            links.add_metric((host.name, host.mode, link), host.link is link)
        if host.read_at:
            readings.add_metric((host.name,), host.read_at.timestamp())
    yield from (links, readings)


def _spending(spent: Spent) -> Iterator[Metric]:
    """A counter, since the index keeps every call that it has seen, and a second sighting can only add to one."""
    tokens = CounterMetricFamily(
        "garrison_spent_tokens", "Tokens of all API calls in the usage index.", labels=("host", "vendor", "kind")
    )
    scanned = GaugeMetricFamily(
        "garrison_usage_last_scan_timestamp_seconds", "When the spent tokens were last counted.", labels=("host",)
    )
    problems = GaugeMetricFamily(
        "garrison_usage_scan_problems", "Sources that the last scan left out, and its own failure.", labels=("host",)
    )
    if spent.scanned_at:
        scanned.add_metric((LOCAL_HOST,), spent.scanned_at.timestamp())
        for vendor, kind in product(VENDORS, TOKEN_KINDS):
            rows = (row for name, row in spent.by_vendor.items() if _folded(name, VENDORS) == vendor)
            tokens.add_metric((LOCAL_HOST, vendor, kind), sum(getattr(row, kind) for row in rows))
    if spent.problems is not None:
        problems.add_metric((LOCAL_HOST,), spent.problems)
    yield from (tokens, scanned, problems)
