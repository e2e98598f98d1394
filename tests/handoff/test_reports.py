import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from garrison.handoff.api import State, Status, parse_report
from tests.handoff.shop import brief, finding, refusal, report


@pytest.fixture
def id(handoffs):
    return handoffs.brief(brief()).id


def whole(handoffs, artifact):
    return json.loads(handoffs.read_artifact(artifact, limit=10**6).text)


def test_only_status_and_summary_are_required(handoffs, id):
    stored = handoffs.submit(id, parse_report('{"status": "complete", "summary": "Nothing.", "findings": null}'))
    assert stored.marker == f'ROLE_DONE {{"phase":"scout","artifact_id":"{stored.id}","status":"complete"}}'
    assert handoffs.accept(id).status is Status.COMPLETE


def test_a_report_at_the_limits_is_not_cut(handoffs, id):
    stored = handoffs.submit(id, report(summary="s" * 2_000, chain_notes=["n" * 300] * 20))
    assert (stored.overflow, stored.report.summary, stored.report.chain_notes) == (None, "s" * 2_000, ("n" * 300,) * 20)


@pytest.mark.usefixtures("engine")
def test_what_is_over_the_limits_travels_as_an_id(handoffs, id):
    given = report(summary="s" * 2_500 + "END", chain_notes=["n" * 301, *map(str, range(22))])
    stored = handoffs.submit(id, given)
    assert stored.overflow == "503 characters of the summary, 3 notes, the end of 1 note"
    kept = whole(handoffs, stored.id)
    assert (kept["summary"], kept["chain_notes"]) == (given["summary"], given["chain_notes"])
    digest = handoffs.accept(id)
    assert (digest.status, len(digest.summary), len(digest.notes), len(digest.notes[0])) == ("COMPLETE", 2_000, 20, 300)
    assert [(each.what, stored.id in each.why) for each in digest.discarded] == [(stored.overflow, True)]


def test_the_limits_are_settings(handoffs, id, config):
    config.write_text("[handoff]\nmax_summary_chars = 20\nmax_notes = 1\nmax_note_chars = 25\n")
    cut = handoffs.submit(id, report(chain_notes=["n" * 30, "x"])).report
    assert (len(cut.summary), cut.chain_notes) == (20, ("n" * 24 + "…",))


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"status": "done"}, "Invalid enum value 'done' at `status`"),
        ({"summary": " "}, "summary is empty"),
        ({"finding": []}, "Did you mean `findings`?"),
        ({"findings": [{"observation": "x"}]}, "missing required field `location`"),
        ({"findings": [finding(quote=" ")]}, "Finding 1 lacks its observation or its quote"),
        ({"findings": [finding(quote="q" * 2_001)]}, "length <= 2000 at `findings[0].location.quote`"),
        ({"findings": [finding(line=0)]}, "at `findings[0].location.line`"),
        ({"findings": [finding()] * 201}, "length <= 200 at `findings`"),
        ({"findings": [finding("../secret")]}, "The cited file ../secret leaves the repository"),
        ({"findings": [finding("out")]}, "The cited file out leaves the repository through a symlink"),
        ({"summary": "é" * 500_001}, "over the limit of 1,000,000 bytes"),
    ],
)
def test_a_bad_report_is_refused_by_name_and_the_assignment_stays_open(handoffs, id, shop, home, fields, named):
    (shop / "out").symlink_to(home / "secret")
    assert named in refusal(handoffs.submit, id, report(**fields))
    assert (handoffs.assignment(id).state, handoffs.artifacts()) == (State.OPEN, [])


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('{"status": "complete", "summ', "not valid JSON"),
        ('{"claims": {"a": "yes", "a": "no"}}', "the key 'a' comes twice"),
        ('{"claims": {"a": NaN}}', "NaN is no JSON value"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "Expected `object`"),
    ],
    ids=["cut", "repeat", "nan", "deep", "list"],
)
def test_broken_json_is_named(text, named):
    assert named in refusal(parse_report, text)


def test_a_line_may_be_given_as_text_and_an_answer_stays_as_it_was_given(handoffs, id):
    stored = handoffs.submit(id, report(findings=[finding(line="2")], claims={"a": "2", "b": "null", "c": 2})).report
    assert (stored.findings[0].location.line, stored.claims) == (2, {"a": "2", "b": "null", "c": 2})


@pytest.mark.usefixtures("engine")
def test_half_an_emoji_and_a_nul_lose_no_report(handoffs, id):
    stored = handoffs.submit(id, parse_report(r'{"status": "failed", "summary": "a\u0000\ud83d"}'))
    assert whole(handoffs, stored.id)["summary"] == "a\0?"


@pytest.mark.usefixtures("engine")
def test_an_unknown_assignment_is_refused(handoffs):
    assert "has no assignment \"x' OR '1'='1\"" in refusal(handoffs.submit, "x' OR '1'='1", report())


@pytest.mark.usefixtures("engine")
def test_the_same_report_again_gets_the_same_marker(handoffs, id):
    assert handoffs.submit(id, report()) == handoffs.submit(id, report())
    assert len(handoffs.artifacts()) == 1


@pytest.mark.usefixtures("engine")
def test_a_second_report_changes_nothing_and_is_kept_as_history(handoffs, id):
    first = handoffs.submit(id, report())
    assert "immutable" in refusal(handoffs.submit, id, report(summary="On second thoughts."))
    _, second = handoffs.reports(id)
    digest = handoffs.accept(id)
    assert (digest.report, digest.summary) == (first.id, first.report.summary)
    assert second.id in digest.discarded[0].what
    assert whole(handoffs, second.id)["summary"] == "On second thoughts."
    assert [handoffs.check_marker(id, each.marker).valid for each in (first, second)] == [True, False]


@pytest.mark.parametrize(("withdraw", "status"), [("cancel", Status.CANCELLED), ("correct", Status.SUPERSEDED)])
@pytest.mark.usefixtures("engine")
def test_a_late_report_is_kept_as_history(handoffs, id, withdraw, status):
    getattr(handoffs, withdraw)(id)
    stored = handoffs.submit(id, report())
    assert f"was {status.lower()}" in stored.late
    assert handoffs.check_marker(id, stored.marker).valid
    digest = handoffs.accept(id)
    assert (digest.status, digest.summary, digest.findings) == (status, None, ())
    assert stored.id in digest.discarded[0].what
    assert handoffs.reports(id) == [stored]


@pytest.mark.usefixtures("engine")
def test_threads_can_share_one_object(handoffs):
    def work(number):
        id = handoffs.brief(brief(agent=f"scout-{number}")).id
        return handoffs.submit(id, report(summary=f"Result {number}")).report.summary, handoffs.accept(id).summary

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(8))) == [(f"Result {number}",) * 2 for number in range(8)]
