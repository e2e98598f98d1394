"""Reports, usage, failing tests and test files, as they are told from text."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from garrison.base.errors import UserError
from garrison.sprint import outputs, sources
from garrison.sprint.answers import report_in
from garrison.sprint.plan import Plan
from garrison.sprint.programs import ProgramListener

REPORT = {"status": "complete", "summary": 'A { and a "}"', "claims": {"status": "green"}}
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["usage", "limit", "tokens", "tool_calls"]), inner),
)


@pytest.mark.parametrize(
    "answer",
    [
        "{}",
        "Here it is:\n```json\n{}\n```\nAnything else?",
        'I had {"status": "failed", "summary": "at first"}, and now {}',
        'It returns {"a": 1} or {"torn": \n{} and {"b": 2}',
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_the_last_report_is_found_in_what_a_model_wraps_it_in(answer, indent):
    assert report_in(answer.replace("{}", json.dumps(REPORT, indent=indent))).summary == REPORT["summary"]


@pytest.mark.parametrize("answer", [None, "Done!", json.dumps(REPORT)[:-1], '{"a":' * 100_000])
def test_anything_else_is_no_report(answer):
    with pytest.raises(UserError):
        report_in(answer)


@given(st.lists(ANY_JSON, max_size=5))
def test_no_line_of_a_program_lowers_or_breaks_its_usage(events):
    listener = ProgramListener()
    for event in ({"usage": {"tokens": 9}}, *events):
        listener.hear(json.dumps(event), 0)

    assert listener.end(0, "", 0).tokens >= 9


@given(st.lists(st.binary(max_size=20), max_size=6))
def test_lines_are_the_same_however_they_arrive(tmp_path, pieces):
    log, heard = tmp_path / "out", []
    log.write_bytes(b"")
    lines = outputs.Lines(log, 1000)
    for piece in pieces:
        log.write_bytes(log.read_bytes() + piece)
        heard += lines.new(to_the_end=False)
    heard += lines.new(to_the_end=True)

    assert "\n".join(heard).rstrip("\n") == b"".join(pieces).decode(errors="replace").rstrip("\n")


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("FAILED tests/test_a.py::test_b[x - y] - assert 1 == 2", ("tests/test_a.py::test_b[x - y]",)),
        ("\x1b[31mERROR\x1b[0m tests/test_a.py", ("tests/test_a.py",)),
        ("    --- FAIL: TestTotal/empty (0.00s)", ("TestTotal/empty",)),
        ("test cart::tests::total ... FAILED", ("cart::tests::total",)),
        ("not ok 3 - adds up", ("adds up",)),
        ("not ok 4 - later # TODO", ()),
        ("FAILED (failures=1)", ()),
    ],
)
def test_failing_tests_are_named(tmp_path, line, names):
    (tmp_path / "out").write_text(f"{line}\n")

    assert outputs.failing_tests(tmp_path / "out") == names


def test_test_files_are_told_from_code():
    plan = Plan(test="cc a.c && sh -n b.sh && sh ./check.sh", directory="tests/app", test_files=("golden", "!t/x*"))
    tests = ["a_test.go", "src/a.spec.ts", "conftest.py", "src/__tests__/a.js", "CartTest.java", "check.sh", "golden/a"]
    code = ["src/contest.py", "latest.py", "src/testing.py", "src/attest/a.go", "special/a.rb", "a.c", "b.sh", "t/x.pl"]
    code += ["app/snapshots/store.py"]

    assert [name for name in (*tests, *code) if sources.is_test(f"tests/app/{name}", plan)] == tests
