"""Markers, turn budgets and the barrier, in the real CLIs."""

import json
import shlex
import threading

import pytest

from garrison.handoff import Handoffs
from garrison.rehearsal.model import Hold, Then
from garrison.vendors import IDS
from garrison.vendors.script import Run, Say, Tool
from tests.support.running import COMMAND

pytestmark = pytest.mark.live

GARRISON = shlex.join(COMMAND)
FALSE = 'ROLE_DONE {"phase":"scout","artifact_id":"art-000000000000","status":"complete"}'
SENT_BACK = "This is your one retry"
TOO_EARLY = "too early to merge"


@pytest.fixture
def handoffs(repo):
    (repo / "cart.py").write_text("total = 0\n")
    return Handoffs(repo)


def assign(handoffs, agent="scout", *, reported=True, **fields):
    """The brief, and the real marker. A sandbox would keep the subagent from storing the report itself."""
    brief = {"agent": agent, "task": "Read the cart.", "scope": ["cart.py"], "output_format": "A line.", **fields}
    assignment = handoffs.brief(brief, wave="carts")
    report = {"status": "complete", "summary": "It is empty."}
    return assignment, handoffs.submit(assignment.id, report).marker if reported else None


@pytest.mark.parametrize("vendor", IDS)
def test_a_false_marker_is_sent_back_once_and_a_missing_one_fails_loudly(stage, handoffs, vendor):
    stage.install(vendor)
    (liar, mended), (honest, true) = assign(handoffs, max_turns=3), assign(handoffs, "honest")
    silent, _ = assign(handoffs, "silent", reported=False)
    # Claude writes a reply to its transcript a moment late, so a turn with an instant command is counted at the next.
    work = [Run(f"sleep 1; echo step {number}") for number in range(3)]
    tasks = [
        f"{liar.text}\n{stage.prompt(*work, Say(f'First findings.{chr(10)}{FALSE}'), Say(mended))}",
        f"{honest.text}\n{stage.prompt(Say(f'Findings.{chr(10)}{true}'), Say('Asked again.'))}",
        f"{silent.text}\n{stage.prompt(Say('I am sure that it is done.'), Say('Asked again.'))}",
    ]
    parent = stage.run(vendor, *(step for task in tasks for step in delegation(stage, vendor, task)), Run("echo end"))

    assert SENT_BACK in stage.heard(tasks[0])
    assert "The marker is invented" in stage.heard(tasks[0])
    (kept,) = (artifact for artifact in handoffs.artifacts(assignment=liar.id) if artifact.kind == "text")
    assert handoffs.read_artifact(kept.id).text == f"First findings.\n{FALSE}"
    assert f"garrison artifact read {kept.id}" in parent
    assert [stage.model.steps_left(task) for task in tasks] == [0, 1, 1]
    assert [f"{each.id} FAILED" in parent for each in (liar, honest, silent)] == [False, False, True]
    # The scripted model's context does not grow, which is all that tells the other vendors' turns apart.
    if vendor in ("claude", "codex", "gemini"):
        assert stage.heard(tasks[0]).count("85% of its budget") == 1
    assert "of its budget" not in parent


def test_codex_names_the_assignment_of_an_encrypted_task(stage, handoffs):
    stage.install("codex")
    assignment, marker = assign(handoffs)
    task = f"gAAAAA {stage.prompt(Say(FALSE), Say(marker))}"
    spawn = Tool("spawn_agent", {"task_name": assignment.id.replace("-", "_"), "message": task})
    parent = stage.run("codex", spawn, Tool("wait_agent", {"timeout_ms": 60_000}), Run("echo end"))
    assert SENT_BACK in stage.heard(task)
    assert f"{assignment.id} was sent back once" in parent


def delegation(stage, vendor, task):
    """The steps that start a subagent and go on once it is done."""
    if vendor == "claude":
        return [Tool("Agent", {"description": "Do a part", "prompt": task, "run_in_background": False})]
    if vendor == "deepseek":
        return [Tool("subagent", {"description": "Do a part", "prompt": task, "run_in_background": False})]
    launch, *wait = stage.delegate(vendor, task)
    if vendor == "vibe":
        # Each needs a name of its own.
        spawn = json.dumps({"name": task.split()[0], "message": task})
        launch = Tool("run_typescript", {"code": f"async function main() {{ return tools.agents.spawn({spawn}); }}"})
    return [launch, *wait]


@pytest.mark.parametrize("vendor", ["claude", "codex", "vibe", "deepseek"])
def test_an_early_merge_is_denied_until_the_subagent_is_done(stage, handoffs, vendor):
    stage.install(vendor)
    assignment, marker = assign(handoffs)
    may_end = threading.Event()
    task = f"{assignment.text}\n{stage.prompt(Hold(may_end), Say(marker))}"
    launch, *wait = stage.delegate(vendor, task)
    if vendor == "claude":
        launch = Tool("Agent", {"description": "Do a part", "prompt": task, "run_in_background": True})

    def release(request):
        may_end.set()
        # With no tool to wait with, the turn ends, and the notice begins the next.
        step = wait[0] if wait else Say("Waiting.")
        return step.choose(request) if isinstance(step, Then) else step

    early, late = Run(f"{GARRISON} wave merge carts"), Run(f"{GARRISON} wave status carts; echo ran-$((6*7))")
    heard = stage.run(vendor, launch, early, Then(release), late)

    assert heard.count(TOO_EARLY) == 1
    assert "ran-42" in heard
    assert handoffs.wave_status("carts")[0].state == "ready"
