"""Markers, turn budgets and the barrier, through the real `garrison hook` and both real stores."""

import json
import sqlite3
from contextlib import closing

import pytest

from garrison.guard.trouble import troubles
from garrison.handoff import Handoffs
from garrison.handoff.baton import write_handoff
from garrison.vendors import IDS
from tests.guard.conversations import Conversation
from tests.support.payloads import Hooks
from tests.support.running import new_repository

FALSE = 'ROLE_DONE {"phase":"scout","artifact_id":"art-000000000000","status":"complete"}'
MERGE = "garrison wave merge carts"
ENCRYPTED = "gAAAAABnot-for-our-eyes"


@pytest.fixture
def handoffs(repo):
    return Handoffs(repo)


@pytest.fixture
def claude(home, repo):
    return Conversation("claude", home, repo)


@pytest.fixture
def codex(home, repo):
    return Conversation("codex", home, repo)


def assign(handoffs, agent="scout", wave="carts", **fields):
    brief = {"agent": agent, "task": "Read the cart.", "scope": ["."], "output_format": "A line.", **fields}
    return handoffs.brief(brief, wave=wave)


def submit(handoffs, assignment):
    return handoffs.submit(assignment.id, {"status": "complete", "summary": "It is empty."}).marker


def kept(handoffs):
    return {each.id: handoffs.read_artifact(each.id).text for each in handoffs.artifacts() if each.kind == "text"}


@pytest.mark.parametrize("vendor", IDS)
def test_an_invalid_marker_is_sent_back_and_its_message_kept(home, repo, handoffs, vendor):
    parent, assignment = Conversation(vendor, home, repo), assign(handoffs)
    child, marker = parent.subagent(assignment.text), submit(handoffs, assignment)
    reason = child.end(f"The findings.\n{FALSE}").denied
    assert ("The marker is invented" in reason, reason.endswith(f"\n{marker}")) == (True, True)
    ((artifact, text),) = kept(handoffs).items()
    assert text == f"The findings.\n{FALSE}"
    assert child.end(marker).denied is None
    answer = parent.result_of(child)
    assert f"garrison artifact read {artifact}" in answer.for_agent
    assert ("FAILED" in answer.for_agent, answer.for_person) == (False, None)


@pytest.mark.parametrize("vendor", IDS)
def test_a_missing_marker_fails_loudly_with_no_retry(home, repo, handoffs, vendor):
    parent, assignment = Conversation(vendor, home, repo), assign(handoffs)
    child = parent.subagent(assignment.text)
    end, result = child.end("All done, trust me."), parent.result_of(child)
    assert end.denied is None
    assert result.for_agent.count(f"{assignment.id} FAILED") == 1
    assert ("has no marker" in result.for_agent, "No report is stored" in result.for_agent) == (True, True)
    assert vendor == "deepseek" or f"{assignment.id} FAILED" in parent.person_hears(end, result)
    assert parent.step().raw == {}


@pytest.mark.parametrize("vendor", IDS)
def test_a_true_marker_and_other_subagents_are_left_alone(home, repo, handoffs, vendor):
    parent, assignment = Conversation(vendor, home, repo), assign(handoffs)
    for task, last in ((f"Say why {assignment.id} is slow.", FALSE), (assignment.text, submit(handoffs, assignment))):
        child = parent.subagent(task)
        assert child.end(f"The findings.\n{last}").raw == {}
        assert parent.result_of(child).raw == {}
    assert child.end("An answer to a later question.").raw == {}
    assert parent.step().raw == {}


def test_a_subagent_with_no_assignment_opens_no_work_store(claude, config):
    (config.parent / "work.db").write_text("not a database" * 100)
    child = claude.subagent("Look around.")
    assert (child.step().raw, child.end(FALSE).raw) == ({}, {})


@pytest.mark.parametrize("says_so", [True, False])
def test_the_second_invalid_marker_fails_loudly(claude, handoffs, says_so):
    assignment = assign(handoffs)
    child = claude.subagent(assignment.text)
    assert f"garrison handoff submit {assignment.id} -" in child.end(FALSE).denied
    assert child.end(FALSE, again=says_so).denied is None
    note = claude.result_of(child).for_agent
    assert ("FAILED" in note, next(iter(kept(handoffs))) in note) == (True, True)
    assert claude.subagent(assignment.text).end(FALSE).denied


def test_a_marker_that_is_cut_off_is_not_retried(claude, handoffs):
    assignment = assign(handoffs)
    child = claude.subagent(assignment.text)
    assert child.end(submit(handoffs, assignment)[:30]).denied is None
    note = claude.result_of(child).for_agent
    assert ("cut off" in note, f"garrison handoff accept {assignment.id}" in note) == (True, True)


