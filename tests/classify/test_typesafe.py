"""The paid back end: the real SDK against a loopback server."""

import socket
import threading
from itertools import pairwise

import pytest

from garrison import classify
from garrison.base.errors import UserError
from tests.classify.desk import QUICKLY, counts, edit, numbered, states, write_csv
from tests.support.postgres import ledger_rows
from tests.support.typesafe import KEY, MODEL, TOKENS, Call, reply

GOOD = {"bug": 0.9, "billing": 0.05, "account": 0.05}
# With this price a token costs a dollar.
IN_TOKENS = {"price_usd": 1e6, "max_cost_usd": 1e6}


def failing(service, text, behave):
    service.behave = lambda call: behave(call) if (call.text, call.attempt) == (text, 1) else call.answer()


@pytest.mark.usefixtures("engine")
def test_the_request_carries_the_rubric_and_the_result_its_origin(rubric, service):
    write_csv("more.csv", ["text", "label"], [[text, "new"] for text in numbered(9, "new")])
    edit(rubric, "version = 1", 'version = 1\nexamples_file = "more.csv"')
    rubric.write_text(rubric.read_text() + '[[category]]\nname = "new"\n[[category]]\nname = "other"\n')
    status = classify.run(rubric, [" billing question @0.8\n"], **QUICKLY, **IN_TOKENS)

    (call,), (result,) = service.calls, classify.results()
    question = call.body["questions"]["category"]
    assert (call.path, call.headers["Authorization"]) == ("/v1/systemone", f"Bearer {KEY}")
    assert (call.body["model"], call.text, question["type"]) == (MODEL, "billing question @0.8", "choice")
    assert question["instructions"].startswith("Route the message.")
    bug = question["criteria"]["bug"]
    assert (bug["include"], bug["exclude"], len(bug["examples"])) == (["Something is broken"], ["A wrong charge"], 6)
    assert (question["criteria"]["new"], question["criteria"]["other"]) == ({"examples": numbered(5, "new")}, None)
    assert (result.prediction, result.confidence, result.state) == ("billing", 0.8, "needs_review")
    assert (result.backend, result.backend_model, result.request_id) == ("typesafe", MODEL, "req-1")
    assert (status.cost_usd, status.max_spent_usd) == (TOKENS, TOKENS)


@pytest.mark.usefixtures("engine")
def test_the_marker_is_committed_before_the_request_arrives(rubric, service):
    found = []

    def look(call):
        query = "SELECT state FROM answer JOIN item ON item.answer = answer.id WHERE cells = ?"
        found.extend(ledger_rows(query, f'["{call.text}"]'))
        call.answer()

    service.behave = look
    classify.run(rubric, numbered(20), **QUICKLY)
    assert found == [("in_flight",)] * 20


FAILURES = {
    "timeout": (Call.hang, "unknown"),
    "endless reply": (Call.trickle, "unknown"),
    "reset": (Call.reset, "unknown"),
    "silent close": (Call.hang_up, "unknown"),
    "cut-off body": (lambda call: call.hang_up(b'HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"model"'), "unknown"),
    "408": (lambda call: call.send(408), "unknown"),
    "500": (lambda call: call.send(500), "unknown"),
    "529": (lambda call: call.send(529), "unknown"),
    "400": (lambda call: call.send(400, {"error": {"type": "max_tokens_exceeded"}}), "refused"),
    "413": (lambda call: call.send(413), "refused"),
    "422": (lambda call: call.send(422, {"detail": [{"msg": call.text}]}), "refused"),
    "not json": (lambda call: call.send(200, b"<html>"), "invalid"),
    "no answer": (lambda call: call.send(200, reply("bug", GOOD) | {"answers": {}}), "invalid"),
    "unknown choice": (lambda call: call.send(200, reply("spam", {"spam": 1.0})), "invalid"),
    "unknown category": (lambda call: call.send(200, reply("bug", {"bug": 0.9, "spam": 0.1})), "invalid"),
    "3 and -2": (lambda call: call.send(200, reply("bug", {"bug": 3.0, "billing": -2.0})), "invalid"),
    "nan": (lambda call: call.send(200, reply("bug", {"bug": float("nan")})), "invalid"),
    "half": (lambda call: call.send(200, reply("bug", {"bug": 0.5})), "invalid"),
    "no probabilities": (lambda call: call.send(200, reply("bug", {})), "invalid"),
    "unlikely choice": (lambda call: call.send(200, reply("billing", GOOD)), "invalid"),
}


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_leaves_its_item_to_the_user_and_the_rest_go_on(rubric, service, name):
    behave, state = FAILURES[name]
    failing(service, "bug 1", behave)
    timeout_s = 1.5 if name in ("timeout", "endless reply") else 30
    status = classify.run(rubric, numbered(3), timeout_s=timeout_s, **QUICKLY, **IN_TOKENS)
    assert (status.state, states()) == ("paused", ["needs_review", state, "needs_review"])
    assert "bug 1" not in list(classify.results())[1].state_reason
    assert (status.max_spent_usd == 2 * TOKENS) == (state == "refused")

    classify.resume()
    classify.run(rubric, numbered(3), **QUICKLY)
    classify.run(rubric, numbered(4), **QUICKLY)
    assert service.seen == dict.fromkeys(numbered(4), 1)

    assert counts(classify.resume(resend=[state])) == {"needs_review": 4}
    assert service.seen == dict.fromkeys(numbered(4), 1) | {"bug 1": 2}


