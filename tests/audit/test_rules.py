"""What each vendor loads."""

import json
import os
import re

import pytest

from garrison.base.tokens import estimate_tokens
from garrison.diet.audit.report import audit
from garrison.vendors import IDS
from tests.audit.planted import ENTRY, HERE, ROOT, configure, plant, write
from tests.support.running import git, new_repository

NAMES = {"claude": "CLAUDE.md", "gemini": "GEMINI.md"}


def loaded(vendor, folder):
    return {os.path.relpath(file.path, folder): file.tokens for file in audit([vendor], folder).files}


def notes(vendor, folder):
    return " ".join(audit([vendor], folder).vendors[0].notes)


@pytest.mark.parametrize("vendor", IDS)
def test_the_planted_files_and_no_decoy(vendor, home):
    new_repository(home / ROOT)
    _, expected = plant(vendor, home)
    assert {file.path for file in audit([vendor], home / HERE).files} == expected


@pytest.mark.parametrize("vendor", IDS)
def test_a_file_counts_whole_and_a_skill_by_its_listing(vendor, repo):
    text, name = "Keep prices in cents.\n" * 50, NAMES.get(vendor, "AGENTS.md")
    skill = f"{'.claude' if vendor == 'claude' else '.agents'}/skills/a/SKILL.md"
    write(repo / name, text)
    write(repo / skill, ENTRY.replace("MARK", "a") + text * 10)
    found = loaded(vendor, repo)
    assert found[name] == estimate_tokens(text.strip())
    assert 0 < found[skill] < 100


