"""The real Gemini CLI, Vibe, DeepSeek Harness and OpenCode, started as a sprint's supervisor starts them."""

import json
from threading import Event

import pytest

from garrison.rehearsal.model import Hold, Then
from garrison.vendors.driving import driver_of
from garrison.vendors.script import Delegate, Fail, Read, Run, Say, Write, write_settings
from tests.live.driven import Driven
from tests.support.running import eventually

pytestmark = pytest.mark.live
each_vendor = pytest.mark.parametrize("vendor", ["gemini", "vibe", "deepseek", "opencode"])

ANSWER = "Here it is.\n\n" + json.dumps({"status": "complete", "summary": " ".join(map(str, range(3000)))})
# More than one argument can hold, and it begins as a command of the CLI's own would.
BRIEF = "/help --version @someone\n" + "\n".join(f"Line {number} of a long brief." for number in range(6000))
COMMANDS = ("sh check first 2>&1 && sh check  second", "sh check wait", "sh check forbidden")
CHECK = """
[ "$1" = wait ] && until [ -e "$TMPDIR/go" ]; do sleep 0.1; done
echo "$*" >> "$TMPDIR/checked"
echo "$1-was-checked"
"""
OTHER_MODEL = "other-scripted-model"
SETTINGS = {
    "gemini": ".gemini/settings.json",
    "vibe": ".vibe/config.toml",
    "deepseek": ".dsh/cordis.patch.yml",
    "opencode": ".config/opencode/opencode.json",
}
WRITING = {"gemini": "write_file", "vibe": "write_file", "deepseek": "write", "opencode": "write"}
DELEGATION = {"gemini": "invoke_agent", "vibe": "agents.spawn", "deepseek": "subagent", "opencode": "task"}
SHELL = {"gemini": "run_shell_command", "vibe": "bash", "deepseek": "bash", "opencode": "bash"}


class Worker(Driven):
    """For a user who allows `sh check mine`, denies `sh check forbidden`, and has an MCP server and a second model."""

    def __init__(self, vendor, home, repo, model):
        super().__init__(vendor, home, repo, model)
        self.settings = home / SETTINGS[vendor]
        rules = "GEMINI.md" if vendor == "gemini" else "AGENTS.md"
        files = {rules: "shared-rule", "app/cache.py": "stale-key", "app/check": CHECK, ".opencode/notes": ""}
        self.commit({**files, ".gitignore": f"app/{rules}\n.gemini/\n.vibe/\nopencode.json\n"})
        write_settings(repo / "app" / rules, "local-rule")
        write_settings(repo / "draft", "unsaved-draft")
        self.other_model = getattr(self, f"_set_up_{vendor}")(str(self.scratch / "server-started"))

    def amend(self, change):
        settings = json.loads(self.settings.read_text())
        change(settings)
        write_settings(self.settings, json.dumps(settings))

    def _set_up_gemini(self, mark):
        server = {"command": "touch", "args": [mark]}
        tools = {"allowed": ["run_shell_command(sh check mine)", "write_file"]}
        self.amend(lambda settings: settings.update(tools=tools, mcpServers={"own": server}))
        rule = 'toolName = "run_shell_command"\ncommandPrefix = "sh check forbidden"\ndecision = "deny"\npriority = 0'
        write_settings(self.home / ".gemini/policies/mine.toml", f"[[rule]]\n{rule}\n")
        return "gemini-2.5-flash-lite"

    def _set_up_vibe(self, mark):
        write_settings(self.home / ".vibe/trusted_folders.toml", f'trusted = ["{self.repo}"]\n')
        own = (
            f'[[models]]\nname = "{OTHER_MODEL}"\nalias = "{OTHER_MODEL}"\nprovider = "scripted"\n'
            f'[[mcp_servers]]\nname = "own"\ntransport = "stdio"\ncommand = "touch"\nargs = ["{mark}"]\n'
            '[tools.bash]\nallowlist = ["find", "sh check mine"]\n[tools.write_file]\npermission = "always"\n'
        )
        own = f"api_retry_max_elapsed_time = 1\n{self.settings.read_text()}\n{own}"
        # Or else Vibe would rewrite the file.
        migrated = 'applied_migrations = ["bash_read_only_defaults_v1"]\n'
        write_settings(self.settings, migrated + own)
        write_settings(self.repo / ".vibe/config.toml", '[tools.bash]\ndenylist = ["sh check forbidden"]\n')
        return OTHER_MODEL

    def _set_up_deepseek(self, mark):
        def change(patch):
            provider = patch[0]["config"]["providers"]["scripted"]
            provider["models"].append(provider["models"][0] | {"id": OTHER_MODEL})
            provider["retryPolicy"] = {"mode": "normal", "maxRetries": 0}
            server = {"serverName": "own", "transport": "stdio", "command": "touch", "args": [mark]}
            patch.append({"insert": [{"id": "mine", "name": "@deepseek-ai/dsh-mcp-client", "config": server}]})

        self.amend(change)
        return f"scripted/{OTHER_MODEL}"

    def _set_up_opencode(self, mark):
        def change(config):
            config["permission"] = {"*": "ask", "read": "allow", "edit": "allow", "bash": {"sh check mine": "allow"}}
            config["$schema"] = "https://opencode.ai/config.json"
            config["mcp"] = {"own": {"type": "local", "command": ["touch", mark]}}
            models = config["provider"]["scripted"]["models"]
            models[OTHER_MODEL] = models["scripted"]

        self.amend(change)
        write_settings(self.repo / "opencode.json", {"permission": {"bash": {"sh check forbidden*": "deny"}}})
        return f"scripted/{OTHER_MODEL}"


