"""Gemini CLI as a sprint's worker."""

from uuid import uuid4

from garrison.vendors.belongings import bring_rules, site_of
from garrison.vendors.driving import Driver, Job, Launch
from garrison.vendors.gemini.driver_events import GeminiListener
from garrison.vendors.gemini.driver_rules import Rules
from garrison.vendors.gemini.homes import VENDOR

# The second counts where `context.fileName` names it.
_RULE_FILES = ("GEMINI.md", "AGENTS.md")


def _launch(job: Job) -> Launch:
    site = site_of(VENDOR, job)
    site.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    bring_rules(job, _RULE_FILES)
    rules = Rules(job, site)
    policy = job.scratch / "gemini-policy.toml"
    policy.write_text(rules.policy(), encoding="utf-8")
    arguments = ["--output-format", "stream-json", "--session-id", str(uuid4())]
    arguments += ["--approval-mode", "auto_edit" if job.writes else "default"]
    # Each of these two flags replaces the user's setting. Of rules with the same priority, the first wins.
    arguments += [f"--policy={path}" for path in (*rules.own_policies(), policy)]
    # It refuses an empty one.
    arguments += [f"--allowed-tools={','.join(rules.whole_tools()) or 'garrison-none'}"]
    # An empty list would allow every server.
    arguments += ["--allowed-mcp-server-names=garrison-none"]
    arguments += [f"--include-directories={folder}" for folder in (job.worktree, job.scratch) if folder != job.folder]
    arguments += [f"--model={job.model}"] if job.model else []
    # `--skip-trust` takes effect only after the project's settings have been passed over.
    environ = {"GEMINI_CLI_TRUST_WORKSPACE": "true"} if rules.trusts_checkout() else {}
    environ |= {} if job.may_sandbox else {"GEMINI_SANDBOX": "false"}
    # A prompt that begins with a slash would be taken for one of its own commands.
    prompt = f"Your brief:\n\n{job.prompt}" if job.prompt.lstrip().startswith("/") else job.prompt
    # Under Landlock, a folder that holds something read-only can take no new file.
    reads = tuple(path for path in rules.own_policies() if not path.is_relative_to(site.path))
    return Launch(tuple(arguments), prompt, environ, state=(site.path,), reads=reads)


def _caveats(job: Job) -> tuple[str, ...]:
    site = site_of(VENDOR, job)
    caveats = {
        "Gemini CLI takes a limit on turns only from your `model.maxSessionTurns`.": True,
        "Headless Gemini CLI refuses to edit build files, such as package.json or a Makefile.": job.writes,
        "Gemini CLI refuses a command with `$(...)` in it, even one that the plan allows.": (
            any("$(" in command for command in job.commands)
        ),
        "Gemini CLI's own sandbox cannot start in this confinement, so any limits set for it are off.": (
            not job.may_sandbox
        ),
        f"Gemini CLI will not start until you run `gemini` in {job.checkout} and trust the folder.": (
            not Rules(job, site).trusts_checkout()
        ),
        "Gemini CLI also loads your personal GEMINI.md.": (site.path / "GEMINI.md").exists(),
    }
    return tuple(caveat for caveat, applies in caveats.items() if applies)


DRIVER = Driver("gemini", _launch, lambda job: GeminiListener(site_of(VENDOR, job).path), _caveats)
