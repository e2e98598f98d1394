import pytest

from garrison.handoff.api import Handoffs
from tests.handoff.shop import refusal, reported
from tests.support.running import new_repository

pytestmark = pytest.mark.usefixtures("engine")

TEXT = "".join(f"第{number}行 🙂\r\n" for number in range(1_000))


def test_the_summary_view_is_short_and_the_pages_make_the_whole(handoffs):
    stored = handoffs.put_artifact(TEXT, title="t" * 200)
    assert handoffs.artifact(stored.id) == stored
    assert (len(stored.title), len(stored.summary), stored.lines, stored.chars) == (100, 300, 1_000, len(TEXT))
    pages = [handoffs.read_artifact(stored.id)]
    while pages[-1].next_offset:
        pages.append(handoffs.read_artifact(stored.id, offset=pages[-1].next_offset))
    assert (len(pages), "".join(page.text for page in pages)) == (3, TEXT)
    assert "has no page" in refusal(handoffs.read_artifact, stored.id, offset=len(TEXT) + 1)
    assert "has no page" in refusal(handoffs.read_artifact, stored.id, limit=0)


def test_listing_is_newest_first_and_export_oldest_first(handoffs):
    notes = handoffs.put_artifact("one", title="Notes", summary="The first.")
    id = reported(handoffs)
    log = handoffs.put_artifact("two", title="Log", assignment=id)
    assert [each.kind for each in handoffs.artifacts(assignment=id)] == ["text", "report"]
    assert (handoffs.artifacts(limit=1), handoffs.artifacts(offset=2)) == ([log], [notes])
    assert "cannot be negative" in refusal(handoffs.artifacts, offset=-1)
    first, second, third = handoffs.export_artifacts()
    assert (first["summary"], first["text"], second["kind"], third["text"]) == ("The first.", "one", "report", "two")


@pytest.mark.parametrize(
    ("text", "options", "named"),
    [
        (" \n", {}, "Log is empty"),
        ("a\0b", {}, "Log is binary"),
        ("é" * 5_000_001, {}, "Log is over the limit of 10,000,000 bytes"),
        ("x", {"assignment": "asg-0"}, "has no assignment 'asg-0'"),
    ],
    ids=["empty", "binary", "large", "unowned"],
)
def test_a_bad_artifact_is_refused_by_name(handoffs, text, options, named):
    assert named in refusal(handoffs.put_artifact, text, title="Log", **options)
    assert handoffs.artifacts() == []


def test_an_artifact_belongs_to_its_repository(handoffs, home):
    id = handoffs.put_artifact("private", title="Notes").id
    assert "has no artifact" in refusal(Handoffs(new_repository(home / "other")).read_artifact, id)
