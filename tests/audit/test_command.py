"""`garrison audit`, with stand-ins for the CLIs where a live run goes wrong."""

import json
import os
import sys
from contextlib import nullcontext

import pytest

from garrison.diet.baseline import baselines
from garrison.rehearsal.headless import rehearsing
from garrison.rehearsal.replica import Replica, layout_of
from tests.audit.planted import write
from tests.support.running import garrison

# Sends every file in its folder, as a Codex with other rules might.
GREEDY = """\
import json, os, pathlib, re, sys, urllib.request
url = re.search('base_url = "(.*)"', (pathlib.Path.home() / ".codex/config.toml").read_text())[1]
texts = [sys.argv[2], *(path.read_text() for path in pathlib.Path().glob("*.*") if path.is_file())]
assert "SECRET_KEY" not in os.environ
urllib.request.urlopen(url + "/responses", json.dumps({"input": [{"role": "user", "content": texts}]}).encode())
"""


@pytest.fixture
def cli(tmp_path, monkeypatch):
    def install(name, code):
        write(tmp_path / "bin" / name, f"#!{sys.executable}\n{code}").chmod(0o755)

    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:/usr/bin:/bin")
    return install


def test_the_budget_holds_for_each_vendor(repo):
    write(repo / "GEMINI.md", "word " * 80)
    write(repo / "CLAUDE.md", "word " * 40)
    done = garrison("audit", "--json", "--max-tokens", 100, "-d", repo)
    report = json.loads(done.stdout)
    assert (done.returncode, report["duplicates"]) == (0, [])
    assert [(file["vendor"], file["path"], file["tokens"]) for file in report["files"][:2]] == [
        ("claude", str(repo / "CLAUDE.md"), 50),
        ("gemini", str(repo / "GEMINI.md"), 100),
    ]
    over = garrison("audit", "--max-tokens", 99, cwd=repo)
    assert (over.returncode, "Over the budget of 99 tokens: Gemini CLI (100)." in over.stdout) == (1, True)
    assert garrison("audit", "--max-tokens", 99, "--vendor", "claude", cwd=repo).returncode == 0


def test_the_users_text_stays_text(repo):
    rule = "Never print [bold]colours[/bold] \x1b]0;title\x07 in logs.\n"
    write(repo / os.fsdecode(b".claude/rules/\x1b[2J\xff.md"), f"- {rule}- {rule}")
    for flags in ((), ("--json",)):
        done = garrison("audit", *flags, cwd=repo)
        assert (done.returncode, "\x1b" in done.stdout, "[bold]colours" in done.stdout) == (0, False, True)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("-d", "nowhere"), "nowhere is not a folder. Give a folder that exists."),
        (("--max-tokens", "-1"), "--max-tokens"),
        (("--live", "--vendor", "vibe"), "Not on PATH: vibe. Put the CLI on PATH, or leave out --live."),
    ],
)
def test_bad_input_gets_the_cause(arguments, said, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    done = garrison("audit", *arguments)
    assert (done.returncode, done.stdout, said in done.stderr) == (2, "", True)


def test_live_finds_out_a_file_that_the_rules_do_not_predict(repo, cli, monkeypatch):
    cli("codex", GREEDY)
    monkeypatch.setenv("SECRET_KEY", "hunter2")
    files = {"AGENTS.md": "Keep prices in cents.\n", "NOTES.md": "Nobody expects these notes.\n", "key.pem": "hunter2"}
    paths = [str(write(repo / name, text)) for name, text in files.items()]
    done = garrison("audit", "--live", "--vendor", "codex", "--json", cwd=repo)
    live = json.loads(done.stdout)["vendors"][0]["live"]
    assert [tuple(share.values()) for share in live["files"]] == [(paths[0], 23, True), (paths[1], 29, False)]
    assert live["framing_bytes"] == 2 * len(', ""')
    assert "It also sent 29 bytes of NOTES.md" in garrison("audit", "--live", "--vendor", "codex", cwd=repo).stdout


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("raise SystemExit('no luck')", 'failed with exit code 1. Its last words: "no luck"'),
        ("pass", "ended without asking its model anything"),
        ("import time; time.sleep(60)", "hung, and was stopped after 2 s"),
    ],
)
def test_a_live_run_that_fails_says_why_and_keeps_the_estimate(code, said, repo, cli):
    cli("codex", code)
    write(repo / "AGENTS.md", "A rule.")
    done = garrison("audit", "--live", "--vendor", "codex", "--timeout", 2, cwd=repo)
    assert (done.returncode, said in done.stdout, "AGENTS.md" in done.stdout) == (1, True, True)


@pytest.mark.parametrize("obstacle", ["opencode.json", ".git/config"])
def test_live_starts_nothing_below_settings_that_it_would_obey(obstacle, home, cli, monkeypatch):
    cli("opencode", f"open({str(home / 'ran')!r}, 'w')")
    write(home / obstacle, "")
    monkeypatch.setenv("TMPDIR", str(write(home / "tmp/x", "").parent))
    done = garrison("audit", "--live", "--vendor", "opencode")
    assert (done.returncode, "Set TMPDIR" in done.stdout, (home / "ran").exists()) == (1, True, False)


@pytest.mark.parametrize("opening", ["---", "---js"])
def test_the_copy_of_an_agent_names_no_hook_server_or_program(opening, repo):
    fields = "name: a\nhooks:\n  Stop: x\ndescription: >\n  Looks.\nmcpServers: [x]\n"
    agent = write(repo / ".claude/agents/a.md", f"{opening}\n{fields}---\nBody.\n")
    ((survey, _),) = baselines(["claude"], repo)
    with rehearsing("claude", path="", timeout_s=1, supervisor=nullcontext, layout=layout_of(survey)) as stage:
        assert Replica(stage, survey).copy(agent, keep_link=False)
        copy = (stage.project / ".claude/agents/a.md").read_text()
    assert copy == "---\nname: a\ndescription: >\n  Looks.\n---\nBody.\n"
