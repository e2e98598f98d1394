from dataclasses import replace
from datetime import timedelta
from types import SimpleNamespace

import pytest

from garrison.base.config import Settings
from garrison.monitor.notify.message import about
from garrison.monitor.notify.notifier import KEPT, Notifying
from garrison.monitor.notify.rule import REMEMBERED, Memory, decide
from garrison.world.model import Host
from garrison.world.raising import new_alert
from garrison.world.terms import AlertKind, Link, Mode, Severity, Silence
from tests.support.worlds import T0
from tests.world import story

EMPTY = story.world(at=0)
WAIT, DOWN, CONTEST = AlertKind.AWAITING_INPUT, AlertKind.CONNECTOR_DOWN, AlertKind.WORKTREE_CONTESTED


def at(second):
    return T0 + timedelta(seconds=second)


def alert(kind, since, about="a", **details):
    details = {"severity": Severity.WARNING, "sessions": (), "summary": about, "advice": "", **details}
    return new_alert(kind, about, at(since), at(since), **details)


def up(kind, start, end, since=None, **details):
    return alert(kind, start if since is None else since, **details), start, end


def world_at(second, spans):
    there = [alert for alert, start, end in spans if start <= second < end]
    loud, quiet = tuple(a for a in there if not a.silence), tuple(a for a in there if a.silence)
    return replace(EMPTY, now=at(second), alerts=loud, silenced_alerts=quiet)


def play(spans, **settings):
    """The second and the size of each notification."""
    memory, sent = Memory(), []
    for second in range(max(end for _, _, end in spans)):
        memory, due, _ = decide(memory, world_at(second, spans), Settings(**settings))
        sent += [(second, len(group)) for group in due]
    return sent


def contest(start, end, severity, *sessions, worktree="/shop"):
    about = f"{worktree} {severity} {sessions}"
    return up(CONTEST, start, end, about=about, severity=severity, sessions=sessions, worktree=worktree)


CASES = {
    "once, after the delay": ([up(WAIT, 10, 900)], [15]),
    "dealt with within the delay": ([up(WAIT, 10, 14), up(WAIT, 20, 24)], []),
    "there at start-up": ([up(WAIT, 0, 900)], []),
    "from before start-up, but found late": ([up(DOWN, 10, 900, since=-60)], []),
    "the next wait after one from start-up": ([up(WAIT, 0, 10), up(WAIT, 100, 200)], [105]),
    "the same wait, lost from sight": ([up(WAIT, 10, 20), up(WAIT, 800, 900, since=10)], [15]),
    "the same wait, on a second clock": ([up(WAIT, 10, 20), up(WAIT, 20, 200, since=11)], [15]),
    "a wait that flaps": ([up(WAIT, s, s + 10) for s in range(10, 900, 20)], [15]),
    "a wait soon after another, and left alone": ([up(WAIT, 10, 20), up(WAIT, 30, 200)], [15, 90]),
    "a wait that follows with no gap seen": ([up(WAIT, 10, 20), up(WAIT, 20, 200)], [15, 80]),
    "a wait soon after one that was never told": ([up(WAIT, 10, 12), up(WAIT, 20, 200)], [25]),
    "a connector that flaps": ([up(DOWN, s, s + 120) for s in range(10, 2000, 300)], [15]),
    "a connector that is down again much later": ([up(DOWN, 10, 20), up(DOWN, 700, 720)], [15, 705]),
    "a condition whose time slides": ([up(CONTEST, s, s + 100) for s in range(10, 2000, 100)], [15]),
    "a contest that cools": ([contest(10, 20, "critical", *"abc"), contest(20, 90, "warning", *"ab")], [15]),
    "a contest that worsens": ([contest(10, 20, "warning", *"ab"), contest(20, 90, "critical", *"ab")], [15, 25]),
    "a contest that is joined": ([contest(10, 20, "warning", *"ab"), contest(20, 90, "warning", *"abc")], [15, 25]),
    "a contest elsewhere": (
        [contest(10, 90, "warning", *"ab"), contest(20, 90, "warning", *"ab", worktree="/blog")],
        [15, 25],
    ),
    "muted": ([up(WAIT, 10, 90, silence=Silence.MUTED)], []),
    "seen within the delay": ([up(WAIT, 10, 12), up(WAIT, 12, 90, since=10, silence=Silence.SEEN)], []),
    "snoozed once told": (
        [up(WAIT, 10, 20), up(WAIT, 20, 200, since=10, silence=Silence.SNOOZED), up(WAIT, 200, 300, since=10)],
        [15],
    ),
    "snoozed before it was told": ([up(WAIT, 10, 200, silence=Silence.SNOOZED), up(WAIT, 200, 300, since=10)], [200]),
}


