"""The write lease between real CLIs, as `garrison install` sets it up."""

import shutil
from pathlib import Path
from threading import Event

import pytest

import garrison
from garrison.rehearsal.model import Hold, dialect
from garrison.vendors import IDS
from garrison.vendors.script import Read, Run, Write
from tests.live.stage import COMMANDS_ALLOWED, PATIENCE_S
from tests.support.running import eventually

pytestmark = pytest.mark.live

# Each of the six holds once, and is denied once.
PAIRS = [
    ("claude", "codex"),
    ("codex", "claude"),
    ("gemini", "vibe"),
    ("vibe", "opencode"),
    ("opencode", "deepseek"),
    ("deepseek", "gemini"),
]


def rewrite(path, content):
    """Several CLIs refuse to write over a file that they have not read."""
    return Read(path), Write(path, content)


def start(stage, vendor, prompt):
    """In a terminal, where it outlives its turn, if the CLI has one."""
    if dialect(vendor).interactive is None:
        return stage.headless(vendor, prompt)
    return stage.terminal(vendor, prompt, *(["--no-daemon"] if vendor == "codex" else []))


@pytest.mark.parametrize(("holder", "second"), PAIRS)
def test_a_file_is_open_to_its_holders_subagent_and_to_others_only_after_the_turn(stage, repo, holder, second):
    cart, finish, retry = repo / "cart.py", Event(), Event()
    stage.install(holder, second)
    child = stage.prompt(*rewrite(cart, "child\n"))
    start(stage, holder, first := stage.prompt(Write(cart, "root\n"), *stage.delegate(holder, child), Hold(finish)))
    stage.await_steps(first)
    eventually(lambda: cart.read_text() == "child\n", PATIENCE_S, lambda: stage.heard(child)[-2000:])
    holding = stage.session(vendor=holder, parent_id=None, activity="working")

    prompt = stage.prompt(*rewrite(cart, "too soon\n"), Hold(retry), Write(cart, "second\n"))
    agent = stage.headless(second, prompt)
    stage.await_steps(prompt, left=1)
    assert cart.read_text() == "child\n"
    assert holding["name"] in stage.heard(prompt)

    finish.set()
    stage.session(id=holding["id"], activity="idle" if dialect(holder).interactive else "ended")
    retry.set()
    assert agent.wait(PATIENCE_S) == 0
    assert cart.read_text() == "second\n"


@pytest.mark.parametrize("second", IDS)
def test_a_git_command_that_would_wipe_a_holders_edit_is_denied_until_its_turn_ends(stage, repo, second):
    holder, cart, finish, retry = "codex" if second == "claude" else "claude", repo / "cart.py", Event(), Event()
    stage.install(holder, second)
    writer = stage.headless(holder, first := stage.prompt(Write(cart, "uncommitted\n"), Hold(finish)))
    stage.await_steps(first)
    holding = stage.session(vendor=holder, parent_id=None, activity="working")

    prompt = stage.prompt(Run("git clean -f"), Hold(retry), Run("git clean -f"))
    agent = stage.headless(second, prompt, *COMMANDS_ALLOWED[second])
    stage.await_steps(prompt, left=1)
    assert cart.read_text() == "uncommitted\n"
    assert holding["name"] in stage.heard(prompt)

    finish.set()
    assert writer.wait(PATIENCE_S) == 0
    retry.set()
    assert agent.wait(PATIENCE_S) == 0
    assert not cart.exists()


def test_nobody_is_blocked_after_esc_in_the_holder(stage, repo):
    cart, retry = repo / "cart.py", Event()
    stage.install("claude", "codex")
    terminal = stage.terminal("claude", first := stage.prompt(Write(cart, "first\n"), Hold(Event())))
    stage.await_steps(first)
    agent = stage.headless("codex", prompt := stage.prompt(Write(cart), Hold(retry), Write(cart, "second\n")))
    stage.await_steps(prompt, left=1)
    assert cart.read_text() == "first\n"

    stage.press(terminal, "Escape")
    stage.session(vendor="claude", activity="idle")
    retry.set()
    assert agent.wait(PATIENCE_S) == 0
    assert cart.read_text() == "second\n"


@pytest.mark.parametrize("vendor", IDS)
def test_an_agent_works_with_garrison_deleted(stage, home, repo, tmp_path, vendor):
    copy = shutil.copytree(Path(garrison.__file__).parent, tmp_path / "library/garrison")
    stage.environment(vendor)["PYTHONPATH"] = str(copy.parent)
    stage.install(vendor)
    del stage.environment(vendor)["PYTHONPATH"]
    assert str(copy) in next(home.rglob("garrison/run")).read_text()
    shutil.rmtree(copy)

    # A command that would have been distilled, and that fails.
    (repo / "Makefile").write_text("test:\n\t@expr 6000 + 789; exit 1\n")
    heard = stage.run(vendor, Write(repo / "cart.py"), Run("make test"), Write(repo / "tax.py"))
    assert (repo / "cart.py").exists()
    assert (repo / "tax.py").exists()
    assert "6789\n" in heard.replace("\\n", "\n")
    assert "Error 1" in heard
