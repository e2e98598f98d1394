import pytest

from garrison.distill.engine.lines import clip, visible
from garrison.distill.engine.roles import Role, read
from tests.distill.outputs import assert_accounts_for, distilled, names, passing


@pytest.mark.parametrize(
    ("raw", "seen"),
    [
        (b"\x1b[1;31mred\x1b[0m plain", "red plain"),
        (b"\x1b]8;;http://example.invalid\x1b\\link\x1b]8;;\x07", "link"),
        (b"10%\r20%\r100%", "100%"),
        (b"10%\x1b[2K\x1b[1Gdone", "done"),
        (b"line\r", "line"),
        (b"50%\rerror: no disk\r60%", "error: no disk 60%"),
        (b"1 failed, 5%\r2 failed, 9%", "2 failed, 9%"),
        (b"wait |\b/\b-\bdone", "wait done"),
        (b"a\tb\x07\x00\xc2\x9b", "a\tb"),
        (b"caf\xe9", "caf\ufffd"),
    ],
)
def test_a_line_reads_as_a_terminal_would_leave_it(raw, seen):
    assert visible(raw) == seen


def test_a_long_line_keeps_its_ends_and_its_failure_and_counts_the_rest():
    line = f"start {'é' * 900} fatal: no table {'ü' * 900} end"
    start, *middle, end = (parts := clip(line, 400).replace("bytes] ", "\n").replace(" [... ", "\n").split("\n"))
    assert line.startswith(start)
    assert "fatal: no table" in middle[1]
    assert line.endswith(end)
    assert sum(len(part.encode()) for part in parts[::2]) + sum(map(int, parts[1::2])) == len(line.encode())


@pytest.mark.parametrize(
    ("line", "role"),
    [
        ("t.py::test_reports[FAILED] PASSED [ 9%]", Role.PASS),
        ("  ✓ raises an error: no such user", Role.PASS),
        ("ok 7 - fails loudly", Role.PASS),
        ("t.py::test_passed FAILED [ 9%]", Role.TITLE),
        ("not ok 8 - is ok", Role.TITLE),
        ("check of the gate: OK", Role.PASS),
        ("check of the gate: NOT OK", Role.TITLE),
        ("ERROR: the gate was shut, yet it said OK", Role.ERROR),
        ("the server said 200 OK", Role.PLAIN),
        ("--- FAIL: TestOk (0.00s)", Role.TITLE),
        ("a.c:1:2: warning: 'error_table' is unused", Role.WARNING),
        ("a.c:1:2: error: the warning count is const", Role.ERROR),
        ("12:00:01 INFO GET /error: 200", Role.NOTE),
        ('{"level":"error","msg":"no route"}', Role.ERROR),
        ("web-1  | Ошибка: нет файла", Role.ERROR),
        ('  9 |   puts("error: never");', Role.SOURCE),
        ("KeyError: 'x'", Role.MESSAGE),
        ("3 failed, 9 passed", Role.TALLY),
        ("cc -Werror -c errors.c", Role.PLAIN),
    ],
)
def test_a_line_is_judged_by_its_own_mark_and_not_by_what_it_quotes(line, role):
    assert read(line).role is role


def test_passing_tests_fold_into_a_count_around_the_failure_and_the_tally():
    failure = ["check totals ... FAILED", "    sums.py:14: expected 7, got 9"]
    lines = [*passing(300), *failure, *passing(200, seed=1), "500 passed, 1 failed"]
    assert distilled(lines).splitlines() == [
        "[... 300 lines (1:300), 300 passing]",
        *failure,
        "[... 200 lines (303:502), 200 passing]",
        "500 passed, 1 failed",
        "[garrison] FAILED, exit code 1. The full output was not saved.",
    ]


def test_repeated_lines_fold_into_a_count():
    text = distilled([f"copied block {number}" for number in range(900)] + ["all copied"], exit_code=0)
    assert "copied block 7\n[... 892 lines (9:900), 892 like the one above]\nall copied\n" in text


