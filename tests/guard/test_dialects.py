"""Each vendor's payloads as Events, and Replies in each vendor's words. The real CLIs are in tests/live."""

import json
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from garrison.base.lazy import load
from garrison.vendors import IDS
from garrison.vendors.hooking import Moment, Reply
from garrison.world.terms import ToolKind
from tests.support.payloads import Hooks, read_answer
from tests.support.running import TOOLS, require

every_vendor = pytest.mark.parametrize("vendor", IDS)
PATCH = """*** Begin Patch
*** Update File: a.py
*** Move to: ../b c.py
@@
 *** Add File: only-context.py
+*** Add File: only-text.py
*** Delete File: /elsewhere/d.py
  *** Add File: e.py
+new
*** End Patch"""


def dialect(vendor):
    return load(f"garrison.vendors.{vendor}.hooks")


def render(event, **fields):
    reply = Reply()
    vars(reply).update(fields)
    return dialect(event.vendor).render(event, reply)


@every_vendor
def test_an_edit_by_a_subagent_has_an_absolute_path_and_the_roots_id(vendor):
    hooks = Hooks(vendor, "/shop/src", "root", agent="child-1")
    event = hooks.parse(hooks.edit("../cart.py"))
    assert (event.moment, event.tool, event.edits) == (Moment.BEFORE_TOOL, ToolKind.EDIT, ["/shop/cart.py"])
    assert (event.session, event.agent) == ("root", None if vendor == "gemini" else "child-1")


@every_vendor
def test_a_failed_command(vendor):
    hooks = Hooks(vendor, "/shop")
    event = hooks.parse(hooks.after(hooks.shell("make test"), "Exit Code: 9\nbroken", 3))
    assert (event.moment, event.tool, event.command) == (Moment.AFTER_TOOL, ToolKind.SHELL, "make test")
    assert event.output.endswith("Exit Code: 9\nbroken")
    assert (event.exit_code, event.failed) == ((None, None) if vendor == "codex" else (3, True))


@every_vendor
def test_a_task_and_an_mcp_tool(vendor):
    hooks = Hooks(vendor, "/shop")
    task, call = hooks.parse(hooks.delegate("Count the stock")), hooks.parse(hooks.mcp("garrison", "wave_status", {}))
    assert (task.tool, task.text) == (ToolKind.DELEGATE, "Count the stock")
    assert (call.tool, call.tool_name) == (ToolKind.CONNECTOR, "wave_status")


@pytest.mark.parametrize(
    ("vendor", "tool", "arguments", "folder"),
    [
        ("codex", "apply_patch", {"command": PATCH}, "/shop"),
        ("codex", "apply_patch", {"command": PATCH.replace("\n", "\r\n")}, "/shop"),
        ("codex", "Bash", {"command": f"apply_patch <<'X'\n{PATCH}\nX"}, "/shop"),
        ("codex", "Bash", {"command": f"cd 'my src' && apply_patch <<'X'\n{PATCH}\nX"}, "/shop/my src"),
        ("opencode", "apply_patch", {"patchText": PATCH}, "/shop"),
    ],
)
def test_every_path_of_a_patch(vendor, tool, arguments, folder):
    hooks = Hooks(vendor, "/shop")
    moved = str(Path(folder).with_name("b c.py"))
    assert hooks.parse(hooks.tool(tool, arguments)).edits == [
        f"{folder}/a.py",
        moved,
        "/elsewhere/d.py",
        f"{folder}/e.py",
    ]


@pytest.mark.parametrize(
    ("vendor", "tool", "arguments", "edits"),
    [
        ("claude", "NotebookEdit", {"notebook_path": "/shop/a.ipynb"}, ["/shop/a.ipynb"]),
        ("claude", "Read", {"file_path": "/shop/a.py"}, []),
        ("codex", "Bash", {"command": f"cat > example.txt <<'X'\n{PATCH}\nX"}, []),
        ("deepseek", "str_replace_editor", {"command": "insert", "path": "/shop/a.py"}, ["/shop/a.py"]),
        ("deepseek", "str_replace_editor", {"command": "view", "path": "/shop/a.py"}, []),
        ("opencode", "multiedit", {"filePath": "a.py", "edits": [{}, {}]}, ["/shop/a.py"]),
    ],
)
def test_what_counts_as_an_edit(vendor, tool, arguments, edits):
    hooks = Hooks(vendor, "/shop")
    assert list(hooks.parse(hooks.tool(tool, arguments)).edits) == edits


@pytest.mark.parametrize(
    ("vendor", "argument"), [("gemini", "dir_path"), ("opencode", "workdir"), ("deepseek", "workdir")]
)
def test_a_command_has_its_own_folder(vendor, argument):
    hooks = Hooks(vendor, "/shop")
    payload = hooks.shell("git stash")
    payload["tool_input"][argument] = "../mill"
    assert hooks.parse(payload).cwd == "/mill"


def test_claudes_compaction_is_no_subagent_and_its_notice_no_persons_prompt():
    hooks = Hooks("claude", "/shop", agent="a1")
    assert hooks.parse(hooks.subagent_stop("<summary>", agent_type="")) is None
    assert hooks.parse(hooks.prompt("<task-notification>\n")).is_notice
    assert not hooks.parse(hooks.prompt("What is a <task-notification>?")).is_notice


