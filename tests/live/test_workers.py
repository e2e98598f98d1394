"""Real CLIs as a sprint's workers: what the map shows of them, and what the guards keep from them."""

import json
import subprocess
import threading

import psutil
import pytest

from garrison.guard.trouble import troubles
from garrison.handoff.baton import write_handoff
from garrison.processes.confinement import Level, Walls, confined, probe
from garrison.rehearsal.model import Hold, dialect
from garrison.vendors import IDS
from garrison.vendors.script import Run
from tests.live.stage import COMMANDS_ALLOWED, PATH, PROGRAMS
from tests.support.running import TOOLS, require
from tests.support.workers import SPRINT, Worker, new_worktree

pytestmark = pytest.mark.live

AS_WORKER = {"GARRISON_ASSIGNMENT": "asg-9be04c7a11f3", "GARRISON_ROLE": "researcher"}


@pytest.mark.parametrize("vendor", IDS)
def test_the_clis_hooks_know_that_they_run_in_a_worker(stage, repo, vendor):
    (repo / "garrison.toml").write_text("context.handoff_goal_tokens = 40000\n")
    write_handoff(repo)
    stage.install(vendor)
    stage.environment(vendor).update(AS_WORKER)
    heard = stage.run(vendor, Run("echo one"), Run("echo two"), prompt_tokens=35_000)
    assert "Garrison:" not in heard


def test_a_confined_claude_is_one_session_that_ends_with_its_keeper(stage, home, repo, monkeypatch):
    monkeypatch.setenv("PATH", PATH)
    level, refusals = probe([Level.BUBBLEWRAP, Level.NAMESPACES])
    if level is Level.NONE:
        pytest.skip(" ".join(refusals))
    worktree = new_worktree(repo)
    write_handoff(worktree)
    stage.install("claude")
    prompt = stage.prompt(Run("echo one"), Hold(threading.Event()))
    command = [str(require(PROGRAMS["claude"])), *dialect("claude").headless(prompt), *COMMANDS_ALLOWED["claude"]]
    walls = Walls(writable=(home,), shown=(home.parent, worktree, TOOLS))
    options = {"env": stage.environment("claude") | AS_WORKER, "stdin": subprocess.DEVNULL, "cwd": worktree}
    keeper = subprocess.Popen(confined(level, walls, command, worktree), **options)
    worker = Worker(keeper, repo, worktree, "researcher", "claude")

    stage.await_steps(prompt)
    (status_file,) = (json.loads(path.read_text()) for path in home.glob(".claude/sessions/*.json"))
    fields = {"id": status_file["sessionId"], "sprint": SPRINT, "role": "researcher", "pid": None}
    stage.session(**fields, activity="working", worktree=str(worktree))
    worker.announce(session=status_file["sessionId"])
    # Its status file stays behind, and still says that it is busy.
    (init,) = psutil.Process(keeper.pid).children()
    init.kill()
    worker.kill()
    assert stage.session(**fields, activity="ended")["context_tokens"]
    world = stage.world()
    assert (len(world["sessions"]), world["alerts"], troubles()) == (1, [], [])
    assert list(home.glob(".claude/sessions/*.json"))
    assert "Garrison:" not in stage.heard(prompt)
