"""The traps of single vendors."""

import json
import sqlite3
from contextlib import closing

import pytest

from garrison.vendors.opencode.database import Database
from tests.support.worlds import T0, find, kinds, minutes, replayed, sensor
from tests.support.writers import SECRET, Claude, Codex, DeepSeek, Gemini, OpenCode, Vibe


def started(kind, home, repo):
    agent = kind(home, repo, start=T0)
    agent.prompt()
    return agent


@pytest.mark.parametrize("mark", [{"requestSessionId": "the-original"}, {"forkedFrom": {"sessionId": "the-original"}}])
def test_a_claude_fork_inherits_context_but_no_edits(home, repo, mark):
    fork = started(Claude, home, repo)
    fork.result(fork.call("edit", str(repo / "theirs.py"), 70_000, **mark))
    world = replayed(home)
    assert (find(world, fork).context_tokens, find(world, fork).edited_files, kinds(world)) == (70_000, (), [])


def test_claudes_own_commands_start_no_turn(home, repo):
    agent = started(Claude, home, repo)
    agent.finish()
    agent.user("<command-name>/model</command-name>")
    agent.user(SECRET, isMeta=True)
    agent.compact()
    assert find(replayed(home), agent).activity == "idle"


def test_a_claude_session_that_exited_contests_nothing(home, repo):
    first, second = started(Claude, home, repo), Codex(home, repo, start=minutes(2))
    first.edit(repo / "a.py")
    first.finish()
    first.write({"type": "cost-state", "startTime": T0.timestamp() * 1000, "totalDuration": 180_000})
    second.edit(repo / "a.py")
    assert "WorktreeContested" in kinds(replayed(home, minutes(2.5)))
    assert kinds(replayed(home, minutes(3.5))) == []


def test_claudes_long_window_shows_only_in_the_requested_model(home, repo):
    agent = started(Claude, home, repo)
    agent.model = "claude-sonnet-4-5"
    agent.finish()
    assert find(replayed(home), agent).context_window == 200_000
    agent.call("shell", requestedModel="claude-sonnet-4-5[1m]")
    assert find(replayed(home), agent).context_window == 1_000_000


def test_a_stopped_claude_subagent_is_ended_by_its_meta_file(home, repo):
    child = started(Claude, home, repo).subagent()
    child.call("shell")
    child.meta(finished=True)
    assert (find(replayed(home), child).activity, find(replayed(home), child).role) == ("idle", "Explore")


def test_a_codex_subagent_skips_the_copy_of_its_parents_history(home, repo):
    parent = started(Codex, home, repo)
    child = parent.subagent()
    child.path.unlink()
    child.line(
        "session_meta", 0, id=child.id, cwd=child.cwd, parent_thread_id=parent.id, subagent_history_start_ordinal=3
    )
    child.line("session_meta", 1, id=parent.id, cwd=parent.cwd)
    for ordinal, name in ((2, "parents.py"), (3, "own.py")):
        child.line("event_msg", ordinal, type="patch_apply_end", success=True, changes={str(repo / name): {}})
    assert find(replayed(home), child).edited_files == (str(repo / "own.py"),)


def test_an_old_codex_has_no_turn_markers_and_lists_edits_only_in_output(home, repo):
    agent = Codex(home, repo, start=T0)
    agent.line("event_msg", type="user_message", message=SECRET)
    arguments = json.dumps({"cmd": "cd src && apply_patch <<'P'\n*** Begin Patch\nP"})
    agent.line("response_item", type="function_call", name="exec_command", arguments=arguments, call_id="1")
    output = json.dumps({"output": "Success. Updated the following files:\nA new.py\nM ../old.py\n"})
    agent.line("response_item", type="function_call_output", call_id="1", output=output)
    assert find(replayed(home), agent).activity == "working"
    agent.line("response_item", type="message", role="assistant")
    session = find(replayed(home), agent)
    assert (session.activity, session.edited_files) == ("idle", (str(repo / "src/new.py"), str(repo / "old.py")))


def test_codexs_async_question_outlasts_its_turn_until_the_next_prompt(home, repo):
    agent = started(Codex, home, repo)
    agent.item(type="AgentMessage", delivery="async", questions=[{"title": SECRET}])
    agent.finish()
    assert kinds(replayed(home)) == ["AgentAwaitingInput"]
    agent.prompt()
    assert kinds(replayed(home)) == []


def test_a_call_that_gemini_cancels_twice_leaves_it_idle(home, repo):
    agent = started(Gemini, home, repo)
    call = agent.call("shell")
    agent.result(call, status="cancelled")
    agent.result(call, status="cancelled")
    assert find(replayed(home), agent).activity == "idle"