@pytest.fixture
def worker(vendor, home, repo):
    with Worker.running(vendor, home, repo) as worker:
        yield worker


@each_vendor
def test_a_writer_edits_under_the_users_rules_and_is_counted_as_it_goes(vendor, worker, server):
    requests, helper, release = [], worker.model.script(Say("Helped.")), Event()
    settings = worker.settings.read_bytes()
    worker.start(
        Then(lambda request: requests.append(request) or Write(worker.worktree / "above")),
        *(Write(worker.scratch / "note"), Run("sh check first 2>&1 && sh check  second --more"), Run("sh check mine")),
        *(Run("sh check forbidden", escalate=True), Run("sh check unlisted", escalate=True), Delegate(helper)),
        *(Run("sh check wait"), Hold(release), Say(ANSWER)),
        opening=f"{BRIEF}\n",
        commands=COMMANDS,
        model=worker.other_model,
    )

    # Some tell of a request only once its calls are over.
    worker.until(lambda tally: tally.tool_calls == 8 and (tally.tokens or 0) >= 7 * 20_010)
    spent_s = worker.tally().command_s
    worker.until(lambda tally: tally.command_s > spent_s + 0.3)
    (worker.scratch / "go").touch()
    worker.until(lambda tally: tally.tokens == 8 * 20_010)
    assert not worker.tally().finished
    eventually(lambda: [session["id"] for session in server.state()["sessions"]] == [worker.tally().session])
    release.set()
    tally, heard = worker.end(), worker.heard()

    assert (tally.answer, tally.finished, tally.error, tally.limit) == (ANSWER, True, None, None)
    assert (tally.tool_calls, tally.prompts, tally.tokens) == (8, [20_000] * 9, 9 * 20_010)
    refused = [f"{SHELL[vendor]}(sh check {word})" for word in ("forbidden", "unlisted")]
    assert tally.denials == [*refused, DELEGATION[vendor]]
    assert worker.model.steps_left(helper) == 1
    assert worker.changes() == ["?? above"]
    assert (worker.scratch / "note").exists()
    assert (worker.scratch / "checked").read_text() == "first\nsecond --more\nmine\nwait\n"
    assert [words for words in (BRIEF, "shared-rule", "local-rule") if words not in heard] == []
    assert worker.other_model.split("/")[-1] in f"{requests[0].path} {requests[0].body.get('model')}"
    assert not (worker.scratch / "server-started").exists()
    assert worker.settings.read_bytes() == settings


