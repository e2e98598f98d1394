"""`garrison sprint` as it is typed: plans, options, mistakes, and what it prints."""

import os
import pty
import re
import shutil
import subprocess
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest

from garrison.base.errors import UserError
from garrison.sprint import guesses
from garrison.sprint.plan import Agent, Budget, Plan, Question, parse_plan, read_plan
from garrison.sprint.template import write_plan
from tests.support.full_disk import no_room
from tests.support.running import COMMAND, garrison

ROOT = Path(__file__).parents[2]
PLAN = 'objective = "Größe"\nacceptance = "One"\ntest = "true"\n[agent]\nvendor = "codex"\n'


def test_a_dry_run_shows_the_briefs_and_the_budget_and_does_nothing(shop):
    plan = shop.plan(writer="(desk / 'ran').touch()", researcher="pass", test=f"touch {shop.desk}/ran")
    done = shop.cli("run", plan, "--dry-run", "--tokens", 5000, "--accept", "Five less two")

    assert done.code == 0
    assert re.findall(r"^(\S+) for the task", done.stdout, re.MULTILINE) == ["researcher-1", "writer", "reviewer"]
    assert ("5,000 tokens" in done.stdout, done.stdout.count("- Five less two")) == (True, 3)
    assert (shop.json("status"), shop.worktrees(), (shop.desk / "ran").exists()) == ({"sprints": []}, [], False)


def test_init_writes_a_plan_that_runs_once_it_has_an_objective_and_shows_every_key(shop):
    assert shop.cli("init").code == 0
    text = (shop.root / "sprint.toml").read_text()
    everything = tomllib.loads(re.sub(r"^# (?=\w+ = |\[\[)", "", text, flags=re.MULTILINE))

    assert "no objective" in shop.cli("run", "sprint.toml").stderr
    assert shop.json("run", "sprint.toml", "--task", "Do it", "--dry-run")["plan"]["test"] == "python3 -m pytest -q"
    assert set(Plan.__struct_fields__) - set(everything) == {"researcher", "writer", "reviewer"}
    assert set(everything["budget"]) == set(Budget.__struct_fields__)
    assert "is there already" in shop.cli("init").stderr


def test_init_on_a_full_disk_leaves_nothing_in_the_way_of_the_next_try(home):
    with pytest.raises(UserError, match="free space"), no_room():
        write_plan(home / "sprint.toml", home, home)

    assert list(home.iterdir()) == []


def test_a_makefile_with_no_end_is_not_read(home):
    os.mkfifo(home / "Makefile")

    assert guesses.test_command(home) is None


def test_a_key_of_too_many_parts_is_refused_before_it_is_parsed():
    with pytest.raises(UserError, match="a key has over 100 parts"):
        parse_plan("a." * 40_000 + "a = 1")


def test_the_manual_names_every_key_and_its_plan_is_valid():
    manual = (ROOT / "docs/sprint-plan.md").read_text()
    keys = {key for kind in (Plan, Agent, Question, Budget) for key in kind.__struct_fields__}

    assert {key for key in keys if not re.search(rf"`\[*{key}\]*`", manual)} == set()
    assert parse_plan(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1]).research


def test_a_task_in_a_subfolder_is_for_that_folder(shop):
    shop.commit({"web/package.json": '{"scripts": {"test": "node --test"}}'})
    plan = shop.json("run", "-d", "web", "--task", "Do it", "--agent", "vibe", "--dry-run")["plan"]

    assert (plan["directory"], plan["test"]) == ("web", "npm test")


@pytest.mark.parametrize("data", [PLAN.encode("utf-8-sig"), PLAN.encode("utf-16"), PLAN.replace("\n", "\r\n").encode()])
def test_a_plan_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "plan.toml").write_bytes(data)

    assert read_plan(tmp_path / "plan.toml") == Plan(
        objective="Größe", acceptance=("One",), test="true", agent=Agent(vendor="codex")
    )


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"acceptence": []}, "Did you mean `acceptance`?"),
        ({"budget": {"candidates": 2}}, "above the first [table]"),
        ({"budget": {"tokens": 0}}, "budget.tokens"),
        ({"agent": {"vendor": "cursor"}}, "Use one of claude"),
        ({"agent": {"vendor": "claude", "command": ["x"]}}, "both vendor and command"),
        ({"writer": None, "agent": {"command": ["no-such-agent"]}}, "'no-such-agent' is not on PATH"),
        ({"directory": "../elsewhere"}, "leaves the repository"),
        ({"directory": "web"}, "web does not exist"),
        ({"research": [{"question": f"Why {n}?"} for n in range(3)]}, "the limit is 2"),
        ({"research": [{"question": "Why?"}, {"question": "why"}]}, "twice"),
        ({"research": [{"question": "Why is it slow? And who calls it?"}]}, "not a single question"),
        ({"researcher": "pass", "research": [{"question": "Why?", "scope": ["gone.py"]}]}, "gone.py does not exist"),
        ({"researcher": "pass", "research": [{"question": "Why?", "symptom": "word " * 9000}]}, "over the limit"),
    ],
)
def test_a_mistake_in_the_plan_is_named_and_starts_nothing(shop, keys, words):
    done = shop.cli("run", shop.plan(**keys))

    assert (done.code, done.stdout, words in done.stderr) == (2, "", True), done.stderr
    assert shop.worktrees() == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run"], "Give one plan file"),
        (["run", "--task", "Do it", "--ticket", "1"], "Give one plan file"),
        (["run", "missing.toml"], "cannot be read"),
        (["run", "--task", "Do it", "--minutes", "nan", "--dry-run"], "minutes"),
        (["report"], "has had no sprint"),
        (["resume", "sprint-1"], "no sprint 'sprint-1'"),
        (["clean", "../.."], "no sprint"),
        (["cancel"], "No sprint is under way"),
    ],
)
def test_a_mistake_on_the_command_line_is_named(shop, arguments, words):
    done = shop.cli(*arguments)

    assert (done.code, words in done.stderr) == (2, True), done.stderr


def test_with_no_cli_on_the_path_it_asks_for_an_agent(shop):
    (shop.desk / "git").symlink_to(shutil.which("git"))
    done = garrison("sprint", "run", "--task", "Do it", cwd=shop.root, env={**os.environ, "PATH": str(shop.desk)})

    assert "No agent is named" in done.stderr


def test_a_terminal_shows_live_progress_and_a_workers_words_cannot_steer_it(shop):
    writer = "emit(usage={'tool_calls': 7}); wait_for(desk / 'go'); report('failed', '\\x1b]0;owned\\x07 [bold]x')"
    command = [*COMMAND, "sprint", "run", shop.plan(writer=writer, repairs=0)]
    screen, terminal = pty.openpty()
    environ, shown = {**os.environ, "TERM": "xterm", "COLUMNS": "160"}, b""
    process = subprocess.Popen(command, cwd=shop.root, stdout=terminal, stderr=terminal, env=environ)
    os.close(terminal)
    with suppress(OSError):
        while data := os.read(screen, 4096):
            shown += data
            if b"7 of 400 tool calls" in shown:
                (shop.desk / "go").touch()
    os.close(screen)

    assert process.wait() == 1
    assert (b"\x1b]0;" in shown, shown.count(b"[bold]x")) == (False, 3)


def test_a_closed_pipe_for_its_progress_does_not_stop_it(shop, spawn):
    process = spawn(*COMMAND, "sprint", "run", shop.plan(), cwd=shop.root, stderr=subprocess.PIPE)
    process.stderr.readline()
    process.stderr.close()
    process.wait(120)

    assert shop.json("report")["verified"]
