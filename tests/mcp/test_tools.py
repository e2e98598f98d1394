"""Each tool, through the SDK's client in this process."""

import json
import re
from datetime import UTC, datetime

import anyio
import jsonschema
import pytest
from mcp import Client

from garrison.base.log import log_file
from garrison.base.tokens import estimate_tokens
from garrison.handoff.api import Handoffs
from garrison.mcp.server import build
from garrison.mcp.tool import PAGE_CHARS
from tests.mcp.samples import BRIEF, REPORT, assignment_in
from tests.support.running import git, new_repository
from tests.support.writers import Claude
from tests.support.writers.base import SECRET


class Agent:
    def __init__(self, folder):
        self.server = build(folder)

    def tools(self):
        return self._connected(lambda client: client.list_tools()).tools

    def call(self, tool, **arguments):
        return self._text(tool, arguments, error=False)

    def refused(self, tool, **arguments):
        return self._text(tool, arguments, error=True)

    def pages(self, tool, **arguments):
        offset = 0
        while more := re.search(r"\n\[.* offset=(\d+)]\Z", text := self.call(tool, **arguments, offset=offset)):
            yield text[: more.start()]
            offset = int(more[1])
        yield text

    def _text(self, tool, arguments, error):
        result = self._connected(lambda client: client.call_tool(tool, arguments))
        assert result.is_error == error, result
        return result.content[0].text

    def _connected(self, request):
        async def run():
            async with Client(self.server) as client:
                return await request(client)

        return anyio.run(run)


@pytest.fixture
def agent(shop):
    return Agent(shop)


def test_the_tool_list_is_small_and_its_schemas_are_plain(agent):
    tools = {tool.name: tool for tool in agent.tools()}
    listed = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools.values()], separators=",:")
    assert estimate_tokens(listed) < 2_300
    assert not re.search(r'\$ref|"null"', listed)
    assert max(len(tool.description) for tool in tools.values()) < 200
    assert {name for name, tool in tools.items() if tool.annotations.read_only_hint} == {
        "ticket_show",
        "handoff_marker",
        "wave_status",
        "artifact_show",
        "fleet_status",
        "lease_status",
    }
    jsonschema.validate({"brief": BRIEF}, tools["handoff_brief"].input_schema)
    jsonschema.validate({"assignment": "a", "report": REPORT}, tools["handoff_submit"].input_schema)
    with pytest.raises(jsonschema.ValidationError, match="'done' is not one of"):
        jsonschema.validate(
            {"assignment": "a", "report": REPORT | {"status": "done"}}, tools["handoff_submit"].input_schema
        )


def test_a_ticket_from_reservation_to_close(agent, shop):
    assert (
        agent.call("ticket_change", action="reserve", text="Fix it")
        == f"Ticket 001 is reserved: {shop}/issues/001-fix-it.md"
    )
    assert agent.call("ticket_show", ready=True) == "No such tickets."
    agent.call("ticket_change", action="open", number=1)
    assert "Fix it" in agent.call("ticket_show", ready=True)
    assert agent.call("ticket_change", action="start", number="1", text="ana") == "Ticket 001 is In Progress."
    lost = agent.call("ticket_change", action="start", number=1, text="bo")
    assert lost.startswith("REFUSED: Ticket 001 was claimed by ana")
    assert agent.call("ticket_change", action="block", number=1, text="no data") == "Ticket 001 is Blocked (no data)."
    agent.call("ticket_change", action="close", number=1, text=None)
    assert "Closed" in agent.call("ticket_show", done=True)
    assert (shop / "issues/001-fix-it.md").read_text().strip() in agent.call("ticket_show", number=1)


def test_a_stale_report_is_a_result_and_can_be_corrected(agent, shop):
    first = assignment_in(agent.call("handoff_brief", brief=BRIEF))
    agent.call("handoff_submit", assignment=first, report=REPORT | {"chain_notes": None})
    (shop / "cache.py").write_text("rewritten\n")
    assert agent.call("handoff_accept", assignment=first).startswith("STALE")

    second = assignment_in(agent.call("handoff_assignment", action="correct", assignment=first, text="Read it anew."))
    assert "Correction: Read it anew." in agent.call("handoff_assignment", action="show", assignment=second)
    agent.call("handoff_assignment", action="cancel", assignment=second)
    assert [Handoffs(shop).assignment(each).state for each in (first, second)] == ["superseded", "cancelled"]


def test_an_invented_marker_is_a_result_that_says_invalid(agent):
    assignment = assignment_in(agent.call("handoff_brief", brief=BRIEF))
    message = 'ROLE_DONE {"phase":"scout","artifact_id":"art-000000000000","status":"complete"}'
    assert re.match("INVALID: .*invented", agent.call("handoff_marker", assignment=assignment, message=message))


def test_the_parent_is_told_of_a_pasted_log(agent):
    text = agent.call("handoff_brief", brief=BRIEF | {"inputs": ["12:00:01 ERROR no key\n" * 6]})
    assert "raw log" in text.splitlines()[-1]


def test_a_brief_may_name_a_worktree_of_this_repository_only(agent, shop, home):
    git(shop, "worktree", "add", home / "linked")
    brief = BRIEF | {"scope": ["."]}
    assignment = assignment_in(agent.call("handoff_brief", brief=brief, worktree="../linked"))
    assert Handoffs(shop).assignment(assignment).worktree == str(home / "linked")
    for elsewhere in (str(new_repository(home / "other")), "..", "missing", "a\0b"):
        assert "is not a worktree of this repository" in agent.refused("handoff_brief", brief=brief, worktree=elsewhere)


