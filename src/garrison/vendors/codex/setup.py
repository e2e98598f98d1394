"""What Codex needs. It knows a trusted hook by its position, so ours go last, and leave a gap when they go."""

import hashlib
import json
import re
from collections.abc import Iterator

from garrison.base.git import real
from garrison.vendors import setting as s
from garrison.vendors.codex.homes import VENDOR
from garrison.vendors.codex.hooks import EVENTS

# Codex warns at every start about a longer one.
_TIMEOUTS_S = {"SessionEnd": 3, "Interrupt": 3}


def _hooks(target: s.Target) -> s.Document:
    return s.Document(target.settings(".codex") / "hooks.json", s.Syntax.JSON)


def _configs(target: s.Target) -> list[s.Document]:
    """This scope's first, and the user's last."""
    folders = dict.fromkeys((target.settings(".codex"), target.folder))
    return [s.Document(folder / "config.toml", s.Syntax.TOML) for folder in folders]


def _needs(target: s.Target) -> Iterator[s.Entry | s.File]:
    for event in EVENTS:
        timeout_s = _TIMEOUTS_S.get(event, s.HOOK_TIMEOUT_S)
        group = {"hooks": [{"type": "command", "command": target.hook_command(merged=False), "timeout": timeout_s}]}
        yield s.Entry(s.Part.HOOKS, _hooks(target), ("hooks", event), group, listed=True, vacancy={"hooks": []})
    command, *args = target.server_command()
    yield s.Entry(s.Part.HANDOFF, _configs(target)[0], ("mcp_servers", s.SERVER), {"command": command, "args": args})


def _trusted(target: s.Target) -> bool:
    return all(_trusts(target, event) for event in EVENTS)


def _trusts(target: s.Target, event: str) -> bool:
    """By Codex's own recipe for its keys and hashes, as of 0.177."""
    hooks, name = _hooks(target), re.sub("(?<=.)(?=[A-Z])", "_", event).lower()
    for group_index, group in enumerate(s.tables(target.read(hooks, ("hooks", event)))):
        for index, hook in enumerate(s.tables(group.get("hooks"))):
            if s.LAUNCHER in str(hook.get("command")):
                identity = {**group, "event_name": name, "hooks": [{"async": False, "timeout": 600, **hook}]}
                text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
                files = (hooks.path, real(hooks.path.parent) / hooks.path.name)
                keys = [("hooks", "state", f"{file}:{name}:{group_index}:{index}") for file in files]
                return any(
                    state.get("trusted_hash") == f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
                    and state.get("enabled") is not False
                    for state in s.tables([target.read(_configs(target)[-1], key) for key in keys])
                )
    return False


def _advice(target: s.Target) -> list[str]:
    trust = 'Start codex and trust the hooks under "Hooks need review". Until then it skips them without a word.'
    return [
        *(["Trust this project in Codex, which otherwise reads none of its settings."] if target.project else []),
        *([] if _trusted(target) else [trust]),
        "Restart running sessions.",
    ]


SETUP = s.Setup(
    "Codex",
    "codex",
    lambda home, environ: VENDOR.homes(home, environ)[0],
    _needs,
    lambda target: target.settings(".codex") / "skills",
    _advice,
    lambda target: s.grouped_rivals(target, (_hooks(target), _configs(target)[0]), ("PreToolUse", "PostToolUse")),
    _configs,
    _trusted,
    expands_tilde=True,
)
