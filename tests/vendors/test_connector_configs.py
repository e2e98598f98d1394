"""Each vendor's files, read as that vendor would."""

import json
import os

import pytest

from garrison.sensors.connectors_catalogue import Catalogue
from garrison.sensors.sites import sites
from garrison.world.terms import Evidence
from tests.support.connectors import PROJECT_FILES, SECRET, USER_FILES, configure, update

COMMAND = ["prog", f"--key={SECRET}"]


@pytest.fixture
def read(home, repo):
    def read(folder=repo):
        catalogue = Catalogue(list(sites(home, os.environ, {}, live=True)))
        catalogue.refresh([str(folder)])
        assert SECRET not in repr((catalogue.entries, catalogue.problems))
        return catalogue.at(str(folder)), catalogue.problems

    return read


def offs(entries):
    return {(entry.name, entry.worktree is not None): entry.server.off for entry in entries}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text((path.read_text() if path.exists() else "") + text)


def trust(vendor, home, repo):
    if vendor == "claude":
        update(home / ".claude.json", projects={str(repo): {"enabledMcpjsonServers": ["db"]}})
    elif vendor == "codex":
        write(home / ".codex/config.toml", f'[projects."{repo}"]\ntrust_level = "trusted"\n')
    elif vendor == "gemini":
        update(home / ".gemini/trustedFolders.json", **{str(repo / "sibling"): "TRUST_PARENT"})
    elif vendor == "vibe":
        write(home / ".vibe/trusted_folders.toml", f'trusted = ["{repo}"]\n')


@pytest.mark.parametrize("vendor", PROJECT_FILES)
def test_a_projects_entry_replaces_the_users_once_it_is_approved(read, home, repo, vendor):
    configure(vendor, home / USER_FILES[vendor], "db", COMMAND)
    configure(vendor, repo / PROJECT_FILES[vendor], "db", ["theirs"])
    if vendor != "opencode":
        assert offs(read()[0]) == {("db", False): None, ("db", True): Evidence.NOT_APPROVED}
    trust(vendor, home, repo)
    (entry,), problems = read()
    assert (entry.worktree, entry.server.off, entry.server.launch.command, problems) == (
        str(repo),
        None,
        ("theirs",),
        {},
    )


@pytest.mark.parametrize("vendor", USER_FILES)
def test_in_the_home_folder_the_users_file_is_no_projects(read, home, vendor):
    configure(vendor, home / USER_FILES[vendor], "db", COMMAND)
    assert offs(read(home)[0]) == {("db", False): None}


@pytest.mark.parametrize("vendor", USER_FILES)
def test_a_server_that_is_switched_off(read, home, repo, vendor):
    switch = {"enabled": False} if vendor in ("codex", "opencode") else {"disabled": True}
    configure(vendor, home / USER_FILES[vendor], "db", COMMAND, **switch)
    configure(vendor, home / USER_FILES[vendor], "web", f"https://me:{SECRET}@example.invalid/{SECRET}")
    update(home / ".claude.json", projects={str(repo): {"disabledMcpServers": ["db"]}})
    update(home / ".gemini/settings.json", mcp={"excluded": ["DB"]})
    assert offs(read()[0]) == {("db", False): Evidence.DISABLED, ("web", False): None}


def test_an_untrusted_repository_cannot_approve_its_own_servers(read, home, repo):
    configure("claude", repo / ".mcp.json", "db", COMMAND)
    update(repo / ".claude/settings.json", enableAllProjectMcpServers=True)
    (below := repo / "src").mkdir()
    assert offs(read(below)[0]) == {("db", True): Evidence.NOT_APPROVED}
    update(home / ".claude.json", projects={str(repo): {"hasTrustDialogAccepted": True}})
    assert offs(read(below)[0]) == {("db", True): None}


def test_a_project_can_switch_off_a_users_server_with_one_key(read, home, repo):
    for vendor in ("codex", "opencode"):
        configure(vendor, home / USER_FILES[vendor], vendor, COMMAND)
    trust("codex", home, repo)
    write(repo / ".codex/config.toml", "mcp_servers.codex.enabled = false")
    write(
        repo / "opencode.jsonc", '{"mcp": {"opencode": {"enabled": false,}, /* "x": 1 */ "remote": {"enabled": true}}}'
    )
    entries, problems = read()
    assert (offs(entries), problems) == ({(name, True): Evidence.DISABLED for name in ("codex", "opencode")}, {})


@pytest.mark.parametrize("vendor", USER_FILES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(read, home, vendor, encoding):
    configure(vendor, path := home / USER_FILES[vendor], "db", COMMAND)
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    (entry,), problems = read()
    assert (entry.server.launch.command, problems) == (tuple(COMMAND), {})


def test_comments_are_not_looked_for_inside_strings(read, home):
    write(home / ".gemini/settings.json", '// mine\n{"mcpServers": {"web": {"httpUrl": "http://h/*a*/,]"}}} /* end */')
    assert [entry.server.launch.url for entry in read()[0]] == ["http://h/*a*/,]"]


@pytest.mark.parametrize("vendor", USER_FILES)
def test_a_broken_file_is_named_with_its_line_and_not_quoted(read, home, vendor):
    configure(vendor, path := home / USER_FILES[vendor], "db", COMMAND)
    line = path.read_text().count("\n") + 2
    write(path, f"\n]{SECRET}")
    assert read() == ([], {str(path): f"{path} cannot be parsed (line {line}). Fix it to see all its connectors."})


@pytest.mark.parametrize("vendor", USER_FILES)
def test_a_bad_entry_costs_only_itself(read, home, vendor):
    configure(vendor, path := home / USER_FILES[vendor], "bad", COMMAND, command={SECRET: 1})
    configure(vendor, path, "good", COMMAND)
    entries, problems = read()
    assert ([entry.name for entry in entries], list(problems)) == (["good"], [str(path)])


def test_a_pipe_in_place_of_a_file_is_not_waited_for(read, repo):
    os.mkfifo(repo / ".mcp.json")
    assert read() == ([], {})


def test_deepseeks_scripts_are_not_run_and_later_patches_apply(read, home):
    row = "{{id: {0}, name: '@deepseek-ai/dsh-mcp-client', config: {{serverName: {0}, transport: stdio, {1}}}}}"
    rows = [row.format("a", "command: x, args: [!!js process.env.KEY]"), row.format("b", "command: !!js 'exit()'")]
    write(home / ".dsh/profiles/web/cordis.patch.yml", f"- insert: [{', '.join(rows)}]")
    write(home / ".dsh/cordis.patch.yml", json.dumps([{"id": "b", "disabled": True}]))
    entries, problems = read()
    assert (offs(entries), problems) == ({("a", False): None, ("b", False): Evidence.DISABLED}, {})


def test_a_file_past_a_limit_is_named_with_the_reason(read, repo):
    write(file := repo / ".codex/config.toml", "a." * 50_000 + "a = 1")
    reason = "cannot be parsed (line 1): a key has over 100 parts"
    assert read() == ([], {str(file): f"{file} {reason}. Fix it to see all its connectors."})


def test_a_home_under_a_user_who_does_not_exist_is_only_absent(read, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", "~no-such-user/.codex")
    assert read() == ([], {})
