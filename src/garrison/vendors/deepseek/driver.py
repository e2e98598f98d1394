"""DeepSeek Harness as a sprint's worker. It has no rules for commands: its sandbox decides what they may write."""

import json
from collections.abc import Iterator
from pathlib import Path

from garrison.vendors.belongings import bring_rules, site_of
from garrison.vendors.deepseek.connectors import server_rows
from garrison.vendors.deepseek.driver_events import DeepSeekListener
from garrison.vendors.deepseek.homes import VENDOR
from garrison.vendors.driving import Driver, Job, Launch
from garrison.vendors.reading.configs import Configs
from garrison.vendors.setting import plugin_text

_RULE_FILES = ("AGENTS.md", "AGENTS.local.md", "CLAUDE.md", "CLAUDE.local.md")
_OFF = (
    *("tool-subagent", "tool-subagent-fork", "tool-subagent-control", "tool-subagent-list-agents", "tool-workflow"),
    # A goal starts further turns by itself, and the request for a title is not reported.
    *("tool-goal", "session-title-llm"),
)
_OWN_PROVIDER = "deepseek-official"


def _launch(job: Job) -> Launch:
    home = site_of(VENDOR, job).path
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    bring_rules(job, _RULE_FILES)
    plugin, patch = job.scratch / "dsh-worker.mjs", job.scratch / "dsh-patch.yml"
    plugin.write_text(plugin_text("deepseek", "driver.mjs"), encoding="utf-8")
    # JSON is YAML too.
    patch.write_text(json.dumps(list(_rows(job, plugin)), ensure_ascii=False), encoding="utf-8")
    # It would unpack its native modules into ~/.cache.
    environ = {"DSH_HOME": str(home), "PKG_NATIVE_CACHE_PATH": str(job.scratch)}
    environ |= {} if job.writes else {"DSH_PERMISSION_MODE": "read-only"}
    return Launch(("--profile", "headless", "--patch", str(patch), "--json", "-"), job.prompt, environ, state=(home,))


def _rows(job: Job, plugin: Path) -> Iterator[dict[str, object]]:
    servers = (row["id"] for _, row in server_rows(site_of(VENDOR, job), Configs()) if "id" in row)
    yield from ({"id": name, "disabled": True} for name in (*_OFF, *servers))
    # A command in the background could not be timed.
    yield {"id": "tool-bash", "config": {"enableRunInBackground": False}}
    places = {"worktree": str(job.worktree), "scratch": str(job.scratch), "maySandbox": job.may_sandbox}
    yield {"insert": [{"id": "garrison-worker", "name": str(plugin), "config": places}]}
    if job.model:
        provider, model = job.model.split("/", 1) if "/" in job.model else (_OWN_PROVIDER, job.model)
        yield {"id": "agent-default-model", "config": {"provider": provider, "model": model}}
    if not job.writes:
        # The user's own patch would outrank DSH_PERMISSION_MODE.
        yield {"id": "sandbox-policy", "config": {"mode": "read-only"}}


def _caveats(job: Job) -> tuple[str, ...]:
    site = site_of(VENDOR, job)
    personal = (site.path / "AGENTS.md", site.user_home / ".agents/AGENTS.md")
    caveats = {
        "DeepSeek Harness has no limit on turns, so only the budget bounds it.": True,
        "DeepSeek Harness has no rules for commands: it may run any, and they can reach the network.": True,
        "DeepSeek Harness also loads your personal AGENTS.md.": any(map(Path.exists, personal)),
    }
    return tuple(caveat for caveat, applies in caveats.items() if applies)


DRIVER = Driver("dsh", _launch, lambda job: DeepSeekListener(), _caveats)
