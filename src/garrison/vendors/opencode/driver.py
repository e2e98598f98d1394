"""OpenCode as a sprint's worker."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from garrison.vendors.belongings import bring_rules, levels, site_of
from garrison.vendors.contract import from_variable
from garrison.vendors.driving import Driver, Job, Launch
from garrison.vendors.opencode.driver_events import OpenCodeListener
from garrison.vendors.opencode.homes import VENDOR, data_folder
from garrison.vendors.pipelines import simple_commands
from garrison.vendors.reading.configs import Configs, jsonc, merged
from garrison.vendors.setting import plugin_text

_OTHER_STATE = {"XDG_STATE_HOME": ".local/state", "XDG_CACHE_HOME": ".cache"}
_PROJECT_FILES = ("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc")
_IGNORED = ("node_modules", "package.json", "package-lock.json", "bun.lock", ".gitignore")


def _launch(job: Job) -> Launch:
    site = site_of(VENDOR, job)
    others = (_own_folder(job, name, usual) for name, usual in _OTHER_STATE.items())
    state = tuple(dict.fromkeys((data_folder(site.user_home, job.environ), site.path.parent, *others)))
    for folder in (*state, _own_folder(job, "XDG_CONFIG_HOME", ".config")):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _write_ignore_files(job)
    bring_rules(job, ("AGENTS.md", "CLAUDE.md"))
    # With a title it makes no request for one, whose tokens it would not report.
    arguments = ["run", "--format=json", f"--dir={job.folder}", "--title=Garrison sprint"]
    arguments += [f"--model={job.model}"] if job.model else []
    return Launch(tuple(arguments), job.prompt, {"OPENCODE_CONFIG_CONTENT": json.dumps(_config(job))}, state)


def _own_folder(job: Job, variable: str, usual: str) -> Path:
    return from_variable(job.environ, variable, site_of(VENDOR, job).user_home / usual) / "opencode"


def _write_ignore_files(job: Job) -> None:
    """OpenCode writes this file into each folder of settings, and 1.19 gives up on a read-only mount. It ignores
    itself, so the worktree's tree stays as it is."""
    dotted = site_of(VENDOR, job).user_home / ".opencode"
    own = _own_folder(job, "XDG_CONFIG_HOME", ".config")
    project = (job.worktree / level / ".opencode" for level in levels(job))
    for folder in (own, dotted, from_variable(job.environ, "OPENCODE_CONFIG_DIR", dotted), *project):
        with suppress(OSError), (folder / ".gitignore").open("x", encoding="utf-8") as file:
            file.write("\n".join(_IGNORED))


def _local_rules(job: Job) -> object:
    """Those of the checkout's files that the worktree lacks, because git ignores them."""
    rules: object = {}
    for name in (level / file for file in _PROJECT_FILES for level in levels(job)):
        if not (job.worktree / name).exists():
            config = Configs().read(job.checkout / name, dict[str, Any], jsonc)
            if isinstance(action := config.get("permission"), str):
                config["permission"] = {"*": action}
            rules = merged(rules, {key: config[key] for key in ("permission", "agent") if key in config})
    return rules


def _config(job: Job) -> object:
    plugin = job.scratch / "opencode-worker.mjs"
    plugin.write_text(plugin_text("opencode", "driver.mjs"), encoding="utf-8")
    commands = [f"{command} *" for command in simple_commands(*job.commands)]
    options = {"writes": job.writes, "commands": commands, "scratch": f"{job.scratch}/*", "steps": job.max_turns}
    own: Any = jsonc(job.environ.get("OPENCODE_CONFIG_CONTENT") or "{}")
    added = {
        "plugin": [*own.get("plugin", []), [plugin.as_uri(), options]],
        # These hold even if the plugin is not loaded.
        "permission": {"task": "deny"} | ({} if job.writes else {"edit": "deny"}),
        "experimental": {"continue_loop_on_deny": True},
        # Its snapshots copy the whole worktree, and nobody will undo a step.
        "snapshot": False,
    }
    return merged(merged(_local_rules(job), own), added)


def _caveats(job: Job) -> tuple[str, ...]:
    personal = _own_folder(job, "XDG_CONFIG_HOME", ".config") / "AGENTS.md"
    caveats = {
        "At the limit on turns OpenCode only tells its model to stop, so the budget is what bounds it.": True,
        "OpenCode judges a command within `$(...)` by itself, so the plan has to allow that one too.": (
            any("$(" in command for command in job.commands)
        ),
        "OpenCode also loads your personal AGENTS.md.": personal.exists(),
    }
    return tuple(caveat for caveat, applies in caveats.items() if applies)


DRIVER = Driver("opencode", _launch, lambda job: OpenCodeListener(site_of(VENDOR, job).path), _caveats)
