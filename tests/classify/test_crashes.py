"""Real processes, killed, interrupted and racing."""

import random
import signal
import subprocess
import sys
import threading
import time

import pytest

from garrison import classify
from garrison.base.errors import UserError
from garrison.classify import loading
from tests.classify.desk import QUICK_FLAGS, QUICKLY, counts, numbered, read_csv, states, write_items
from tests.support.running import COMMAND, eventually, garrison

RUN = "classify", "run", "desk.toml", "items.csv", "-o", "out.csv", *QUICK_FLAGS
RESUME = "classify", "resume"
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def holding(service):
    """All but the first call wait for the event that this returns."""
    release = threading.Event()
    service.behave = lambda call: (call.text == "bug 0" or release.wait(60)) and call.answer()
    return release


def test_fifty_kills_pay_for_nothing_twice_and_lose_no_result(rubric, service, spawn):
    chance, texts, stored, quota = random.Random(10), numbered(1_500), {}, 0
    delays = {text: chance.uniform(0, 0.01) for text in texts}

    def behave(call):
        time.sleep(delays[call.text])
        # However late a kill comes, items are left for the next.
        return call.answer() if len(service.calls) <= quota else call.hang()

    service.behave = behave
    write_items(texts)
    for kill in range(50):
        quota = (before := len(service.calls)) + 20
        worker = spawn(*COMMAND, *(RESUME if kill else RUN), **QUIET)
        if kill % 5 == 4:
            time.sleep(chance.uniform(0, 0.6))
        else:
            deadline = time.monotonic() + 60
            while len(service.calls) == before and time.monotonic() < deadline:
                time.sleep(0.001)
            time.sleep(chance.uniform(0, 0.06))
        worker.kill()
        assert worker.wait() == -signal.SIGKILL

        results = {result.text: result for result in classify.results()}
        assert stored.items() <= results.items()
        stored = {text: result for text, result in results.items() if result.prediction}
        assert {results[text].state for text in list(service.seen)} <= {"needs_review", "unknown"}

    service.behave = lambda call: call.answer()
    assert garrison(*RESUME, "--concurrency", 16).returncode == 1
    rows = read_csv("out.csv")
    unknown = {row["text"] for row in rows if row["state"] == "unknown"}
    assert set(service.seen.values()) == {1}
    assert [row["text"] for row in rows] == texts
    assert {row["text"] for row in rows if row["prediction"]} == set(texts) - unknown >= stored.keys()
    assert 0 < len(unknown) <= 50 * 4


def test_workers_share_a_batch_and_never_an_item(rubric, service, spawn):
    write_items(numbered(300))
    # Each sends its first call alone, so three calls at once are three workers.
    everyone = threading.Barrier(3, timeout=60)
    service.behave = lambda call: (everyone.wait() if call.number < 3 else None, call.answer())
    outs = "a.csv", "a.csv", "b.csv"
    workers = [spawn(*COMMAND, *RUN, "-o", out, "--timeout", "90", **QUIET) for out in outs]
    assert [worker.wait(120) for worker in workers] == [0, 0, 0]
    assert service.seen == dict.fromkeys(numbered(300), 1)
    assert (len(classify.batches()), {row["state"] for out in outs for row in read_csv(out)}) == (1, {"needs_review"})


@pytest.mark.usefixtures("engine")
def test_a_live_workers_calls_are_not_unknown_and_a_dead_ones_are(rubric, service, spawn):
    holding(service)
    write_items(numbered(3))
    first = spawn(*COMMAND, *RUN, **QUIET)
    eventually(lambda: len(service.calls) == 3, 60)
    assert (classify.status().state, states()) == ("running", ["needs_review", "in_flight", "in_flight"])
    with pytest.raises(UserError, match="is being worked on"):
        classify.forget(None)

    waits = classify.Listener(on_progress=lambda done, total: first.kill())
    assert counts(classify.resume(resend=["unknown"], listener=waits)) == {"needs_review": 1, "unknown": 2}
    assert len(service.calls) == 3


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_the_replies_that_are_on_their_way(rubric, service, spawn, number):
    release = holding(service)
    write_items(numbered(20))
    worker = spawn(*COMMAND, *RUN, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    eventually(lambda: len(service.calls) == 5, 60)
    worker.send_signal(number)
    assert any("Stopping once" in line for line in worker.stderr)
    release.set()
    assert "garrison classify resume" in worker.communicate(timeout=60)[0]
    assert worker.returncode == 130
    assert [row["state"] for row in read_csv("out.csv")] == ["needs_review"] * 5 + ["pending"] * 15


@pytest.mark.parametrize("caller", ["a command whose pipe has closed", "a program"])
def test_an_interrupt_keeps_those_replies_for_other_callers_too(rubric, service, spawn, caller):
    release = holding(service)
    write_items(numbered(20))
    code = f"from garrison import classify; classify.run('desk.toml', 'items.csv', **{QUICKLY})"
    command = (sys.executable, "-c", code) if caller == "a program" else (*COMMAND, *RUN)
    worker = spawn(*command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    eventually(lambda: len(service.calls) == 5, 60)
    worker.stderr.close()
    worker.send_signal(signal.SIGINT)
    with pytest.raises(subprocess.TimeoutExpired):
        worker.wait(1.5)
    release.set()
    worker.wait(60)
    assert counts(classify.status()) == {"needs_review": 5, "pending": 15}


def test_replies_that_come_while_a_worker_is_suspended_are_kept(rubric, service, spawn):
    def suspend(call):
        worker.send_signal(signal.SIGSTOP)
        time.sleep(0.2)
        call.answer()

    service.behave = suspend
    write_items(["one"])
    worker = spawn(*COMMAND, *RUN, "--timeout", "1.5", **QUIET)
    eventually(lambda: service.calls, 60)
    time.sleep(5)
    worker.send_signal(signal.SIGCONT)
    assert (worker.wait(60), states()) == (0, ["needs_review"])


def test_a_second_interrupt_does_not_wait(rubric, service, spawn):
    holding(service)
    write_items(numbered(20))
    worker = spawn(*COMMAND, *RUN, stderr=subprocess.PIPE, text=True)
    eventually(lambda: len(service.calls) == 5, 60)
    worker.send_signal(signal.SIGINT)
    assert any("Stopping once" in line for line in worker.stderr)
    worker.send_signal(signal.SIGINT)
    assert (worker.wait(20), worker.stderr.read().strip()) == (130, "")
    assert counts(classify.status()) == {"needs_review": 1, "unknown": 4, "pending": 15}


@pytest.mark.parametrize("changed", [False, True])
@pytest.mark.usefixtures("engine")
def test_a_batch_that_was_cut_off_while_loading_resumes_only_with_the_same_items(rubric, service, monkeypatch, changed):
    def crash(*arguments, **fields):
        raise KeyboardInterrupt

    write_items(numbered(3))
    with monkeypatch.context() as patch:
        patch.setattr(loading.records, "change", crash)
        with pytest.raises(KeyboardInterrupt):
            classify.run(rubric, "items.csv", **QUICKLY)
    if changed:
        write_items(numbered(3, "billing"))
        with pytest.raises(UserError, match="has changed"):
            classify.resume()
        assert (service.calls, classify.batches()) == ([], [])
    else:
        assert counts(classify.resume()) == {"needs_review": 3}
