"""What DeepSeek Harness needs. It reads no patch from a project by itself, so there the user has to name ours."""

import shlex
from collections.abc import Iterator

from garrison.vendors import setting as s
from garrison.vendors.deepseek.homes import VENDOR

_EXPORT = "export const apply = async (ctx) => void (await load())?.apply(ctx);"


def _patch(target: s.Target) -> s.Document:
    name = "garrison.patch.yml" if target.project else "cordis.patch.yml"
    return s.Document(target.settings(".dsh") / name, s.Syntax.YAML)


def _needs(target: s.Target) -> Iterator[s.Entry | s.File]:
    patch, id = _patch(target), "garrison-project" if target.project else "garrison"
    yield s.File(s.Part.HOOKS, target.own / "plugin.mjs", s.plugin_text("deepseek", "plugin.mjs"))
    if target.project:
        loader = patch.path.with_name("garrison-project.mjs")
        yield s.File(s.Part.HOOKS, loader, s.loader_text(target, "plugin.mjs", _EXPORT))
    # From the patch's own folder.
    plugin = "./garrison-project.mjs" if target.project else f"./{s.FOLDER}/plugin.mjs"
    yield s.Entry(s.Part.HOOKS, patch, (), {"insert": [{"id": id, "name": plugin}]}, plugin, listed=True)
    command, *args = target.server_command()
    config = {"serverName": s.SERVER, "transport": "stdio", "command": command, "args": args}
    row = {"id": f"{id}-mcp", "name": "@deepseek-ai/dsh-mcp-client", "config": config}
    yield s.Entry(s.Part.HANDOFF, patch, (), {"insert": [row]}, listed=True, name=("insert", 0, "config", "serverName"))


def _advice(target: s.Target) -> list[str]:
    if target.project:
        return [
            f"Start dsh with --patch {shlex.quote(str(_patch(target).path))}, since it reads no project's settings."
        ]
    return ["Restart running sessions."]


def _rivals(target: s.Target) -> Iterator[s.Rival]:
    """What a plugin does cannot be seen, but this one is known to run hooks."""
    for patch in s.tables(target.read(_patch(target), ())):
        for row in s.tables(patch.get("insert")):
            if str(row.get("name")).startswith("@deepseek-ai/dsh-hooks"):
                yield s.Rival(_patch(target).path, "tools/pre-execute", row["name"])


SETUP = s.Setup(
    "DeepSeek Harness",
    "dsh",
    lambda home, environ: VENDOR.homes(home, environ)[0],
    _needs,
    lambda target: target.settings(".dsh") / "skills",
    _advice,
    _rivals,
)
