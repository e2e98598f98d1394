"""One batch, drained from several machines while the server comes and goes."""

import itertools
import os
import signal
import subprocess
import threading
from pathlib import Path

import psycopg
import pytest

from garrison import classify
from garrison.ledger import attendance, copying
from garrison.ledger.batches import Tokens, batch_store
from garrison.ledger.engines import transaction
from garrison.ledger.work import WorkStore
from tests.classify.desk import QUICK_FLAGS, QUICKLY, counts, numbered, read_csv, write_items
from tests.handoff.shop import refusal
from tests.ledger.team import leaks, using
from tests.support.postgres import Relay, ledger_rows
from tests.support.running import COMMAND, eventually
from tests.support.typesafe import TOKENS

pytestmark = [pytest.mark.postgres, pytest.mark.usefixtures("postgres")]

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}


def queued(rubric, texts, out=None):
    """The id of a batch that nobody has worked on."""
    stopped = classify.Listener()
    stopped.stop.set()
    return classify.run(rubric, write_items(texts), out, listener=stopped, **QUICKLY).batch


def tokens(batch):
    with batch_store() as store:
        return store.tokens(batch)


@pytest.mark.parametrize("crash", [False, True], ids=["restart", "crash"])
def test_two_machines_drain_one_batch_through_a_restart(postgres, rubric, service, spawn, bob, crash):
    texts, both, down = numbered(60), threading.Barrier(2, timeout=60), threading.Event()

    def behave(call):
        # Each sends its first call alone, so two calls at once are two workers.
        if call.number < 2:
            both.wait()
        if call.number >= 20:
            down.wait(60)
        call.answer()

    service.behave = behave
    write_items(texts)
    first = spawn(*COMMAND, "classify", "run", rubric, "items.csv", "-o", "out.csv", *QUICK_FLAGS, **PIPES)
    eventually(lambda: service.calls, 60)
    Path("items.csv").unlink()
    second = spawn(*COMMAND, "classify", "resume", env=bob.environ, cwd=bob.clone, **PIPES)
    eventually(lambda: len(service.calls) == 28, 60)
    postgres.stop(crash=crash)
    down.set()
    for worker in (first, second):
        assert "is not available" in next(line for line in worker.stdout if "Trying again" in line)
    postgres.start()
    outputs = [worker.stdout.read() for worker in (first, second)]
    assert (first.wait(60), second.wait(60), leaks("".join(outputs))) == (0, 0, []), outputs
    assert service.seen == dict.fromkeys(texts, 1)
    assert [(row["text"], row["state"]) for row in read_csv("out.csv")] == [(text, "needs_review") for text in texts]
    assert tokens(classify.status().batch)[:2] == (60 * TOKENS, 0)
    assert "is not written from here" in outputs[1]


def test_a_worker_passes_over_rows_that_another_has_locked(postgres, rubric):
    batch = queued(rubric, numbered(5))
    with psycopg.connect(postgres.url) as other, batch_store() as store, store.present(batch) as worker:
        other.execute("SELECT FROM answer JOIN item ON item.answer = id WHERE position < 3 FOR UPDATE OF answer")
        assert [item.position for item in store.step(worker, lambda: store.pending(batch, 0, 2))] == [3, 4]


def test_what_a_dead_machine_held_is_taken_back_but_not_just_after_a_restart(rubric, bob, monkeypatch):
    batch = queued(rubric, numbered(3))
    monkeypatch.setattr(attendance, "GRACE_S", 0)
    with batch_store() as store:
        with bob.at_work():
            worker = (presence := store.present(batch)).__enter__()
        store.step(worker, lambda: store.take(store.pending(batch, 0, 1), worker, "taken"))
        store.step(worker, lambda: store.take(store.pending(batch, 0, 1), worker, "in_flight"))
        assert (classify.status().state, counts(classify.status())) == ("running", {"pending": 2, "in_flight": 1})
        assert "is being worked on" in refusal(classify.forget, batch)
        monkeypatch.setattr(attendance, "GRACE_S", 1e6)
    # Its connection is gone, and it never said goodbye.
    eventually(lambda: ledger_rows("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'") == [(0,)])
    assert counts(classify.status()) == {"pending": 2, "in_flight": 1}
    monkeypatch.setattr(attendance, "GRACE_S", 0)
    assert counts(classify.resume(batch)) == {"needs_review": 2, "unknown": 1}
    presence.__exit__(None, None, None)


