"""One contract, which each vendor's reader meets on its own kind of files."""

import os

import msgspec
import pytest

from tests.support.worlds import T0, find, kinds, minutes, replayed, sensor
from tests.support.writers import SECRET, WRITERS, Claude, Codex, OpenCode


@pytest.fixture(params=WRITERS)
def agent(request, home, repo):
    writer = request.param(home, repo, start=T0)
    writer.prompt()
    return writer


def test_a_whole_turn(agent, home, repo):
    agent.read(repo / "read.py")
    agent.edit(repo / "façade 界.py")
    agent.edit(repo / "refused.py", ok=False)
    agent.finish(31_000)
    world = replayed(home)
    (session,) = world.sessions
    assert (session.vendor, session.id, session.model) == (agent.vendor, agent.id, agent.model)
    assert (session.cwd, session.worktree, session.parent_id) == (str(repo), str(repo), None)
    assert (session.activity, session.tool, session.context_tokens) == ("idle", None, 31_000)
    assert session.edited_files == (str(repo / "façade 界.py"),)
    assert kinds(world) == ["TurnFinished"]
    assert sensor(world, agent.vendor).bad_lines == 0
    assert SECRET.encode() not in msgspec.json.encode(world)


@pytest.mark.parametrize(
    ("kind", "argument", "tool"),
    [("shell", "sleep 9000", "shell"), ("shell", "cd api && pytest -q", "test"), ("edit", "/shop/a.py", "edit")],
)
def test_a_long_call_is_work_and_not_waiting(agent, home, kind, argument, tool):
    agent.call(kind, argument)
    session = find(replayed(home, minutes(29)), agent)
    assert (session.activity, session.tool, session.edited_files) == ("working", tool, ())


def test_a_question_waits_until_it_is_answered(agent, home):
    question = agent.call("ask")
    assert [(alert.kind, alert.reason) for alert in replayed(home).alerts] == [("AgentAwaitingInput", "question")]
    agent.result(question)
    assert find(replayed(home), agent).activity == "working"


def test_context_is_unknown_until_measured_and_kept_when_usage_is_missing(agent, home):
    seen = []
    for tokens in (None, 42_000, None):
        agent.finish(tokens)
        seen.append(find(replayed(home), agent).context_tokens)
        agent.prompt()
    assert seen == [None, 42_000, 42_000]


def test_compaction_voids_the_old_number_and_keeps_the_edits(agent, home, repo):
    agent.edit(repo / "a.py", tokens=210_000)
    agent.compact()
    session = find(replayed(home), agent)
    assert (session.context_tokens, session.context_stage, session.compactions) == (None, "unknown", 1)
    agent.finish(9000)
    session = find(replayed(home), agent)
    assert (session.context_tokens, session.compactions, session.edited_files) == (9000, 1, (str(repo / "a.py"),))


def test_a_subagent_has_its_own_edits_and_keeps_its_parent_working(agent, home, repo):
    child = agent.subagent()
    child.prompt()
    child.edit(repo / "part.py", tokens=4000)
    agent.finish(30_000)
    world = replayed(home)
    assert [(s.id, s.parent_id, s.activity, s.context_tokens, s.edited_files) for s in world.sessions] == [
        (agent.id, None, "working", 30_000, ()),
        (child.id, agent.id, "working", 4000, (str(repo / "part.py"),)),
    ]
    child.finish()
    assert [session.activity for session in replayed(home).sessions] == ["idle", "idle"]


def test_an_interrupted_turn_is_idle_and_no_news(agent, home):
    agent.call("shell")
    agent.interrupt()
    world = replayed(home)
    assert (find(world, agent).activity, kinds(world)) == ("idle", [])


@pytest.mark.parametrize(("status", "reason"), [(429, "usage_limit"), (401, "sign_in_expired"), (500, "api_error")])
def test_a_failure_is_named_but_not_quoted(agent, home, status, reason):
    agent.fail(status)
    world = replayed(home)
    assert [(alert.kind, alert.reason) for alert in world.alerts] == [("AgentFailed", reason)]
    assert SECRET.encode() not in msgspec.json.encode(world)


def test_committing_gives_closeout_grace(agent, home):
    agent.result(agent.call("shell", f"git add -A && git commit -m '{SECRET}'", tokens=260_000))
    assert [find(replayed(home, minutes(at)), agent).context_stage for at in (1, 6)] == ["closeout", "rot"]


def test_a_handoff_passes_to_another_vendor(agent, home, repo):
    agent.edit(repo / "a.py", tokens=150_000)
    agent.edit(repo / "HANDOFF.md", tokens=151_000)
    successor = (Codex if agent.vendor == "claude" else Claude)(home, repo, start=minutes(2))
    successor.prompt()
    successor.read(repo / "HANDOFF.md")
    world = replayed(home, minutes(3))
    assert (world.handoff_streak, find(world, successor).handoff_from) == (1, agent.id)


def test_a_handoff_is_picked_up_from_another_vendor(agent, home, repo):
    writer = Claude(home, repo, start=minutes(-5))
    writer.edit(repo / "HANDOFF.md")
    agent.read(repo / "HANDOFF.md")
    assert find(replayed(home), agent).handoff_from == writer.id


def test_replay_shows_the_thirty_minutes_up_to_its_time(agent, home, repo):
    agent.edit(repo / "early.py")
    agent.wait(minutes=10)
    agent.edit(repo / "late.py")
    assert replayed(home, minutes(-1)).sessions == ()
    assert find(replayed(home, minutes(5)), agent).edited_files == (str(repo / "early.py"),)
    assert len(find(replayed(home, minutes(40)), agent).edited_files) == 2
    assert replayed(home, minutes(41)).sessions == ()


def test_replay_writes_nothing_and_ignores_modification_times(agent, home):
    agent.finish()
    for path in home.parent.rglob("*"):
        os.utime(path, (86_400, 86_400))
    before = set(home.parent.rglob("*"))
    assert len(replayed(home).sessions) == 1
    assert {path for path in home.parent.rglob("*") if path.stat().st_mtime == 86_400} == before
    assert set(home.parent.rglob("*")) == before


DAMAGE = {
    "invalid UTF-8": b'{"type": "note", "text": "\xff\xfe"}',
    "a lone surrogate": b'{"type": "note", "text": "\\ud83d"}',
    "null": b"null",
    "an array": b"[1, 2]",
    "NUL bytes": b"\0" * 5000,
    "a torn line": b'{"type": "assistant", "message": {"con',
    "deep nesting": b'{"x":' + b"[" * 100_000,
}


@pytest.mark.parametrize("line", [*DAMAGE, "50 MB"])
def test_a_bad_line_costs_only_itself_and_is_counted(agent, home, repo, line):
    agent.edit(repo / "before.py")
    agent.raw(DAMAGE.get(line, b'{"text": "' + b"x" * 50_000_000 + b'"}') + b"\n")
    agent.edit(repo / "after.py", tokens=33_000)
    world = replayed(home)
    session = find(world, agent)
    assert (session.edited_files, session.context_tokens) == ((str(repo / "before.py"), str(repo / "after.py")), 33_000)
    assert (sensor(world, agent.vendor).health, sensor(world, agent.vendor).bad_lines) == ("ok", 1)


def test_records_of_an_unknown_kind_are_no_damage(agent, home):
    if not isinstance(agent, OpenCode):
        agent.write({"type": "from-the-future", "timestamp": agent.iso(), "payload": {"info": 1}, "message": 7})
    agent.finish()
    assert sensor(replayed(home), agent.vendor).bad_lines == 0
