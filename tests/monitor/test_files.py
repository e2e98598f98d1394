"""Transcripts that grow, shrink, move and vanish under a running monitor."""

import json
import os
import shutil
import tracemalloc
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.worlds import find, sensor
from tests.support.writers import WRITERS, Claude, Codex, DeepSeek, Gemini, OpenCode, Vibe


@pytest.fixture
def agent(home, repo):
    agent = Claude(home, repo)
    agent.prompt()
    return agent


@pytest.mark.parametrize("kind", WRITERS)
def test_a_home_that_appears_later_is_followed_step_by_step(watch, home, repo, kind):
    look = watch()
    assert {sensor.health for sensor in look().sensors} == {"absent"}
    agent = kind(home, repo)
    for turn in range(1, 4):
        agent.prompt()
        agent.edit(repo / f"{turn}.py", tokens=turn * 1000)
        if turn != 2:
            session = find(look(), agent)
            assert (len(session.edited_files), session.context_tokens) == (turn, turn * 1000)
        agent.finish(turn * 1000 + 1)
    assert [reading.tokens for reading in find(look(), agent).context_history] == sorted(
        {reading.tokens for reading in find(look(), agent).context_history}
    )
    assert find(look(), agent).context_tokens == 3001


def test_a_half_written_line_is_read_once_it_is_whole(watch, agent):
    look, size = watch(), agent.path.stat().st_size
    agent.finish(77_000)
    whole = agent.path.read_bytes()
    os.truncate(agent.path, size + 40)
    assert find(look(), agent).context_tokens is None
    agent.raw(whole[size + 40 : -1])
    assert find(look(), agent).context_tokens == 77_000
    agent.raw(b"\n")
    assert (len(find(look(), agent).context_history), sensor(look(), "claude").bad_lines) == (1, 0)


@pytest.mark.parametrize(
    ("start", "text"), [(b"", b"\xff"), (b"", b"\\udc00"), (b"\0\0\0", b""), (b"\xef\xbb\xbf", b"")]
)
def test_a_damaged_record_is_mended_where_it_can_be(watch, agent, start, text):
    message = {"id": "m", "content": "TEXT", "usage": {"input_tokens": 5000}}
    line = json.dumps({"type": "assistant", "timestamp": agent.iso(), "message": message}).encode()
    agent.raw(start + line.replace(b"TEXT", text) + b"\r\n")
    world = watch()()
    assert (find(world, agent).context_tokens, sensor(world, "claude").bad_lines) == (5000, 1)


@pytest.mark.parametrize("how", ["truncated", "replaced", "rewritten longer"])
def test_a_transcript_that_starts_over_is_read_anew_and_no_edit_is_undone(watch, agent, repo, how):
    agent.edit(repo / "a.py", tokens=200_000)
    look = watch()
    name = find(look(), agent).name
    if how == "replaced":
        agent.path.rename(agent.path.with_suffix(".old"))
    agent.path.write_bytes(b"")
    agent.finish(1000)
    for _ in range(50 if how == "rewritten longer" else 0):
        agent.write({"type": "bookkeeping", "padding": "x" * 100})
    session = find(look(), agent)
    assert (session.name, session.context_tokens, session.activity) == (name, 1000, "idle")
    assert session.edited_files == (str(repo / "a.py"),)


@pytest.mark.parametrize("kind", WRITERS)
def test_a_deleted_session_leaves_without_trouble(watch, home, repo, kind):
    agent, look = kind(home, repo), watch()
    agent.prompt()
    assert len(look().sessions) == 1
    shutil.rmtree(agent.folder if kind is Vibe else agent.path.parent)
    world = look()
    assert (world.sessions, sensor(world, kind.vendor).problem) == ((), None)


def test_a_quiet_session_ages_out_and_returns_when_it_is_resumed(watch, agent):
    agent.path.unlink()
    agent.clock = datetime.now(UTC) - timedelta(days=3)
    agent.finish()
    os.utime(agent.path, (agent.clock.timestamp(),) * 2)
    look = watch()
    assert look().sessions == ()
    agent.clock = None
    agent.prompt()
    assert find(look(), agent).activity == "working"
    assert look(minutes=31).sessions == ()