def test_a_brief_is_found_after_a_preamble_and_in_another_repository(claude, home):
    assignment = assign(Handoffs(new_repository(home / "other")))
    assert claude.subagent(f"Please be thorough.\n\n{assignment.text}").end(FALSE).denied


def test_a_withdrawn_or_unknown_assignment_is_left_alone(claude, handoffs):
    assignment = assign(handoffs)
    handoffs.cancel(assignment.id)
    for task in (assignment.text, "asg-000000000000 is your assignment."):
        child = claude.subagent(task)
        assert (child.end(FALSE).raw, claude.result_of(child).raw) == ({}, {})


def test_an_end_that_no_hook_saw_fails_loudly(claude, handoffs):
    crashed, stopped = assign(handoffs), assign(handoffs, "other")
    assert f"{crashed.id} FAILED" in claude.result_of(claude.subagent(crashed.text)).for_agent
    failure = claude.hooks.after(claude.hooks.delegate(stopped.text), "No such type of agent.", exit_code=1)
    assert claude.send(failure).raw == {}
    claude.subagent(stopped.text).step()
    assert f"{stopped.id} FAILED" in claude.send(failure).for_person
    child = launch(claude, stopped)
    assert claude.send(notice(claude, "a-shell")).raw == {}
    answer = claude.send(notice(claude, child.id))
    assert (f"{stopped.id} FAILED" in answer.for_agent, "FAILED" in answer.for_person) == (True, True)


