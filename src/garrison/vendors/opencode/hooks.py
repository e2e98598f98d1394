"""What our plugin for OpenCode, `plugin.js`, sends."""

from garrison.vendors import payloads as p
from garrison.vendors import plugin_hooks
from garrison.vendors.hooking import Event, Moment
from garrison.vendors.opencode.tools import kind_of
from garrison.world.terms import ToolKind

EVENTS: tuple[str, ...] = ()
TELLS_AGENT = (Moment.SESSION_START, Moment.PROMPT, Moment.AFTER_TOOL, Moment.SUBAGENT_START)
TELLS_PERSON = tuple(moment for moment in Moment if moment is not Moment.SESSION_END)

render = plugin_hooks.render


def parse(payload: "p.Json") -> Event | None:
    event = plugin_hooks.parse("opencode", payload)
    if event is None or event.tool_name is None:
        return event
    p.describe_call(event, kind_of(event.tool_name))
    if event.tool is ToolKind.EDIT and (patch := p.text(event.arguments, "patchText")):
        event.edits = p.absolute(event.cwd, p.patched_paths(patch))
    elif event.tool is ToolKind.CONNECTOR:
        # A server's name may hold an underscore too, but ours does not.
        event.tool_name = event.tool_name.partition("_")[2]
    return event
