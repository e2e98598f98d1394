"""Every call counts once, however it was written, and whatever happens to its transcript."""

import json
import os
import shutil

import pytest

from garrison.base.config import Settings
from garrison.ledger.usage import index_path
from garrison.usage.api import open_usage
from garrison.vendors.reading.zstd import zstd
from tests.support.billing import ClaudeLog, CodexLog, Ledger, work, write_sessions
from tests.support.writers import SECRET
from tests.usage.conftest import calls_by, report, tokens


def scan():
    with open_usage(Settings()) as usage:
        return usage.scan()


@pytest.mark.parametrize("seed", range(5))
def test_totals_are_exact_cold_warm_after_appends_and_after_deletion(home, seed):
    ledger = Ledger(home, seed, filler_bytes=300)
    logs = write_sessions(ledger, lambda logs: len(logs) == 40, most_calls=15)
    assert tokens() == tokens() == ledger.billed

    for log in logs[::3]:
        work(log, 3)
    assert tokens() == ledger.billed

    forks = [work(log.fork(), 2) for log in logs[::4] if not getattr(log, "parent", None)]
    for log in logs:
        log.path.unlink()
    assert tokens() == ledger.billed
    for fork in forks:
        fork.path.unlink()
    assert tokens() == ledger.billed
    assert SECRET.encode() not in index_path().read_bytes()


@pytest.mark.parametrize("kind", [ClaudeLog, CodexLog, lambda ledger: CodexLog(ledger, records=False, turn_ids=False)])
def test_a_transcript_may_be_read_at_any_byte_of_its_writing(ledger, kind):
    log = work(kind(ledger), 12)
    data = log.path.read_bytes()
    for size in [*sorted(ledger.chance.sample(range(len(data)), 40)), len(data) - 1]:
        log.path.write_bytes(data[:size])
        assert scan().bad_lines == 0

    assert tokens() == ledger.billed
    assert report().total.calls == 12


@pytest.mark.parametrize("fork_is_read_first", [False, True])
@pytest.mark.parametrize("vendor", ["claude", "codex"])
def test_a_copied_call_belongs_to_the_session_that_made_it(ledger, vendor, fork_is_read_first):
    first = work(ClaudeLog(ledger) if vendor == "claude" else CodexLog(ledger, records=False), 3)
    fork = work(first.fork(marked=True) if vendor == "claude" else first.fork(), 1)
    if fork_is_read_first:
        aside = first.path.rename(first.path.with_suffix(".aside"))
        scan()
        aside.rename(first.path)

    assert calls_by("session") == {first.id: 3, fork.id: 1}


def test_forks_of_forks_without_turn_ids_are_counted_once(ledger):
    work(work(work(CodexLog(ledger, records=False, turn_ids=False), 2).fork(), 2).fork(), 2)

    assert (tokens(), report().total.calls) == (ledger.billed, 6)


def test_different_calls_that_look_alike_all_count(ledger):
    for _ in range(2):
        CodexLog(ledger, records=False, turn_ids=False).turn().call()
        CodexLog(ledger, records=False).turn().call()
    gateway = ClaudeLog(ledger)
    gateway.call(read=100, id="msg_1")
    gateway.call(read=200, id="msg_1")

    assert tokens() == ledger.billed


def test_a_subagents_calls_count_for_its_session_and_its_copy_of_the_history_does_not(ledger):
    claude, codex = work(ClaudeLog(ledger), 1), work(CodexLog(ledger), 1)
    work(ClaudeLog(ledger, parent=claude), 2)
    child = CodexLog(ledger, parent_thread_id=codex.id, session_id=codex.id, subagent_history_start_ordinal=2)
    child.line("token_usage_record", usage={"input_tokens": 999})
    work(child, 3)

    assert calls_by("session") == {claude.id: 3, codex.id: 4}


def test_an_advisors_tokens_are_counted_under_its_own_model(ledger):
    own = {"type": "message", "input_tokens": 1, "cache_read_input_tokens": 10_000}
    advisor = {"type": "advisor_message", "model": "claude-opus-4-7", "input_tokens": 900, "output_tokens": 70}
    ClaudeLog(ledger).call(2, 100, 20_000, 0, iterations=[own, advisor, own])

    assert [(row.key, row.tokens, row.peak_context_tokens) for row in report(by="model").rows] == [
        *(("claude-opus-4-5", 20_102, 10_001), ("claude-opus-4-7", 970, None))
    ]


def test_a_rollout_that_is_archived_and_then_compressed_is_not_counted_again(ledger, home):
    log = work(CodexLog(ledger, records=False), 3)
    scan()
    work(log, 1)
    archived = home / ".codex/archived_sessions" / f"{log.path.name}.zst"
    archived.parent.mkdir()
    archived.write_bytes(zstd.compress(log.path.read_bytes()))
    log.path.unlink()

    assert tokens() == ledger.billed


def test_a_rewritten_transcript_is_read_from_its_start(ledger):
    log = work(ClaudeLog(ledger), 2)
    scan()
    longer = work(ClaudeLog(ledger), 5)
    longer.path.replace(log.path)

    assert tokens() == ledger.billed


def test_only_new_bytes_are_read(ledger):
    log = work(ClaudeLog(ledger), 9)
    scan()
    # Were the start read again, this would be a new call.
    log.path.write_bytes(log.path.read_bytes().replace(b'"msg_', b'"new_', 1))
    log.call()

    assert tokens() == ledger.billed


def test_damage_costs_only_its_own_lines_and_is_reported(ledger):
    log = work(ClaudeLog(ledger), 3)
    whole = log.path.read_bytes()
    negative = json.dumps(log.rows[0]).replace('"input_tokens": ', '"input_tokens": -').encode()
    mendable = b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n").replace(b"/work/", b"/w\xff\\ud83d/")
    junk = [b'{"output_tokens": ', negative, b"\0" * 99, b'["output_tokens"]', b"x" * 9_000_000]
    log.path.write_bytes(mendable + b"\n".join(junk) + b"\n")
    log.call()
    os.mkfifo(log.path.with_name("pipe.jsonl"))

    assert (scan().bad_lines, tokens()) == (3, ledger.billed)


def test_a_second_home_is_read_and_a_copy_of_the_first_adds_nothing(ledger, home):
    work(ClaudeLog(ledger), 2)
    shutil.copytree(home / ".claude", home / "other/.claude")
    ledger.home = home / "other"
    work(ClaudeLog(ledger), 1)

    assert tokens(report(Settings(homes={"claude": ["~/other/.claude"]})).total) == ledger.billed
