import json
import os
import re
import stat
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from garrison.base.errors import UserError
from garrison.distill import logs, reading, totals
from garrison.distill.tools import tool_name
from tests.distill.outputs import distilled, log_id
from tests.support.running import garrison

LINES = [f"row {number} of the ledger" for number in range(1, 1_001)]


def save(output=LINES, **options):
    return logs.find_log(log_id(distilled(output, save=True, **options)))


def test_a_range_and_a_pattern():
    saved = save([*LINES, "\x1b[31mlast\x1b[0m row"])
    assert garrison("log", saved.id, "--lines", "7:8").stdout.splitlines() == LINES[6:8]
    assert garrison("log", saved.id, "--grep", "^last row").stdout == "1001:last row\n"
    around = garrison("log", saved.id, "--grep", r"\b5\d\b", "--lines", ":51", "-C", 1)
    assert around.stdout.splitlines() == [f"{number}:{LINES[number - 1]}" for number in (49, 50, 51)]
    assert json.loads(garrison("log", saved.id, "--lines", "9", "--json").stdout) == {
        "id": saved.id,
        "lines": [{"number": 9, "text": LINES[8]}],
        "more": None,
    }
    assert garrison("log", saved.id, "--lines", "1001:", "--raw").stdout == "\x1b[31mlast\x1b[0m row\n"
    assert "No line matches" in garrison("log", saved.id, "--grep", "absent").stderr


def test_following_the_pages_gives_every_line_once():
    saved, span, seen = save(), "1:", []
    while span:
        page = garrison("log", saved.id, "--lines", span).stdout
        assert len(page.encode()) <= 8_000
        more = re.search(r"\[garrison\] There is more. Go on with --lines (\S+)\n\Z", page)
        seen += page.splitlines()[: -1 if more else None]
        span = more and more[1]
    assert seen == LINES


def test_a_line_longer_than_a_page_is_cut_and_can_be_searched(monkeypatch):
    monkeypatch.setattr(reading, "_CHUNK_BYTES", 10_000)
    saved = save([f"{'é' * 30_000} the needle {'x' * 50_000}", "next"])
    page = reading.read_page(saved, reading.Span(), reading.as_text, 8_000).decode()
    assert page.startswith("éé")
    assert page.endswith(" bytes] \nnext\n")
    assert b"the needle" in reading.read_page(saved, reading.Span(), reading.as_text, 8_000, re.compile("needle"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["../config"], "There is no log '../config'"),
        (["ID", "--lines", "9:3"], "not a range of lines"),
        (["ID", "--lines", "0:3"], "Lines count from 1"),
        (["ID", "--lines", "1001:"], "ends at line 1000"),
        (["ID", "--grep", "("], "not a regular expression"),
        (["ID", "--max-bytes", "5"], "Raise --max-bytes"),
        (["ID", "--stats"], "takes no ID"),
        (["--grep", "x"], "Give the ID"),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    saved = save()
    result = garrison("log", *(saved.id if argument == "ID" else argument for argument in arguments))
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_logs_are_for_their_owner_alone(monkeypatch, home):
    monkeypatch.setenv("GARRISON_HOME", str(home / "new"))
    garrison("exec", "--", "seq", 3_000, umask=0)
    paths = home / "new", logs.folder(), logs.saved_logs()[0].path, logs.folder() / "totals.json"
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700, 0o700, 0o600, 0o600]


def aged(days):
    saved = save()
    os.utime(saved.path, (time.time() - days * 86_400,) * 2)
    return saved.id


def test_old_logs_go():
    _, young, new = aged(7.1), aged(6.9), aged(0)
    assert [saved.id for saved in logs.saved_logs()] == [new, young]


@pytest.mark.parametrize(("limit", "value"), [("MAX_LOGS", 2), ("MAX_TOTAL_BYTES", 50_000)])
def test_the_oldest_go_when_logs_pile_up(monkeypatch, limit, value):
    monkeypatch.setattr(logs, limit, value)
    made = [aged(days) for days in (3, 2, 1, 0)]
    assert [saved.id for saved in logs.saved_logs()] == [made[3], made[2]]


def test_a_log_that_reached_its_limit_is_not_called_full(monkeypatch):
    monkeypatch.setattr(logs, "MAX_LOG_BYTES", 5_000)
    text = distilled([*LINES, "error: at the end"], save=True)
    assert "error: at the end\n[garrison] FAILED, exit code 1. Its first 5000 bytes: garrison log" in text
    assert logs.find_log(log_id(text)).path.stat().st_size == 5_000


def test_stats_count_bytes_by_tool_less_what_was_read_back_and_outlive_the_logs():
    assert "No output has been distilled" in garrison("log", "--stats").stdout
    shown = [garrison("exec", "--", "seq", 3_000).stdout for _ in range(2)]
    garrison("distill", "--tool", "make", input="a line\n" * 400)
    garrison("log", log_id(shown[0]), "--lines", "1:3")
    assert [row["tool"] for row in json.loads(garrison("log", "--json").stdout)["logs"]] == ["make", "seq", "seq"]
    assert log_id(shown[0]) in garrison("log").stdout
    for saved in logs.saved_logs():
        saved.path.unlink()
    size, out = 2 * len("".join(f"{n}\n" for n in range(1, 3_001))), len("".join(shown))
    first, second = json.loads(garrison("log", "--stats", "--json").stdout)["tools"]
    counts = {"runs": 2, "bytes_in": size, "bytes_out": out, "bytes_read_back": 6, "bytes_saved": size - out - 6}
    assert (first, second["tool"]) == ({"tool": "seq", **counts}, "make")
    assert f"{size - out - 6:,}" in garrison("log", "--stats").stdout


def test_runs_that_end_together_are_all_counted(monkeypatch):
    # On a busy disk, the queue for the lock can outlast the patience of a real run.
    monkeypatch.setattr(totals, "_LOCK_WAIT_S", 60)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: totals.add("make", totals.Totals(runs=1)), range(40)))
    assert totals.read()["make"].runs == 40


@pytest.mark.parametrize(
    ("stored", "cause"),
    [("{", "is damaged"), pytest.param("[" * 5000, "is damaged", id="nested"), ('{"format": 2}', "newer Garrison")],
)
def test_totals_that_cannot_be_read_are_left_alone_and_stop_no_run(stored, cause):
    path = logs.make_folder() / "totals.json"
    path.write_text(stored)
    save()
    assert path.read_text() == stored
    with pytest.raises(UserError, match=cause):
        totals.read()


@pytest.mark.parametrize(
    ("command", "tool"),
    [
        (["/usr/bin/make", "-j4"], "make"),
        (["python3", "-m", "pytest"], "pytest"),
        (["env", "TOKEN=se/cret", "timeout", "5m", "uv", "run", "mypy"], "mypy"),
        (["/bin/bash", "-c", "--", "cd web && CI=1 npx jest -t 'a|b' | tee out"], "jest"),
        (["/bin/bash", "-c", "--", "TOKEN='one; two' make"], "make"),
        (["../$(odd) name"], "unknown"),
        ([], "unknown"),
    ],
)
def test_only_the_tools_name_is_kept_of_a_command(command, tool):
    assert tool_name(command) == tool
