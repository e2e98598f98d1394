"""What `/metrics` says of a World."""

import threading
from contextlib import nullcontext
from dataclasses import replace

import pytest
from prometheus_client.parser import text_string_to_metric_families

from garrison.base.errors import UserError
from garrison.monitor.demo.story import story
from garrison.sensors import connectors, stored, worktrees
from garrison.server.series import SENSORS, exposition
from garrison.usage.background import ScanState
from garrison.usage.demo import DemoHistory
from garrison.usage.spending import RESCAN_AFTER_S, Spending, Spent
from garrison.world.observations import SensorRead
from garrison.world.state import State
from garrison.world.terms import Activity, Health, Link, Stage
from tests.support.fleets import LOCAL, NOW, fleet, heard, lost
from tests.support.running import eventually
from tests.support.worlds import T0, minutes

ROOT = replace(LOCAL.sessions[0], vendor="claude", activity=Activity.WORKING, context_goal=1000)
NO_SCAN = Spent()


def samples(world, spent=NO_SCAN):
    return [s for family in text_string_to_metric_families(exposition(world, spent).decode()) for s in family.samples]


def values(world, name, spent=NO_SCAN, **labels):
    found = (sample for sample in samples(world, spent) if sample.name == f"garrison_{name}")
    return [sample.value for sample in found if labels.items() <= sample.labels.items()]


def test_each_host_has_its_own_counts_and_true_zeros():
    world = fleet(heard("build"), heard("empty", State()), local=replace(LOCAL, silenced_alerts=LOCAL.alerts[:1]))
    for host in ("local", "build"):
        assert sum(values(world, "sessions", host=host, state="working")) == 6
        assert values(world, "sessions", host=host, state="working", vendor="claude") == [2]
        assert values(world, "subagents", host=host) == [0, 2, 0, 2, 0]
        assert sum(values(world, "alerts", host=host, kind="ConnectorDown")) == 1
    assert values(world, "silenced_alerts", kind="ConnectorDown") == [1, 0, 0]
    for name in ("sessions", "alerts", "context_sessions", "context_tokens", "sensors"):
        assert set(values(world, name, host="empty")) == {0}


@pytest.mark.parametrize(
    ("contexts", "tokens", "fullest"),
    [([], [0], []), ([None], [], []), ([0], [0], [0]), ([None, 200, 1500], [1700], [1.5])],
)
def test_an_unknown_context_is_not_zero(contexts, tokens, fullest):
    stages = (Stage.UNKNOWN if count is None else Stage.NIMBLE for count in contexts)
    sessions = [replace(ROOT, context_tokens=n, context_stage=s) for n, s in zip(contexts, stages, strict=True)]
    world = replace(LOCAL, sessions=(*sessions, replace(ROOT, activity=Activity.ENDED)))
    assert values(world, "context_tokens", vendor="claude") == tokens
    assert values(world, "context_fullest_ratio") == fullest
    assert values(world, "context_sessions", stage="unknown") == [contexts.count(None)]


def test_a_host_that_is_not_heard_has_only_its_link_and_its_last_reading():
    world = fleet(lost("gpu", read_at=T0), heard("new", link=Link.CONNECTING, read_at=None))
    assert [(s.name, s.labels.get("link"), s.value) for s in samples(world) if s.labels["host"] == "gpu"] == [
        ("garrison_host_link", "connecting", 0),
        ("garrison_host_link", "connected", 0),
        ("garrison_host_link", "lost", 1),
        ("garrison_host_last_reading_timestamp_seconds", None, T0.timestamp()),
    ]
    assert {sample.name for sample in samples(world) if sample.labels["host"] == "new"} == {"garrison_host_link"}


def test_a_sensor_that_looks_in_several_places_is_as_old_as_the_oldest():
    sensors = (
        SensorRead("codex", "/a", Health.OK, NOW, bad_lines=1),
        SensorRead("codex", "/b", Health.DEGRADED, T0, "It cannot be read.", 2),
        SensorRead("vibe", "/c", Health.ABSENT, None),
    )
    world = replace(LOCAL, sensors=sensors)
    assert (values(world, "sensors", sensor="codex"), values(world, "sensors", sensor="vibe")) == ([1, 1], [0, 0])
    assert values(world, "sensor_bad_lines") == [3]
    assert values(world, "sensor_last_reading_timestamp_seconds") == [T0.timestamp()]


def test_no_sensor_of_ours_is_folded_into_other():
    assert {connectors.NAME, stored._NAME, worktrees._NAME} <= set(SENSORS)


def test_series_do_not_grow_with_sessions_nor_with_what_a_host_calls_things():
    def series(count):
        words = [f"free{n}" for n in range(count)]
        sessions = (replace(ROOT, host="far", id=w, name=w, vendor=w, model=w, worktree=f"/{w}") for w in words)
        sensors = (SensorRead(name, "/free", Health.OK, NOW) for name in (*SENSORS, *words))
        part = heard("far")
        alerts = (replace(part.alerts[0], id=word, summary=word) for word in words)
        host = replace(part.hosts[0], sensors=tuple(sensors))
        world = fleet(replace(part, sessions=tuple(sessions), alerts=tuple(alerts), hosts=(host,)))
        assert values(world, "sessions", host="far", vendor="other", state="working") == [count]
        assert b"free" not in exposition(world, NO_SCAN)
        return [(sample.name, sample.labels) for sample in samples(world) if sample.labels["host"] == "far"]

    assert series(1) == series(1000)
    assert len(series(1)) <= 160 - len(values(LOCAL, "spent_tokens_total", Spent(scanned_at=T0)))


class Slow(DemoHistory):
    """Its scans last until the test says how they ended."""

    def __init__(self):
        super().__init__([fact for beat in story(T0) for fact in beat.observations], T0)
        self.state, self.started, self.trouble = ScanState(), threading.Semaphore(0), None

    def start_scan(self):
        self.state = ScanState(running=True)
        self.started.release()

    def scan_state(self):
        return self.state

    def open(self):
        if self.trouble:
            raise self.trouble
        return nullcontext(self._usage)


def test_spent_tokens_wait_for_a_whole_scan_and_outlast_a_failure():
    history, clock = Slow(), [0]
    spending = Spending(history, lambda: clock[0])

    def scan(**ending):
        clock[0] += RESCAN_AFTER_S
        before = spending.latest()
        eventually(lambda: spending.latest() is before and history.started.acquire(blocking=False))
        history.state = ScanState(**ending)
        return eventually(lambda: spending.latest() is not before and spending.latest())

    failed = scan(failure="The disk is full.")
    assert (values(LOCAL, "spent_tokens_total", failed), values(LOCAL, "usage_scan_problems", failed)) == ([], [1])

    whole = scan(finished_at=minutes(1))
    assert values(LOCAL, "spent_tokens_total", whole, vendor="claude", kind="output") == [
        whole.by_vendor["claude"].output
    ]
    assert values(LOCAL, "spent_tokens_total", whole, vendor="other") == [0] * 4
    assert values(LOCAL, "usage_last_scan_timestamp_seconds", whole) == [minutes(1).timestamp()]
    assert not history.started.acquire(timeout=0.1)

    history.trouble = UserError("usage.db is damaged.", hint="Move it away.")
    assert scan(finished_at=minutes(2)) == whole._replace(problems=1)