@pytest.mark.parametrize(
    ("vendor", "variable", "file"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "CLAUDE.md"),
        ("codex", "CODEX_HOME", "AGENTS.md"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/GEMINI.md"),
        ("vibe", "VIBE_HOME", "AGENTS.md"),
        ("deepseek", "DSH_HOME", "AGENTS.md"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/AGENTS.md"),
    ],
)
def test_a_variable_moves_the_users_files(vendor, variable, file, home, repo, monkeypatch):
    write(home / "moved" / file, "A rule.")
    monkeypatch.setenv(variable, str(home / "moved"))
    assert list(loaded(vendor, repo)) == [f"../moved/{file}"]


@pytest.mark.parametrize(
    ("vendor", "settings"),
    [
        ("codex", {".codex/config.toml": 'projects."HOME/shop".trust_level = "untrusted"'}),
        ("gemini", {".gemini/trustedFolders.json": {"HOME/shop": "DO_NOT_TRUST"}}),
        ("vibe", {".vibe/trusted_folders.toml": 'untrusted = ["HOME"]'}),
    ],
)
def test_only_a_refusal_of_trust_keeps_a_project_out(vendor, settings, home, repo):
    write(repo / NAMES.get(vendor, "AGENTS.md"), "A rule.")
    assert loaded(vendor, repo)
    configure(home, settings)
    assert (loaded(vendor, repo), "trusted" in notes(vendor, repo)) == ({}, True)


def test_vibe_reads_up_to_the_folder_that_was_trusted(home, repo):
    write(repo / "AGENTS.md", "A rule.")
    here = write(repo / "cart/AGENTS.md", "Another.").parent
    configure(home, {".vibe/trusted_folders.toml": 'trusted = ["HOME/shop"]'})
    assert list(loaded("vibe", here)) == ["../AGENTS.md", "AGENTS.md"]


def test_claude_falls_back_on_agents_md_while_no_claude_md_says_anything(home, repo):
    for path in (home / ".claude/CLAUDE.md", repo / "AGENTS.md"):
        write(path, "A rule.")
    write(repo / "CLAUDE.md", "")
    assert list(loaded("claude", repo)) == ["../.claude/CLAUDE.md", "AGENTS.md"]
    write(repo / "CLAUDE.local.md", "Mine.")
    assert list(loaded("claude", repo)) == ["../.claude/CLAUDE.md", "CLAUDE.local.md"]


def test_claude_imports_from_outside_only_once_approved(home, repo):
    write(repo / "CLAUDE.md", "@~/mine.md")
    write(home / "mine.md", "A rule.")
    assert (list(loaded("claude", repo)), "approve" in notes("claude", repo)) == (["CLAUDE.md"], True)
    configure(home, {".claude.json": {"projects": {str(repo): {"hasClaudeMdExternalIncludesApproved": True}}}})
    assert list(loaded("claude", repo)) == ["CLAUDE.md", "../mine.md"]


def test_claudes_memory_is_cut_shared_by_worktrees_and_can_be_switched_off(home, repo):
    lines = [f"- Fact {number}" for number in range(300)]
    write(home / ".claude/projects" / re.sub(r"\W|_", "-", str(repo)) / "memory/MEMORY.md", "\n".join(lines))
    git(repo, "worktree", "add", home / "other")
    assert list(loaded("claude", home / "other").values()) == [estimate_tokens("\n".join(lines[:200]))]
    configure(home, {".claude/settings.json": {"autoMemoryEnabled": False}})
    assert loaded("claude", repo) == {}
    configure(repo, {".claude/settings.json": {"autoMemoryEnabled": True}})
    assert len(loaded("claude", repo)) == 1


def test_a_circle_of_imports_ends_and_gemini_pays_for_each_time(repo):
    text = "A rule of some length, and @a.md"
    for name in ("CLAUDE.md", "GEMINI.md"):
        write(repo / name, "@a.md @a.md")
    write(repo / "a.md", text)
    assert (loaded("claude", repo)["a.md"], loaded("gemini", repo)["a.md"]) == (
        estimate_tokens(text),
        2 * estimate_tokens(text),
    )


def test_byte_limits_cut_codex_from_the_end_and_deepseek_from_the_start(repo):
    write(repo / "AGENTS.md", "word " * 8000)
    here = write(repo / "cart/AGENTS.md", "word " * 8000).parent
    assert loaded("codex", here) == {"../AGENTS.md": 32 * 1024 // 4}
    assert loaded("deepseek", here) == {"AGENTS.md": 10_000}
    assert "Only 0 of the 40,000 bytes" in notes("codex", here)


@pytest.mark.parametrize("vendor", IDS)
def test_odd_files_cost_only_themselves(vendor, home, repo):
    name = NAMES.get(vendor, "AGENTS.md")
    write(repo / name, b"Caf\xe9 rule, @pipe.md @loop.md @a\0b.md @" + b"x" * 5000)
    os.mkfifo(repo / "pipe.md")
    (repo / "loop.md").symlink_to("loop.md")
    (repo / "CLAUDE.local.md").mkdir()
    for shelf in (repo / ".claude/skills", repo / ".agents/skills"):
        write(shelf / "bad/SKILL.md", "---\nname: [\n? {a: 1}: !!python/object x\n---\n")
        write(shelf / os.fsdecode(b"\xff/SKILL.md"), '---\nname: odd\ndescription: "\\ud800"\n---\n')
        (shelf / "again").symlink_to(shelf)
    assert name in loaded(vendor, repo)


def test_a_broken_setting_is_named_and_not_quoted(home, repo):
    write(home / ".claude/settings.json", json.dumps({"env": "hunter2"})[:-1])
    assert (
        notes("claude", repo) == f"{home}/.claude/settings.json cannot be parsed (line 1), so its settings are ignored."
    )


@pytest.mark.parametrize(
    ("vendor", "name", "content"),
    [
        ("gemini", ".gemini/settings.json", '{"context": {"fileName": "\\ud800"}}'),
        ("vibe", ".vibe/config.toml", 'disabled_skills = ["re:a{99999999999}"]'),
        ("vibe", ".agents/skills/odd/SKILL.md", '---\nname: !!int ""\n---\n'),
    ],
)
def test_an_odd_file_costs_no_other(vendor, name, content, home, repo):
    write(home / name, content)
    write(repo / ".agents/skills/sound/SKILL.md", ENTRY.replace("MARK", "sound"))
    assert list(loaded(vendor, repo)) == [".agents/skills/sound/SKILL.md"]
