import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from garrison.handoff.marker import Fault, Issued, check
from tests.handoff.shop import brief, refusal, report

OURS = 'ROLE_DONE {"phase":"scout","artifact_id":"art-1","status":"partial"}'
THEIRS = OURS.replace("art-1", "art-2")
STORED = {"art-1": Issued("ours", OURS), "art-2": Issued("theirs", THEIRS)}


def fault(message):
    result = check(message, "ours", STORED.get)
    assert result.valid is (result.reason is None)
    return result.reason


@pytest.mark.parametrize(
    "message",
    [
        OURS,
        f"\ufeff{OURS}",
        f"Done.\r\n\r\n{OURS}  \r\n\r\n",
        f"My colleague wrote `{THEIRS}`.\n{OURS}",
        f"```\n10:00:01 {THEIRS}\n```\n{OURS}",
        f"````\n```\n````\n```inline```\n{OURS}",
        'ROLE_DONE { "status": "partial", "artifact_id": "art-1", "phase": "scout" }',
    ],
)
def test_the_real_marker_counts_on_the_last_line(message):
    assert fault(message) is None


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("", Fault.MISSING),
        ("All done!", Fault.MISSING),
        (f"{OURS}\nOne more thing.", Fault.NOT_LAST),
        (f"I will end with {OURS}", Fault.QUOTED),
        (f"I will end with {OURS} when I am done.\nStill working.", Fault.QUOTED),
        (f"{OURS} is what I would print", Fault.QUOTED),
        (f"`{OURS}`", Fault.QUOTED),
        (f"> {OURS}", Fault.QUOTED),
        (f"2025-03-01 10:00:01 worker: {OURS}", Fault.ECHOED),
        (f"[worker-2] {OURS}", Fault.ECHOED),
        (f"$ echo '{OURS}'", Fault.ECHOED),
        (f"The log:\n```\n{OURS}\n```", Fault.ECHOED),
        (f"The log:\n~~~text\n{OURS}", Fault.ECHOED),
        (f"The log:\n\n    {OURS}", Fault.ECHOED),
        ("ROLE_DONE finished", Fault.MALFORMED),
        ("ROLE_DONE {'phase': 'scout'}", Fault.MALFORMED),
        ('ROLE_DONE ["phase", "artifact_id", "status"]', Fault.MALFORMED),
        (OURS.replace("partial", "great"), Fault.MALFORMED),
        (OURS.replace('"art-1"', "1"), Fault.MALFORMED),
        (OURS.replace('"phase":"scout",', ""), Fault.MALFORMED),
        (OURS.replace("}", ',"more":"x"}'), Fault.MALFORMED),
        (OURS.replace("{", '{"status":"complete",'), Fault.MALFORMED),
        ("ROLE_DONE " + "[" * 1_999, Fault.MALFORMED),
        (OURS.replace("scout", "s" * 2_000), Fault.MALFORMED),
        (OURS.replace("art-1", "art-9"), Fault.INVENTED),
        (THEIRS, Fault.FOREIGN),
        (f"{OURS}\n{THEIRS}", Fault.FOREIGN),
        (OURS.replace("partial", "complete"), Fault.ALTERED),
        (OURS.replace("scout", "writer"), Fault.ALTERED),
    ],
    ids=lambda value: value[:40],
)
def test_each_false_marker_has_its_own_reason(message, reason):
    assert fault(message) is reason


def test_a_marker_cut_anywhere_is_cut_off():
    assert {fault(f"Done.\n{OURS[:length]}") for length in range(len("ROLE"), len(OURS))} == {Fault.CUT_OFF}


@given(st.text(), st.text())
def test_nothing_is_valid_unless_it_ends_with_the_marker(before, after):
    assert fault(before + "ROLE_DONE" + after) is not None
    if after.strip():
        assert fault(f"{before}\n{OURS}{after}") is not None


def test_a_marker_is_backed_by_a_stored_report_of_that_very_assignment(handoffs):
    ours, theirs = (handoffs.brief(brief(agent="späher")).id for _ in range(2))
    stored = handoffs.submit(theirs, report())
    notes = handoffs.put_artifact("Not a report", title="Notes", assignment=ours)
    assert handoffs.check_marker(theirs, stored.marker).valid
    assert handoffs.check_marker(ours, stored.marker).reason is Fault.FOREIGN
    assert handoffs.check_marker(ours, stored.marker.replace(stored.id, notes.id)).reason is Fault.INVENTED
    assert handoffs.accept(ours).status == "PENDING"
    assert "over the limit of 10,000,000 bytes" in refusal(handoffs.check_marker, ours, "x" * 10_000_001)


def test_a_hook_can_check_a_marker_without_heavy_imports():
    script = "import sys, garrison.handoff.marker, garrison.ledger.work; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"msgspec", "click", "subprocess", "dataclasses", "garrison.handoff.signals"}
