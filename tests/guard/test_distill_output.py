"""What is printed when, the capture file, and the rule for hooks."""

import os

import pytest

from garrison.distill.logs import saved_logs
from garrison.guard.call import Call
from garrison.guard.distilling.capture import Capture
from garrison.guard.distilling.narrator import HOLD_S, Narrator
from garrison.guard.rules import distill
from garrison.vendors import IDS
from garrison.vendors.shelling import shell_of
from tests.support.noisy import FAILURE, TALLY
from tests.support.payloads import Hooks

CLAUDE = shell_of("claude")
BY_HOOK = [vendor for vendor in IDS if shell_of(vendor).by_hook]


def passes(first, count):
    return "".join(f"tests/test_shop.py::test_case_{n} PASSED\n" for n in range(first, first + count))


FAILING = f"{passes(0, 2000)}tests/test_ledger.py::test_close FAILED\nE   {FAILURE}\n{passes(2000, 2997)}{TALLY}\n"


def narrate(pieces, exit_code):
    """What is printed after each piece, which comes with its time, and at the end."""
    narrator, printed = Narrator(["pytest"], CLAUDE), []
    for now, text in pieces:
        narrator.feed(text.encode())
        printed.append(narrator.update(now).decode())
    return [*printed, narrator.finish(exit_code).decode()]


def test_a_little_output_is_held_briefly_and_then_streams_unchanged():
    pieces = [(0, "one\n"), (HOLD_S, "two"), (HOLD_S + 0.1, "\n"), (HOLD_S + 0.2, "")]
    assert narrate(pieces, 1) == ["", "one\ntwo", "\n", "", ""]
    assert not saved_logs()


def test_a_trickle_stays_whole():
    pieces = [(4 * n, passes(10 * n, 10)) for n in range(8)]
    assert "".join(narrate(pieces, 0)) == passes(0, 80)


@pytest.mark.parametrize("seconds", [10, 120, 36_000])
def test_however_slow_a_noisy_run_is_its_end_falls_where_the_model_looks(seconds):
    lines = FAILING.splitlines(True)
    printed = narrate([(seconds * n / 5000, "".join(lines[n : n + 50])) for n in range(0, 5000, 50)], 1)
    whole = "".join(printed)
    assert len(whole) < (8_000 if seconds <= 120 else CLAUDE.keeps_first)
    assert FAILURE in "".join(printed[:-1])
    assert FAILURE in whole[-CLAUDE.keeps_last :]
    assert TALLY in printed[-1]
    assert saved_logs()[0].path.read_text() == FAILING


def test_updates_stop_before_they_crowd_out_the_final_report():
    printed = narrate([*((2.0**n, passes(20 * n, 20)) for n in range(60)), (2.0**60, FAILING)], 1)
    assert CLAUDE.keeps_first * 0.7 < len("".join(printed)) < CLAUDE.keeps_first
    assert FAILURE in printed[-1]
    assert len(printed[-1]) < CLAUDE.keeps_last


@pytest.mark.parametrize("output", [FAILING, FAILING.rstrip()], ids=["newline", "none"])
def test_a_run_that_falls_silent_before_its_end_still_gets_a_final_page(output):
    assert FAILURE in narrate([(HOLD_S, output)], 1)[-1]


def test_output_that_follows_the_emptying_of_the_capture_is_kept():
    capture = Capture()
    os.write(capture.fd, b"first\n")
    assert list(capture.news()) == [b"first\n"]
    os.ftruncate(capture.fd, 0)
    os.write(capture.fd, b"second, and longer\n")
    notice, rest = capture.news()
    assert (b"may be missing" in notice, rest) == (True, b"second, and longer\n")


@pytest.mark.skipif(not hasattr(os, "memfd_create"), reason="the capture is on disk")
def test_what_was_read_does_not_stay_in_memory():
    capture, piece = Capture(), b"x" * (1 << 20)
    for _ in range(100):
        os.write(capture.fd, piece)
        assert list(capture.news()) == [piece]
    assert os.fstat(capture.fd).st_blocks * 512 < 20 << 20


def replacement(vendor, folder, command, output):
    hooks = Hooks(vendor, folder)
    call = Call(hooks.parse(hooks.after(hooks.shell(command), output, exit_code=3)))
    distill.apply(call)
    assert call.acted == (["distill"] if call.reply.output else [])
    return call.reply.output


@pytest.mark.parametrize("vendor", BY_HOOK)
def test_a_hook_replaces_a_noisy_commands_output_once(vendor, home):
    short = replacement(vendor, home, "uv run pytest", FAILING)
    assert FAILURE in short
    assert "FAILED, exit code 3" in short
    assert len(short) < 7_600
    assert replacement(vendor, home, "make test", passes(0, 60) + short) is None
    assert replacement(vendor, home, "cat log", FAILING) is None
    assert replacement(vendor, home, "pytest", passes(0, 5)) is None


@pytest.mark.parametrize("vendor", sorted(set(IDS) - set(BY_HOOK)))
def test_a_hook_leaves_the_other_vendors_alone(vendor, home):
    assert replacement(vendor, home, "pytest", FAILING) is None


@pytest.mark.parametrize(
    ("setting", "command", "is_replaced"),
    [
        ("distill = false", "pytest", False),
        ("distill_except = ['pytest']", "pytest", False),
        ("distill_commands = ['audit']", "audit", True),
    ],
)
def test_a_hook_follows_the_settings(config, home, setting, command, is_replaced):
    config.write_text(f"guard.{setting}")
    assert bool(replacement("gemini", home, command, FAILING)) is is_replaced


def test_each_vendor_has_one_way_or_says_why_not():
    for shell in map(shell_of, IDS):
        assert bool(shell.shim) + shell.by_hook + bool(shell.obstacle({"SHELL": "/bin/bash"})) == 1
