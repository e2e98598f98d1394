"""Installing and uninstalling, beside the user's own settings and their later edits."""

import json
import os
import shutil
import tomllib
from itertools import count

import pytest

from garrison.base.errors import UserError
from garrison.guard.install import plan_install
from garrison.guard.install.changes import Change, apply
from garrison.vendors import IDS
from garrison.vendors.claude import setup as claude
from garrison.vendors.setting import Rival
from tests.support.full_disk import no_room
from tests.support.running import git, new_repository

SETTINGS = ".claude/settings.json"
PREFIX = "CLAUDE_CODE_SHELL_PREFIX"
MINE = {"type": "command", "command": "TOKEN=sk-secret /opt/rtk rewrite"}


def edit(path, change):
    settings = json.loads(path.read_text())
    change(settings)
    path.write_text(json.dumps(settings, indent=2))


def prefix_in(path):
    return json.loads(path.read_text()).get("env", {}).get(PREFIX)


def test_everything_at_both_scopes_leaves_only_the_shim(machine, home, repo):
    before = set(home.rglob("*"))
    machine.install(*IDS, extras=["handoff"])
    machine.install(*IDS, extras=["handoff"], project=repo)
    assert machine.install(*IDS, project=repo).changes == machine.install(*IDS).changes == []
    machine.uninstall(*IDS)
    left = {str(path.relative_to(home)) for path in set(home.rglob("*")) - before}
    assert left == {".claude", ".claude/garrison", ".claude/garrison/shell-prefix"}
    assert machine.uninstall(*IDS).changes == []


def test_removing_one_scope_keeps_the_other(machine, repo):
    machine.install(*IDS)
    before = machine.files()
    machine.install(*IDS, project=repo, extras=["handoff", "distill"])
    machine.uninstall(*IDS, project=repo)
    assert machine.files() == before


@pytest.mark.parametrize("vendor", IDS)
def test_a_project_gets_no_path_of_this_machine(machine, home, repo, vendor):
    plan = machine.install(vendor, project=repo, extras=["handoff", "distill"][: 1 if vendor == "claude" else 2])
    written = [change.new for change in plan.changes if change.path.is_relative_to(repo)]
    assert written
    assert not [data for data in written if os.fsencode(home) in data]


def test_hook_commands_never_change(machine, home):
    """Codex's trust is a hash of these, and a committed file is shared by people on different versions."""
    machine.install("codex")
    command = '"$HOME/.codex/garrison/run" hook codex 2>/dev/null || cat >/dev/null 2>&1 || true'
    hooks = json.loads((home / ".codex/hooks.json").read_text())["hooks"]
    assert hooks["PreToolUse"] == [{"hooks": [{"type": "command", "command": command, "timeout": 10}]}]


def test_later_edits_are_kept(machine):
    path = machine.write(SETTINGS, json.dumps({"hooks": {"Stop": [], "PreToolUse": [{"hooks": [MINE]}]}}))
    machine.install("claude")

    def change(settings):
        settings["model"] = "other"
        settings["env"]["KEY"] = "1"
        settings["hooks"]["PreToolUse"].append({"matcher": "Edit", "hooks": [MINE]})
        settings["hooks"]["PostToolUse"][0]["hooks"].append(MINE)

    edit(path, change)
    assert machine.install("claude").changes == []
    machine.uninstall("claude")
    theirs = {"hooks": [MINE]}
    hooks = {"Stop": [], "PreToolUse": [theirs, {"matcher": "Edit", **theirs}], "PostToolUse": [theirs]}
    assert path.read_text() == json.dumps({"hooks": hooks, "env": {"KEY": "1"}, "model": "other"}, indent=2)


def test_later_edits_are_kept_in_toml_and_yaml(machine, home):
    machine.install("codex", "deepseek", extras=["handoff"])
    config, patch = home / ".codex/config.toml", home / ".dsh/cordis.patch.yml"
    config.write_text(config.read_text() + 'A = "1"\n\n# mine\n[t]\nx = 1\n')
    patch.write_text("- insert:\n    - id: garrison\n      name: ./garrison/plugin.mjs\n# mine\n- id: a\n")
    machine.uninstall("codex", "deepseek")
    assert config.read_text() == '[shell_environment_policy.set]\nA = "1"\n\n# mine\n[t]\nx = 1\n'
    assert patch.read_text() == "# mine\n- id: a\n"