def report(name, error="KeyError: 'rate'", file="tax.py"):
    return [
        f"FAIL: {name}",
        "Traceback (most recent call last):",
        '  File "/usr/lib/python3/unittest/case.py", line 57, in run',
        "    method()",
        f'  File "shop/{file}", line 8, in rate',
        "    return table[key]",
        error,
        "",
    ]


def test_identical_tracebacks_collapse_into_one_with_the_tests_that_share_it():
    tests = names(40)
    lines = [*(line for name in tests for line in report(name)), "40 failed"]
    text = distilled(lines)
    assert text.count("KeyError") == 1
    assert f"[... the same 39 more times: {', '.join(tests[1:])}]" in text
    assert "shop/tax.py" in text
    assert "return table[key]" in text
    assert "unittest/case.py" not in text
    assert_accounts_for(text, lines)


@pytest.mark.parametrize("copies", [40, 600])
@pytest.mark.parametrize("message", ["KeyError: 'rate'", "KeyError: '{name}'", "AssertionError: {number} != 0"])
@pytest.mark.parametrize("max_bytes", [1_500, 8_000])
def test_copies_of_one_fault_never_crowd_out_another(copies, message, max_bytes):
    reports = [report(name, message.format(name=name, number=n)) for n, name in enumerate(names(copies))]
    reports.insert(copies * 3 // 4, report("test_the_odd_one", "shop.Refused: no such customer", "till.py"))
    text = distilled([line for lines in reports for line in lines], max_bytes=max_bytes)
    for needed in ("test_the_odd_one", 'till.py", line 8', "shop.Refused: no such customer", "tax.py"):
        assert needed in text


def test_the_same_message_from_another_place_is_another_fault():
    def through(name, file):
        title, first, *frames = report(name, file=file)
        return [
            title,
            first,
            f'  File "tests/{name}.py", line 3, in test',
            '  File "shop/api.py", line 2, in get',
            *frames,
        ]

    others = ["till.py", "stock.py", "refund.py", "ledger.py"]
    files = ["tax.py"] * 200 + others + ["tax.py"] * 200
    text = distilled([line for name, file in zip(names(404), files, strict=True) for line in through(name, file)])
    assert all(f'shop/{file}", line 8' in text for file in others)
    assert "the same 399 more times" in text


@pytest.mark.parametrize("line", ["ERROR order {order} got status {status}", "INFO GET /orders/{order} {status} 3ms"])
def test_an_odd_number_among_like_lines_is_kept(line):
    lines = [line.format(order=7_000 + n, status=401 if n == 250 else 503) for n in range(400)]
    assert lines[250] in distilled(lines, exit_code=0)


def test_a_duration_in_a_message_is_part_of_it():
    failures = [f"ERROR backoff = {got}, want 3s" for got in ("30s", "0s", "500ms")]
    assert "\n".join(failures) in distilled([*passing(200), *failures, *passing(9, seed=1)])


@pytest.mark.parametrize(
    ("path", "foreign"), [("/srv/shop/src/internal/tax/tax.go", False), ("/usr/local/go/src/runtime/panic.go", True)]
)
def test_a_project_may_have_folders_named_like_the_runtimes(path, foreign):
    assert read(f"\t{path}:12 +0x1d").foreign is foreign


def test_a_score_of_failures_in_unknown_words_are_all_kept():
    lines = [f"ukaguzi {name} {'umeshindwa' if n % 40 == 7 else 'umefaulu'}" for n, name in enumerate(names(900))]
    text = distilled(lines)
    assert all(line in text for line in lines if "umeshindwa" in line)


def test_one_message_at_many_places_lists_the_places():
    places = [f"src/{name}.c:{line}:5" for line, name in enumerate(names(50), 1)]
    text = distilled([f"{place}: error: 'bool' undeclared (first use in this function)" for place in places])
    assert all(place in text for place in places)
    assert text.count("undeclared") <= 2


def test_distinct_failures_that_do_not_fit_are_counted():
    lines = [f"src/{name}.c:3:1: error: '{name}' undeclared" for name in names(500)]
    text = distilled(lines)
    shown = sum(line in text for line in lines)
    assert shown > 50
    assert f"[... {500 - shown} more distinct failures not shown, from line" in text


@pytest.mark.parametrize(
    ("routine", "odd"),
    [
        ("ukaguzi {name} umefaulu", "ukaguzi ghala_kuu umeshindwa"),
        ("ფაილი {name} შენახულია", "დისკი სავსეა"),
        ("记录{number}已写入，耗时{number}毫秒", "记录17的校验和不一致，已跳过"),  # noqa: RUF001
    ],
)
@pytest.mark.parametrize("exit_code", [0, 1, None])
def test_a_failure_in_words_that_it_does_not_know_stands_out_by_being_rare(routine, odd, exit_code):
    lines = [routine.format(name=name, number=number) for number, name in enumerate(names(900))]
    lines.insert(500, odd)
    text = distilled(lines, exit_code)
    assert odd in text
    assert len(text.encode()) < 1_500


def test_an_error_keeps_the_file_that_it_is_listed_under():
    lines = []
    for name in names(40):
        lines += [f"src/{name}.js", *(f"  {row}:3  warning  Use let  no-var" for row in range(1, 9)), ""]
    lines.insert(205, "  4:9  error  'till' is not defined  no-undef")
    assert f"{lines[200]}\n[... 4 lines]\n{lines[205]}" in distilled(lines)


def test_an_error_keeps_the_file_that_is_named_above_it():
    def remark(name, level):
        return [f"{name}.f90:4:2:", "", "    4 |   x = y", "      |  1", f"{level}: Something about x at (1)"]

    lines = [line for name in names(90) for line in remark(name, "Warning")]
    lines[200:200] = remark("solver", "Error")
    text = distilled(lines)
    assert text.index("solver.f90:4:2:") < text.index("Error: Something")


def test_a_test_that_never_finished_is_named():
    lines = [line for name in names(200) for line in (f"=== RUN   Test{name}", f"--- PASS: Test{name} (0.00s)")]
    lines[100:100] = ["=== RUN   TestWaitsForEver", "    waiting for the lock"]
    assert "=== RUN   TestWaitsForEver\n    waiting for the lock\n" in distilled(lines)


@pytest.mark.parametrize("max_bytes", [10, 30, 100, 8_000])
def test_a_failed_run_never_looks_green(max_bytes):
    text = distilled([*passing(400), "400 passed"], exit_code=3, max_bytes=max_bytes)
    assert "FAILED" in text.splitlines()[-1]


def test_an_unknown_exit_code_is_not_shown_as_zero():
    assert "[garrison] exit code unknown." in distilled(passing(400), exit_code=None)


@pytest.mark.parametrize("exit_code", [0, 1])
def test_only_short_output_passes_unchanged(exit_code):
    short = "\x1b[31mred\r\n" * 200
    assert distilled(short.encode(), exit_code) == short
    assert "[garrison]" in distilled(f"{short}!".encode(), exit_code)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_saved_on_windows_reads_like_a_clean_one(encoding):
    lines = ["Prüfung", *passing(200), "Fehler: Straße fehlt", *passing(50, seed=1)]
    assert distilled("\r\n".join([*lines, ""]).encode(encoding)) == distilled(lines)


def test_a_bug_in_the_engine_still_gives_the_end_and_the_exit_code(monkeypatch):
    monkeypatch.setattr("garrison.distill.long_output.choose", lambda *_, **__: 1 / 0)
    text = distilled([*passing(900), "the last line"], exit_code=4)
    assert text.startswith("[... a bug in Garrison")
    assert "the last line\n[garrison] FAILED, exit code 4." in text
    assert len(text.encode()) <= 8_000