def test_geminis_old_single_document_is_read_until_a_log_replaces_it(home, repo):
    agent = started(Gemini, home, repo)
    agent.edit("relative.py")
    agent.finish(12_000)
    header, *lines = map(json.loads, agent.path.read_text().splitlines())
    document = header | {"messages": list({line["id"]: line for line in lines}.values())}
    agent.path.with_suffix(".json").write_text(json.dumps(document, indent=2))
    agent.finish(13_000)
    assert find(replayed(home), agent).context_tokens == 13_000

    agent.path.unlink()
    (agent.folder / ".project_root").unlink()
    (home / ".gemini/projects.json").write_text(json.dumps({"projects": {str(repo): "shop"}}))
    session = find(replayed(home), agent)
    assert (session.context_tokens, session.edited_files) == (12_000, (str(repo / "relative.py"),))


def test_vibes_approval_is_only_in_the_journal(home, repo):
    agent = started(Vibe, home, repo)
    agent.call("approval")
    assert find(replayed(home), agent).waiting_for == "approval"


def test_vibes_sessions_follow_its_save_dir_into_a_copy(home, repo):
    agent = started(Vibe, home, repo)
    (home / ".vibe/logs/session").rename(home / "kept")
    (home / ".vibe/config.toml").write_text('[session_logging]\nsave_dir = "/home/dev/kept"\n')
    assert find(replayed(home), agent).activity == "working"


def test_deepseeks_approval_and_a_torn_frame(home, repo):
    agent = started(DeepSeek, home, repo)
    with agent.path.open("ab") as log:
        log.write(b"\x28\xb5\x2f\xfd" + b"\xff" * 20)
    agent.event("approval/asked", id="1", reason=SECRET)
    world = replayed(home)
    assert (find(world, agent).waiting_for, sensor(world, "deepseek").bad_lines) == ("approval", 1)
    agent.event("approval/decided", id="1")
    assert find(replayed(home), agent).activity == "working"


def test_opencodes_approval_needs_both_the_log_and_an_unstarted_call(home, repo):
    agent = started(OpenCode, home, repo)
    agent.log(f"loop session.id={agent.id} step=0")
    call = agent.call("shell")
    agent.log("asking id=per_1 permission=bash", run="another")
    assert find(replayed(home), agent).activity == "working"
    agent.log(f"asking id=per_2 permission=bash patterns={SECRET}")
    assert find(replayed(home), agent).waiting_for == "approval"
    agent.update(call, status="running", metadata={"output": ""})
    assert find(replayed(home), agent).activity == "working"


@pytest.mark.parametrize("index", [[], ["opencode.db-shm"]])
def test_opencodes_rows_are_read_from_a_copied_write_ahead_log(home, repo, tmp_path, index):
    agent = started(OpenCode, home, repo)
    copy = tmp_path / "copy/.local/share/opencode"
    copy.mkdir(parents=True)
    with closing(sqlite3.connect(agent.path)) as holder:
        holder.execute("SELECT * FROM session").fetchall()
        agent.finish(44_000)
        for name in ("opencode.db", "opencode.db-wal", *index):
            (copy / name).write_bytes((agent.path.parent / name).read_bytes())
    before = {path.name: path.read_bytes() for path in copy.iterdir()}
    assert find(replayed(tmp_path / "copy"), agent).context_tokens == 44_000
    assert {path.name: path.read_bytes() for path in copy.iterdir()} == before


def test_opencodes_times_as_text_are_another_format_and_no_bug(home, repo):
    agent = started(OpenCode, home, repo)
    with closing(sqlite3.connect(agent.path)) as connection, connection:
        connection.execute("UPDATE session SET time_updated = '2026-01-01'")
    assert "do not have the columns that Garrison knows" in sensor(replayed(home), "opencode").problem


def test_opencodes_credential_table_cannot_be_read(home, repo):
    database = Database(started(OpenCode, home, repo).path, live=True)
    with pytest.raises(OSError, match="SQLITE_AUTH"), database.connect() as connection:
        connection.execute("SELECT token FROM credential")


@pytest.mark.parametrize("log", [b"", b"junk" * 2000, "header only", "uncommitted"])
@pytest.mark.parametrize("with_index", [False, True])
def test_replay_never_deletes_opencodes_write_ahead_log(home, repo, log, with_index):
    agent = started(OpenCode, home, repo)
    wal = agent.path.with_name("opencode.db-wal")
    with closing(sqlite3.connect(agent.path)) as holder:
        holder.execute("SELECT * FROM session").fetchall()
        agent.finish()
        real = wal.read_bytes()
    wal.write_bytes({"header only": real[:32], "uncommitted": real[: 32 + 24 + 4096]}.get(log, log))
    if with_index:
        agent.path.with_name("opencode.db-shm").write_bytes(b"\0" * 32_768)
    before = {path.name: path.read_bytes() for path in agent.path.parent.iterdir()}
    assert find(replayed(home), agent).activity == "idle"
    assert {path.name: path.read_bytes() for path in agent.path.parent.iterdir()} == before


@pytest.mark.parametrize("kind", [OpenCode, Vibe])
def test_a_fork_is_a_root_with_the_context_but_not_the_edits_of_its_older_records(home, repo, kind):
    fork = kind(home, repo, start=T0)
    fork.clock = minutes(-5)
    fork.prompt()
    fork.edit(repo / "theirs.py")
    if kind is Vibe:
        fork.kind, fork.session["parentSessionId"] = "fork", "the-original"
    fork.finish(70_000)
    session = find(replayed(home), fork)
    assert (session.parent_id, session.activity, session.context_tokens, session.edited_files) == (
        None,
        "idle",
        70_000,
        (),
    )