def test_codex_keeps_the_positions_of_the_users_hooks(machine):
    theirs = {"hooks": [MINE]}
    path = machine.write(".codex/hooks.json", json.dumps({"hooks": {"Stop": [theirs]}}))
    machine.install("codex")
    edit(path, lambda settings: settings["hooks"]["Stop"].append(theirs))
    machine.uninstall("codex")
    assert json.loads(path.read_text()) == {"hooks": {"Stop": [theirs, {"hooks": []}, theirs]}}


def test_an_upgrade_mends_in_place_and_drops_what_is_no_longer_needed(machine, home, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(claude, "EVENTS", ("PreToolUse", "Retired"))
        machine.install("claude")

    def change(settings):
        groups = settings["hooks"]["PreToolUse"]
        groups[0]["hooks"][0]["command"] += " --old"
        groups += [{"hooks": [MINE]}, groups[0]]

    edit(home / SETTINGS, change)
    machine.install("claude")
    hooks = json.loads((home / SETTINGS).read_text())["hooks"]
    assert set(hooks) == set(claude.EVENTS)
    assert hooks["PreToolUse"] == [*hooks["Stop"], {"hooks": [MINE]}]


def test_settings_that_came_without_our_folder_are_mended_or_cleaned(machine, home):
    path = machine.write(SETTINGS, '{\n  "model": "x"\n}\n')
    machine.install("claude", extras=["handoff"])
    shutil.rmtree(home / ".claude/garrison")
    assert machine.survey("claude").parts["hooks"] == ("broken", ("~/.claude/garrison/run",), ())
    assert all(change.ours for change in machine.install("claude").changes)
    shutil.rmtree(home / ".claude/garrison")
    machine.uninstall("claude")
    assert path.read_text() == '{\n  "model": "x"\n}\n'
    assert json.loads((home / ".claude.json").read_text()) == {}
    assert not list(home.rglob("SKILL.md"))


def test_the_users_prefix_is_chained_and_restored(machine, home, repo):
    path = machine.write(SETTINGS, json.dumps({"env": {PREFIX: "/src/garrison/mine"}}))
    machine.install("claude")
    machine.install("claude", project=repo, extras=["distill"])
    shims = {prefix_in(file) for file in (path, repo / ".claude/settings.local.json")}
    assert len(shims) == 2
    assert all("garrison_previous=/src/garrison/mine\n" in (home / shim).read_text() for shim in shims)
    edit(path, lambda settings: settings.update(model="x"))
    machine.uninstall("claude")
    assert prefix_in(path) == "/src/garrison/mine"
    assert all(os.access(shim, os.X_OK) for shim in shims)


def test_a_prefix_from_the_environment_is_chained_also_when_installing_from_inside_the_agent(machine, monkeypatch):
    monkeypatch.setenv(PREFIX, "/opt/mine")
    machine.install("claude")
    shim = prefix_in(machine.home / SETTINGS)
    assert "garrison_previous=/opt/mine\n" in (machine.home / shim).read_text()
    monkeypatch.setenv(PREFIX, shim)
    assert machine.install("claude").changes == []


def test_a_prefix_from_the_environment_is_dropped_once_it_is_unset_and_deleted(machine, home, monkeypatch):
    own = machine.write("my prefix", "")
    monkeypatch.setenv(PREFIX, f"{own} -c")
    machine.install("claude")
    monkeypatch.delenv(PREFIX)
    assert machine.install("claude").changes == []
    own.unlink()
    machine.install("claude")
    assert "garrison_previous=''\n" in (home / prefix_in(home / SETTINGS)).read_text()


def test_a_folder_that_claude_code_would_take_for_options_gets_the_skill_and_no_prefix(machine, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder := home / "Drive - Work"))
    machine.install("claude", extras=["distill"])
    assert prefix_in(folder / "settings.json") is None
    assert (folder / "skills/garrison-exec/SKILL.md").exists()


def test_a_hard_link_stays_one(machine, home):
    path = machine.write(SETTINGS, "{}")
    (twin := home / "twin.json").hardlink_to(path)
    machine.install("claude")
    assert machine.install("claude").changes == []
    assert twin.samefile(path)
    machine.uninstall("claude")
    assert (twin.samefile(path), twin.read_text()) == (True, "{}")


