"""However a file is written, installing adds only our entries, and uninstalling gives back its bytes."""

import codecs
import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from garrison.base.errors import UserError
from garrison.guard.install.documents import Editor
from garrison.vendors.reading.configs import jsonc
from garrison.vendors.setting import Document, Entry, Part, Syntax

JSON_FILES = [
    "",
    "\n",
    "{}",
    "{ }\n",
    "{\n}\n",
    '{"a":1}',
    '{"hooks":{},"env":{ },"mcpServers":{\n}}',
    '{\n\t"hooks": {\n\t\t"PreToolUse": [],\n\t\t"BeforeTool": [ ]\n\t}\n}',
    '{\n    "z": "caf\\u00e9 é } // \\" ",\n    "n": 1.0e3,\n    "hooks": {"Stop": [{"hooks": []}]}\n}\n\n',
    '{ "a": 1\n, "b": NaN\n}\n',
    '{"hooks": {"x": 1}, "hooks": {}}',
    '{\n  "env": {\n    "CLAUDE_CODE_SHELL_PREFIX"  :  "\\/bin\\/mine",\n    "KEY": "x"\n  }\n}\n',
]
COMMENTED_FILES = [
    '// mine\n{\n  "a": 1 // why, }\n}\n// end',
    '{\n  /* "hooks": { */\n  "hooks": { // none yet\n  },\n  "mcp": {/* none */}\n  // last\n}\n',
    '{\n  "hooks": {\n    "BeforeTool": [\n      {"hooks": []} /* a */ // b\n    ]\n  }\n}\n',
]
LAST_COMMA_FILES = ['{\n  "a": [1,],\n}\n', '{"mcp": {"x": {},},}', '{\n  "mcp": {\n    "x": {}, // mine\n  },\n}']
TOML_FILES = [
    "",
    "# only a comment",
    'model = "x"',
    "a = 1\n\n\n",
    '[mcp_servers.x]\ncommand = """\n[not.a.table]\n"""\n\n# y\n[y]\nz = [\n  1, # ]\n]\nd = 1979-05-27 07:32:00\n',
    "[mcp_servers]\n[shell_environment_policy]\n",
    '[shell_environment_policy]\ninherit = "core" # why\n\n[other]\nx = \'"\'\n',
    '[shell_environment_policy]\nset = { A = "1" }\n',
    "[shell_environment_policy]\nset = {}\n",
    "[shell_environment_policy.set]\n",
    "[ shell_environment_policy . 'set' ]\n  A = '1'",
    "[shell_environment_policy.set]\nBASH_ENV  =  '/my/env.sh' # mine\n",
    'shell_environment_policy.set = { BASH_ENV = """/my/env.sh""", A = "1" }',
    'shell_environment_policy.set.A = "1"\nmcp_servers.x.command = "x"\n[t]\n',
    'shell_environment_policy = { inherit = "all" }\nmcp_servers = {}\n',
    '[[list]]\n[list.inner]\n[[list]]\n"a=b]" = 1\n',
]
LIST_FILES = [
    "",
    "hooks = []\nmcp_servers = [ ]\n",
    'hooks = [{ name = "a" }]\nmcp_servers = [\n    { name = "b" }, # mine\n]\n',
    '[[hooks]]\nname = "a"\n\n[[mcp_servers]]\nname = "b"\n[mcp_servers.env]\nA = "1"\n\n[other]\nx = 1',
]
YAML_FILES = [
    "",
    "# nothing yet\n",
    "---\n",
    "[]",
    "[]\n",
    '[{"id": "a"}]',
    "[\n  {id: a, url: http://x/#y, note: 'it''s ]'}, # mine\n]\n",
    "- id: a\n  config:\n    key: !!js process.env.KEY\n# last\n",
    "  - &a {id: a}\n  - *a",
    "- id: a\n  text: |\n    - no item\n",
]
CASES = [
    *(("claude", name, text) for name in (".claude/settings.json", ".claude.json") for text in JSON_FILES),
    *(("gemini", ".gemini/settings.json", text) for text in JSON_FILES + COMMENTED_FILES),
    *(("opencode", ".config/opencode/opencode.jsonc", text) for text in COMMENTED_FILES + LAST_COMMA_FILES),
    *(("codex", ".codex/config.toml", text) for text in TOML_FILES),
    *(("vibe", name, text) for name in (".vibe/hooks.toml", ".vibe/config.toml") for text in LIST_FILES),
    *(("deepseek", ".dsh/cordis.patch.yml", text) for text in YAML_FILES),
]
LONGEST = {name: text for _, name, text in sorted(CASES, key=lambda case: len(case[2]))}
SAVERS = {
    "plain": str.encode,
    "windows": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
}


@pytest.mark.parametrize(("vendor", "name", "text"), CASES)
def test_there_and_back(machine, vendor, name, text):
    for saver, save in SAVERS.items():
        # Line ends bear on every layout. An encoding bears only on an empty file, and on letters outside ASCII.
        if saver == "utf-16" and text.isascii() and text not in ("", LONGEST[name]):
            continue
        path = machine.write(name, save(text))
        path.chmod(0o640)
        before = machine.files()
        machine.install(vendor, extras=["handoff", "distill"])
        installed = path.read_bytes()
        assert b"garrison/run" in installed.replace(b"\0", b"")
        assert path.stat().st_mode & 0o777 == 0o640
        if saver == "windows" and "\n" in text:
            assert installed.count(b"\n") == installed.count(b"\r\n")
        assert {part.state for part in machine.survey(vendor).parts.values()} == {"current"}
        assert machine.install(vendor, extras=["handoff"]).changes == []
        machine.uninstall(vendor)
        assert path.read_bytes() == save(text), installed
        assert machine.files() == before