def test_a_wave_merges_only_when_all_are_in(agent):
    agent.call("wave_open", wave="search", text="Find the cache bug.")
    assignment = assignment_in(agent.call("handoff_brief", brief=BRIEF, wave="search"))
    assert f"No report yet from {assignment}" in agent.call("wave_merge", wave="search")
    assert agent.call("wave_status").startswith("Wave search: waiting\nGoal: Find the cache bug.")
    agent.call("handoff_submit", assignment=assignment, report=REPORT)
    assert agent.call("wave_merge", wave="search").startswith("Wave search is merged")
    assert agent.call("wave_status") == "No wave is open."


def test_only_a_new_constraint_reopens_a_stopped_wave(agent, shop):
    for _ in range(3):
        assignment = assignment_in(agent.call("handoff_brief", brief=BRIEF, wave="w"))
        agent.call(
            "handoff_submit", assignment=assignment, report={"status": "failed", "summary": "The cache test fails."}
        )
    assert "stopped by logic_lock" in agent.refused("handoff_brief", brief=BRIEF, wave="w")

    assert "unknown field `person`" in agent.refused("wave_open", action="reopen", wave="w", person="Ana")
    assert "needs `text`" in agent.refused("wave_open", action="reopen", wave="w")
    assert "stays stopped" in agent.refused("wave_open", action="reopen", wave="w", text=BRIEF["task"])
    assert "stopped" in agent.refused("wave_open", wave="next", supersedes="w")
    assert Handoffs(shop).wave_status("w")[0].state == "stopped"

    agent.call("wave_open", action="reopen", wave="w", text="Treat the deployed config as the truth.")
    assert "Treat the deployed config" in agent.call("handoff_brief", brief=BRIEF, wave="w")


@pytest.mark.parametrize(
    "text", ["línea\n" * 3_000, "x" * 15_000, "y" * PAGE_CHARS], ids=["lines", "one line", "one page"]
)
def test_an_artifact_travels_as_an_id_and_is_read_in_pages(agent, text):
    view = agent.call("artifact_put", title="Log", text=text, summary="A long log.")
    assert len(view) < 200
    id = view.split()[0]
    assert agent.call("artifact_show", id=id) == agent.call("artifact_show") == view
    pages = list(agent.pages("artifact_show", id=id, full=True))
    assert ("".join(pages), max(map(len, pages)) <= PAGE_CHARS) == (text, True)
    assert "Start again" in agent.refused("artifact_show", id=id, full=True, offset=len(text))


def test_a_long_list_is_paged_by_whole_lines(agent, shop):
    (shop / "issues").mkdir()
    for number in range(1, 301):
        (shop / f"issues/{number:03}-a.md").write_text(f"# {number:03} — A title of some length\n\n**Status**: Open\n")
    pages = list(agent.pages("ticket_show"))
    assert len(pages) > 1
    assert [line[:3] for page in pages for line in page.splitlines()] == [f"{n:03}" for n in range(1, 301)]


def test_the_fleet_shows_sessions_and_leases_and_no_private_text(agent, shop, home):
    assert agent.call("lease_status") == f"No session holds a lease in {shop}."
    session = Claude(home, shop, start=datetime.now(UTC))
    session.prompt()
    session.result(session.call("edit", str(shop / "cache.py")))
    sessions, leases = agent.call("fleet_status"), agent.call("lease_status")
    assert f"(claude {session.id}) working in {shop}, context 20,000 (nimble)" in sessions
    assert re.fullmatch(rf".* \({session.id}\) holds {shop} until \S+\n  cache.py", leases)
    assert SECRET not in sessions + leases

    assert agent.call("lease_status", path="cache.py") == leases
    assert agent.call("lease_status", path="cache").startswith("No session")
    elsewhere = Agent(new_repository(home / "other"))
    assert elsewhere.call("lease_status").startswith("No session")
    assert elsewhere.call("lease_status", path="/") == leases


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("gate_run", {}, "There is no tool gate_run. There are ticket_show"),
        ("handoff_accept", {}, "missing required field `assignment`"),
        ("handoff_accept", {"assignment": "asg-1\0'"}, "`garrison wave status --all` shows"),
        ("handoff_brief", {"brief": BRIEF | {"scope": "cache.py"}}, "Expected `array`, got `str` - at `$.brief.scope`"),
        ("handoff_brief", {"brief": BRIEF | {"scope": ["../x"]}}, "../x"),
        ("handoff_brief", {"brief": BRIEF | {"inputs": ["word " * 3_000]}}, "over the limit of 2,000"),
        ("ticket_change", {"action": "start"}, "`start` needs `number`"),
        ("ticket_show", {"number": 10**30}, "Expected `int` <="),
        ("ticket_show", {"offset": -1}, "Expected `int` >= 0"),
        ("wave_status", {"x" * 100_000: 1}, "unknown field"),
        ("lease_status", {"path": "a\0b"}, "holds a NUL"),
        ("artifact_show", {"full": True}, "`full` needs `id`"),
    ],
)
def test_bad_input_is_a_short_tool_error(agent, tool, arguments, said):
    text = agent.refused(tool, **arguments)
    assert said in text
    assert len(text) < 2_000


def test_a_bug_is_logged_without_its_message(agent, monkeypatch):
    def fail(*_):
        raise KeyError(SECRET)

    monkeypatch.setattr(Handoffs, "wave_status", fail)
    text = agent.refused("wave_status")
    assert "bug in Garrison (KeyError)" in text
    assert "mcp wave_status: KeyError" in log_file().read_text()
    assert SECRET not in text + log_file().read_text()