def test_the_users_own_shell_level_is_kept_without_a_word(machine):
    path = machine.write(".codex/config.toml", 'shell_environment_policy.set.SHLVL = "2"\n')
    assert machine.install("codex").notes == []
    assert tomllib.loads(path.read_text())["shell_environment_policy"]["set"]["SHLVL"] == "2"


def test_a_prefix_that_the_user_set_since_stays(machine, home):
    machine.install("claude")
    edit(home / SETTINGS, lambda settings: settings["env"].update({PREFIX: "/opt/newer"}))
    machine.uninstall("claude")
    assert json.loads((home / SETTINGS).read_text()) == {"env": {PREFIX: "/opt/newer"}}


def test_a_prefix_that_the_user_deleted_does_not_come_back(machine):
    path = machine.write(SETTINGS, json.dumps({"env": {PREFIX: "/opt/mine"}}))
    machine.install("claude")
    edit(path, lambda settings: settings.pop("env"))
    machine.install("claude")
    machine.uninstall("claude")
    assert json.loads(path.read_text()) == {}


def link(home):
    (home / "store").mkdir()
    (home / SETTINGS).rename(home / "store/claude.json")
    (home / SETTINGS).symlink_to("../store/claude.json")


def track(home):
    git(home, "init")
    (home / ".gitignore").write_text("*\n")
    git(home, "add", "--force", SETTINGS)


@pytest.mark.parametrize(
    ("sync", "reason"),
    [
        (link, "is reached through a symlink"),
        (track, "is tracked by git"),
        (lambda home: git(home / ".claude", "init"), "does not ignore it"),
        (lambda home: (home / ".local/share/chezmoi").mkdir(parents=True), "chezmoi"),
        (lambda home: (home / ".claude/.stfolder").mkdir(), "Syncthing"),
    ],
)
def test_the_prefix_is_opt_in_where_settings_travel(machine, home, sync, reason):
    path = machine.write(SETTINGS, "{}")
    sync(home)
    before = machine.files()
    (note,) = machine.install("claude").notes
    assert reason in note.text
    assert "--with distill" in note.text
    assert reason in machine.survey("claude").opt_in
    assert prefix_in(path) is None
    machine.install("claude", extras=["distill"])
    machine.install("claude")
    assert prefix_in(path) == str(home / ".claude/garrison/shell-prefix")
    machine.uninstall("claude")
    assert machine.files() == before


def test_a_project_gets_the_prefix_once_git_ignores_the_local_file(machine, repo):
    local = repo / ".claude/settings.local.json"
    machine.install("claude", project=repo)
    assert prefix_in(local) is None
    (repo / ".gitignore").write_text("settings.local.json\n")
    machine.install("claude", project=repo)
    assert prefix_in(local)
    assert not (repo / SETTINGS).exists()


def test_codex_is_taught_exec_under_zsh(machine, home, monkeypatch):
    machine.write(".codex/config.toml", "a = 1\n")
    machine.install("codex")
    skill = home / ".codex/skills/garrison-exec/SKILL.md"
    assert not skill.exists()
    monkeypatch.setenv("SHELL", "/bin/zsh")
    machine.install("codex")
    assert skill.exists()
    assert tomllib.loads((home / ".codex/config.toml").read_text()) == {"a": 1}


def test_the_users_own_skill_and_server_are_left_alone(machine, home):
    machine.write(".claude/skills/handoff/SKILL.md", "Mine")
    machine.write(".claude.json", '{"mcpServers": {"garrison": {"command": "garrison", "args": ["mcp"]}}}')
    machine.write(".vibe/config.toml", '[[mcp_servers]]\nname = "garrison"\n')
    before = machine.files()
    assert len(machine.install("claude", "vibe", extras=["handoff"]).notes) == 3
    assert before.items() <= machine.files().items()
    edited = machine.write(".claude/skills/orchestrate/SKILL.md", "Edited")
    assert "has been edited" in machine.uninstall("claude", "vibe").notes[0].text
    edited.unlink()
    assert machine.files() == before


def test_an_install_from_before_a_skill_existed_gains_it(machine, home, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("garrison.guard.install.scopes.ON_DEMAND", ("handoff", "orchestrate"))
        machine.install("claude", extras=["handoff"])
    skill = home / ".claude/skills/fresh-sprint/SKILL.md"
    assert not skill.exists()
    machine.install("claude")
    assert "garrison sprint run" in skill.read_text()
    machine.uninstall("claude")
    assert machine.files() == {}


def test_a_vendors_own_variable_moves_everything(machine, home, monkeypatch):
    folder = home.parent / "else where"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder))
    machine.install("claude", extras=["handoff"])
    assert machine.files() == {}
    assert f"'{folder}/garrison/run' mcp" in (folder / ".claude.json").read_text()