def test_a_record_from_the_future_holds_no_lease_for_ever(watch, agent, repo):
    agent.clock = datetime(9999, 12, 31, 23, 55, tzinfo=UTC)
    agent.edit(repo / "a.py")
    look = watch()
    assert (len(look().leases), len(look(minutes=11).leases)) == (1, 0)


def test_a_two_gigabyte_transcript_is_read_in_bounded_memory(watch, agent, repo):
    agent.edit(repo / "early.py", tokens=240_000)
    os.truncate(agent.path, 2 << 30)
    agent.raw(b"\n" + (json.dumps({"type": "bookkeeping", "padding": "x" * 5000}) + "\n").encode() * 2000)
    agent.call("shell", tokens=None)
    look = watch()
    tracemalloc.start()
    session = find(look(), agent)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (session.cwd, session.activity, session.history_complete) == (str(repo), "working", False)
    # The number in the head is no longer the last one.
    assert session.context_tokens is None
    assert peak < 16 << 20


def test_a_huge_last_line_does_not_hide_what_came_before_it(watch, agent):
    agent.raw((json.dumps({"type": "bookkeeping", "padding": "x" * 5000}) + "\n").encode() * 4000)
    agent.finish(88_000)
    agent.write({"type": "bookkeeping", "padding": "x" * 50_000_000})
    world = watch()()
    assert (find(world, agent).context_tokens, sensor(world, "claude").bad_lines) == (88_000, 1)


@pytest.mark.parametrize(
    ("kind", "variable", "folder", "value"),
    [
        (Claude, "CLAUDE_CONFIG_DIR", ".claude", ".claude"),
        (Codex, "CODEX_HOME", ".codex", ".codex"),
        (Gemini, "GEMINI_CLI_HOME", ".gemini", ""),
        (Vibe, "VIBE_HOME", ".vibe", ".vibe"),
        (DeepSeek, "DSH_HOME", ".dsh", ".dsh"),
        (OpenCode, "XDG_DATA_HOME", ".local/share/opencode", ".local/share"),
        (OpenCode, "OPENCODE_DB", ".local/share/opencode", ".local/share/opencode/opencode.db"),
    ],
)
def test_home_variables_and_extra_homes(watch, home, repo, config, monkeypatch, kind, variable, folder, value):
    moved, extra = kind(home / "déplacé", repo), kind(home / "extra", repo)
    moved.prompt()
    extra.prompt()
    assert watch()().sessions == ()
    monkeypatch.setenv(variable, str(home / "déplacé" / value))
    (home / "link").symlink_to(home / "extra" / folder)
    config.write_text(f'{config.read_text()}homes.{kind.vendor} = ["~/link", "{home / "extra" / folder}"]\n')
    world = watch()()
    assert {session.id for session in world.sessions} == {moved.id, extra.id}
    assert [sensor.name for sensor in world.sensors].count(kind.vendor) == 2


def test_a_failing_sensor_ages_into_fog_while_the_others_go_on(watch, home, repo, agent):
    broken, look = OpenCode(home, repo), watch()
    look()
    intact = broken.path.read_bytes()
    broken.path.write_bytes(b"garbage" * 1000)
    world = look(seconds=20)
    assert (sensor(world, "opencode").health, world.weather) == ("degraded", "fog")
    assert (find(world, broken).activity, find(world, agent).activity) == ("unknown", "working")
    broken.path.write_bytes(intact)
    assert (sensor(look(seconds=21), "opencode").health, look(seconds=21).weather) == ("ok", "clear")


def test_vibes_model_is_read_when_it_is_written_after_the_snapshot(home, repo, watch):
    agent, look = Vibe(home, repo), watch()
    agent.prompt()
    (agent.folder / "meta.json").rename(home / "held-back")
    assert find(look(), agent).model is None
    (home / "held-back").rename(agent.folder / "meta.json")
    assert find(look(), agent).model == "devstral"
