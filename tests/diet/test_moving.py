"""Where skills go, what is saved, and what happens to the files."""

import codecs
import json
import os
import stat

import pytest

from garrison.base.errors import UserError
from garrison.base.saving import replace_file
from garrison.diet.audit.report import audit
from garrison.diet.moving import changes
from garrison.diet.moving.planning import Wish, diet
from garrison.vendors.instructing_entries import parse_yaml
from tests.audit.planted import ENTRY, write
from tests.support.running import garrison

BODY = "".join(f"- Step {number} of a rollout waits for the café's canary.\n" for number in range(30))
TEXT = f"# Shop\n\nUse tabs.\n\n## Deploys\n\n{BODY}\n## Style\n\nBe brief."


def move(file, folder, **wish):
    return diet(Wish(file, **{"sections": ["Deploys"]} | wish), folder, apply=True)


def snapshot(folder):
    return {
        str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file() and ".git" not in p.parts
    }


@pytest.mark.parametrize(
    ("file", "vendors", "shelves"),
    [
        ("shop/AGENTS.md", [], ["shop/.agents", "shop/.claude"]),
        ("shop/AGENTS.md", ["codex"], ["shop/.codex"]),
        ("shop/CLAUDE.md", [], ["shop/.claude", "shop/.dsh"]),
        ("shop/.claude/rules/a.md", [], ["shop/.claude"]),
        ("shop/GEMINI.md", [], ["shop/.gemini"]),
        (".claude/CLAUDE.md", [], [".claude"]),
        (".codex/AGENTS.md", [], [".codex"]),
        (".vibe/AGENTS.md", [], [".vibe"]),
        (".config/opencode/AGENTS.md", [], [".config/opencode"]),
    ],
)
def test_each_vendor_that_loads_the_file_gets_the_skill_and_the_saving_promised(file, vendors, shelves, home, repo):
    path = write(home / file, TEXT)
    before = audit([], repo)
    result = move(path, repo, vendors=vendors)
    after = audit([], repo)
    assert set(snapshot(home)) == {file, *(f"{shelf}/skills/deploys/SKILL.md" for shelf in shelves)}
    readers = set(vendors) or {each.vendor for each in before.files}
    assert readers <= {each.vendor for each in after.files if each.kind == "skill"}
    saved = {old.vendor: old.tokens - new.tokens for old, new in zip(before.vendors, after.vendors, strict=True)}
    assert {each.vendor: each.saved_tokens for each in result.savings} == {k: n for k, n in saved.items() if n}
    assert min(saved[vendor] for vendor in readers) > 250
    assert len(result.notes) == (4 if vendors else 0)


def test_from_a_subfolder_the_skill_goes_as_high_as_each_vendor_looks(repo):
    (repo / "cart").mkdir()
    for name, shelf in (("CLAUDE.md", ".claude"), ("GEMINI.md", "cart/.gemini")):
        result = move(write(repo / name, TEXT), repo / "cart", name=name[:6].lower())
        assert result.skills[0].paths[0] == f"{repo}/{shelf}/skills/{name[:6].lower()}/SKILL.md"
        assert any("applies beyond" in note for note in result.notes) == (name == "GEMINI.md")


