"""What is particular to the four vendors that have no generated history."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from garrison.base.config import Settings
from garrison.base.errors import UserError
from garrison.ledger.usage import index_path
from garrison.usage.api import open_usage
from tests.support.full_disk import no_room
from tests.support.writers import SECRET, DeepSeek, Gemini, OpenCode, Vibe
from tests.usage.conftest import calls_by, report, tokens


def prompts():
    total = report().total
    return total.input + total.cache_read


@pytest.mark.parametrize("kind", [Gemini, DeepSeek, OpenCode])
def test_a_session_and_its_subagent_count_once_as_they_grow_and_after_they_are_gone(home, repo, kind):
    session = kind(home, repo)
    session.prompt()
    call = session.call("shell", tokens=1000)
    report()
    session.result(call)
    child = session.subagent()
    child.prompt()
    child.finish(200)
    session.finish(30)
    assert (prompts(), calls_by("session"), calls_by("project")) == (1230, {session.id: 3}, {str(repo): 3})
    assert calls_by("model") == {kind.model: 3}

    shutil.rmtree(session.path.parent)
    assert prompts() == 1230
    assert SECRET.encode() not in index_path().read_bytes()


def test_geminis_thoughts_are_output_and_an_old_document_is_not_added_to_its_log(home, repo):
    session, used = Gemini(home, repo), {"input": 100, "cached": 60, "output": 7, "thoughts": 20, "tool": 3}
    message = session.message("gemini", SECRET, tokens=used)
    session.write({"$set": {"messages": [message]}})
    session.path.with_suffix(".json").write_text(json.dumps({"sessionId": session.id, "messages": [message]}, indent=2))

    assert tokens() == {"input": 43, "output": 27, "cache_read": 60, "cache_write": 0}


def test_deepseeks_summary_counts_a_forks_seed_does_not_and_a_frame_may_be_half_written(home, repo):
    session = DeepSeek(home, repo)
    session.compact()
    session.write({"type": "session", "version": 4, "id": "fork", "isSeeded": True})
    session.reply(5000)
    session.event("session/end-seed")
    session.reply(40)
    data = session.path.read_bytes()
    session.path.write_bytes(data[:-9])
    assert prompts() == 90_000

    session.path.write_bytes(data)
    assert prompts() == 90_040


@pytest.mark.parametrize(("total", "output"), [(None, 30), (130, 30), (120, 20)])
def test_opencodes_reasoning_is_added_unless_its_total_shows_it_within_the_output(home, repo, total, output):
    session = OpenCode(home, repo)
    used = {"input": 100, "output": 20, "reasoning": 10, "total": total}
    session.raw(json.dumps({"role": "assistant", "time": {"created": session.ms()}, "tokens": used}))

    assert tokens()["output"] == output


def test_vibes_calls_whose_journal_is_gone_count_as_one_sum(home, repo):
    session = Vibe(home, repo)
    session.session["tokenUsage"] = {"inputTokens": 900, "cachedInputTokens": 600, "outputTokens": 30}
    session.snapshot()
    assert (tokens(), report().total.peak_context_tokens) == (
        {"input": 300, "output": 30, "cache_read": 600, "cache_write": 0},
        None,
    )

    session.session["tokenUsage"]["inputTokens"] += 50
    session.snapshot()
    shutil.copytree(home / ".vibe", home / "copy")
    assert report(Settings(homes={"vibe": ["~/copy"]})).total.input == 350


def test_a_format_that_is_not_known_is_named_and_the_rest_is_counted(home, repo, monkeypatch):
    Gemini(home, repo).finish(70)
    monkeypatch.setattr(DeepSeek, "version", 9)
    DeepSeek(home, repo).finish(1000)
    (home / ".local/share/opencode").mkdir(parents=True)
    (home / ".local/share/opencode/opencode.db").write_text("no database")
    with open_usage(Settings()) as usage:
        first, second = usage.scan(), usage.scan()
        counted = usage.session("").total.calls

    assert (first, len(first.problems), counted) == (second, 2, 1)
    assert "format version 9" in first.problems[0]


@pytest.mark.parametrize("is_scanned_in_between", [True, False])
def test_opencodes_calls_count_after_the_clock_was_set_back(home, repo, is_scanned_in_between):
    # Once it has caught up, the time before the jump is no longer in the future.
    before_jump = datetime.now(UTC) + timedelta(hours=1 if is_scanned_in_between else -1)
    OpenCode(home, repo, start=before_jump).finish(100)
    assert prompts() == 100

    session = OpenCode(home, repo, start=None if is_scanned_in_between else before_jump - timedelta(hours=1))
    step = session.step()
    if is_scanned_in_between:
        report()
    message = {"role": "assistant", "time": {"created": step[1]}, "tokens": {"input": 20}}
    # In place, as OpenCode does it, so that the row keeps its number.
    with closing(sqlite3.connect(session.path)) as connection, connection:
        connection.execute("UPDATE message SET data = ? WHERE id = ?", (json.dumps(message), step[0]))
    assert prompts() == 120


def test_a_call_in_the_year_9999_is_a_bad_line(home, repo):
    session = Gemini(home, repo)
    session.finish(70)
    session.write({"id": "late", "timestamp": "9999-12-31T23:59:59-23:00", "tokens": {"input": 5}})
    with open_usage(Settings()) as usage:
        assert (usage.scan().bad_lines, len(usage.session(session.id).turns)) == (1, 1)


def test_a_source_that_trips_its_reader_is_named_and_the_rest_is_counted(home, repo):
    Gemini(home, repo).finish(70)
    session = OpenCode(home, repo)
    session.put("message", "msg", session.id, 0, "no time", "{}")
    with open_usage(Settings()) as usage:
        (problem,) = usage.scan().problems
        assert usage.session("").total.calls == 1
    assert problem.startswith(f"{session.path} is not counted: it met a bug")


def test_a_scan_on_a_full_disk_says_so_and_the_next_counts_everything(home, repo):
    session = Gemini(home, repo)
    session.finish(70)
    report()
    session.finish(30)
    with pytest.raises(UserError, match=r"usage\.db"), no_room():
        report()
    assert prompts() == 100
