"""What our plugin for DeepSeek Harness, `plugin.mjs`, sends."""

from garrison.vendors import payloads as p
from garrison.vendors import plugin_hooks
from garrison.vendors.deepseek.tools import kind_of
from garrison.vendors.hooking import Event, Moment
from garrison.world.terms import ToolKind

EVENTS: tuple[str, ...] = ()
TELLS_AGENT = (Moment.SESSION_START, Moment.PROMPT, Moment.AFTER_TOOL, Moment.SUBAGENT_START)
# A plugin has no way to write to the page or the editor that shows a session.
TELLS_PERSON: tuple[Moment, ...] = ()

render = plugin_hooks.render


def parse(payload: "p.Json") -> Event | None:
    event = plugin_hooks.parse("deepseek", payload)
    if event and event.tool_name == "str_replace_editor":
        p.describe_call(event, ToolKind.READ if event.arguments.get("command") == "view" else ToolKind.EDIT)
    elif event and event.tool_name:
        p.describe_call(event, kind_of(event.tool_name))
    return event