def test_what_is_added_follows_the_files_style(machine):
    path = machine.write(".config/opencode/opencode.jsonc", '{\n\t"mcp": {\n\t\t"x": {}, // mine\n\t},\n}\n')
    machine.install("opencode", extras=["handoff"])
    assert path.read_text().startswith(
        '{\n\t"mcp": {\n\t\t"x": {}, // mine\n\t\t"garrison": {\n\t\t\t"type": "local",\n'
    )
    assert path.read_text().endswith("\t\t\t]\n\t\t},\n\t},\n}\n")


def test_a_toml_setting_goes_into_its_table(machine):
    path = machine.write(".codex/config.toml", "[shell_environment_policy.set]\nA = '1'\n\n# next\n[t]\n")
    machine.install("codex")
    shim = "~/.codex/garrison/bash-env"
    ours = f'BASH_ENV = "{shim}"\nSHLVL = "0001"\n'
    assert path.read_text() == f"[shell_environment_policy.set]\nA = '1'\n{ours}\n# next\n[t]\n"
    assert tomllib.loads(path.read_text())["shell_environment_policy"]["set"]["BASH_ENV"] == shim


@pytest.mark.parametrize(
    ("vendor", "name", "content", "problem"),
    [
        ("claude", ".claude/settings.json", '{\n"key": "sk-secret",\n}', "cannot be parsed (line "),
        ("claude", ".claude/settings.json", "// sk-secret\n{}", "cannot be parsed (line 1)"),
        ("claude", ".claude/settings.json", b'{"a": "\xff"}', "cannot be parsed"),
        ("claude", ".claude/settings.json", "[" * 100_000, "cannot be parsed"),
        ("claude", ".claude/settings.json", '{"a":' * 101 + "1" + "}" * 101, "is nested over 100 levels deep"),
        ("claude", ".claude/settings.json", "[]", "should have a table of settings at its top"),
        ("claude", ".claude/settings.json", '{"hooks": null}', "should have a table of settings at hooks"),
        ("claude", ".claude/settings.json", '{"hooks": {"Stop": {}}}', "should have a list at hooks.Stop"),
        ("claude", ".claude/settings.json", '{"env": {"CLAUDE_CODE_SHELL_PREFIX": 1}}', "has the wrong type"),
        ("codex", ".codex/config.toml", "a = 1\nkey = sk-secret\n", "cannot be parsed (line 2)"),
        ("vibe", ".vibe/hooks.toml", "[hooks]\n", "should have a list at hooks"),
        ("deepseek", ".dsh/cordis.patch.yml", "- a: [sk-secret\n", "cannot be parsed"),
        ("deepseek", ".dsh/cordis.patch.yml", "- &a [*a, *a]\n", "cannot be parsed: it has over 200,000 values"),
        ("deepseek", ".dsh/cordis.patch.yml", "a: 1\n", "should have a list at its top"),
        ("deepseek", ".dsh/cordis.patch.yml", "- id: a\n...\n", "is written in a way that Garrison cannot edit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_by_name_and_nothing_changes(machine, vendor, name, content, problem):
    path = machine.write(name, content)
    before = machine.files()
    with pytest.raises(UserError) as refusal:
        machine.install("gemini", vendor)
    assert refusal.value.message.startswith(f"{path} {problem}")
    assert "sk-secret" not in str(refusal.value)
    assert machine.files() == before


GAPS = st.sampled_from(["", "", " ", "\n", "\n  ", "\r\n\t", " /* ,} */ ", " // ]\n"])


@st.composite
def written(draw, value):
    """JSONC with any gap between any two tokens."""
    if not isinstance(value, dict | list):
        return json.dumps(value)
    items = [f'"{key}"{draw(GAPS)}:' for key in value] if isinstance(value, dict) else [""] * len(value)
    values = value.values() if isinstance(value, dict) else value
    inside = ",".join(
        draw(GAPS) + key + draw(GAPS) + draw(written(inner)) + draw(GAPS)
        for key, inner in zip(items, values, strict=True)
    )
    last = draw(st.sampled_from(["", ","])) if value else ""
    return ("{%s}" if isinstance(value, dict) else "[%s]") % (inside + last + draw(GAPS))


SETTINGS = st.fixed_dictionaries(
    {},
    optional={
        "a": st.just("}"),
        "hooks": st.fixed_dictionaries({}, optional={"Stop": st.lists(st.just({"x": 1}), max_size=2), "b": st.just(1)}),
        "z": st.just([]),
    },
)


@given(SETTINGS.flatmap(written))
def test_any_layout_comes_back(text):
    document, noted = Document(Path("settings"), Syntax.JSONC), {}
    entries = [
        Entry(Part.HOOKS, document, ("hooks", event), {"run": "garrison/run"}, listed=True) for event in ("Stop", "New")
    ]
    editor = Editor(document, text.encode(), noted)
    assert all(map(editor.put, entries))
    assert jsonc(editor.saved().decode())["hooks"]["Stop"][-1] == {"run": "garrison/run"}
    editor = Editor(document, editor.saved(), noted)
    for entry in reversed(entries):
        editor.take(entry)
    assert editor.saved().decode() == text
