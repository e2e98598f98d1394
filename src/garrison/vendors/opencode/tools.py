"""What kind of work each of OpenCode's tools does, for its transcripts and its hooks alike."""

from garrison.world.terms import ToolKind

_TOOLS = {
    **dict.fromkeys(("edit", "write", "multiedit", "apply_patch"), ToolKind.EDIT),
    **dict.fromkeys(("read", "grep", "glob", "list", "skill", "lsp"), ToolKind.READ),
    **dict.fromkeys(("webfetch", "websearch"), ToolKind.WEB),
    **dict.fromkeys(("todowrite", "plan_enter", "plan_exit"), ToolKind.PLAN),
    "bash": ToolKind.SHELL,
    "task": ToolKind.DELEGATE,
    "question": ToolKind.ASK,
}


def kind_of(name: str) -> ToolKind:
    # Tools from an MCP server are named server_tool.
    return _TOOLS.get(name, ToolKind.CONNECTOR if "_" in name else ToolKind.OTHER)
