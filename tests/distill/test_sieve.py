"""Outputs too long to be examined whole. The sieve's sizes are scaled down, so that they need not be megabytes."""

import re

import pytest

from garrison.distill.engine import sieve
from tests.distill.outputs import assert_accounts_for, distilled, names, passing


@pytest.fixture(autouse=True)
def small_sieve(monkeypatch):
    for name, value in {"_BLOCK_BYTES": 4096, "_END_BYTES": 8192, "_END_LINES": 100, "_MIDDLE_BYTES": 200_000}.items():
        monkeypatch.setattr(sieve, name, value)


def excerpt(data, piece=1 << 20):
    sifter = sieve.Sieve()
    for start in range(0, len(data), piece):
        sifter.feed(data[start : start + piece])
    return sifter.excerpt()


@pytest.mark.parametrize("at", range(3_000, 3_120, 7))
def test_a_failure_in_the_middle_passes_whole_wherever_a_block_ends(at):
    failure = ["FAIL: test_rate", *(f"    at step{n} (tax.js:{n}:1)" for n in range(4)), "    TypeError: no rate"]
    lines = passing(6_000)
    lines[at:at] = failure
    text = distilled(lines)
    assert "\n".join(failure) in text
    assert_accounts_for(text, lines)


def test_little_of_a_routine_middle_is_examined():
    found = excerpt("\n".join(passing(20_000)).encode())
    assert found.total_lines == 20_000
    assert len(found.lines) < 500


def test_a_rare_line_with_no_known_word_passes():
    lines = [f"kiasi {number} kimehifadhiwa" for number in range(9_000)]
    lines.insert(5_000, "diski imejaa")
    assert "diski imejaa" in distilled(lines)


def test_repeats_that_did_not_pass_are_counted_and_hide_no_other_error():
    lines = [f"ERROR pool timed out after {number} ms" for number in range(9_000)]
    lines.insert(5_000, "ERROR disk is full after 3 tries")
    text = distilled(lines)
    assert "disk is full" in text
    assert sum(map(int, re.findall(r"much the same (\d+) more", text))) == 8_998


def test_failures_that_differ_only_in_their_numbers_pass():
    lines = passing(6_000)
    failures = [f"pay.c:{line}:1: error: expected ';'" for line in (10, 250, 777)]
    lines[2_000], lines[2_001], lines[4_000] = failures
    text = distilled(lines)
    assert all(failure in text for failure in failures)


def test_failures_that_found_no_room_are_owned_up_to():
    lines = [f"ERROR {name} is missing" for name in names(9_000)]
    found = excerpt("\n".join(lines).encode())
    assert found.unexamined > 5_000
    assert f"[... {found.unexamined} more lines with a word for failure went unexamined]" in distilled(lines)


@pytest.mark.parametrize("at", [10, 290, 4_000, 4_090, 4_096, 30_000, 49_900])
def test_an_endless_line_keeps_its_ends_and_its_failure(at):
    line = f"<{'x' * at} fatal: no table {'y' * (50_000 - at)}>"
    first, second = excerpt(f"{line}\nnext".encode()).lines
    assert (first.text[0], first.text[-1], second) == ("<", ">", (2, "next"))
    assert "fatal: no table" in first.text
    assert len(first.text) < 1_500


def test_the_result_does_not_depend_on_how_the_input_arrived_or_on_a_look_midway():
    data = "\n".join([*passing(3_000), "error: halfway", *passing(3_000, seed=1)]).encode()
    sifter = sieve.Sieve()
    sifter.feed(data[:100_001])
    sifter.excerpt()
    sifter.feed(data[100_001:])
    assert sifter.excerpt() == excerpt(data) == excerpt(data, piece=333)
