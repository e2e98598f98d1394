import json
import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from garrison.base.paths import state_dir
from garrison.guard.doctor.checkup import examine
from garrison.guard.doctor.model import Competitor
from garrison.guard.install import install
from garrison.guard.trouble import Trouble, trouble_file
from garrison.ledger.guards import GuardStore
from garrison.ledger.migrations import MIGRATIONS, migrate
from garrison.terminal.doctor import render
from garrison.vendors import IDS
from tests.support.payloads import Hooks
from tests.support.running import eventually, garrison

ALL_ON = dict.fromkeys(("leases", "distill", "context", "subagents", "telemetry"), "on")
ONLY_THE_SHIM = dict.fromkeys(ALL_ON, "broken") | {"distill": "on"}


@pytest.fixture(autouse=True)
def _no_agents(monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.setenv("SHELL", "/bin/bash")


@pytest.fixture
def ledger():
    with closing(GuardStore()) as store:
        store.read("SELECT 1")
    return Path(store.path)


def guard(*vendors, **options):
    install(vendors, home=Path.home(), environ=os.environ, **options)


def look(*vendors, folder=None):
    return examine(vendors, folder or Path.home())


def states(report):
    (vendor,) = report.vendors
    return {each.guard: each.state for each in vendor.guards}


def cause(report):
    (problem,) = report.problems
    assert problem.fix
    assert not report.ok
    return problem.cause


def change(path, **settings):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(json.loads(path.read_text() if path.exists() else "{}") | settings))


def files(home):
    return {path: path.is_file() and path.read_bytes() for path in home.parent.rglob("*")}


def complain(problem, *, vendor="claude", ago_s=60):
    with trouble_file().open("a") as file:
        print(json.dumps(Trouble(time.time() - ago_s, vendor, "hook", problem)._asdict()), file=file)


def test_nothing_installed_is_fine_names_the_next_step_and_makes_no_file(home, monkeypatch):
    monkeypatch.delenv("GARRISON_HOME")
    assert "No agent was found" in look().next_step
    (home / ".gemini").mkdir()
    before, done = files(home), garrison("doctor")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.endswith("Next: Run `garrison install gemini`.\n")
    assert files(home) == before


@pytest.mark.parametrize("vendor", ["claude", "gemini", "deepseek", "opencode"])
def test_a_fresh_installation_is_on_and_has_not_run(home, vendor):
    guard(vendor)
    before, report = files(home), look(vendor)
    assert (report.ok, report.warnings, states(report)) == (True, (), ALL_ON)
    assert (report.vendors[0].last_seen_at, report.vendors[0].trusted) == (None, None)
    assert files(home) == before


