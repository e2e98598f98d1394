import json

import pytest

from garrison.base.config import ReleaseSettings, Settings
from garrison.base.config_keys import RELEASE_KEYS
from garrison.base.variables import VARIABLES
from garrison.monitor.provenance import USER_KEYS
from tests.support.calling import call

SECRET = "hunter2"


def shown(folder):
    found = json.loads(call("config", "-d", folder, "--json").stdout)
    return {row["name"]: (row["value"], row["source"], row["origin"]) for row in found["settings"] + found["variables"]}


def test_each_value_comes_with_the_last_layer_that_set_it(config, repo, monkeypatch):
    config.write_text('handoff = {max_notes = 1, max_turns = 2}\nledger.url = "local"\ncontext.windows."a.b" = 9000\n')
    (shared := repo / "garrison.toml").write_text("handoff.max_turns = 200\n")
    (repo / "src").mkdir()
    monkeypatch.setenv("GARRISON_LEDGER", "local")
    monkeypatch.setenv("GARRISON_DEBUG", "0")
    expected = {
        "server.port": (7433, "default", None),
        "handoff.max_notes": (1, "user", str(config)),
        "context.windows.a.b": (9000, "user", str(config)),
        "handoff.max_turns": (200, "repository", str(shared)),
        "ledger.url": (None, "environment", "GARRISON_LEDGER"),
        "GARRISON_DEBUG": ("0", "environment", "GARRISON_DEBUG"),
    }
    assert shown(repo / "src").items() >= expected.items()
    assert {
        *("server.port 7433 default", "handoff.max_notes 1 user file", "handoff.max_turns 200 repository file"),
        *("ledger.url (hidden) environment: GARRISON_LEDGER", "worktree.setup (unset) default"),
    } <= {" ".join(line.split()) for line in call("config", "-d", repo).stdout.splitlines()}


def test_a_subproject_shows_what_its_release_would_use(config, repo):
    config.write_text('release = {remote = "mine", dist = "mine"}\n')
    (repo / "garrison.toml").write_text('release = {tag_prefix = "root-", files = ["VERSION"], dist = "out"}\n')
    (project := repo / "linklit").mkdir()
    (project / "version.yaml").write_text("tag_prefix: linklit-v\n")
    (project / "garrison.toml").write_text('release.message = "Ship {tag}"\n')
    expected = {
        "release.remote": ("mine", "user", str(config)),
        "release.dist": ("out", "repository", str(repo / "garrison.toml")),
        "release.files": (None, "default", None),
        "release.tag_prefix": ("linklit-v", "repository", str(project / "version.yaml")),
        "release.message": ("Ship {tag}", "repository", str(project / "garrison.toml")),
    }
    assert shown(project).items() >= expected.items()


@pytest.mark.parametrize("flags", [[], ["--json"]])
@pytest.mark.parametrize("folder", [".", "shop"])
@pytest.mark.usefixtures("sqlite_only")
def test_no_private_value_is_shown(config, repo, monkeypatch, flags, folder):
    config.write_text(f"""
        ledger.url = "postgresql://ada:{SECRET}@db/team"
        notifications.command = ["ping-me", "{SECRET}"]
        remote.commands.build = "KEY={SECRET} garrison"
        worktree.setup = "KEY={SECRET} npm ci"
        release = {{test = "{SECRET}", build = "{SECRET}", publish = "{SECRET}"}}
    """)
    for name in ("TYPESAFE_API_KEY", "TYPESAFE_BASE_URL"):
        monkeypatch.setenv(name, SECRET)
    done = call("config", "-d", folder, *flags)
    assert done.stdout.count('"hidden": true' if flags else "(hidden)") == 9
    monkeypatch.setenv("GARRISON_LEDGER", SECRET)
    assert SECRET not in done.stdout + call("config", "-d", folder, *flags).stdout


def test_every_setting_is_listed(home):
    assert shown(home).keys() == {*USER_KEYS, *RELEASE_KEYS, *VARIABLES}
    assert {key.field for key in USER_KEYS.values()} == set(Settings._fields)
    assert {key.field for key in RELEASE_KEYS.values()} == set(ReleaseSettings._fields)