@pytest.mark.usefixtures("sqlite_only")
def test_a_locked_work_store_lets_the_message_through(claude, handoffs, config):
    child = claude.subagent(assign(handoffs).text)
    with closing(sqlite3.connect(config.parent / "work.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert child.hooks.send(child.hooks.subagent_stop(FALSE)).denied is None
    assert "work.db" in troubles()[0].problem


@pytest.mark.parametrize("vendor", IDS)
def test_the_budget_is_told_at_70_and_85_percent(home, repo, handoffs, vendor):
    parent, assignment = Conversation(vendor, home, repo), assign(handoffs, max_turns=7)
    child = parent.subagent(assignment.text)
    notes = [child.step(20_000 + turn).for_agent for turn in range(7)]
    assert [bool(note) for note in notes] == [False] * 4 + [True, True, False]
    assert f"{assignment.id} has reached 70% of its budget, 5 of its 7 turns" in notes[4]
    assert "85% of its budget, 6 of its 7 turns" in notes[5]


def test_the_tools_of_one_reply_are_one_turn(claude, handoffs):
    child = claude.subagent(assign(handoffs, max_turns=2).text)
    assert [child.step().raw, child.ran("ls").raw, child.ran("pwd").raw] == [{}] * 3
    assert "85%" in child.step().for_agent


def launch(parent, assignment):
    child = parent.subagent(assignment.text)
    launched = parent.hooks.after(parent.hooks.delegate(assignment.text))
    if parent.vendor == "claude":
        launched["tool_response"] = {"status": "async_launched", "agentId": child.id}
    parent.prepare({**launched, "in_background": True})
    return child


def notice(parent, about):
    return parent.hooks.prompt(f"<task-notification>\n<task-id>{about}</task-id>\n</task-notification>")


def barred(session, command=MERGE):
    return "too early" in (session.send(session.hooks.shell(command)).denied or "")


@pytest.mark.parametrize("vendor", [vendor for vendor in IDS if vendor != "gemini"])
def test_a_merge_waits_for_a_subagent_to_be_done(home, repo, handoffs, vendor):
    parent, assignment = Conversation(vendor, home, repo), assign(handoffs)
    assert not barred(parent)
    child = launch(parent, assignment)
    assert barred(parent)
    assert "wave carts was launched" in parent.send(parent.hooks.mcp("garrison", "wave_status", {})).denied
    assert child.end(FALSE).denied
    assert barred(parent)
    child.end(submit(handoffs, assignment))
    assert not barred(parent)


def test_what_the_barrier_stops(claude, handoffs, repo):
    child = launch(claude, assign(handoffs))
    stopped = ["garrison wave status", "sleep 5; uvx garrison wave status --json carts", "garrison wave merge -d . $W"]
    passed = ["garrison wave merge other", "garrison wave merge -h", f"echo '{MERGE}'", "garrison wave signals carts"]
    assert [command for command in stopped + passed if barred(claude, command)] == stopped
    merges = [claude.send(claude.hooks.mcp("garrison", "wave_merge", {"wave": wave})) for wave in ("carts", "other")]
    assert [bool(answer.denied) for answer in merges] == [True, False]
    fresh = Hooks("claude", repo, "fresh")
    assert (barred(child), fresh.send(fresh.shell("garrison wave status")).denied) == (False, None)


def test_only_its_own_notice_lifts_it_within_the_turn(claude, handoffs):
    first, _ = launch(claude, assign(handoffs)), launch(claude, assign(handoffs, "second"))
    launch(claude, assign(handoffs, "third", wave="taxes"))
    claude.send(claude.hooks.prompt("Typed in mid-turn."))
    claude.send(notice(claude, "a-shell"))
    assert barred(claude)
    claude.send(notice(claude, first.id))
    assert (barred(claude), barred(claude, "garrison wave merge taxes")) == (False, True)
    launch(claude, assign(handoffs, "fourth"))
    assert barred(claude)


@pytest.mark.parametrize("vendor", ["claude", "codex", "vibe"])
def test_the_next_turn_is_free(home, repo, handoffs, vendor):
    parent = Conversation(vendor, home, repo)
    launch(parent, assign(handoffs))
    assert barred(parent)
    parent.hooks.turn = "turn-2"
    if vendor == "vibe":
        parent.send(parent.hooks.stop())
    assert not barred(parent)


@pytest.mark.parametrize("vendor", ["claude", "gemini", "opencode"])
def test_a_foreground_subagent_raises_no_barrier(home, repo, handoffs, vendor):
    parent = Conversation(vendor, home, repo)
    parent.result_of(parent.subagent(assign(handoffs).text))
    assert not barred(parent)


def test_nor_does_one_that_has_ended_or_was_cancelled(claude, handoffs):
    quick, cancelled = assign(handoffs), assign(handoffs, "other")
    claude.subagent(quick.text).end(submit(handoffs, quick))
    launched = claude.hooks.after(claude.hooks.delegate(quick.text))
    claude.send({**launched, "tool_response": {"status": "async_launched", "agentId": "quick"}})
    assert not barred(claude)
    launch(claude, cancelled)
    handoffs.cancel(cancelled.id)
    assert not barred(claude)


def test_a_wait_that_does_not_time_out_is_the_notice(codex, handoffs):
    launch(codex, assign(handoffs))
    for timed_out in ("true", "false"):
        codex.send(codex.hooks.after(codex.hooks.tool("collaborationwait_agent", {}), f'{{"timed_out":{timed_out}}}'))
        assert barred(codex) is (timed_out == "true")


def encrypted(codex, name):
    child = Conversation("codex", codex.home, codex.cwd, codex)
    content = [{"encrypted_content": ENCRYPTED}]
    child.writer.line("response_item", type="agent_message", recipient=f"/root/{name}", content=content)
    spawn = codex.hooks.tool("collaborationspawn_agent", {"task_name": name, "message": ENCRYPTED})
    codex.send(codex.hooks.after(spawn))
    return child


def test_an_encrypted_task_is_known_by_its_name(codex, handoffs):
    child = encrypted(codex, assign(handoffs).id.replace("-", "_"))
    assert (barred(codex), barred(codex, "garrison wave merge other")) == (True, False)
    assert child.end(FALSE).denied


@pytest.mark.parametrize("over_mcp", [False, True])
def test_or_else_by_its_report(codex, handoffs, over_mcp):
    assignment, child, other = assign(handoffs), encrypted(codex, "scout"), encrypted(codex, "other")
    assert barred(codex)
    if over_mcp:
        child.send(child.hooks.after(child.hooks.mcp("garrison", "handoff_submit", {"assignment": assignment.id})))
    else:
        child.step(command=f"garrison handoff submit {assignment.id} - < /tmp/report.json")
    assert (bool(child.end(FALSE).denied), other.end(FALSE).denied) == (True, None)
    assert not barred(codex)


def test_a_note_waits_for_a_result_that_the_model_reads(home, repo, handoffs):
    parent, assignment = Conversation("vibe", home, repo), assign(handoffs)
    parent.subagent(assignment.text).end("All done.")
    write_handoff(repo)
    assert parent.step(210_000, call="typescript:1:call-1:0:tool:0").raw == {}
    note = parent.step(211_000).for_agent
    assert [text in note for text in ("FAILED", "picked it up", "near the handoff goal")] == [True] * 3


def test_a_last_message_is_found_in_a_snapshot_that_was_taken_just_before_the_hook(home, repo, handoffs):
    child = Conversation("vibe", home, repo).subagent(assign(handoffs).text)
    generation = f"generations/{child.writer.generation:016}"
    manifest = json.loads((child.path / generation / "manifest.json").read_text())
    pending = {"candidate": {"message": {"content": [{"type": "text", "text": FALSE}]}}}
    child.writer.document(f"{generation}/manifest.json", manifest | {"checkpoint": {"path": "checkpoint.json"}})
    child.writer.document(f"{generation}/checkpoint.json", {"turn": {"phase": {"pending": pending}}})
    assert "invented" in child.send(child.hooks.stop()).denied
