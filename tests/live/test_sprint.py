"""Whole sprints on the example project, with the real CLIs as workers."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from threading import Event

import pytest

from garrison.vendors.script import Fail, Read, Run, Write, write_settings
from tests.live.stage import PATH, PATIENCE_S, PROGRAMS
from tests.support.casting import Cast, report
from tests.support.running import COMMAND, git, require

pytestmark = pytest.mark.live

EXAMPLE = Path(__file__).parents[2] / "examples/preview-cache"
KEY = "key = (order.number, order.revision)"
FIXTURE = 'self.previews = {locale: Previews() for locale in ("en", "de")}'
FIXED = (EXAMPLE / "preview.py").read_text().replace(KEY, KEY.replace(")", ", locale)"))
HIDDEN_BY_THE_FIXTURE = """from tests import test_preview


class Again(test_preview.PreviewTest):
    def test_german_after_english(self):
        self.preview(test_preview.ORDER, "en")
        assert "12,50" in self.preview(test_preview.ORDER, "de")
"""
WITH_ONE_CACHE = """import unittest

from preview import Order, Previews


class OneCache(unittest.TestCase):
    def test_german_after_english(self):
        previews, order = Previews(), Order(7, 1, 1250)
        previews.of(order, "en")
        assert "12,50" in previews.of(order, "de")