@pytest.mark.usefixtures("engine")
def test_skipping_needs_no_key_finishes_the_batch_and_can_be_taken_back(rubric, service, monkeypatch):
    failing(service, "bug 0", Call.reset)
    classify.run(rubric, numbered(2), **QUICKLY)
    with monkeypatch.context() as patch:
        patch.delenv("TYPESAFE_API_KEY")
        with pytest.raises(UserError, match="TYPESAFE_API_KEY"):
            classify.resume(resend=["unknown"])
        assert states() == ["unknown", "needs_review"]
        assert (classify.resume(skip=["unknown"]).state, states()) == ("finished", ["skipped", "needs_review"])
    assert counts(classify.resume(resend=["skipped"])) == {"needs_review": 2}
    for choice in ({"resend": ["answered"]}, {"resend": ["unknown"], "skip": ["unknown"]}):
        with pytest.raises(UserError, match="cannot be resent or skipped"):
            classify.resume(**choice)


@pytest.mark.parametrize(
    "behave",
    [
        lambda call: call.send(200, reply("bug", GOOD), headers={}),
        lambda call: call.send(200, reply("bug", GOOD, tokens=None)),
        lambda call: call.send(200, reply("bug", {"bug": 0.9, "billing": 0.09, "account": 0.0})),
    ],
    ids=["no request id", "no token count", "rounded"],
)
def test_a_usable_reply_with_a_blemish_is_kept_and_never_counted_as_free(rubric, service, behave):
    service.behave = behave
    status = classify.run(rubric, ["one"], **QUICKLY, **IN_TOKENS)
    assert (counts(status), status.max_spent_usd >= TOKENS) == ({"needs_review": 1}, True)


@pytest.mark.usefixtures("engine")
def test_a_429_goes_back_in_the_queue_after_the_wait_that_was_asked_for(rubric, service):
    failing(service, "bug 0", lambda call: call.send(429, headers={"retry-after-ms": "700"}))
    status = classify.run(rubric, numbered(3), **QUICKLY, **IN_TOKENS)
    assert (status.state, status.max_spent_usd) == ("finished", 3 * TOKENS)
    assert [call.text for call in service.calls[:2]] == ["bug 0", "bug 0"]
    assert service.calls[1].at - service.calls[0].at >= 0.7


@pytest.mark.parametrize(
    ("code", "headers", "reason"),
    [
        (402, {}, "HTTP 402. Add credit"),
        (401, {}, "HTTP 401. Check TYPESAFE_API_KEY"),
        (404, {}, "HTTP 404. Check --model"),
        (307, {"Location": "/v1/systemone"}, "HTTP 307"),
        (429, {"Retry-After": "3600"}, "a wait of 60 minutes"),
    ],
)
def test_a_refusal_of_the_account_pauses_the_batch_with_all_still_queued(rubric, service, code, headers, reason):
    failing(service, "bug 0", lambda call: call.send(code, headers=headers))
    status = classify.run(rubric, numbered(5), **QUICKLY)
    assert (counts(status), status.max_spent_usd, len(service.calls)) == ({"pending": 5}, 0, 1)
    assert reason in classify.status().paused_because
    resumed = classify.resume()
    assert (resumed.state, resumed.paused_because) == ("finished", None)