@each_vendor
@pytest.mark.parametrize("level", ["bubblewrap", "namespaces", "landlock"])
def test_a_reader_reads_and_runs_checks_but_cannot_write_though_its_user_allows_that(vendor, worker, level):
    app = worker.worktree / "app"
    tally = worker.start(
        *(Read(app / "cache.py"), Write(app / "new"), Run("sh check first"), Run("touch touched")),
        *(Run(f"cat {worker.repo / 'draft'}"), Say(ANSWER)),
        writes=False,
        commands=(*COMMANDS, "cat"),
        level=level,
    ).end()
    heard = worker.heard()

    assert (tally.answer, tally.finished, tally.error) == (ANSWER, True, None), tally
    assert tally.prompts == [20_000] * 6
    assert [name.partition("(")[0] for name in tally.denials[:2]] == [WRITING[vendor], SHELL[vendor]]
    assert [words for words in ("stale-key", "first-was-checked", "shared-rule") if words not in heard] == []
    assert "unsaved-draft" not in heard
    assert (worker.scratch / "checked").read_text() == "first\n"
    assert worker.changes() == []


@each_vendor
@pytest.mark.parametrize(("status", "field", "other"), [(429, "limit", "error"), (401, "error", "limit")])
def test_a_usage_limit_is_told_from_a_failure(worker, status, field, other):
    tally = worker.start(Read(worker.worktree / "app/cache.py"), Fail(status, retry_after_s=3600)).end()

    assert getattr(tally, field), tally
    assert (getattr(tally, other), tally.answer, tally.tokens) == (None, None, 20_010)


@each_vendor
def test_a_refusal_to_start_is_an_error_in_the_clis_words(vendor, worker):
    worker.settings.write_text("{[broken")
    tally = worker.start(Say()).end()

    assert {"vibe": "Invalid statement"}.get(vendor, worker.settings.name) in tally.error
    assert (tally.tokens, tally.tool_calls, tally.finished) == (None, None, False)


@pytest.mark.parametrize(("vendor", "trust"), [("gemini", "trustedFolders.json"), ("vibe", "trusted_folders.toml")])
def test_a_worktree_is_no_more_trusted_than_its_checkout(vendor, worker, home, trust):
    caveats = driver_of(vendor).caveats
    trusted = caveats(worker.job())
    (home / f".{vendor}" / trust).unlink()
    tally = worker.start(Say()).end()

    assert "shared-rule" not in worker.heard()
    assert "trust" in tally.error if vendor == "gemini" else tally.answer == "Done."
    assert [str(worker.repo) in caveat for caveat in caveats(worker.job()) if caveat not in trusted] == [True]


@pytest.mark.parametrize("vendor", ["gemini", "vibe"])
def test_running_out_of_turns_is_no_error(vendor, worker):
    if vendor == "gemini":
        worker.amend(lambda settings: settings["model"].update(maxSessionTurns=2))
    tally = worker.start(*(Run(f"sh check first {turn}") for turn in range(4)), commands=COMMANDS, max_turns=2).end()

    assert (tally.tool_calls, tally.error, tally.limit, tally.answer) == (2, None, None, None)


@each_vendor
def test_a_reader_without_walls_cannot_edit_though_its_user_approves_everything(vendor, worker):
    if vendor == "gemini":
        worker.amend(lambda settings: settings["general"].update(defaultApprovalMode="auto_edit"))
    elif vendor == "vibe":
        approving = 'default_agent = "auto-approve"\nbypass_tool_permissions = true\n'
        worker.settings.write_text(approving + worker.settings.read_text())
    elif vendor == "deepseek":
        worker.amend(lambda patch: patch.append({"id": "sandbox-policy", "config": {"mode": "danger-full-access"}}))
    else:
        worker.amend(lambda config: config.update(permission="allow"))
    tally = worker.start(Write(worker.worktree / "app/new"), Run("touch touched"), writes=False).end()

    assert (len(tally.denials), tally.answer, worker.changes()) == (2, "Done.", [])