@pytest.mark.parametrize(("spans", "seconds"), CASES.values(), ids=CASES)
def test_when_an_alert_is_told(spans, seconds):
    assert play(spans) == [(second, 1) for second in seconds]


def test_what_stood_through_a_host_s_long_outage_is_not_told_again():
    memory, told = Memory(), []
    for second in range(0, 1000, 5):
        is_lost = 100 <= second < 900
        # Each connection finds the connector down afresh.
        alerts = () if is_lost or not second else (alert(DOWN, 900 if second >= 900 else 5, host="build"),)
        hosts = (Host(name="build", mode=Mode.STREAMING, link=Link.LOST if is_lost else Link.CONNECTED),)
        memory, due, _ = decide(memory, replace(EMPTY, now=at(second), alerts=alerts, hosts=hosts), Settings())
        told += [second] * len(due)
    assert told == [10]


def test_kinds_and_delays_are_the_users():
    spans = [up(kind, 10, 200) for kind in (WAIT, DOWN, AlertKind.TURN_FINISHED)]
    chosen = {"notify_kinds": ["AgentAwaitingInput", "ConnectorDown"], "notify_delays_s": {"ConnectorDown": 90}}
    assert play(spans, notify_delay_s=0, **chosen) == [(10, 1), (100, 1)]
    assert play(spans, notify_kinds=[]) == []


def test_a_flood_is_gathered_and_none_of_it_is_lost():
    at_once = [up(DOWN, 10, 200, about=f"first {n}") for n in range(100)]
    trickle = [up(DOWN, 11 + n, 200, about=f"then {n}") for n in range(20)]
    assert play(at_once + trickle) == [*((15, size) for size in (1, 1, 1, 97)), *((45, size) for size in (1, 1, 1, 17))]


def test_the_memory_keeps_all_that_is_there_and_the_latest_that_left():
    memory = Memory()
    for second in range(30):
        alerts = tuple(alert(DOWN, second, f"{second} {n}") for n in range(100))
        before, (memory, _, _) = memory, decide(memory, replace(EMPTY, now=at(second), alerts=alerts), Settings())
    assert len(memory.known) == 100 + REMEMBERED
    assert list(memory.known)[100:] == list(before.known)[:REMEMBERED]


def test_a_clock_that_is_set_back_does_not_silence_what_follows():
    memory = decide(Memory(), world_at(3600, []), Settings()).memory
    memory = decide(memory, world_at(0, []), Settings()).memory
    assert len(decide(memory, world_at(10, [up(WAIT, 10, 20)]), Settings(notify_delay_s=0)).due) == 1


def polled(spans, seconds, news_at, settings=None):
    """Poll four times a second. Returns when there was something for pages, when it looked, and what is shown."""
    now, looks = 0, []
    source = SimpleNamespace(poll=lambda: now in news_at, world=lambda: looks.append(now) or world_at(now, spans))
    notifying, changes = Notifying(source, settings, clock=lambda: now), []
    for tick in range(seconds * 4):
        now = tick / 4
        changes += [now] if notifying.poll() else []
    return changes, list(looks), notifying.world().notifications


def test_a_delay_elapses_with_no_news_and_an_idle_monitor_seldom_looks():
    changes, looks, shown = polled([up(WAIT, 2, 90)], 30, news_at={2})
    assert (changes, looks, [n.at for n in shown]) == ([2, 7], [0, 2, 7, 17, 27], [at(7)])


def test_pages_get_only_the_latest_or_none_if_the_user_says_so():
    spans = [up(DOWN, s, 900, about=str(s)) for s in range(10, 400, 10)]
    shown = polled(spans, 420, ())[2]
    assert [n.alert_id for n in shown] == [alert.id for alert, _, _ in spans[-KEPT:]]
    assert polled(spans, 420, (), Settings(notify_browser=False, notify_desktop=False))[2] == ()


def test_an_alert_with_no_session_is_placed_by_its_checkout_and_many_are_listed(repo):
    orphans = [alert(AlertKind.ORPHAN_PROCESS, 0, f"vite\x1b{n}", worktree=str(repo)) for n in range(7)]
    assert about(orphans[:1], EMPTY).title == "shop (main)"
    many = about(orphans, EMPTY)
    lines = [*(f"shop (main): vite\\x1b{n}" for n in range(5)), "And 2 others: see `garrison status`."]
    assert (many.title, many.body.splitlines(), len(many.alerts)) == ("7 more alerts", lines, 7)