def test_the_command_reports_all_six_as_json_and_in_80_columns():
    guard(*IDS)
    done = garrison("doctor", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"], [each["vendor"] for each in report["vendors"]]) == (1, False, list(IDS))
    assert [problem["vendor"] for problem in report["problems"]] == ["codex"]
    assert max(map(len, render(look()).splitlines())) <= 80


@pytest.mark.parametrize("arguments", [["cursor"], ["-d", "nowhere"], ["--timeout", "0"]])
def test_bad_usage(arguments):
    done = garrison("doctor", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_codex_is_broken_until_its_hooks_are_trusted():
    guard("codex")
    report = look("codex")
    assert "not been trusted" in cause(report)
    assert "Hooks need review" in report.problems[0].fix
    assert states(report) == dict.fromkeys(ALL_ON, "untrusted") | {"distill": "on"}


def test_where_distilling_is_impossible_it_says_why_and_that_a_skill_helps(monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/zsh")
    assert "skill" not in look("codex").vendors[0].guards[1].detail
    guard("codex")
    distill = look("codex").vendors[0].guards[1]
    assert distill.state == "not_possible"
    assert "is zsh" in distill.detail
    assert distill.detail.endswith("A skill teaches `garrison exec`.")


def test_distilling_that_was_left_out_of_synced_settings_is_no_failure(home):
    (home / "dotfiles").mkdir()
    guard("claude")
    report = look("claude")
    assert (report.ok, states(report)) == (True, ALL_ON | {"distill": "not_installed"})
    assert "dotfiles" in report.vendors[0].guards[1].detail


def test_a_projects_hooks_are_seen_only_from_within_it(repo):
    guard("claude", project=repo)
    (repo / "src").mkdir()
    assert look("claude", folder=repo / "src").vendors[0].scopes == ("project",)
    assert not look("claude").vendors[0].installed


def test_a_real_hook_call_shows_as_seen_and_changes_only_its_own_vendor(home, repo):
    guard("claude", "gemini")
    hooks = Hooks("claude", repo)
    hooks.send(hooks.edit(repo / "a.py"))
    eventually(lambda: look("claude").vendors[0].last_seen_at)
    claude, gemini = (report := look("claude", "gemini")).vendors
    fired = {each.guard: (bool(each.last_ran_at), bool(each.last_fired_at)) for each in claude.guards}
    assert (fired["leases"], fired["distill"], fired["telemetry"]) == ((True, False), (False, False), (True, True))
    assert gemini.last_seen_at is None
    assert "has not had to act" in render(report)


def test_guards_that_are_switched_off_are_no_failure(config):
    guard("claude")
    config.write_text('[guard]\nleases = "off"\ndistill = false\ncontext = "closeout"\n')
    report = look("claude")
    assert (report.ok, states(report)) == (True, ALL_ON | {"leases": "off", "distill": "off"})


def test_a_wrong_setting_fails_only_once_something_is_installed(config):
    config.write_text('guard.leases = "strict"\n')
    assert (look().ok, len(look().warnings)) == (True, 1)
    guard("claude")
    report = look("claude")
    assert "guard.leases cannot be 'strict'" in cause(report)
    assert states(report) == ALL_ON | dict.fromkeys(("leases", "distill", "context"), "broken")


@pytest.mark.parametrize(
    ("vendor", "settings", "named"),
    [
        ("claude", {"disableAllHooks": True}, "disableAllHooks"),
        ("gemini", {"hooksConfig": {"enabled": False}}, "hooksConfig.enabled"),
        ("gemini", {"hooksConfig": {"disabled": ["garrison"]}}, "hooksConfig.disabled"),
    ],
)
def test_a_vendors_own_switch_for_all_hooks(repo, vendor, settings, named):
    guard(vendor)
    change(repo / f".{vendor}/settings.json", **settings)
    assert look(vendor).ok
    assert cause(look(vendor, folder=repo)).startswith(f"{named} in {repo}")


def test_a_projects_setting_wins_over_the_users_switch(home, repo):
    guard("claude")
    change(home / ".claude/settings.json", disableAllHooks=True)
    change(repo / ".claude/settings.json", disableAllHooks=False)
    assert (look("claude").ok, look("claude", folder=repo).ok) == (False, True)


def test_other_hooks_and_prefixes_are_named_without_their_arguments(home):
    settings = home / ".claude/settings.json"
    theirs = {"PreToolUse": [{"hooks": [{"type": "command", "command": "/opt/rtk\x1b[2J hook --key sesame"}]}]}
    change(settings, hooks=theirs, env={"CLAUDE_CODE_SHELL_PREFIX": "/opt/audit"})
    guard("claude")
    report = look("claude")
    assert report.ok
    assert report.vendors[0].competitors == (
        Competitor(str(settings), "PreToolUse", "rtk\x1b[2J"),
        Competitor(str(settings), "CLAUDE_CODE_SHELL_PREFIX", "audit"),
    )
    assert "rtk\\x1b[2J (PreToolUse in ~/.claude/settings.json)" in render(report)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (Path.unlink, "cannot be run"),
        (lambda run: run.chmod(0o644), "cannot be run"),
        (lambda run: run.write_text(run.read_text().replace("__main__.py", "gone.py")), "no longer reaches Garrison"),
        (lambda run: run.write_text(run.read_text().replace("import main", "import gone")), "does not start Garrison"),
    ],
)
def test_a_dead_launcher_and_its_cure(home, spoil, said):
    guard("claude")
    spoil(home / ".claude/garrison/run")
    report = look("claude")
    assert said in cause(report)
    assert set(states(report).values()) == {"broken"}
    guard("claude")
    assert look("claude").ok


def test_a_launcher_that_keeps_its_ledger_elsewhere(home, monkeypatch):
    guard("gemini")
    pinned = state_dir()
    monkeypatch.delenv("GARRISON_HOME")
    (warning,) = look("gemini").warnings
    assert f"in {pinned}, which is not where" in warning.cause


def test_a_missing_hook_and_a_missing_shim(home):
    guard("claude")
    settings = home / ".claude/settings.json"
    change(settings, hooks=json.loads(settings.read_text())["hooks"] | {"PreToolUse": []})
    assert cause(look("claude")) == "Missing: ~/.claude/settings.json: hooks.PreToolUse."
    assert states(look("claude")) == ONLY_THE_SHIM
    guard("claude")
    (home / ".claude/garrison/shell-prefix").unlink()
    assert states(look("claude")) == ALL_ON | {"distill": "broken"}


def test_settings_that_cannot_be_parsed_fail_only_where_we_are_installed(home, repo):
    guard("claude")
    (home / ".gemini").mkdir()
    for vendor in ("claude", "gemini"):
        (home / f".{vendor}/settings.json").write_text('{"garrison/run": ')
    report = look("claude", "gemini", folder=repo)
    assert [(each.vendor, "cannot be parsed" in each.cause) for each in report.problems] == [("claude", True)]
    assert [each.vendor for each in report.warnings] == ["gemini"]


def run_sql(statement):
    def spoil(path):
        with closing(sqlite3.connect(path)) as connection:
            connection.execute(statement)

    return spoil


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda path: path.write_bytes(b"no database" * 999), "is corrupt"),
        (lambda path: path.write_bytes(path.read_bytes()[:-8192] + b"\xff" * 8192), "is corrupt"),
        (run_sql("DROP TABLE firing"), "is corrupt"),
        (run_sql("PRAGMA user_version = 99"), "newer Garrison"),
        (lambda path: path.chmod(0o400), "is read-only"),
        (lambda path: path.parent.chmod(0o500), "cannot be written"),
        (lambda path: (path.unlink(), path.mkdir()), "is not a file"),
    ],
)
def test_a_spoilt_ledger_is_found_with_no_word_from_a_hook_and_left_alone(home, ledger, spoil, said):
    guard("claude")
    spoil(ledger)
    before, report = files(home), look("claude")
    assert said in cause(report)
    assert states(report) == ONLY_THE_SHIM
    assert files(home) == before


