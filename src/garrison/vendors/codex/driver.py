"""Codex as a sprint's worker.

The report's schema is not passed on: Codex sends it in strict mode, which cannot express a free-form object.
"""

import json
from pathlib import Path

from garrison.vendors.belongings import bring_rules, site_of
from garrison.vendors.codex.connectors import MCP
from garrison.vendors.codex.driver_events import CodexListener
from garrison.vendors.codex.driver_rules import profile
from garrison.vendors.codex.homes import VENDOR
from garrison.vendors.driving import Driver, Job, Launch
from garrison.vendors.reading.configs import Configs
from garrison.vendors.servers import Place

_RULE_FILES = ("AGENTS.md", "AGENTS.override.md", ".codex/rules/*.rules")
_PROFILE = "garrison-worker"
_SETTINGS = {"approval_policy": "never", "agents.enabled": False, "skills.include_instructions": False}
# With the last, a server that is down would be tried until the budget ran out.
_FEATURES_OFF = ("memories", "goals", "apps", "plugins", "unbounded_connection_retries")


def _launch(job: Job) -> Launch:
    site = site_of(VENDOR, job)
    site.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    bring_rules(job, _RULE_FILES)
    # MCP servers run outside its sandbox.
    servers = {s.name: {"enabled": False} for s in MCP.servers(site, Place.of(job.folder), Configs()) if not s.off}
    arguments = (
        *("exec", "--json"),
        *_sandbox(job, site.path),
        *_overrides(_SETTINGS | ({"mcp_servers": servers} if servers else {})),
        *(f"--disable={feature}" for feature in _FEATURES_OFF),
        *([f"--model={job.model}"] if job.model else []),
        "-",
    )
    return Launch(arguments, job.prompt, state=(site.path,))


def _sandbox(job: Job, home: Path) -> list[str]:
    if not job.may_sandbox:
        # Every other mode needs bubblewrap, and would fail each command. The walls round it are its sandbox.
        return ["--sandbox=danger-full-access"]
    if chosen := profile(job, home):
        return _overrides({"default_permissions": _PROFILE, f"permissions.{_PROFILE}": chosen})
    return ["--sandbox=workspace-write", f"--add-dir={job.worktree}", f"--add-dir={job.scratch}"]


def _overrides(settings: dict[str, object]) -> list[str]:
    return [f"--config={key}={_inline(value)}" for key, value in settings.items()]


def _inline(value: object) -> str:
    """As TOML, which has JSON's strings and booleans."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(key)} = {_inline(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def _caveats(job: Job) -> tuple[str, ...]:
    caveats = {
        "Codex has no limit on turns, so only the budget bounds it.": True,
        "Codex may run any command inside its sandbox, where one that needs the network or a port fails unless your "
        "settings allow that.": job.may_sandbox,
        "Codex's own sandbox cannot start in this confinement, so its commands can reach the network, and the files "
        "that your Codex profile denies.": not job.may_sandbox,
        "Codex also loads your personal AGENTS.md.": any(site_of(VENDOR, job).path.glob("AGENTS*.md")),
    }
    return tuple(caveat for caveat, applies in caveats.items() if applies)


DRIVER = Driver("codex", _launch, lambda job: CodexListener(site_of(VENDOR, job).path), _caveats, sandboxes_itself=True)