def test_a_failed_write_undoes_the_others(machine, home, monkeypatch):
    machine.write(SETTINGS, "{}")
    before, paths, replace = machine.files(), set(home.rglob("*")), os.replace

    def full_disk(source, target):
        if str(target).endswith("hooks.toml"):
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", full_disk)
    with pytest.raises(UserError, match=r"hooks\.toml cannot be changed: No space"):
        machine.install("claude", "codex", "vibe")
    assert (machine.files(), set(home.rglob("*"))) == (before, paths)


def test_a_full_disk_leaves_a_file_with_two_names_as_it_was(machine, home):
    path = machine.write(SETTINGS, old := b'{"model": "the one that I chose"}')
    (home / "twin.json").hardlink_to(path)
    with pytest.raises(UserError, match="free space"), no_room():
        apply([Change(path, old, b'{"hooks": {}, ' + old[1:])])
    assert path.read_bytes() == old


def killed_before(step, action):
    """Whether `action` got as far as that many renames and deletions, in a process that then ends with no clean-up."""
    if pid := os.fork():
        return os.waitpid(pid, 0)[1] != 0
    steps = count()

    def dying(real):
        return lambda *paths: os._exit(1) if os.path.exists(paths[0]) and next(steps) == step else real(*paths)

    os.replace, os.unlink = dying(os.replace), dying(os.unlink)
    try:
        action("claude")
    finally:
        os._exit(0)


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_after_a_kill_at_any_step_uninstalling_gives_back_the_users_settings(machine, command):
    path = machine.write(SETTINGS, mine := f'{{ "env": {{"{PREFIX}": "/bin/env"}}, "hooks": {{ }} }}')
    for step in count():
        if command == "uninstall":
            machine.install("claude")
        was_killed = killed_before(step, getattr(machine, command))
        machine.uninstall("claude")
        assert path.read_text() == mine
        if not was_killed:
            break
    assert step >= 3


def test_a_file_that_changed_since_the_plan_is_not_overwritten(machine, home):
    plan = plan_install(["claude"], home=home, environ=os.environ)
    machine.write(SETTINGS, '{"model": "x"}')
    with pytest.raises(UserError, match="has just been changed"):
        plan.apply()
    assert list(machine.files()) == [SETTINGS]


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [(lambda path: path.touch(0o444), "is read-only"), (os.mkfifo, "is not a regular file"), (os.mkdir, "is not a")],
)
def test_what_cannot_be_written_is_refused(machine, home, spoil, problem):
    (home / ".claude").mkdir()
    spoil(home / SETTINGS)
    with pytest.raises(UserError, match=problem):
        machine.install("claude")
    assert not (home / ".claude/garrison").exists()


def test_a_project_that_was_deleted_does_not_stop_uninstalling(machine, home):
    machine.install("codex", "opencode", project=new_repository(home / "gone"))
    shutil.rmtree(home / "gone")
    machine.uninstall("codex", "opencode")
    assert list(home.iterdir()) == []


def test_the_survey(machine, home):
    path = machine.write(
        SETTINGS, json.dumps({"env": {PREFIX: "/opt/p"}, "hooks": {"PreToolUse": [{"hooks": [MINE]}]}})
    )
    assert {part.state for part in machine.survey("claude").parts.values()} == {"absent"}
    machine.install("claude")
    edit(path, lambda settings: settings["hooks"].pop("Stop"))
    machine.write(".claude/garrison/shell-prefix", "#!/bin/sh\n")
    before, found = machine.files(), machine.survey("claude")
    assert found.parts == {
        "hooks": ("broken", ("~/.claude/settings.json: hooks.Stop",), ()),
        "distill": ("outdated", (), ("~/.claude/garrison/shell-prefix",)),
        "handoff": ("absent", (), ()),
    }
    assert found.rivals == (Rival(path, "PreToolUse", "rtk"), Rival(path, PREFIX, "p"))
    assert machine.files() == before
    path.write_text("{")
    assert machine.survey("claude").problem == f"{path} cannot be parsed (line 1)."
