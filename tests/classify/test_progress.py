"""A batch at work, in its terminal and in the World."""

import json
import subprocess
import threading

import pytest

from garrison import classify
from tests.classify.desk import QUICK_FLAGS, numbered, write_items
from tests.support.running import COMMAND, eventually
from tests.support.tmux import Tmux


def stall_after(service, calls):
    release = threading.Event()
    service.behave = lambda call: (int(call.text.split()[1]) < calls or release.wait(90)) and call.answer()
    return release


def test_a_terminal_shows_a_bar_and_then_the_result(rubric, service, home):
    release = stall_after(service, 6)
    with Tmux(home / "tmux") as tmux:
        pane = tmux.open(*COMMAND, "classify", "run", rubric, write_items(numbered(10)), *QUICK_FLAGS, size=(120, 24))
        assert "━" in tmux.wait_for(pane, "Classifying", "6/10")
        release.set()
        assert "Classifying" not in tmux.wait_for(pane, "To review:")


@pytest.mark.usefixtures("engine")
def test_the_world_follows_a_batch_through_a_kill_to_its_end_and_holds_no_text(rubric, service, repo, server, spawn):
    def shown(**fields):
        def probe():
            return next((batch for batch in server.state()["batches"] if fields.items() <= batch.items()), None)

        return eventually(probe, 60, lambda: server.state()["batches"])

    release, items = stall_after(service, 6), write_items(numbered(20, "secret"), repo / "items.csv")
    worker = spawn(*COMMAND, "classify", "run", rubric, items, *QUICK_FLAGS, cwd=repo, stderr=subprocess.DEVNULL)
    batch = shown(state="running", done=6, needs_review=6)
    assert (batch["name"], batch["total"], batch["worktree"], batch["repository"]) == ("desk", 20, str(repo), str(repo))
    assert "secret" not in json.dumps(server.state())

    worker.kill()
    shown(state="paused")
    release.set()
    classify.resume(resend=["unknown"])
    shown(state="finished", done=20, needs_review=20, id=batch["id"])
    with classify.review() as review:
        review.decide("bug")
    shown(needs_review=19)
    classify.forget(None)
    eventually(lambda: not server.state()["batches"])
