"""`garrison usage` as it is typed."""

import csv
import io
import json
import os
import signal
import subprocess
import sys
from datetime import UTC, datetime

import psutil
import pytest
from rich.cells import cell_len

from garrison.ledger.usage import index_path
from tests.support.billing import KINDS, ClaudeLog, CodexLog, Ledger, write_sessions
from tests.support.payloads import Hooks
from tests.support.running import COMMAND, eventually, garrison, git

# Reads in parallel whatever the size, commits every source, and waits after the third until it is signalled.
STALLING = """
import os, sys, time
from garrison.cli.main import run
from garrison.usage import scanning
scanning._PARALLEL_FROM_BYTES = scanning._COMMIT_EVERY_S = 0
add, added = scanning._Writer.add, []
def stall(*arguments):
    added.append(add(*arguments))
    len(added) == 3 and (print(flush=True), time.sleep(600))
scanning._Writer.add = stall
run()
"""


def usage(*arguments, **variables):
    done = garrison("usage", *arguments, env=os.environ | variables)
    assert done.returncode == 0, done.stderr
    return done.stdout


def calls(*arguments, **variables):
    return {row["key"]: row["calls"] for row in json.loads(usage(*arguments, "--json", **variables))["rows"]}


@pytest.fixture
def history(ledger):
    logs = [ClaudeLog(ledger, datetime(2026, 3, 8, hour, 20, tzinfo=UTC)) for hour in (4, 18)]
    logs.append(CodexLog(ledger, datetime(2026, 3, 9, 4, 20, tzinfo=UTC), "/work/api").turn())
    for log in logs:
        log.call()
    return logs


@pytest.mark.parametrize(
    ("zone", "days"),
    [
        ("UTC0", {"2026-03-08": 2, "2026-03-09": 1}),
        # The day on which the clocks go forward has 23 hours.
        ("EST5EDT,M3.2.0,M11.1.0", {"2026-03-07": 1, "2026-03-08": 1, "2026-03-09": 1}),
        ("NPT-5:45", {"2026-03-08": 1, "2026-03-09": 2}),
    ],
)
def test_days_are_local_whatever_the_zone_of_the_first_scan(history, zone, days):
    usage(TZ="JST-9")

    assert calls(TZ=zone) == days
    assert calls("--since", "2026-03-08", "--until", "20260308", TZ=zone) == {"2026-03-08": days["2026-03-08"]}


def test_groupings_and_filters(history):
    assert calls("--by", "vendor") == {"claude": 2, "codex": 1}
    assert calls("--by", "model", "--vendor", "codex") == {"gpt-5-codex": 1}
    assert calls("--by", "project", "--model", "OPUS") == {"/work/shop": 2}
    assert calls("--by", "session", "--project", "api") == {history[2].id: 1}
    assert calls("--project", "%") == calls("--since", "today") == {}


def test_worktrees_are_one_project(ledger, repo):
    git(repo, "worktree", "add", "--detach", repo.with_name("shop-fix"))
    for folder in (repo / "src", repo.with_name("shop-fix")):
        ClaudeLog(ledger, cwd=folder).call()

    assert calls("--by", "project") == {str(repo): 2}


def test_names_stay_text_in_a_spreadsheet_and_in_a_terminal(ledger):
    ClaudeLog(ledger).call(model='=HYPERLINK("x"),\x1b[2J[bold]')
    (row,) = csv.DictReader(io.StringIO(usage("--by", "model", "--csv")))
    table = usage("--by", "model")

    assert (row["key"], row["cost_usd"], row["cache_read"]) == ('\'=HYPERLINK("x"),\x1b[2J[bold]', "", "20000")
    assert ("\x1b" in table, "\\x1b[2J[bold]" in table, "unknown" in table, "$0" in table) == (False, True, True, False)


@pytest.mark.parametrize("width", [40, 80, 200])
@pytest.mark.parametrize("by", ["day", "session"])
def test_the_table_fits_and_its_bars_follow_the_tokens(ledger, by, width):
    for day, read in ((1, 80_000), (2, 40_000)):
        ClaudeLog(ledger, datetime(2026, 3, day, 12, tzinfo=UTC), "/work/" + "長い名前" * 9).call(0, 0, read, 0)
    header, large, small, total, *_ = usage("--by", by, COLUMNS=str(width)).split("\n")

    assert max(map(cell_len, (header, large, small, total))) <= width
    assert large.count("█") // 2 == small.count("█") > 0
    assert "120k" in total