"""


def finding(observation, path, quote):
    return [{"observation": observation, "location": {"path": path, "quote": quote}}]


def parts(part):
    source, tests = part.worktree / "preview.py", part.worktree / "tests"
    if part.name == "researcher-1":
        findings = finding("The key has no locale.", "preview.py", KEY)
        return [Read(source), Write(source, "spoilt"), Run("touch spoilt"), report("No locale.", findings=findings)]
    if part.name == "researcher-2":
        findings = finding("Each locale has a cache of its own.", "tests/test_preview.py", FIXTURE)
        return [Read(tests / "test_preview.py"), Run("python3 -m unittest"), report("The fixture.", findings=findings)]
    if part.name == "writer":
        edits = [Read(source), Write(source, FIXED), Write(tests / "test_one_cache.py", WITH_ONE_CACHE)]
        return [*edits, Run("python3 -m unittest"), report("The writer's own story.")]
    return [Read(source), report("The key has the locale, and the test shares one cache.")]


@pytest.fixture
def sprint(stage, spawn):
    shutil.copytree(EXAMPLE, stage.project, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    for rules in ("CLAUDE.md", "AGENTS.md", "GEMINI.md"):
        write_settings(stage.project / rules, "the-project's-rule")
    git(stage.project, "add", ".")
    git(stage.project, "commit", "-m", "Add the shop")

    def start(vendors, *arguments):
        environment = {name: value for vendor in vendors for name, value in stage.environment(vendor).items()}
        environment["PATH"] = os.pathsep.join([PATH, *(str(require(PROGRAMS[vendor]).parent) for vendor in vendors)])
        command = [*COMMAND, "sprint", *map(str, arguments), "--json"]
        return spawn(*command, cwd=stage.project, env=environment, stdout=subprocess.PIPE, text=True)

    return start


def account_of(process, code=0):
    output = process.communicate(timeout=3 * PATIENCE_S)[0]
    assert process.returncode == code, output[:2000]
    return json.loads(output)


@pytest.mark.parametrize("writer", ["claude", "codex"])
def test_the_example_goes_through_two_researchers_the_writer_the_gate_and_the_reviewer(stage, sprint, writer):
    cast, plan = Cast(stage.model, parts), stage.home / "plan.toml"
    plan.write_text(f'{(EXAMPLE / "sprint.toml").read_text()}\n[writer]\nvendor = "{writer}"\n')
    account = account_of(sprint({"claude", writer}, "run", plan, "--accept", cast.cue, "--apply"))
    workers = {worker["name"]: worker for worker in account["workers"]}

    assert [(name, worker["vendor"], worker["confinement"]) for name, worker in workers.items()] == [
        *(("researcher-1", "claude", "bubblewrap"), ("researcher-2", "claude", "bubblewrap")),
        *(("writer", writer, None), ("reviewer", "claude", "bubblewrap")),
    ]
    assert [denial.partition("(")[0] for denial in workers["researcher-1"]["denials"]] == ["Write", "Bash"]
    assert [words for words in ("Ran 3 tests", "the-project's-rule") if words not in cast.heard["researcher-2"]] == []
    assert [
        words for words in ("preview.py:23", "cache of its own", "Ran 4") if words not in cast.heard["writer"]
    ] == []
    assert "spoilt" not in cast.heard["writer"]
    assert ("test_one_cache" in cast.heard["reviewer"], "own story" in cast.heard["reviewer"]) == (True, False)
    assert [(run["purpose"], run["exit_code"]) for run in account["runs"]] == [
        *(("baseline", 0), ("probe", 1), ("gate", 0), ("old_code", 1), ("combination", 0))
    ]
    assert (stage.project / "preview.py").read_text() == FIXED
    assert len({worker["session"] for worker in workers.values()}) == 4
    assert account["budget"]["tool_calls"]["spent"] == 10
    assert account["budget"]["tokens"]["spent"] == sum(worker["requests"] for worker in workers.values()) * 20_010


@pytest.mark.parametrize("vendor", ["gemini", "vibe", "deepseek", "opencode"])
def test_each_other_cli_can_play_every_role(stage, sprint, vendor):
    cast = Cast(stage.model, parts)
    flags = ("--task", f"Key it by locale, {cast.cue}", "--research", "What is the key?", "--agent", vendor)
    account = account_of(sprint([vendor], "run", *flags, "--test", "python3 -m unittest"))

    assert [(worker["name"], worker["changed"] != []) for worker in account["workers"]] == [
        *(("researcher-1", False), ("writer", True), ("reviewer", False))
    ]
    assert [change["path"] for change in account["tasks"][0]["changes"]] == ["preview.py", "tests/test_one_cache.py"]
    assert "Ran 4 tests" in cast.heard["writer"]
    assert account["budget"]["tokens"]["spent"] > 0


def test_a_test_that_the_fixture_blinds_is_refused_and_repaired_under_the_guards_and_on_the_map(stage, sprint):
    seen = Event()

    def blinded_at_first(part):
        test = part.worktree / "tests/test_one_cache.py"
        if part.name != "writer":
            return parts(part)
        if "pass on the old code too" in part.brief:
            return [Read(test), Write(test, WITH_ONE_CACHE), report("One cache.")]
        last = [Write(test, HIDDEN_BY_THE_FIXTURE), lambda: seen.wait(PATIENCE_S) and report("All tests pass.")]
        return [*parts(part)[:2], *last]

    stage.install("claude")
    cast = Cast(stage.model, blinded_at_first)
    process = sprint(["claude"], "run", "--task", f"Key it by locale, {cast.cue}", "--test", "python3 -m unittest")
    from_map = stage.session(vendor="claude", role="writer", activity="working")
    seen.set()
    account = account_of(process)

    assert from_map["sprint"] == account["sprint"]
    assert "pass on the old code too" in account["tasks"][0]["objections"][0]
    assert [worker["denials"] for worker in account["workers"]] == [[], [], []]


def test_a_usage_limit_pauses_and_the_budget_stops_a_real_cli(stage, sprint):
    flags = ("run", "--test", "python3 -m unittest", "--task")
    limited = account_of(sprint(["claude"], *flags, stage.model.script(Fail(429))), 1)
    endless = stage.model.script(*[Run("sleep 0.2")] * 100)
    stopped = account_of(sprint(["claude"], *flags, endless, "--tool-calls", 3), 1)

    assert (limited["state"], "usage limit" in limited["reason"]) == ("paused", True)
    assert (stopped["state"], stopped["workers"][0]["ending"]["left"]) == ("over_budget", [])
    assert stage.model.steps_left(endless) > 50