def test_a_codex_subagent_finds_a_root_that_began_on_another_day(home):
    root = "01a2aba0-9161-7c11-aee5-000000000001"
    day = time.strftime("%Y/%m/%d", time.localtime(0x01A2ABA09161 / 1000))
    rollout, own = home / f"sessions/{day}/rollout-x-{root}.jsonl", home / "sessions/2030/01/01/rollout-x-c.jsonl"
    rollout.parent.mkdir(parents=True)
    rollout.touch()
    hooks = Hooks("codex", "/shop", root, agent="c", transcript=own)
    event = hooks.parse(hooks.shell("ls"))
    assert (event.transcript, event.agent_transcript, event.turn) == (str(rollout), str(own), None)


def test_a_vibe_fork_is_its_own_root_and_a_script_keeps_its_result():
    hooks = Hooks("vibe", "/shop", "fork")
    assert hooks.parse(hooks.edit("a.py", parent_session_id="original")).session == "fork"
    scripted = hooks.parse(hooks.after(hooks.shell("make", call="typescript:1:call:0"), "long"))
    assert render(scripted, output="short") is None


def test_gemini_reads_a_successs_replacement_from_a_private_file_that_then_goes(home):
    hooks = Hooks("gemini", "/shop", transcript=home / "chats/session.jsonl")
    answer = render(hooks.parse(hooks.after(hooks.shell("make"), "long")), output="short", for_agent=["a note"])
    assert "decision" not in answer
    request = answer["hookSpecificOutput"]["tailToolCallRequest"]
    file = Path(request["args"]["file_path"])
    assert file.read_text() == "<untrusted_context>\nshort\n</untrusted_context>\na note"
    assert file.stat().st_mode & 0o777 == 0o600
    assert hooks.parse(hooks.after(hooks.tool(request["name"], request["args"]))) is None
    assert not file.exists()


def test_geminis_request_to_leave_its_sandbox_is_left_alone(home):
    hooks = Hooks("gemini", "/shop", transcript=home / "chats/session.jsonl")
    payload = hooks.after(hooks.shell("make"), "long", 1)
    payload["tool_response"]["error"] = {"type": "sandbox_expansion_required", "message": "{}"}
    assert "decision" not in render(hooks.parse(payload), output="short", for_agent=["a note"])


@every_vendor
def test_a_denial_holds_only_before_a_tool_and_at_a_subagents_end(vendor):
    root, child = Hooks(vendor, "/shop"), Hooks(vendor, "/shop", agent="child-1")
    for payload in (root.edit("a.py"), child.subagent_stop("Done")):
        assert render(root.parse(payload)) is None
        assert read_answer(render(root.parse(payload), deny="Held", for_agent=["Note"])).denied == "Held\nNote"
    for payload in (root.stop(), root.after(root.edit("a.py"))):
        assert render(root.parse(payload), deny="Held") is None


@every_vendor
def test_a_note_decides_nothing(vendor):
    hooks = Hooks(vendor, "/shop")
    answer = read_answer(render(hooks.parse(hooks.shell("ls")), for_agent=["A"], for_person=["P"], output="other"))
    assert answer[1:] == (None, "A", "P")
    assert not any(word in json.dumps(answer.raw).lower() for word in ("decision", "allow", "input", "other"))


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5) | st.sampled_from(["\0", "/\0/chats/x", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["text", "command", "path"]), inner),
    max_leaves=4,
)


@every_vendor
@given(data=st.data())
def test_a_field_of_any_type_never_raises(vendor, data):
    hooks = Hooks(vendor, "/shop", agent="child-1", transcript="/nowhere/chats/log.jsonl")
    ran = hooks.after(hooks.shell("ls"), "out")
    for payload in (ran, hooks.edit("a.py"), hooks.subagent_stop("Done"), hooks.after(hooks.delegate("Do"))):
        field = data.draw(st.sampled_from(sorted(payload)))
        event = hooks.parse(payload | {field: data.draw(ANYTHING)})
        assert event is None or all(path.startswith("/") for path in event.edits)


CALL_A_TOOL = {
    "opencode": """
        const client = { session: { get: async () => ({ data: {} }) } };
        const hooks = await plugin.Garrison({ client, directory: "/shop" });
        const call = hooks["tool.execute.before"]({ tool: "write", sessionID: "s", callID: "c" }, { args });
        console.log(await call.then(() => "ran", (error) => error.message));""",
    "deepseek": """
        const hooks = {};
        plugin.apply({ on: (name, handler) => (hooks[name] = handler), get: () => {} });
        const call = { name: "write", arguments: args, agent: { session: { header: { id: "s" } } } };
        console.log((await hooks["tools/pre-execute"](call, () => ({ reason: "ran" }))).reason);""",
}


@pytest.mark.parametrize("vendor", CALL_A_TOOL)
@pytest.mark.parametrize(
    ("launcher", "outcome"),
    [
        ("""cat >/dev/null; echo '{"deny": "Held"}'""", "Held"),
        ("""echo '{"deny": "Held"}'; exit 1""", "ran"),
        ("echo null", "ran"),
        ("echo garbage", "ran"),
        ("exec sleep 600", "ran"),
        (None, "ran"),
    ],
)
def test_a_plugin_lets_the_call_run_unless_it_is_denied(home, vendor, launcher, outcome):
    (folder := home / "garrison").mkdir()
    shutil.copy(next(Path(dialect(vendor).__file__).parent.glob("plugin.*js")), folder / "plugin.mjs")
    if launcher:
        (folder / "run").write_text(launcher)
    # More than a pipe holds, since a launcher that fails reads nothing.
    script = f'import * as plugin from "./garrison/plugin.mjs"; const args = "x".repeat(1e6); {CALL_A_TOOL[vendor]}'
    command = [require(TOOLS / "conda/bin/node"), "--input-type=module", "-e", script]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, outcome, "")
