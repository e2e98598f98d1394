import json

import pytest

from garrison.world.names import name_for
from tests.support.running import garrison
from tests.support.writers import Claude, Codex


@pytest.fixture
def agent(home, repo):
    agent = Claude(home, repo)
    agent.finish()
    return agent


def names():
    return {session["id"]: session["name"] for session in json.loads(garrison("status", "--json").stdout)["sessions"]}


def test_a_name_lasts_until_it_is_reset(agent):
    generated = name_for(agent.id, ())
    assert garrison("rename", generated.lower(), "[red]Cart").stdout == f"{generated} is now called [red]Cart.\n"
    assert "\n[red]Cart " in garrison("status").stdout
    assert garrison("rename", agent.id[:8], "--reset").stdout == f"[red]Cart is now called {generated}.\n"
    assert names() == {agent.id: generated}


@pytest.mark.parametrize(("name", "message"), [("ADA", "Another session is called Ada."), ("", "1 to 24 characters")])
def test_a_refusal_is_one_line_and_changes_nothing(agent, home, repo, name, message):
    other = Codex(home, repo)
    other.finish()
    garrison("rename", other.id, "Ada")
    run = garrison("rename", agent.id, name)
    assert (run.returncode, run.stdout, run.stderr.count("\n"), message in run.stderr) == (2, "", 1, True)
    assert names() == {agent.id: name_for(agent.id, ()), other.id: "Ada"}


def test_a_name_that_cannot_be_stored_is_not_claimed_to_be(agent, config):
    config.with_name("machine.db").write_bytes(b"x" * 5000)
    run = garrison("rename", agent.id, "Ada")
    assert (run.returncode, run.stdout, "machine.db cannot be used" in run.stderr) == (2, "", True)


def test_a_letter_that_the_terminal_lacks_is_spelled_out(agent, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "latin-1")
    for run in (garrison("rename", agent.id, "Li 李"), garrison("status")):
        assert (run.returncode, "Li \\u674e" in run.stdout) == (0, True)