def test_a_session_shows_its_context_and_its_tax(ledger, config):
    config.write_text('context.handoff_goal_tokens = 80000\n[prices."x.1"]\ninput = 100\noutput = 0\n')
    log = ClaudeLog(ledger)
    for fresh in (40_000, 80_000, 160_000):
        log.call(fresh, 0, 0, 0, model="x.1")
    text = usage("--session", log.id[:6], PYTHONIOENCODING="ascii")

    assert [line[12:] for line in text.split("\n")[3:11]] == [*["  !"] * 4, "-##", " ##", "###", "###"]
    assert "80.0k tokens (29% of its tokens) were carried beyond the handoff goal, for $8.00" in text
    assert [row["tax_tokens"] for row in csv.DictReader(io.StringIO(usage("--session", log.id, "--csv")))] == [
        *("0", "0", "80000")
    ]


def test_tools_shows_what_real_hooks_have_recorded(home, repo):
    def is_whole(row):
        return (row["calls"], row["unknown_outcome"]) == (2, 0)

    assert "No tool call is recorded" in usage("--tools")
    hooks = Hooks("claude", repo)
    for call in ("first", "second"):
        hooks.send(before := hooks.shell("ls", call=call))
        hooks.send(hooks.after(before, "cart.py"))
    (row,) = eventually(lambda: [row for row in json.loads(usage("--tools", "--json"))["rows"] if is_whole(row)])

    assert (row["vendor"], row["tool"], row["output_bytes"] > 0) == ("claude", "shell", True)
    assert "shell" in usage("--tools")
    assert json.loads(usage("--tools", "--vendor", "codex", "--json")) == {"rows": []}


def test_compact_and_watch_show_the_load_and_follow_new_calls(history, spawn):
    assert [word for word in ("CPU", "RAM", "total") if word not in usage("--compact")] == []
    watch = spawn(*COMMAND, "usage", "--watch", "--json", stdout=subprocess.PIPE)
    first = json.loads(watch.stdout.readline())
    history[0].call()
    later = next(frame for frame in map(json.loads, watch.stdout) if frame["total"] != first["total"])
    watch.send_signal(signal.SIGINT)

    assert (first["total"]["calls"], later["total"]["calls"], watch.wait(30)) == (3, 4, 0)
    assert later["load"]["cpu"]


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_scan_that_is_cut_off_leaves_no_process_and_goes_on_from_there(home, spawn, number, code):
    ledger = Ledger(home)
    logs = write_sessions(ledger, lambda logs: len(logs) == 20, most_calls=3)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True}
    scan = spawn(sys.executable, "-c", STALLING, "usage", **options)
    scan.stdout.readline()
    readers = psutil.Process(scan.pid).children()
    os.killpg(scan.pid, number) if number == signal.SIGINT else scan.kill()
    errors = scan.communicate(timeout=60)[1]

    assert (scan.returncode, b"Traceback" in errors, b"is kept" in errors) == (code, False, code == 130)
    assert len(readers) > 1 or len(os.sched_getaffinity(0)) == 1
    eventually(lambda: not [each for each in readers if each.is_running() and each.status() != "zombie"])
    # The first to be read is in the index already.
    next(log for log in logs if isinstance(log, ClaudeLog)).path.unlink()
    total = json.loads(usage("--json"))["total"]
    assert {kind: total[kind] for kind in KINDS} == ledger.billed


def test_several_at_once_agree_and_a_long_first_scan_shows_its_progress(home, spawn):
    ledger = Ledger(home, filler_bytes=100_000)
    write_sessions(ledger, lambda logs: ledger.written_bytes > 32_000_000, most_calls=30)
    scans = [spawn(*COMMAND, "usage", "--json", stdout=subprocess.PIPE, stderr=subprocess.PIPE) for _ in range(3)]
    outputs, errors = zip(*(scan.communicate(timeout=120) for scan in scans), strict=True)

    assert [{kind: json.loads(each)["total"][kind] for kind in KINDS} for each in outputs] == [ledger.billed] * 3
    assert b"".join(errors).count(b"MB of transcripts: 0%") == 1


@pytest.mark.parametrize(
    ("arguments", "settings", "words"),
    [
        (["--since", "03/04/2026"], "", "Write it as 2026-03-31"),
        (["--since", "today", "--until", "yesterday"], "", "Swap them"),
        (["--session", "nothing"], "", "--by session"),
        (["--session", "a", "--since", "7d"], "", "whole session"),
        (["--csv", "--json"], "", "neither"),
        ([], "[prices.gpt-5.5]\ninput = 1\noutput = 2", "Quote a name that has a dot"),
        ([], "[prices.own]\ninput = nan\noutput = 2", "prices.own cannot be"),
    ],
)
def test_a_mistake_is_named(config, arguments, settings, words):
    config.write_text(settings)
    done = garrison("usage", *arguments)

    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_an_empty_home_and_a_damaged_index(home):
    assert "No usage was found" in usage()
    index_path().write_bytes(b"damaged" * 999)
    done = garrison("usage")

    assert (done.returncode, "move it away" in done.stderr) == (2, True)
    assert index_path().read_bytes() == b"damaged" * 999
