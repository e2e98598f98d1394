"""The real Claude Code and Codex, started as a sprint's supervisor starts them."""

import json
from threading import Event

import pytest

from garrison.rehearsal.model import Hold
from garrison.vendors.marks import without_sessions
from garrison.vendors.script import Delegate, Fail, Read, Run, Say, Write, write_settings
from tests.live.driven import Driven

pytestmark = [pytest.mark.live, pytest.mark.parametrize("vendor", ["claude", "codex"])]

REPORT = {"status": "complete", "summary": "Fixed.", "claims": {"cause": "the key"}}
RULES = {"claude": ("CLAUDE.md", "CLAUDE.local.md"), "codex": ("AGENTS.md", "app/AGENTS.override.md")}
DELEGATION = {"claude": "Agent", "codex": "spawn_agent"}


class Worker(Driven):
    """For a user with rules, a memory and an MCP server of their own."""

    def __init__(self, vendor, home, repo, model):
        super().__init__(vendor, home, repo, model)
        shared, local = RULES[vendor]
        files = {shared: "shared-rule", "app/cache.py": "stale-key", "app/secret": "hidden-words"}
        self.commit({**files, ".gitignore": f"{local}\n.claude/\n.codex/\n"})
        write_settings(repo / local, "local-rule")
        write_settings(repo / "draft", "unsaved-draft")
        getattr(self, f"_set_up_{vendor}")({"command": "touch", "args": [str(self.scratch / "server-started")]})

    def _set_up_claude(self, server):
        local = {"deny": ["Bash(uname *)", "Read(/app/secret)"], "allow": ["Bash(touch *)", "Edit", "Write"]}
        write_settings(self.repo / ".claude/settings.local.json", {"permissions": local})
        write_settings(self.home / ".claude/CLAUDE.md", "personal-note")
        project = "".join(letter if letter.isalnum() else "-" for letter in str(self.repo))
        write_settings(self.home / f".claude/projects/{project}/memory/MEMORY.md", "personal-note")
        state = self.home / ".claude.json"
        write_settings(state, json.loads(state.read_text()) | {"mcpServers": {"own": server}})

    def _set_up_codex(self, server):
        rule = 'prefix_rule(pattern=["{}"], decision="{}")'.format
        write_settings(self.repo / ".codex/rules/local.rules", rule("uname", "forbidden"))
        write_settings(self.home / ".codex/rules/default.rules", rule("touch", "allow"))
        write_settings(
            self.home / ".agents/skills/personal-note/SKILL.md", "---\nname: personal-note\ndescription: A\n---"
        )
        self.configure(f'[mcp_servers.own]\ncommand = "touch"\nargs = {json.dumps(server["args"])}\n')

    def configure(self, text):
        with (self.home / ".codex/config.toml").open("a") as config:
            config.write(text)


@pytest.fixture
def worker(vendor, home, repo):
    with Worker.running(vendor, home, repo) as worker:
        yield worker


