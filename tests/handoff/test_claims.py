import pytest
from hypothesis import given
from hypothesis import strategies as st

from garrison.handoff.api import Report
from garrison.handoff.claims import disagree, says_tests_pass
from garrison.handoff.quotes import Quotable


def saying(summary="Read it.", **fields):
    return Report(status="complete", summary=summary, **fields)


@pytest.mark.parametrize(
    ("ours", "theirs", "disputed"),
    [
        ({"Is it cached?": "Yes."}, {"is it  cached": True}, set()),
        ({"ttl": 300}, {"TTL": "300"}, set()),
        ({"where": "`key()`"}, {"where": "key()"}, set()),
        ({"ttl": "300 s", "call": "f(a, b)"}, {"ttl": "300s", "call": "f( a,b )"}, set()),
        ({"ids": "1 2", "where": "now here"}, {"ids": "12", "where": "nowhere"}, {"ids", "where"}),
        ({"a": "yes"}, {"b": "no"}, set()),
        ({"Is it cached?": "yes", "b": "x"}, {"is it cached": "no", "b": "x"}, {"is it cached"}),
        ({"offset": "-1"}, {"offset": "1"}, {"offset"}),
    ],
)
def test_answers_differ_by_more_than_their_spelling(ours, theirs, disputed):
    assert disagree(saying(claims=ours), saying(claims=theirs)) == disputed


@pytest.mark.parametrize(
    ("fields", "stated"),
    [
        ({"summary": "Fixed the key. All tests pass."}, True),
        ({"summary": "Fixed it, and the test suite is green"}, True),
        ({"summary": "Ran pytest: 42 passed in 1.2s"}, True),
        ({"summary": "The tests in tests/test_cache.py pass now."}, True),
        ({"summary": "It was not the TTL, but the tests are passing again."}, True),
        ({"summary": "The patch passes all 12 tests."}, True),
        ({"summary": "No regressions: all tests pass."}, True),
        ({"summary": "I made no changes and all tests pass."}, True),
        ({"summary": "No failures, 12 passed."}, True),
        ({"summary": "12 passed 0 failed"}, True),
        ({"summary": "All tests pass as expected."}, True),
        ({"summary": "All unit tests pass for the cache."}, True),
        ({"summary": "pytest exits 0."}, True),
        ({"summary": "There are no test failures."}, True),
        ({"summary": "Ran 12 tests, OK"}, True),
        ({"summary": "Test coverage looks ok."}, False),
        ({"summary": "If it builds and the tests pass, merge it."}, False),
        ({"summary": "Next, make the tests pass."}, False),
        ({"summary": "Not all tests pass."}, False),
        ({"summary": "I cannot say that there are no test failures."}, False),
        ({"chain_notes": ("tests passed",)}, True),
        ({"claims": {"Do the tests pass?": "Yes"}}, True),
        ({"claims": {"tests_pass": True}}, True),
        ({"claims": {"tests": "passed"}}, True),
        ({"claims": {"Do the tests pass?": "no"}}, False),
        ({"claims": {"Do the tests pass?": "unknown"}}, False),
        ({"summary": "The test passes a fixed locale to render()."}, False),
        ({"summary": "The tests pass `None` as the locale."}, False),
        ({"summary": "The tests do not pass."}, False),
        ({"summary": "I didn't check whether the tests pass."}, False),
        ({"summary": "Merge it once the tests pass."}, False),
        ({"summary": 'The README says "all tests pass".'}, False),
        ({"summary": "The locale is passed on to the key."}, False),
    ],
)
def test_a_test_result_in_prose_is_noticed(fields, stated):
    assert (says_tests_pass(saying(**fields)) is not None) is stated


@pytest.mark.parametrize(
    ("quote", "near", "line"),
    [
        ("x = 1", None, 1),
        ("x = 1", 2, 1),
        ("x = 1", 5, 6),
        ("x = 1", 99, 6),
        ("if  x:\r\n  y()", 1, 3),
        ("y(", 4, 4),
        ("X = 1", 1, None),
        ("x = 1 y()", 1, None),
        (" ", 1, None),
    ],
)
def test_a_quote_is_found_nearest_to_its_line(quote, near, line):
    assert Quotable("x = 1\n\nif x:\n\ty()\n\nx = 1").line_of(quote, near) == line


@pytest.mark.parametrize(
    ("quote", "line"),
    [("TTL = 300", 1), ("TT", 1), ("TTL = 30", None), ("00", None), ("RATE = 1", None), ("RATE = 1.5", 2)],
)
def test_part_of_a_number_is_no_quote_of_it(quote, line):
    assert Quotable("TTL = 300\nRATE = 1.5\n").line_of(quote, 1) == line


@given(st.lists(st.sampled_from(["", "a", " a ", "b", "ba"]), max_size=9), st.integers(1, 11))
def test_the_nearest_line_is_the_one_that_a_plain_search_finds(lines, near):
    distances = [abs(number - near) for number, line in enumerate(lines, 1) if "a" in line]
    found = Quotable("\n".join(lines)).line_of("a", near)
    assert (found and abs(found - near)) == min(distances, default=None)
