"""Codex's quota, from its rollouts to the World."""

import os
import shutil
from datetime import timedelta

import pytest

from garrison.base.config import Settings
from garrison.monitor.live import Monitor
from garrison.sensors.quota import READ_EVERY, read_quotas
from garrison.vendors.codex import quota as codex
from garrison.world.quota import Quota
from tests.support.worlds import T0
from tests.support.writers.base import SECRET
from tests.support.writers.codex import Codex

HOUR = timedelta(hours=1)
RESET = T0 + 4 * HOUR


def window(percent, minutes=300):
    return {"used_percent": percent, "window_minutes": minutes, "resets_at": int(RESET.timestamp())}


def report(session, percent=None, *, total=None, ordinal=None, **limits):
    limits = limits if percent is None else {"primary": window(percent), **limits}
    info = {"total_token_usage": {"total_tokens": total or session.ms()}}
    session.line("event_msg", ordinal, type="token_count", info=info, rate_limits=limits)
    return session.clock


def figures(now=T0 + 3 * HOUR):
    return [(quota.limit, quota.used_percent, quota.read_at) for quota in read_quotas(Settings(), now)]


@pytest.fixture
def session(home):
    return Codex(home, home, start=T0)


@pytest.mark.parametrize(
    ("limits", "resets_at"),
    [
        ({"limit_id": "codex", "primary": window(12.5), "secondary": None, "plan_type": SECRET}, RESET),
        ({"primary": window(12.5) | {"resets_at": RESET.isoformat()}}, RESET),
        ({"primary": {"used_percent": 12.5, "window_minutes": 300, "resets_in_seconds": 4 * 3600}}, RESET),
        ({"primary_used_percent": 12.5, "primary_window_minutes": 300, "primary_to_secondary_ratio_percent": 1}, None),
    ],
)
def test_each_format_is_read(session, limits, resets_at):
    session.clock = T0 - timedelta(milliseconds=10)
    report(session, total=1, **limits)
    expected = Quota(vendor="codex", window_minutes=300, used_percent=12.5, resets_at=resets_at, read_at=T0)
    assert read_quotas(Settings(), T0 + HOUR) == (expected,)


def test_each_limit_has_its_latest_reading_whichever_file_was_written_last(session, home):
    other = Codex(home, home, start=T0 + HOUR)
    latest = report(other, 20)
    report(session, 10, secondary=window(5, 10_080))
    spark = report(session, 77, limit_id="codex_spark")
    report(other, limit_id="codex", primary=None, secondary=None)
    os.utime(other.path, (0, 0))
    assert figures() == [(None, 20, latest), ("codex_spark", 77, spark)]


def test_a_reading_is_as_old_as_its_reply_though_the_tool_took_an_hour(session, home):
    session.line("token_usage_record", usage={})
    replied_at = session.clock
    session.wait(hours=1)
    report(session, 10)
    assert figures() == [(None, 10, replied_at)]
    meanwhile = report(Codex(home, home, start=T0 + HOUR / 2), 30)
    assert figures() == [(None, 30, meanwhile)]


def test_a_repeat_is_no_new_reading_but_the_same_figures_in_a_new_reply_are(session):
    first = report(session, 10, total=100)
    session.wait(hours=1)
    report(session, 10, total=100)
    assert figures() == [(None, 10, first)]
    second = report(session, 10, total=200)
    assert figures() == [(None, 10, second)]


def test_a_forks_copy_is_no_new_reading(session, home):
    original = report(session, 30)
    fork = Codex(home, home, start=T0 + HOUR)
    fork.line("session_meta", id=session.id)
    report(fork, 10)
    assert figures() == [(None, 30, original)]
    fork.wait(minutes=1)
    own = report(fork, 40)
    assert figures() == [(None, 40, own)]


def test_a_subagents_copy_is_known_by_its_ordinals(session, home):
    original = report(session, 30)
    child = Codex(home, home, start=T0 + HOUR)
    child.path.unlink()
    child.line("session_meta", 0, id=child.id, subagent_history_start_ordinal=3)
    child.line("session_meta", 1, id=session.id)
    report(child, 10, ordinal=2)
    assert figures() == [(None, 30, original)]
    own = report(child, 40, ordinal=3)
    assert figures() == [(None, 40, own)]


def test_damage_and_a_wrong_clock_hide_no_good_reading(session):
    good = report(session, 10)
    for bad in (-1, "5", 1e300, None):
        report(session, primary=window(bad))
    report(session, primary=window(5) | {"resets_at": 10**18})
    report(session, 5, limit_id="\x1b[2J")
    session.wait(days=1)
    report(session, 99)
    session.line("response_item", type="custom_tool_call_output", output="x" * 300_000)
    session.raw(b'\xff"token_count"\n{"type": "event_msg", "payload": {"type": "token_count", "rate_l')
    os.mkfifo(session.path.with_name("rollout-pipe.jsonl"))
    assert figures() == [(None, 10, good)]


def test_an_archived_thread_counts_and_another_home_is_told_apart(session, home):
    report(session, 10)
    shutil.copytree(home / ".codex", home / "work")
    (home / ".codex/archived_sessions").mkdir()
    session.path.rename(home / ".codex/archived_sessions" / session.path.name)
    quotas = read_quotas(Settings(homes={"codex": ["~/work"]}), T0 + HOUR)
    assert [(quota.home, quota.used_percent) for quota in quotas] == [(None, 10), (str(home / "work"), 10)]


def test_a_longer_history_costs_no_more(session, home, monkeypatch):
    latest, touched, stamp = report(session, 10), set(), codex.stamp
    monkeypatch.setattr(codex, "ROLLOUTS_LISTED", 50)
    monkeypatch.setattr(codex, "stamp", lambda path: touched.add(path) or stamp(path))
    for day in range(1, 21):
        (folder := home / f".codex/sessions/2025/01/{day:02}").mkdir(parents=True)
        for number in range(10):
            (folder / f"rollout-{number}.jsonl").touch()
            os.utime(folder / f"rollout-{number}.jsonl", (0, 0))
    assert figures() == [(None, 10, latest)]
    assert len(touched) == 50


def test_the_monitor_has_it_with_no_session_then_follows_it_until_it_resets(session, home):
    report(session, 10)
    os.utime(session.path, (T0.timestamp(),) * 2)
    now = T0 + HOUR
    with Monitor(Settings(root_pid=os.getpid()), with_load=False) as monitor:
        monitor.poll(now)
        assert (monitor.world(now).sessions, [quota.used_percent for quota in monitor.world(now).quotas]) == ((), [10])
        report(Codex(home, home, start=now), 20)
        monitor.poll(now := now + READ_EVERY)
        assert [quota.used_percent for quota in monitor.world(now).quotas] == [20]
        assert [quota.used_percent for quota in monitor.world(RESET).quotas] == [None]