def test_a_locked_ledger_is_a_problem_only_while_it_is_locked(repo, ledger):
    guard("claude")
    hooks = Hooks("claude", repo)
    with closing(sqlite3.connect(ledger)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        assert not hooks.send(hooks.edit(repo / "a.py")).denied
        report = look("claude")
        assert ("is locked" in cause(report), report.warnings) == (True, ())
    report = look("claude")
    assert report.ok
    assert "locked" in report.warnings[0].cause


@pytest.mark.parametrize("version", [0, 1, len(MIGRATIONS)])
def test_a_ledger_is_not_migrated_or_touched(home, version):
    guard("claude")
    with closing(sqlite3.connect(state_dir() / "machine.db")) as connection:
        if version:
            connection.execute("PRAGMA journal_mode = WAL")
            migrate(connection, MIGRATIONS[:version])
    before = files(home)
    assert look("claude").ok
    assert files(home) == before


def test_bad_payloads_are_grouped_and_fail_until_a_hook_works_again(repo):
    guard("claude")
    for payload in ("sesame", "{", "", " " * 50_000_000):
        assert garrison("hook", "claude", input=payload).returncode == 0
    said = [problem.cause for problem in look("claude").problems]
    assert [cause.rpartition(": a payload was ")[2] for cause in said] == ["over 16 MB.", "empty.", "not JSON."]
    assert ["2 times" in cause for cause in said] == [False, False, True]
    hooks = Hooks("claude", repo)
    hooks.send(hooks.prompt())
    eventually(lambda: look("claude").ok)
    assert len(look("claude").warnings) == 3


def test_old_foreign_and_torn_troubles_are_left_out():
    guard("claude")
    complain("a payload was empty", ago_s=90_000)
    complain("a payload was empty", vendor="gemini")
    complain(["not a text"])
    with trouble_file().open("ab") as file:
        file.write(b'\xff\n[]\n{"at": "noon", "vendor": null, "guard": "", "problem": ""}\n{"at": 1')
    report = look("claude")
    assert (report.problems, report.warnings) == ((), ())


def test_a_bug_fails_even_if_hooks_have_run_since(repo):
    guard("claude")
    complain("a bug in Garrison (KeyError); see the log")
    hooks = Hooks("claude", repo)
    hooks.send(hooks.prompt())
    eventually(lambda: look("claude").vendors[0].last_seen_at)
    assert "KeyError" in cause(look("claude"))