def test_a_request_that_never_left_stays_queued(rubric, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("TYPESAFE_BASE_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        status = classify.run(rubric, numbered(3), **QUICKLY)
    assert (counts(status), status.max_spent_usd) == ({"pending": 3}, 0)
    assert "could not be reached" in status.paused_because


def test_an_outage_does_not_burn_the_whole_batch(rubric, service):
    service.behave = lambda call: call.send(500)
    status = classify.run(rubric, numbered(50), **QUICKLY)
    assert counts(status) == {"unknown": 5, "pending": 45}
    assert status.paused_because.startswith("5 calls failed in a row")


@pytest.mark.usefixtures("engine")
def test_a_text_is_paid_for_once_in_however_many_rows_and_an_empty_one_never(rubric, service):
    classify.run(rubric, ["same", "", "same ", "other", " "], **QUICKLY)
    assert states() == ["needs_review", "empty", "needs_review", "needs_review", "empty"]
    assert classify.run(rubric, ["other", "new"], **QUICKLY).state == "finished"
    assert service.seen == {"same": 1, "other": 1, "new": 1}


def test_concurrency_is_reached_and_never_passed(rubric, service):
    together, under_way = threading.Barrier(3, timeout=20), []

    def meet(call):
        if call.text != "bug 0":
            together.wait()
            under_way.append(classify.status().counts["in_flight"])
            together.wait()
        call.answer()

    service.behave = meet
    assert classify.run(rubric, numbered(13), concurrency=3, **QUICKLY).state == "finished"
    assert under_way == [3] * 12


def test_calls_are_spaced_by_the_rate(rubric, service):
    classify.run(rubric, numbered(8), backend="typesafe", requests_per_minute=300, concurrency=1)
    # A call can arrive late and so close to the next, but with one at a time never close to the one after that.
    assert all(later.at - earlier.at >= 0.2 for earlier, later in pairwise(service.calls[::2]))
    assert len(service.calls) == 8


@pytest.mark.parametrize("billed", [TOKENS, 5_000], ids=["as expected", "far more"])
@pytest.mark.usefixtures("engine")
def test_the_cap_is_never_passed_and_can_be_raised(rubric, service, billed):
    service.behave = lambda call: call.answer(tokens=billed)
    status = classify.run(rubric, numbered(60), price_usd=1e6, max_cost_usd=21 * billed - 1, concurrency=16, **QUICKLY)
    assert 15 <= len(service.calls) <= 20
    assert (status.state, status.cost_usd) == ("paused", len(service.calls) * billed)
    assert "--max-cost" in status.paused_because
    assert classify.run(rubric, numbered(60), **QUICKLY).cost_usd == status.cost_usd
    assert classify.resume(max_cost_usd=1e6).cost_usd == 60 * billed


def test_a_worker_obeys_a_cap_that_is_lowered_while_it_runs(rubric, service):
    def lower(call):
        if call.number == 2:
            stopped = classify.Listener()
            stopped.stop.set()
            classify.resume(max_cost_usd=0, listener=stopped)
        call.answer()

    service.behave = lower
    status = classify.run(rubric, numbered(10), concurrency=1, **QUICKLY)
    assert counts(status) == {"needs_review": 3, "pending": 7}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TYPESAFE_BASE_URL", "http://127.0.0.1:80a"),
        ("HTTP_PROXY", "odd://me:secret@127.0.0.1"),
        ("SSL_CERT_FILE", "gone"),
    ],
)
def test_a_faulty_network_setting_is_refused_before_anything_is_marked(rubric, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(UserError, match="Nothing was sent") as refusal:
        classify.run(rubric, ["one"], **QUICKLY)
    assert ("secret" in str(refusal.value), classify.batches()) == (False, [])


@pytest.mark.usefixtures("engine")
def test_a_preview_needs_no_key_sends_nothing_and_leaves_out_what_is_answered(rubric, service, monkeypatch):
    classify.run(rubric, numbered(10), **QUICKLY)
    monkeypatch.delenv("TYPESAFE_API_KEY")
    small, large = (classify.preview(rubric, numbered(count), **QUICKLY) for count in (20, 110))
    assert (small.to_ask, large.to_ask, len(service.calls), len(classify.batches())) == (10, 100, 10, 1)
    assert large.estimated_tokens == pytest.approx(10 * small.estimated_tokens, rel=0.01)
    assert large.estimated_cost_usd == pytest.approx(large.estimated_tokens * 0.042 / 1e6)
    assert "It will pause there" in str(classify.preview(rubric, ["new"], max_cost_usd=0, **QUICKLY))


@pytest.mark.parametrize(
    "limit", [{"concurrency": 0}, {"max_cost_usd": float("nan")}, {"max_cost_usd": -1}, {"max_cost": 5}]
)
def test_a_wrong_limit_is_refused_before_anything_is_sent(rubric, service, limit):
    with pytest.raises(UserError, match="A limit is wrong"):
        classify.run(rubric, ["one"], **QUICKLY, **limit)
    assert (service.calls, classify.batches()) == ([], [])


@pytest.mark.parametrize(
    ("categories", "message"),
    [
        ([classify.Category(name) for name in numbered(256)], "256 categories, and TypeSafe takes 255"),
        ([classify.Category(name, "word " * 20_000) for name in "ab"], "TypeSafe takes 32,000"),
    ],
)
def test_a_rubric_beyond_the_services_limits_is_refused(categories, message):
    with pytest.raises(UserError, match=message):
        classify.run(classify.Rubric(name="big", version="1", categories=tuple(categories)), ["one"], **QUICKLY)
