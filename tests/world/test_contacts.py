from datetime import UTC, datetime, timedelta

import pytest

from garrison.world.contacts import Absence, judge, remember
from garrison.world.observations import ConnectorHeard, Process
from garrison.world.terms import Contact, Evidence

T0 = datetime(2026, 3, 1, tzinfo=UTC)
RUNNING = Process(7, "1", T0)
RESTARTED = Process(8, "2", T0 + timedelta(minutes=1))


def heard(words, server="db"):
    return [ConnectorHeard("s", T0 + timedelta(seconds=n), server, Contact(w)) for n, w in enumerate(words.split())]


@pytest.mark.parametrize(
    ("contacts", "process", "absence", "state", "evidence"),
    [
        ("", None, None, "unknown", None),
        ("", None, Absence.NOT_FOUND, "unknown", None),
        ("", RUNNING, None, "up", Evidence.RUNNING),
        ("answered", None, Absence.BRIEF, "unknown", None),
        ("answered", None, Absence.STOPPED, "unknown", None),
        ("answered", None, Absence.EXITED, "down", Evidence.EXITED),
        ("answered", None, Absence.NOT_FOUND, "up", Evidence.CALL_ANSWERED),
        ("closed", None, Absence.BRIEF, "degraded", Evidence.CALLS_FAILING),
        ("closed", None, Absence.STOPPED, "down", Evidence.CLOSED),
        ("closed", None, None, "degraded", Evidence.CALLS_FAILING),
        ("closed", RESTARTED, None, "up", Evidence.RUNNING),
        ("not_connected", RUNNING, None, "down", Evidence.NOT_CONNECTED),
        ("not_connected", RESTARTED, None, "up", Evidence.RUNNING),
        ("not_connected cleared", None, None, "unknown", None),
        ("not_connected connected", None, None, "up", Evidence.CONNECTED),
        ("needs_sign_in", None, None, "degraded", Evidence.NEEDS_SIGN_IN),
        ("erred", None, None, "unknown", None),
        ("answered erred erred", None, None, "up", Evidence.CALL_ANSWERED),
        ("erred erred erred", None, None, "degraded", Evidence.CALLS_FAILING),
        ("answered unreachable unreachable", None, None, "degraded", Evidence.CALLS_FAILING),
        ("closed unreachable unreachable", None, None, "down", Evidence.CALLS_FAILING),
        ("unreachable unreachable unreachable", RUNNING, None, "degraded", Evidence.CALLS_FAILING),
        ("unreachable unreachable unreachable answered", None, None, "up", Evidence.CALL_ANSWERED),
    ],
)
def test_the_verdict(contacts, process, absence, state, evidence):
    assert judge(heard(contacts), process, absence) == (state, evidence)


def test_a_busy_server_does_not_crowd_out_a_failed_one():
    kept = ()
    for fact in heard("not_connected", "quiet") + heard("answered " + "erred " * 500):
        kept = remember(kept, fact)
    assert [fact.contact for fact in kept] == ["not_connected", "answered", "erred", "erred", "erred"]