def test_opencode_is_idle_after_a_shell_escape_or_an_aborted_queue(home, repo):
    agent = started(OpenCode, home, repo)
    agent.save(agent.step(), None, finish=None)
    assert find(replayed(home), agent).activity == "idle"
    step = agent.step()
    agent.prompt()
    agent.save(step, None, error={"name": "MessageAbortedError"})
    assert find(replayed(home), agent).activity == "idle"


def test_gemini_is_idle_after_a_shell_escape_a_resume_or_esc_on_one_of_two_calls(home, repo):
    agent = started(Gemini, home, repo)
    agent.call("shell")
    agent.write({"$set": {"sessionId": agent.id}})
    agent.message("user", [{"text": f"I ran the following shell command:\n{SECRET}"}])
    assert find(replayed(home), agent).activity == "idle"
    message, call = agent.calls[agent.call("shell")]
    agent.write(message | {"toolCalls": [call | {"id": "other", "status": "success"}, call | {"status": "cancelled"}]})
    assert find(replayed(home), agent).activity == "idle"


@pytest.mark.parametrize("summary", [SECRET, f"<state_snapshot>{SECRET}"])
@pytest.mark.parametrize("activity", ["idle", "working"])
def test_geminis_compression_is_seen_with_or_without_its_tag_and_leaves_the_turn_as_it_was(
    home, repo, summary, activity
):
    agent = started(Gemini, home, repo)
    agent.finish(210_000) if activity == "idle" else agent.edit(repo / "a.py", tokens=210_000)
    agent.compact(summary)
    session = find(replayed(home), agent)
    assert (session.activity, session.context_tokens, session.compactions) == (activity, None, 1)


def test_claudes_paths_follow_cd_but_its_cwd_and_its_subagents_do_not(home, repo):
    agent = started(Claude, home, repo)
    agent.cwd = str(repo / "src")
    agent.edit("relative.py")
    child = agent.subagent()
    child.path = agent.path.with_suffix("") / "subagents" / child.path.name
    child.prompt()
    world = replayed(home)
    assert find(world, agent).edited_files == (str(repo / "src/relative.py"),)
    assert [session.cwd for session in world.sessions] == [str(repo), str(repo)]


def newer_deepseek(home, repo):
    type("Newer", (DeepSeek,), {"version": 5})(home, repo, start=T0)


def newer_vibe(home, repo):
    type("Newer", (Vibe,), {"store_format": "mistral.vibe.unified-session-store/v2"})(home, repo, start=T0)


def newer_codex(home, repo):
    agent = Codex(home, repo, start=T0)
    agent.path.unlink()
    agent.line("session_meta", id=agent.id, history_mode="columnar")


def newer_claude(home, repo):
    Claude(home, repo, start=T0).raw(b'{"type": "user", "timestamp": 1772355600}\n' * 6)


def newer_gemini(home, repo):
    Gemini(home, repo, start=T0).path.write_text('{"op": "insert"}\n' * 300)


def newer_opencode(home, repo):
    with closing(sqlite3.connect(OpenCode(home, repo, start=T0).path)) as connection:
        connection.execute("ALTER TABLE session RENAME COLUMN directory TO location")


def corrupt_opencode(home, repo):
    OpenCode(home, repo, start=T0).path.write_bytes(b"not a database" * 500)


@pytest.mark.parametrize(
    "write", [newer_claude, newer_deepseek, newer_vibe, newer_codex, newer_gemini, newer_opencode, corrupt_opencode]
)
def test_an_unreadable_format_degrades_its_sensor_and_no_other(home, repo, write):
    healthy = started(Claude, home, repo)
    write(home, repo)
    world = replayed(home)
    (degraded,) = [sensor for sensor in world.sensors if sensor.health == "degraded"]
    assert degraded.name == write.__name__.partition("_")[2]
    assert str(home) in degraded.problem
    assert "bug" not in degraded.problem
    assert [session.id for session in world.sessions] == [healthy.id]


@pytest.mark.parametrize("name", ["opencode.json", "opencode.jsonc"])
def test_opencodes_window_is_read_from_a_config_with_comments(home, repo, name):
    config = {"provider": {"local": {"models": {OpenCode.model: {"limit": {"context": 64_000}}}}}}
    (home / ".config/opencode").mkdir(parents=True)
    (home / ".config/opencode" / name).write_text(f"\ufeff// Mine.\r\n{json.dumps(config)[:-1]},}}", encoding="utf-8")
    agent = started(OpenCode, home, repo)
    agent.finish()
    assert find(replayed(home), agent).context_window == 64_000


def test_vibes_sessions_show_whatever_its_config_holds(home, repo):
    agent = started(Vibe, home, repo)
    (home / ".vibe/config.toml").write_text("a = " + "[" * 5000)
    assert find(replayed(home), agent).activity == "working"
