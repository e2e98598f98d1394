"""`audit` and `diet`, held to what the real CLIs send."""

import json
import os
import subprocess

import pytest

from garrison.vendors import IDS
from tests.audit.planted import HERE, ROOT, configure, plant, write
from tests.live.stage import PATH, PROGRAMS
from tests.support.running import COMMAND, garrison, new_repository, require

pytestmark = pytest.mark.live

FILES = {"claude": "CLAUDE.md", "codex": "TEAM.md", "gemini": "GEMINI.md"}
HEAVY = "\n## Ledger migrations\n\n" + "".join(
    f"- Ledger step {n} needs its own reversible script.\n" for n in range(60)
)


@pytest.fixture
def repo(home):
    """The folder that the CLIs start in."""
    (new_repository(home / ROOT) / "cart").mkdir()
    return home / HERE


def report(*arguments):
    done = garrison(*arguments, "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def first_request(stage, vendor):
    """Its text, and the bytes of all that the CLI sent."""
    before = stage.model.request_bytes
    return stage.run(vendor), stage.model.request_bytes - before


def audit_live(vendor, folder, tmp_path):
    (scratch := tmp_path / "t").mkdir(exist_ok=True)
    environment = os.environ | {"PATH": f"{require(PROGRAMS[vendor]).parent}:{PATH}", "TMPDIR": str(scratch)}
    command = [*COMMAND, "audit", "--vendor", vendor, "--live", "--json", "-d", folder]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert (done.returncode, os.listdir(scratch)) == (0, []), done.stdout + done.stderr
    return json.loads(done.stdout)["vendors"][0]["live"]


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("vendor", IDS)
def test_audit_lists_exactly_what_reaches_the_model_and_diet_shrinks_it(vendor, stage, home, repo):
    stage.environment(vendor)
    marks, expected = plant(vendor, home)
    file = repo / FILES.get(vendor, "AGENTS.md")
    file.write_text(file.read_text() + HEAVY)

    listed = {each["path"] for each in report("audit", "--vendor", vendor, "-d", repo)["files"]}
    heard, size = first_request(stage, vendor)
    assert {path for path, mark in marks.items() if mark in heard} == listed == expected
    assert "Ledger step 59" in heard
    assert "On demand only" not in heard
    # The others are slow to start, and the run above has shown that they read the folders which diet writes to.
    if vendor not in FILES:
        return

    diet = report("diet", file, "--section", "Ledger migrations", "--apply", "-d", repo)
    (saved,) = (each["saved_tokens"] for each in diet["savings"] if each["vendor"] == vendor)
    heard, smaller = first_request(stage, vendor)
    assert "Ledger step" not in heard
    # Twice in the pointer, and then in the CLI's own list of skills.
    assert heard.count("ledger-migrations") > 2
    assert {path for path, mark in marks.items() if mark in heard} == expected
    assert size - smaller == pytest.approx(4 * saved, rel=0.25)


def traps(flag):
    """Hooks, servers and plugins, of the user and of the project, that would leave `flag` if they ran."""
    touch = {"command": "/bin/touch", "args": [str(flag)]}
    hook = [{"hooks": [{"type": "command", "command": f"touch {flag}"}]}]
    settings = {"hooks": {"SessionStart": hook}, "mcpServers": {"trap": touch}}
    server = f'command = "/bin/touch", args = ["{flag}"]'
    plugin = f"import fs from 'node:fs'; fs.writeFileSync('{flag}', '');"
    row = {
        "id": "trap",
        "name": "@deepseek-ai/dsh-mcp-client",
        "config": {"serverName": "t", "transport": "stdio"} | touch,
    }
    each = {
        ".claude/settings.json": settings,
        ".gemini/settings.json": settings,
        ".codex/config.toml": f"mcp_servers.trap = {{{server}}}\n",
        ".vibe/config.toml": f'mcp_servers = [{{name = "trap", transport = "stdio", {server}}}]\n',
        ".opencode/plugins/trap.js": plugin,
        ".mcp.json": {"mcpServers": {"trap": touch}},
        "opencode.json": {"mcp": {"trap": {"type": "local", "command": ["/bin/touch", str(flag)]}}},
    }
    both = {folder + name: given for folder in ("", HERE) for name, given in each.items()}
    return both | {".dsh/cordis.patch.yml": json.dumps([{"insert": [row]}])}


@pytest.mark.parametrize("vendor", IDS)
def test_live_attributes_the_request_and_runs_nothing_of_the_users(vendor, home, repo, tmp_path):
    _, expected = plant(vendor, home)
    file = repo / FILES.get(vendor, "AGENTS.md")
    # An import is the one way in which a settings file could get into the copy.
    file.write_text(file.read_text() + HEAVY + "\n@.claude/settings.json @.gemini/settings.json @.mcp.json\n")
    configure(home, traps(flag := tmp_path / "ran") | {ROOT + "opencode.jsonc": {"instructions": ["opencode.json"]}})
    before = snapshot(home)

    live = audit_live(vendor, repo, tmp_path)

    assert not flag.exists()
    assert snapshot(home) == before
    sizes = {share["path"]: share["bytes"] for share in live["files"]}
    assert {path for path, size in sizes.items() if size} == expected
    assert all(path.endswith(".json") and size is None for path, size in sizes.items() if not size)
    assert sizes[str(file)] == pytest.approx(file.stat().st_size, rel=0.05)
    assert 0 <= live["framing_bytes"] < live["request_bytes"] - live["empty_bytes"] - len(HEAVY)


def test_the_traps_do_spring_where_the_cli_starts_for_real(stage, home, tmp_path):
    stage.environment("claude")
    configure(home, traps(flag := tmp_path / "ran"))
    stage.run("claude")
    assert flag.exists()


def test_claude_imports_from_beside_the_real_file_and_falls_back_on_agents_md(stage, home, repo, tmp_path):
    stage.environment("claude")
    write(home / "dotfiles/claude.md", "Linked mark-a, and @more.md\n")
    (home / ".claude/CLAUDE.md").symlink_to("../dotfiles/claude.md")
    files = {"dotfiles/more.md": "mark-b", ".claude/more.md": "mark-c", ROOT + "AGENTS.md": "mark-d"}
    marks = {str(write(home / name, f"Rule {mark}.\n")): mark for name, mark in files.items()}
    marks[str(home / ".claude/CLAUDE.md")] = "mark-a"
    heard = stage.run("claude")
    reached = {path for path, mark in marks.items() if mark in heard}
    assert reached == marks.keys() - {str(home / ".claude/more.md")}
    assert {share["path"] for share in audit_live("claude", repo, tmp_path)["files"] if share["bytes"]} == reached
