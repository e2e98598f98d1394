import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from garrison.base import log
from garrison.distill import logs, reading
from garrison.distill.distiller import Distiller
from tests.distill.outputs import assert_accounts_for, distilled, log_id

PIECES = [
    *("FAIL: test_a", "not ok 3 - b", "____ test_c ____", "  ● d › e", "=== RUN   TestF", "--- FAIL: TestF", "1) g"),  # noqa: RUF001
    *("ok 1 - h", "a.c:1:2: error: i", "a.c:1:2: warning: j", "  --> k.rs:3:4", "  3 | let é = 1;", "l.f90:4:2:"),
    *("Traceback (most recent call last):", '  File "/usr/lib/m.py", line 3', "    at n (o.js:1:2)", "Error: p"),
    *("KeyError: '語'", "E   assert 1 == 2", "3 failed", "-" * 30, "", "  ", "q:", "    r", "- s", "# t", "🙂" * 9),
]
lines = st.lists(
    st.tuples(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8), st.sampled_from([1, 1, 2, 7, 45])), max_size=12
).map(lambda blocks: [line for block, times in blocks for line in block * times])
scraps = st.binary(max_size=30) | st.sampled_from(
    [b"\n", b"\r", b"\b", b"\x1b[", b"\x1b]", b"\xff\xfe", b"\xf0\x9f", *(f"{piece}\n".encode() for piece in PIECES)]
)
outputs = st.lists(st.tuples(scraps, st.sampled_from([1, 1, 3, 60, 900])), max_size=25).map(
    lambda parts: b"".join(scrap * times for scrap, times in parts)
)
caps = st.integers(1, 400) | st.integers(400, 9_000)


@pytest.fixture(autouse=True)
def no_bug_is_hidden():
    yield
    assert not log.log_file().exists(), log.log_file().read_text()


@settings(max_examples=200)
@given(outputs, caps, st.none() | st.integers(0, 255), st.booleans())
def test_any_bytes_are_accepted_and_the_cap_holds(data, max_bytes, exit_code, interrupted):
    distiller = Distiller(max_bytes=max_bytes, save=False)
    distiller.feed(data[: len(data) // 2])
    printed = distiller.interim("INTERRUPTED") if interrupted else b""
    distiller.feed(data[len(data) // 2 :])
    final = distiller.finish(exit_code)
    assert len(printed + final) <= max_bytes
    if len(data) <= min(2_000, max_bytes):
        assert printed + final == data
    elif final:
        last = final.decode().splitlines()[-1]
        assert ("FAILED" in last) == bool(exit_code)
        assert exit_code is None or max_bytes - len(printed) < 30 or f"exit code {exit_code}" in last


@settings(max_examples=200)
@given(lines, st.integers(600, 9_000), st.sampled_from([0, 1, None]))
def test_lines_are_verbatim_and_in_order_and_gaps_add_up(lines, max_bytes, exit_code):
    lines = ["a line of padding, so that the output is never short"] * 40 + lines
    assert_accounts_for(distilled(lines, exit_code, max_bytes=max_bytes), lines)


@pytest.mark.parametrize(
    "unit", ["1 ", "(1s) ", "[1%] ", "_ ", "... ", "[a] ", " ", "a:", "a/", "| ", "12:00:00 ", "'"]
)
def test_no_pattern_backtracks_without_end(unit):
    """One that did would hang this test."""
    lines = [f"{start}{unit * 300}!" for start in ("", "FAIL a ", "a PASSED ", "error: a ")] * 3
    assert "[garrison]" in distilled(lines)


@settings(max_examples=40)
@given(outputs, st.integers(1, 5_000))
def test_the_saved_log_equals_the_input(data, piece):
    data += b"." * 2_001
    distiller = Distiller()
    for start in range(0, len(data), piece):
        distiller.feed(data[start : start + piece])
    saved = logs.find_log(log_id(distiller.finish(1).decode()))
    assert saved.path.read_bytes() == b"".join(reading.read_raw(saved, reading.Span())) == data


@settings(max_examples=40)
@given(outputs, st.integers(200, 9_000), st.sampled_from([reading.as_text, reading.as_json]))
def test_a_page_of_a_log_is_capped(data, max_bytes, render):
    saved = logs.find_log(log_id(distilled(data + b"." * 2_001, save=True)))
    page = reading.read_page(saved, reading.Span(), render, max_bytes)
    assert 0 < len(page.decode().encode()) <= max_bytes