def test_the_crash_of_one_back_end_counts_as_a_restart(postgres):
    with psycopg.connect(postgres.url, autocommit=True) as victim:
        before = postgres.log.count("ready to accept connections")
        os.kill(victim.info.backend_pid, signal.SIGKILL)
        eventually(lambda: postgres.log.count("ready to accept connections") > before, 60)
    with WorkStore().connected() as server, transaction(server):
        (age_s,) = next(server.execute("SELECT extract(epoch FROM now() - pg_postmaster_start_time())"))
        assert (server.is_present("a worker", age_s), server.is_present("a worker", 0)) == (True, False)


def test_a_commit_whose_answer_is_lost_takes_effect_once(postgres, rubric, service):
    classify.batches()
    commits = itertools.count()

    def on_query(data):
        # Every third, which comes round to takes, settles and changes of the batch alike.
        return "cut" if data.endswith(b"COMMIT\0") and next(commits) % 3 == 0 else None

    with Relay(postgres, on_query) as relay, using(relay.url):
        status = classify.run(rubric, numbered(6), **QUICKLY)
    assert (counts(status), service.seen) == ({"needs_review": 6}, dict.fromkeys(numbered(6), 1))
    assert (tokens(status.batch)[:2], relay.connections > 4) == ((6 * TOKENS, 0), True)


@pytest.mark.usefixtures("impatient")
def test_paid_answers_outlast_an_outage_that_the_worker_does_not(postgres, rubric, service, config):
    batch, down = queued(rubric, numbered(8)), threading.Event()

    def behave(call):
        if call.number == 4:
            down.set()
        if call.number:
            down.wait(60)
        call.answer()

    service.behave = behave
    with Relay(postgres, lambda data: "cut" if down.is_set() else None) as relay, using(relay.url):
        message = refusal(classify.resume, batch)
    assert "The answers in hand (4) are kept on this machine" in message
    assert counts(classify.resume(batch)) == {"needs_review": 8}
    assert (service.seen, tokens(batch)[:2]) == (dict.fromkeys(numbered(8), 1), (8 * TOKENS, 0))
    assert list(config.parent.glob("batches/*.replies")) == []


def test_paid_answers_outlast_a_server_that_refuses_them(rubric, service):
    batch = queued(rubric, numbered(1))

    def behave(call):
        ledger_rows("REVOKE UPDATE ON answer FROM ada")
        call.answer()

    service.behave = behave
    assert "The answers in hand (1) are kept on this machine" in refusal(classify.resume, batch)
    ledger_rows("GRANT UPDATE ON answer TO ada")
    assert (counts(classify.resume(batch)), len(service.calls)) == ({"needs_review": 1}, 1)


def test_without_the_setting_nothing_is_paid_for_again_in_a_second_copy(postgres, rubric, service, home, monkeypatch):
    batch = classify.run(rubric, numbered(1), **QUICKLY).batch
    monkeypatch.delenv("GARRISON_LEDGER")
    assert "keeps its batches in the shared ledger" in refusal(classify.run, rubric, numbered(1), **QUICKLY)
    with using("local"):
        assert classify.batches() == []
    copying.copy(postgres.url, "local", home)
    assert (classify.run(rubric, numbered(1), **QUICKLY).batch, len(service.calls)) == (batch, 1)


def test_a_batch_with_no_name_is_ones_own_and_a_bill_takes_64_bits(rubric, bob):
    mine = queued(rubric, numbered(2), "out.csv")
    Path("out.csv").unlink()
    with bob.at_work():
        assert classify.resume().batch == mine
        theirs = queued(rubric, numbered(3))
    assert (classify.status().batch, Path("out.csv").exists()) == (mine, False)
    with batch_store() as store, store.writing():
        store.put_tokens(theirs, Tokens(2**40, 2**41, 2**42))
    assert tokens(theirs) == (2**40, 2**41, 2**42)
