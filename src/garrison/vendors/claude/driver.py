"""Claude Code as a sprint's worker."""

import glob
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from garrison.vendors.belongings import bring_rules, site_of
from garrison.vendors.claude.driver_events import ClaudeListener
from garrison.vendors.claude.driver_rules import local_settings, permissions
from garrison.vendors.claude.homes import VENDOR
from garrison.vendors.driving import Driver, Job, Launch

# Named one by one, since releases keep adding tools that start agents: Agent, Workflow, CronCreate, a skill's fork.
_READING = ("Bash", "Read", "Glob", "Grep", "WebFetch", "WebSearch")
_WRITING = ("Edit", "Write", "NotebookEdit")
_RULE_FILES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md")
_MANAGED_SERVERS = ("/etc/claude-code/managed-mcp.json", "/Library/Application Support/ClaudeCode/managed-mcp.json")


def _launch(job: Job) -> Launch:
    home = site_of(VENDOR, job).path
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    bring_rules(job, _RULE_FILES)
    settings = job.scratch / "claude-settings.json"
    settings.write_text(json.dumps(_settings(job, home)), encoding="utf-8")
    arguments = (
        # Only the partial messages say how long a reply was.
        *("--print", "--output-format=stream-json", "--verbose", "--include-partial-messages"),
        f"--permission-mode={'acceptEdits' if job.writes else 'dontAsk'}",
        f"--tools={','.join(_READING + _WRITING if job.writes else _READING)}",
        "--disable-slash-commands",
        # It refuses to start with this where an organization chooses the servers. A deny rule hides their tools.
        *([] if any(map(os.path.exists, _MANAGED_SERVERS)) else ["--strict-mcp-config"]),
        f"--settings={settings}",
        f"--max-turns={job.max_turns}",
        *([f"--json-schema={json.dumps(_tool_schema(job.schema))}"] if job.schema else []),
        *([f"--model={job.model}"] if job.model else []),
        *("--add-dir", str(job.worktree), str(job.scratch)),
    )
    environ = {
        "CLAUDE_CODE_TMPDIR": str(job.scratch),
        "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
        # A command in the background could not be timed.
        "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
    }
    # A leading slash would make it a command of the CLI's.
    prompt = f"Your brief:\n\n{job.prompt}" if job.prompt.lstrip().startswith("/") else job.prompt
    return Launch(arguments, prompt, environ, state=(home,), reads=local_settings(job))


def _settings(job: Job, home: Path) -> dict[str, object]:
    personal = [f"{glob.escape(str(home))}/{name}" for name in ("CLAUDE.md", "rules/**")]
    settings: dict[str, object] = {"permissions": permissions(job), "claudeMdExcludes": personal}
    return settings if job.may_sandbox else {**settings, "sandbox": {"enabled": False}}


def _tool_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """It becomes a tool's input, which the API wants to be an object at the top and not a reference to one."""
    top = schema.get("$defs", {}).get(schema.get("$ref", "").removeprefix("#/$defs/"))
    dropped = ("$schema", "$ref") if top else ("$schema",)
    return {key: value for key, value in schema.items() if key not in dropped} | dict(top or {})


def _caveats(job: Job) -> tuple[str, ...]:
    unboxed = "Claude Code's own sandbox cannot start in this confinement, so any network limits set for it are off."
    return () if job.may_sandbox else (unboxed,)


DRIVER = Driver("claude", _launch, lambda job: ClaudeListener(), _caveats)
