"""Mistral Vibe as a sprint's worker. Its `VIBE_` variables lie over the user's settings, table by table."""

import json
import re

from garrison.vendors.belongings import bring_rules, levels, site_of
from garrison.vendors.driving import Driver, Job, Launch
from garrison.vendors.vibe.driver_events import VibeListener
from garrison.vendors.vibe.driver_rules import Rules
from garrison.vendors.vibe.homes import VENDOR
from garrison.vendors.vibe.store import session_root

# A command in the background could not be timed.
_FEATURES_OFF = ("SUBAGENTS", "MCP", "CONNECTORS", "BACKGROUND_PROCESSES")
_ALWAYS_ASKED = re.compile(r"(?:^|[;&|])\s*\w+=|\$|>(?![>&]|\s*/dev/null)")


def _launch(job: Job) -> Launch:
    site = site_of(VENDOR, job)
    rules, state = Rules(job, site), (site.path, session_root(site))
    for folder in state:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    bring_rules(job, ("AGENTS.md",))
    # A folder that is added is trusted too, and its AGENTS.md is loaded.
    above = [job.worktree / level for level in levels(job)[:-1]] if rules.trusts_checkout else []
    arguments = (
        *("--output=streaming", f"--max-turns={job.max_turns}"),
        *(["--trust"] if rules.trusts_checkout else []),
        *(f"--add-dir={folder}" for folder in (*above, job.scratch)),
        *(f"--disabled-tools={name}" for name in rules.disabled_tools()),
        *(["--agent=ask"] if not job.writes and rules.approves_by_itself() else []),
        "--prompt",
    )
    environ = {f"VIBE_ENABLE_{feature}": "false" for feature in _FEATURES_OFF}
    environ |= {"VIBE_TOOLS": json.dumps(rules.tools(), default=str)}
    environ |= {} if job.writes else {"VIBE_BYPASS_TOOL_PERMISSIONS": "false"}
    environ |= {"VIBE_ACTIVE_MODEL": job.model} if job.model else {}
    return Launch(arguments, job.prompt, environ, state)


def _caveats(job: Job) -> tuple[str, ...]:
    site = site_of(VENDOR, job)
    caveats = {
        "Vibe refuses a command that sets a variable, expands `$` or redirects to a file, even one that the plan "
        "allows.": any(map(_ALWAYS_ASKED.search, job.commands)),
        f"Vibe does not trust {job.checkout}, so it loads neither the project's AGENTS.md nor its settings.": (
            not Rules(job, site).trusts_checkout
        ),
        "Vibe also loads your personal AGENTS.md.": (site.path / "AGENTS.md").exists(),
    }
    return tuple(caveat for caveat, applies in caveats.items() if applies)


DRIVER = Driver("vibe", _launch, lambda job: VibeListener(session_root(site_of(VENDOR, job))), _caveats)
