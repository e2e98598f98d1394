"""The context guard, through the real `garrison hook` and each vendor's own files."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from garrison.guard.call import Call
from garrison.guard.rules import context
from garrison.vendors import IDS
from garrison.vendors.gauging import gauge_of
from tests.guard.conversations import BY_PLUGIN, Conversation
from tests.guard.test_failing_open import HEAVY, IMPORTS
from tests.support.worlds import T0, find, replayed
from tests.support.writers import Claude, Codex, Gemini, Vibe

NOTE = "garrison handoff write"


@pytest.fixture
def claude(home, repo):
    return Conversation("claude", home, repo)


def told(answer):
    return NOTE in (answer.for_agent or "")


def set_up(config, text):
    config.write_text(f"{config.read_text()}{text}\n")


@pytest.mark.parametrize("vendor", IDS)
def test_each_stage_is_told_once_and_again_after_a_compaction(home, repo, vendor):
    session = Conversation(vendor, home, repo)
    sizes = (199_999, 200_000, 250_000, 250_001, 300_000, 30_000, 210_000)
    answers = [session.step(tokens) for tokens in sizes]
    assert list(map(told, answers)) == [False, True, False, True, False, False, True]
    assert "200,000 tokens, near the handoff goal of 250,000" in answers[1].for_agent
    assert "carry on" in answers[3].for_agent
    warnings = [line.partition(".")[0] for line in session.person_hears(*answers).splitlines()]
    due, rot = "Garrison: handoff due", "Garrison: context rot"
    assert warnings == ([] if vendor == "deepseek" else [due, rot, due])


@pytest.mark.parametrize("writer", [Claude, Codex, Gemini, Vibe])
def test_a_gauge_reads_what_the_map_does(home, repo, writer):
    agent = writer(home, repo, start=T0)
    path, seen = str(agent.folder if writer is Vibe else agent.path), []
    for step in (
        agent.prompt,
        lambda: agent.edit(repo / "a.py", tokens=41_000),
        lambda: agent.finish(None),
        lambda: agent.raw(json.dumps({"type": "other", "text": "usage gemini " * 30_000}).encode() + b"\n"),
        agent.compact,
        agent.prompt,
        lambda: agent.finish(9_000),
        lambda: agent.raw(b'{"type": "assistant", "usage": {"input_tok'),
    ):
        step()
        fill, session = gauge_of(writer.vendor).fill(path), find(replayed(home), agent)
        assert fill.tokens == session.context_tokens
        assert fill.window in (None, session.context_window)
        seen.append(fill.tokens)
    assert seen == [None, 41_000, 41_000, 41_000, None, None, 9_000, 9_000]


@pytest.mark.parametrize("vendor", IDS)
def test_a_transcript_that_is_no_file_or_is_garbage_reads_as_unknown(home, vendor):
    subprocess.run(["mkfifo", home / "pipe"], check=True)
    (home / "garbage").write_bytes(b'\xff"usage" "gemini" "input_tokens"\n["usage"]\n{"usage": 1, "message": 2}\n')
    for name in ("pipe", "garbage", "missing", "."):
        gauge, path = gauge_of(vendor), str(home / name)
        assert (gauge.fill(path).tokens, gauge.task(path)) == (None, None)


def test_a_session_that_is_already_full_hears_at_its_next_prompt(claude):
    claude.writer.finish(260_000)
    assert "past the handoff goal" in claude.send(claude.hooks.prompt()).for_agent
    assert not told(claude.step(261_000))


def test_at_a_turns_end_the_person_hears_and_the_agent_only_if_it_is_still_so(claude, home, repo):
    for session, compacts in ((claude, False), (Conversation("claude", home, repo), True)):
        session.writer.finish(210_000)
        assert "handoff due" in session.send(session.hooks.stop()).for_person
        if compacts:
            session.writer.compact()
        answer = session.send(session.hooks.prompt())
        assert (told(answer), answer.for_person) == (not compacts, None)


def test_a_compaction_that_frees_little_is_told_again_but_not_from_the_old_figure(claude):
    assert told(claude.step(220_000))
    assert not told(claude.send(claude.hooks.start("compact")))
    assert not told(claude.send(claude.hooks.prompt()))
    assert told(claude.step(205_000))


def test_closeout_stops_and_off_is_silent(claude, config):
    before = config.read_text()
    set_up(config, 'guard.context = "off"')
    assert claude.step(210_000).raw == {}
    config.write_text(f'{before}guard.context = "closeout"\n')
    note = claude.step(211_000).for_agent
    assert ("Then stop" in note, "carry on" in note) == (True, False)


def test_the_goal_is_the_users_then_the_repositorys(claude, config, repo):
    assert not told(claude.step(90_000))
    set_up(config, "context.handoff_goal_tokens = 100000")
    assert "goal of 100,000" in claude.step(90_001).for_agent
    (repo / "garrison.toml").write_text("context.handoff_goal_tokens = 50000\n")
    assert "past the handoff goal of 50,000" in claude.step(90_002).for_agent


def test_a_broken_repository_file_leaves_the_usual_goal(claude, repo):
    (repo / "garrison.toml").write_text("[[[")
    assert "goal of 250,000" in claude.step(200_000).for_agent


@pytest.mark.parametrize(
    ("model", "setting", "reported", "tokens", "goal"),
    [
        ("claude-haiku-4-5", "", None, 150_000, "180,000"),
        ("claude-haiku-4-5", "", None, 210_000, "250,000"),
        ("claude-haiku-4-5", "", 1_000_000, 150_000, None),
        ("homemade", "", 100_000, 75_000, "90,000"),
        ("homemade", "context.windows.homemade = 50000", None, 40_000, "45,000"),
    ],
)
def test_a_small_window_lowers_the_goal(claude, config, model, setting, reported, tokens, goal):
    set_up(config, setting)
    claude.writer.model = model
    answer = claude.step(tokens, context_window={"context_window_size": reported})
    assert f"goal of {goal}" in answer.for_agent if goal else answer.raw == {}
    # A prompt's payload has no window.
    assert claude.send(claude.hooks.prompt()).raw == {}


@pytest.mark.parametrize("later_s", [300, -3600], ids=["it runs out", "the clock is set back"])
def test_rot_waits_for_the_grace_that_closing_out_begins(claude, later_s):
    assert told(claude.step(240_000))
    assert not told(claude.step(255_000, "git commit -m 'Round once'"))
    assert not told(claude.step(256_000, "git commit -m 'Renews nothing'"))
    later = Call(claude.hooks.parse(claude.hooks.prompt()), now=time.time() + later_s)
    context.apply(later)
    later.store.close()
    assert "context rot" in later.reply.for_person[0]


@pytest.mark.parametrize("vendor", IDS)
def test_a_subagents_context_is_not_its_parents(home, repo, vendor):
    parent = Conversation(vendor, home, repo)
    assert not told(parent.step(50_000))
    child = parent.subagent("Look around.")
    assert child.step(240_000).raw == {}
    assert not told(parent.step(51_000))
    if vendor not in BY_PLUGIN:
        parent.writer.call("read", "a.py", 230_000)
    second = parent.subagent("Look again.")
    assert second.step(10_000).raw == {}
    assert told(parent.step(230_000))


def test_of_parallel_tools_one_carries_the_note(claude):
    claude.step()
    claude.writer.call("shell", "true", 210_000)
    with ThreadPoolExecutor(6) as pool:
        answers = pool.map(claude.hooks.send, [claude.hooks.after(claude.hooks.shell("true"))] * 6)
    assert sum(map(told, answers)) == 1


@pytest.mark.parametrize("vendor", ["claude", "codex", "gemini", "vibe"])
def test_measuring_imports_nothing_heavy(home, repo, vendor):
    session = Conversation(vendor, home, repo)
    session.step(100_000)
    payload = json.dumps(session.hooks.after(session.hooks.shell("ls")))
    command = [sys.executable, "-S", "-c", IMPORTS, vendor, *sys.path]
    modules = set(subprocess.run(command, input=payload, capture_output=True, text=True, check=True).stdout.split())
    assert "garrison.guard.minding.goals" in modules
    assert modules & HEAVY == set()