@pytest.mark.parametrize(
    ("mark", "encoding", "newline"),
    [(b"", "utf-8", "\r\n"), (codecs.BOM_UTF8, "utf-8", "\n"), (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n")],
)
def test_encoding_line_ends_mode_and_symlink_are_kept(mark, encoding, newline, repo):
    real = write(repo / "docs/rules.md", mark + TEXT.replace("\n", newline).encode(encoding))
    real.chmod(0o600)
    (repo / "GEMINI.md").symlink_to("docs/rules.md")
    move(repo / "GEMINI.md", repo)
    rest = TEXT.replace(BODY, "See the [deploys skill](../.gemini/skills/deploys/SKILL.md).\n")
    assert real.read_bytes() == mark + rest.replace("\n", newline).encode(encoding)
    skill = repo / ".gemini/skills/deploys/SKILL.md"
    assert skill.read_bytes().endswith(BODY.replace("\n", newline).encode())
    assert [stat.S_IMODE(path.stat().st_mode) for path in (real, skill)] == [0o600, 0o600]
    assert (repo / "GEMINI.md").is_symlink()


def test_bytes_of_another_encoding_stay_but_do_not_enter_a_skill(repo):
    file = write(repo / "GEMINI.md", b"## Caf\xe9\n\nNa\xefve.\n\n## Deploys\n\nShip.\n")
    with pytest.raises(UserError, match="not UTF-8"):
        move(file, repo, sections=["1"])
    move(file, repo)
    assert file.read_bytes().startswith(b"## Caf\xe9\n\nNa\xefve.\n\n## Deploys\n\nSee the")


def test_shelves_that_are_one_folder_get_one_copy(repo):
    (repo / ".agents/skills").mkdir(parents=True)
    (repo / ".claude").symlink_to(".agents")
    result = move(write(repo / "AGENTS.md", TEXT), repo)
    assert (result.skills[0].paths, result.notes) == ((f"{repo}/.agents/skills/deploys/SKILL.md",), ())


@pytest.mark.parametrize(
    "rival",
    [
        "shop/.claude/skills/deploys/SKILL.md",
        "shop/.claude/skills/deploys/run.sh",
        ".claude/skills/deploys/SKILL.md",
        "shop/.claude/commands/deploys.md",
    ],
)
def test_an_existing_skill_is_neither_overwritten_nor_shadowed(rival, home, repo):
    file = write(repo / "AGENTS.md", TEXT)
    write(home / rival, ENTRY)
    before = snapshot(home)
    with pytest.raises(UserError, match="Choose another with --name"):
        move(file, repo)
    assert snapshot(home) == before


def test_a_repository_cannot_send_the_skill_elsewhere(home, repo):
    (home / "elsewhere").mkdir()
    (repo / ".gemini").symlink_to(home / "elsewhere")
    with pytest.raises(UserError, match="leads out of"):
        move(write(repo / "GEMINI.md", TEXT), repo)


@pytest.mark.parametrize("writes", range(4))
def test_an_interruption_loses_nothing_and_the_same_command_finishes(writes, repo, monkeypatch):
    file = write(repo / "AGENTS.md", TEXT + "\n\n## Helm\n\n### Charts\n\nText.")
    write(repo / "README.md", "[a](AGENTS.md#charts)")
    wish = Wish(file, ["Deploys", "Helm"], name="ops")
    planned, left, old = diet(wish, repo, apply=False), iter(range(writes)), file.read_bytes()

    def interrupted(*arguments, **options):
        if next(left, None) is None:
            raise KeyboardInterrupt
        replace_file(*arguments, **options)

    monkeypatch.setattr(changes, "replace_file", interrupted)
    with pytest.raises(KeyboardInterrupt):
        diet(wish, repo, apply=True)
    monkeypatch.setattr(changes, "replace_file", replace_file)
    assert file.read_bytes() == old
    diet(wish, repo, apply=True)
    assert audit([], repo).files == planned.files
    assert (repo / "README.md").read_text() == "[a](.agents/skills/ops/SKILL.md#charts)"


def test_an_edit_made_meanwhile_is_not_overwritten(repo):
    file = write(repo / "a.md", "edited")
    with pytest.raises(UserError, match="has just changed"):
        changes.apply([changes.Change(file, b"read", b"new")])
    assert file.read_text() == "edited"


def test_a_moved_import_counts_as_saved_and_a_personal_file_gets_a_warning(repo):
    write(repo / "big.md", BODY)
    result = move(write(repo / "CLAUDE.local.md", "## Deploys\n\n@big.md\n"), repo, vendors=["claude"])
    assert result.savings[0].saved_tokens > 300
    assert ["@big.md moves too" in result.notes[-2], "is personal" in result.notes[-1]] == [True, True]


@pytest.mark.parametrize(("title", "name"), [('Déjà "vu": #1 \\ x', "deja-vu-1-x"), ("2024", "2024"), ("No", "no")])
def test_any_title_makes_valid_front_matter(title, name, repo):
    result = move(write(repo / "GEMINI.md", f"## {title}\n\n{BODY}"), repo, sections=[title])
    fields = parse_yaml((repo / f".gemini/skills/{name}/SKILL.md").read_text().split("---\n")[1])
    assert fields == {"name": name, "description": result.skills[0].description}
    assert title in fields["description"]
    assert "canary" in fields["description"]


def test_the_command_suggests_shows_and_writes_only_with_apply(repo):
    write(repo / "GEMINI.md", TEXT.replace("Step 1 ", "\x1b[2J [red]Step "))
    before = snapshot(repo)
    assert "garrison diet GEMINI.md --section Deploys" in garrison("diet", cwd=repo).stdout
    shown = garrison("diet", "-s", "deploys", cwd=repo).stdout
    assert all(
        text in shown for text in ("+++ .gemini/skills/deploys/SKILL.md", "-- \\x1b[2J [red]Step", "saves", "--apply")
    )
    assert snapshot(repo) == before
    report = json.loads(garrison("diet", "GEMINI.md", "-s", "## Deploys", "--apply", "--json", "-d", repo).stdout)
    assert (report["applied"], [os.path.basename(file["path"]) for file in report["files"]]) == (
        True,
        ["GEMINI.md", "SKILL.md"],
    )
    assert "Step" not in (repo / "GEMINI.md").read_text()
    assert garrison("diet", "--apply", cwd=repo).returncode == 2


@pytest.mark.parametrize(
    ("file", "wish", "said"),
    [
        (
            "AGENTS.md",
            {"sections": ["Deploy"]},
            r"has no section 'Deploy'. Its sections are 'Shop' \(line 1\), 'Deploys'",
        ),
        ("AGENTS.md", {"sections": ["Style"]}, "has 2 sections 'Style'. Give the line instead: 38 or 42"),
        ("AGENTS.md", {"sections": ["42"]}, "is empty"),
        ("AGENTS.md", {"sections": ["配置"]}, "Give --name"),
        ("AGENTS.md", {"name": "../up"}, "does not make a skill's name"),
        ("AGENTS.md", {"description": " "}, "A description must be"),
        ("AGENTS.md", {"sections": ["Deploys", "38"], "description": "Both"}, "Add --name"),
        ("README.md", {}, "is not an instruction file"),
        ("gone.md", {}, "is not a file"),
        (None, {}, "More than one file"),
        (None, {"sections": ["Nothing"]}, "No file"),
    ],
)
def test_bad_input_changes_nothing_and_gets_the_next_step(file, wish, said, repo):
    for name in ("AGENTS.md", "GEMINI.md", "README.md"):
        write(repo / name, f"{TEXT}\n\n## Style\n\n## 配置\n\nText.\n")
    before = snapshot(repo)
    with pytest.raises(UserError, match=said):
        move(file and repo / file, repo, **wish)
    assert snapshot(repo) == before


@pytest.mark.parametrize("line", ["Run awk '{print $1}'.", "Type !`pwd` to see.", "Pass $ARGUMENTS on."])
def test_text_that_a_skill_would_run_or_replace_is_not_moved_for_claude(repo, line):
    text = TEXT.replace("## Style", f"{line}\n\n## Style")
    with pytest.raises(UserError, match="on line 38"):
        move(write(repo / "CLAUDE.md", text), repo)

    assert move(write(repo / "GEMINI.md", text), repo).skills


@pytest.mark.parametrize(
    "lines", ['<!-- BEGIN:rules -->\n<a id="next"></a>', "<details><summary>More</summary>", "@AGENTS.md"]
)
def test_what_belongs_to_the_next_section_or_the_whole_file_stays(repo, lines):
    write(repo / "AGENTS.md", "Never push.")
    path = write(repo / "CLAUDE.md", TEXT.replace("## Style", f"{lines}\n\n## Style"))
    move(path, repo)

    assert f"(.claude/skills/deploys/SKILL.md).\n\n{lines}\n\n## Style" in path.read_text()


def test_a_skill_that_git_ignores_is_warned_of_and_a_second_move_is_refused(repo):
    write(repo / ".gitignore", ".gemini/\n")
    (note,) = move(path := write(repo / "GEMINI.md", TEXT), repo).notes

    assert "git add --force" in note
    with pytest.raises(UserError, match="moved already"):
        move(path, repo)