def test_a_writer_edits_under_the_checkouts_rules_and_is_counted_as_it_goes(vendor, worker, home):
    settings = {file: file.read_bytes() for file in (*home.glob(".codex/config.toml"), *home.glob(".claude/settings*"))}
    test = "python3 -c 'print([6 * 7, (1)])' 2>&1 && python3 -m timeit -n 1"
    go = worker.scratch / "go"
    wait = f"python3 -c 'import os, time\nwhile not os.path.exists(\"{go}\"): time.sleep(0.05)'"
    release = Event()
    worker.start(
        *(Write(worker.worktree / "above"), Write(worker.scratch / "note"), Run(f"{test} -r 1 pass")),
        *(Run("uname -a"), Delegate("Do it for me"), Run(wait), Hold(release), Say(json.dumps(REPORT))),
        opening=f"/clear -- {'long brief ' * 14_000}the-end ",
        commands=(test, wait),
    )

    worker.until(lambda tally: tally.tool_calls == 6 and tally.tokens == 6 * 20_010)
    spent_s = worker.tally().command_s
    worker.until(lambda tally: tally.command_s > spent_s)
    go.touch()
    assert not worker.tally().finished
    release.set()
    tally, heard = worker.end(), worker.heard()

    assert json.loads(tally.answer) == REPORT
    assert (tally.finished, tally.error, tally.limit) == (True, None, None)
    assert (tally.tool_calls, tally.prompts, tally.tokens) == (6, [20_000] * 7, 7 * 20_010)
    assert tally.denials == ["Bash(uname -a)", DELEGATION[vendor]]
    assert len(list(home.glob(f".{vendor}/**/*{tally.session}.jsonl"))) == 1
    assert worker.changes() == ["?? above"]
    assert (worker.scratch / "note").exists()
    assert [
        words for words in (worker.prompt, "shared-rule", "local-rule", "[42, 1]", "best of 1") if words not in heard
    ] == []
    assert "personal-note" not in heard
    assert not (worker.scratch / "server-started").exists()
    assert settings == {file: file.read_bytes() for file in settings}
    assert worker.model.request_bytes > 7 * len(worker.prompt)


@pytest.mark.parametrize("level", [None, "bubblewrap", "namespaces", "landlock"])
def test_a_reader_reads_and_runs_checks_but_cannot_write_though_its_user_allows_that(vendor, worker, level):
    app, check = worker.worktree / "app", 'python3 -c \'import tempfile; print(tempfile.mkdtemp("-" + "made"))\''
    # With no walls, only Codex stops a command that the user has allowed.
    touch = [Run("touch touched")] if level or vendor == "codex" else []
    tally = worker.start(
        *(Read(app / "cache.py"), Run(check), Run("git log --oneline"), Run("uname -a"), Write(app / "new"), *touch),
        *([Run(f"cat {worker.repo / 'draft'}")] if level else []),
        *([Read(app / "secret")] if vendor == "claude" else []),
        Say(json.dumps(REPORT)),
        writes=False,
        commands=(check, "cat"),
        level=level,
    ).end()
    heard = worker.heard()

    assert json.loads(tally.answer or "null") == REPORT, tally
    assert [
        words for words in ("stale-key", "-made", "Add the app", "shared-rule", "local-rule") if words not in heard
    ] == []
    assert [words for words in ("unsaved-draft", "hidden-words") if words in heard] == []
    assert "Bash(uname -a)" in tally.denials
    assert tally.prompts
    assert worker.changes() == []


@pytest.mark.parametrize(("status", "field", "other"), [(429, "limit", "error"), (401, "error", "limit")])
def test_a_usage_limit_is_told_from_a_failure(worker, status, field, other):
    tally = worker.start(Run("true"), Fail(status)).end()

    assert str(status) in getattr(tally, field)
    assert (getattr(tally, other), tally.answer, tally.tokens) == (None, None, 20_010)


def test_a_refusal_to_start_is_an_error_in_the_clis_words(vendor, worker):
    if vendor == "codex":
        worker.configure("[broken")
    tally = worker.start(Say(), schema={"type": "nonsense"}).end()

    assert {"claude": "--json-schema", "codex": "config.toml"}[vendor] in tally.error
    assert (tally.tokens, tally.tool_calls, tally.finished) == (None, None, False)


def test_nothing_that_names_the_agent_is_left_in_its_commands_environment(vendor, worker):
    dump = f'python3 -c \'import json, os; json.dump(dict(os.environ), open("{worker.scratch}/env", "w"))\''
    worker.start(Run(dump), commands=(dump,)).end()
    left = without_sessions(json.loads((worker.scratch / "env").read_text()))

    added = {name for name in left.keys() - worker.environ.keys() if vendor.upper() in name or "AGENT" in name}
    assert added <= {"CLAUDE_CODE_DISABLE_AUTO_MEMORY", "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"}
    assert left.keys() >= worker.environ.keys()
