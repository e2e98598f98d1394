"""The write lease, through the real `garrison hook`, with real processes and the vendors' own files as holders."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from garrison.base.config import Settings
from garrison.guard import hook
from garrison.guard.leasing import holders, judging
from garrison.guard.trouble import troubles
from garrison.ledger import leases as table
from garrison.ledger.guards import GuardStore
from garrison.ledger.leases import StoredLease
from garrison.sensors.worktrees import WorktreeSensor
from garrison.world import observations as o
from garrison.world.leases import Lease, contests, in_the_way
from garrison.world.names import name_for
from tests.support.payloads import Hooks, read_answer
from tests.support.running import COMMAND, garrison, git, new_repository
from tests.support.writers import WRITERS, Claude, DeepSeek


class Agent(Hooks):
    """A Claude Code session in mid-turn: its process, its files and its hooks."""

    def __init__(self, home, cwd, process):
        self.files, self.process = Claude(home, cwd), process
        super().__init__("claude", cwd, self.files.id)
        self.name = name_for(self.session, ())
        self.files.prompt()
        self.become("busy")

    def become(self, status, waiting_for=None):
        self.files.status(self.process.pid, status, waiting_for)

    def send(self, payload):
        return send(self.vendor, payload)

    def tries(self, name, **more):
        return self.send(self.edit(self.cwd / name, **more))

    def writes(self, name, *, ok=True, **more):
        """The answer before the edit."""
        answer = self.tries(name, **more)
        if not answer.denied:
            self.send(self.after(self.edit(self.cwd / name, **more), exit_code=0 if ok else 1))
        return answer


def send(vendor, payload):
    """In this process, which is quicker. The tests that are about processes use real ones."""
    reply, _ = hook.answer(vendor, json.dumps(payload).encode())
    return read_answer(json.loads(reply or "{}"))


def stored():
    with closing(GuardStore()) as store:
        return [(os.path.basename(lease.file), lease.session) for lease in store.query(table.read_leases, time.time())]


def set_mode(config, mode):
    config.write_text(f'{config.read_text()}guard.leases = "{mode}"\n')


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(judging, "STATUS_WAIT_S", 60)
    yield
    assert [trouble for trouble in troubles() if trouble.guard == "leases" and "in time" not in trouble.problem] == []


@pytest.fixture
def start(home, repo, spawn):
    return lambda cwd=repo: Agent(home, cwd, spawn())


@pytest.fixture
def holder(start):
    holder = start()
    assert holder.writes("cart.py").raw == {}
    return holder


@pytest.fixture
def other(start):
    return start()


def test_an_edit_is_denied_with_the_holders_name_and_the_person_is_offered_a_worktree_once(holder, other):
    assert garrison("rename", holder.session, "Cart fix").returncode == 0
    first, second = other.tries("cart.py"), other.tries("cart.py")
    assert "Cart fix (another claude session) is in mid-turn and holds cart.py" in first.denied
    assert "Do other work and retry" in first.denied
    assert "garrison worktree new" in first.for_person
    assert (second.denied, second.for_person) == (first.denied, None)
    assert stored() == [("cart.py", holder.session)]


def test_the_offer_waits_for_a_hook_whose_words_the_person_sees(holder, other):
    child = Hooks("claude", other.cwd, other.session, agent="child")
    denied = child.send(child.edit(other.cwd / "cart.py"))
    assert (bool(denied.denied), denied.for_person) == (True, None)
    assert "garrison worktree new" in other.send(other.stop()).for_person


def test_the_name_is_the_one_that_status_shows(holder, other):
    names = {session["id"]: session["name"] for session in json.loads(garrison("status", "--json").stdout)["sessions"]}
    assert f"Garrison: {names[holder.session]} (" in other.tries("cart.py").denied


@pytest.mark.parametrize(
    ("mode", "same_file", "other_file", "wipe"),
    [
        ("off", None, None, None),
        ("warn", "told", "told", "told"),
        ("file", "denied", "told", "denied"),
        ("worktree", "denied", "denied", "denied"),
    ],
)
def test_the_four_modes(config, start, mode, same_file, other_file, wipe):
    set_mode(config, mode)
    start().writes("cart.py")
    wiper = start()
    answers = wiper.send(wiper.shell("git stash")), start().tries("tax.py"), start().tries("cart.py")
    assert ["denied" if a.denied else a.for_agent and "told" for a in answers] == [wipe, other_file, same_file]
    assert bool(stored()) == (mode != "off")


def test_a_wrong_setting_about_something_else_does_not_lift_the_guard(holder, other, config):
    config.write_text("server.port = 'none'")
    assert other.tries("cart.py").denied


def test_other_overlap_goes_ahead_and_is_told_once(holder, other):
    first = other.writes("tax.py")
    assert first.denied is None
    assert f"{holder.name} (another claude session) has also been editing this worktree: cart.py" in first.for_agent
    assert other.writes("till.py").raw == {}
    assert other.name in holder.writes("cart.py").for_agent


def test_a_void_lease_is_looked_into_once_and_does_not_use_up_the_telling(holder, other, spawn, monkeypatch):
    killed(holder)
    assert other.writes("tax.py").raw == {}
    with monkeypatch.context() as patch:
        patch.delattr(judging, "judge_edit")
        assert other.writes("tax.py").raw == {}
    holder.process = spawn()
    holder.become("busy")
    holder.writes("till.py")
    assert "till.py" in other.writes("tax.py").for_agent


def test_a_patch_claims_all_of_its_files_or_none(holder, repo):
    codex = Hooks("codex", repo)

    def patch(*names):
        text = "".join(f"*** Add File: {name}\n+new\n" for name in names)
        return send("codex", codex.tool("apply_patch", {"command": f"*** Begin Patch\n{text}*** End Patch\n"}))

    assert patch("tax.py", "cart.py").denied
    assert stored() == [("cart.py", holder.session)]
    assert not patch("tax.py", "till.py").denied
    assert sorted(name for name, _ in stored()) == ["cart.py", "tax.py", "till.py"]


def test_a_subagent_shares_its_roots_lease(holder, repo):
    child = Hooks("claude", repo, holder.session, agent="child")
    assert send("claude", child.edit(repo / "cart.py")).raw == {}


def cleared(agent):
    Claude(agent.files.home, agent.cwd).status(agent.process.pid, "busy")


def killed(agent):
    agent.process.kill()
    agent.process.wait()


def unknown(agent):
    agent.files.path.unlink()
    (agent.files.home / f".claude/sessions/{agent.process.pid}.json").unlink()


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        pytest.param(lambda agent: agent.become("waiting", "permission prompt"), "denied", id="waiting"),
        pytest.param(lambda agent: agent.become("idle"), "told", id="idle after Esc"),
        pytest.param(unknown, "told", id="unknown"),
        pytest.param(killed, None, id="gone"),
        pytest.param(cleared, None, id="cleared"),
        pytest.param(lambda agent: agent.send(agent.end()), None, id="ended by its hook"),
    ],
)
def test_only_a_holder_in_mid_turn_blocks(holder, other, change, expected):
    change(holder)
    assert bool(other.send(other.shell("git reset --hard")).denied) == (expected == "denied")
    answer = other.tries("cart.py")
    assert ("denied" if answer.denied else answer.for_agent and "told") == expected


@pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer.vendor)
def test_each_vendor_holds_until_its_turn_ends(home, repo, other, spawn, monkeypatch, writer):
    monkeypatch.setattr("garrison.vendors.reading.log.SETTLE_S", 0)
    files = writer(home, repo)
    program = home / {"deepseek": "dsh"}.get(writer.vendor, writer.vendor)
    program.write_text("print(flush=True); import time; time.sleep(600)")
    with (files.path.with_name("session.lock") if writer is DeepSeek else program).open("a") as held:
        process = spawn(sys.executable, program, cwd=repo, stdout=subprocess.PIPE, stderr=held)
    process.stdout.readline()
    files.prompt()
    files.edit(repo / "cart.py")
    if writer is Claude:
        files.status(process.pid, None)
    hooks = Hooks(writer.vendor, repo, files.id)
    send(writer.vendor, hooks.after(hooks.edit(repo / "cart.py")))
    assert f"another {writer.vendor} session" in other.tries("cart.py").denied
    files.finish()
    assert not other.tries("cart.py").denied


def test_a_holder_blocks_again_in_its_next_turn_unless_the_file_has_passed_on(holder, other):
    holder.writes("tax.py")
    holder.become("idle")
    assert not other.writes("cart.py").denied
    holder.become("busy")
    assert other.tries("tax.py").denied
    assert not other.writes("cart.py").denied
    assert other.name in holder.tries("cart.py").denied


def test_a_lease_runs_out_and_does_not_survive_its_process(holder, other):
    def age(seconds):
        with closing(GuardStore()) as store, store as connection:
            connection.execute("UPDATE lease SET edited_at = ?", (time.time() - seconds,))

    age(601)
    assert other.send(other.shell("git stash")).raw == {}
    # From before the holder's process began: the session has been resumed since.
    age(300)
    assert other.tries("cart.py").raw == {}


def test_a_failed_edit_leaves_no_lease_and_undoes_no_earlier_one(holder, other):
    holder.writes("tax.py", ok=False)
    holder.writes("cart.py", ok=False)
    assert stored() == [("cart.py", holder.session)]
    assert other.tries("cart.py").denied


def test_a_patch_through_the_shell_with_no_known_result_stays_a_claim(repo):
    codex = Hooks("codex", repo)
    patch = codex.shell("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: cart.py\n+new\n*** End Patch\nEOF")
    send("codex", patch)
    send("codex", codex.after(patch))
    with closing(GuardStore()) as store:
        assert [lease.confirmed_at for lease in store.query(table.read_leases, time.time())] == [None]


def test_a_failure_does_not_undo_another_calls_claim(holder):
    holder.tries("tax.py", call="one")
    holder.tries("tax.py", call="two")
    holder.send(holder.after(holder.edit(holder.cwd / "tax.py", call="one"), exit_code=1))
    assert ("tax.py", holder.session) in stored()


@pytest.mark.parametrize("approved", [True, False])
def test_a_claim_holds_while_the_user_is_asked_and_not_once_they_refuse(start, other, approved):
    asker = start()
    call = asker.files.call("edit", str(asker.cwd / "cart.py"))
    asker.tries("cart.py", call=call)
    assert other.tries("cart.py").denied
    asker.files.result(call, ok=approved)
    asker.files.read(asker.cwd / "tax.py")
    assert bool(other.tries("cart.py").denied) == approved


def test_a_claim_holds_before_the_transcript_shows_its_turn(start, other):
    early = start()
    early.files.finish()
    early.tries("cart.py")
    assert other.tries("cart.py").denied


def test_whoever_claims_while_a_status_is_read_wins(holder, other, start, monkeypatch):
    holder.become("idle")
    quick, read = start(), holders.read_holders

    def read_slowly(*arguments):
        monkeypatch.setattr(holders, "read_holders", read)
        assert not quick.tries("cart.py").denied
        return read(*arguments)

    monkeypatch.setattr(holders, "read_holders", read_slowly)
    assert quick.name in other.tries("cart.py").denied


@pytest.mark.parametrize(
    ("age_s", "then", "denied"),
    [(0, None, True), (60, None, False), (60, Hooks.prompt, True), (0, Hooks.stop, False)],
)
def test_with_no_time_to_read_a_status_the_holders_last_hook_decides(repo, other, monkeypatch, age_s, then, denied):
    with closing(GuardStore()) as store, store as connection:
        edit = StoredLease(str(repo), str(repo / "cart.py"), "a", "claude", time.time() - age_s)
        table.add_edits(connection, [edit], time.time())
    if then:
        for step in hook.answer("claude", json.dumps(then(Hooks("claude", repo, "a"))).encode())[1]:
            step()
    monkeypatch.setattr(judging, "STATUS_WAIT_S", 0.3)
    monkeypatch.setattr(holders, "read_holders", lambda *_: time.sleep(600))
    assert bool(other.tries("cart.py").denied) == denied
    assert any("could not be read in time" in trouble.problem for trouble in troubles())


def test_of_twenty_hooks_racing_for_a_file_one_wins(start, repo, tmp_path):
    agents = [start() for _ in range(20)]
    for agent in agents:
        (tmp_path / agent.session).write_text(json.dumps(agent.edit(repo / "cart.py")))
    # Each waits for the same pipe to close.
    script = 'read -r _; payload=$1; shift; exec "$@" hook claude < "$payload"'
    gate, opener = os.pipe()
    racers = [
        subprocess.Popen(["sh", "-c", script, "-", tmp_path / a.session, *COMMAND], stdin=gate, stdout=subprocess.PIPE)
        for a in agents
    ]
    os.close(opener)
    os.close(gate)
    answers = [read_answer(json.loads(racer.communicate()[0] or "{}")) for racer in racers]
    (winner,) = (agent for agent, answer in zip(agents, answers, strict=True) if not answer.denied)
    assert stored() == [("cart.py", winner.session)]
    assert {racer.returncode for racer in racers} == {0}


def test_a_wipe_is_denied_only_for_anothers_edits_in_its_way(holder, other, home):
    denied = other.send(other.shell("git status && git stash")).denied
    assert f"{holder.name} (another claude session) is in mid-turn, and has uncommitted edits to cart.py" in denied
    assert other.send(other.shell("git restore tax.py")).raw == {}
    assert holder.send(holder.shell("git stash")).raw == {}
    outsider = Hooks("gemini", home)
    assert send("gemini", outsider.shell("git -C shop clean -fd")).denied


def test_linked_worktrees_are_apart_and_symlinked_paths_are_one(holder, start, repo, home):
    git(repo, "worktree", "add", home / "shop-fix")
    (home / "link").symlink_to(repo)
    assert start(home / "shop-fix").tries("cart.py").raw == {}
    assert start(home / "link").tries("cart.py").denied


@pytest.mark.parametrize("home_is_a_repository", [False, True])
def test_an_edit_is_placed_as_the_map_places_it(repo, home, home_is_a_repository):
    if home_is_a_repository:
        git(home, "init")
    new_repository(repo / "vendor/lib")
    new_repository(home / ".claude/skills")
    (home / "notes").mkdir()
    (home / "notes/link.py").symlink_to(repo / "a.py")
    files = ["shop/a/b.py", "shop/vendor/lib/c.py", "notes/link.py", "notes/d.md", "e.md", "../f.md", ".bashrc"]
    files += [".claude/plans/g.md", ".claude/skills/h.md", "shop/\udcff.py"]
    now = datetime.now(UTC)
    for number, (cwd, file) in enumerate((cwd, home / file) for cwd in (home, home / "notes") for file in files):
        session, sensor = f"s{number}", WorktreeSensor(Settings(), [home / ".claude"], live=True)
        list(sensor.enrich(o.SessionOpened(session, now, "claude", str(cwd))))
        (edit,) = sensor.enrich(o.FileEdited(session, now, str(file)))
        hooks = Hooks("claude", cwd, session)
        send("claude", hooks.after(hooks.edit(file)))
        with closing(GuardStore()) as store:
            placed = store.read("SELECT worktree, file FROM lease WHERE session = ?", session)
        assert placed == ([(edit.worktree, edit.real_path)] if edit.worktree else []), (cwd, file)


NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)
LEASES = st.builds(
    Lease,
    *(st.sampled_from(names) for names in ("abc", "vw", "xy")),
    st.integers(1, 12).map(lambda minutes: NOON - timedelta(minutes=minutes)),
)


@given(st.lists(LEASES, max_size=6), st.booleans())
def test_an_edit_that_is_denied_would_have_been_a_critical_alert(leases, whole_worktree):
    edit = Lease("a", "v", "x", NOON)
    holding = {lease.root_session for lease in in_the_way(edit, leases, whole_worktree=whole_worktree)}
    found = contests([*leases, edit], NOON, ended=(), mid_turn=lambda session, at: session in holding and at == NOON)
    critical = [contest for contest in found if contest.holder_was_mid_turn]
    assert "a" not in holding
    assert [holding <= set(contest.sessions) for contest in critical] == ([True] if holding else [])


def test_an_old_edit_from_a_transcript_undoes_neither_a_claim_nor_a_release():
    with closing(GuardStore()) as store, store as connection:
        claimed, released, renewed = (StoredLease("/w", f"/w/{name}", "a", "claude", 1000) for name in "abc")
        table.claim(connection, [claimed], "call", 1001)
        table.release(connection, [released], 1002)
        table.release(connection, [renewed], 999)
        table.add_edits(connection, [claimed, released, renewed], 1003)
        found = [(lease.file, lease.confirmed_at) for lease in table.read_leases(connection, 1003)]
    assert found == [("/w/c", 1000), ("/w/a", None)]


def lease(*arguments, **options):
    done = garrison("lease", *arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_lease_lists_claims_and_the_edits_of_unguarded_sessions(holder, other, repo, home):
    other.files.edit(repo / "tax.py")
    other.become("idle")
    listed = lease("-d", repo)
    assert [(h["name"], h["activity"], h["mid_turn"], h["files"]) for h in listed["leases"]] == [
        (holder.name, "working", True, [str(repo / "cart.py")]),
        (other.name, "idle", False, [str(repo / "tax.py")]),
    ]
    assert datetime.fromisoformat(listed["leases"][0]["expires_at"]) > datetime.now(UTC)
    assert f"{holder.name} (claude, working, in mid-turn) holds 1 file in {repo}" in garrison("lease", "--all").stdout
    assert garrison("lease").stdout == f"No session holds a lease in {home}.\n"


def test_a_release_lasts_until_the_holders_next_edit(holder, other, repo):
    holder.files.edit(repo / "cart.py")
    other.writes("tax.py")
    assert [h["session"] for h in lease("-d", repo, "release", holder.name.lower())["released"]] == [holder.session]
    assert [h["session"] for h in lease(cwd=repo)["leases"]] == [other.session]
    assert not other.send(other.shell("git stash")).denied
    holder.writes("cart.py")
    assert other.tries("cart.py").denied
    assert len(lease("release", "-d", repo)["released"]) == 2
    assert stored() == []


def test_lease_refuses_what_it_cannot_find_or_read(home, config):
    assert lease() == {"worktree": str(home), "leases": []}
    assert not config.with_name("machine.db").exists()
    for arguments, refusal in (["release", "nobody"], "No session 'nobody'"), (["-d", "missing"], "not a folder"):
        done = garrison("lease", *arguments)
        assert (done.returncode, refusal in done.stderr) == (2, True)
    with closing(sqlite3.connect(config.with_name("machine.db"))) as connection:
        connection.execute("PRAGMA user_version = 999")
    assert "newer Garrison" in garrison("lease").stderr
