"""What kind of work each of DeepSeek Harness's tools does, for its transcripts and its hooks alike."""

from garrison.world.terms import ToolKind

_TOOLS = {
    **dict.fromkeys(("edit", "write"), ToolKind.EDIT),
    **dict.fromkeys(("read", "grep", "glob", "skill"), ToolKind.READ),
    **dict.fromkeys(("web_search", "web_fetch"), ToolKind.WEB),
    **dict.fromkeys(("todo_write", "create_goal"), ToolKind.PLAN),
    "bash": ToolKind.SHELL,
    **dict.fromkeys(("subagent", "subagent_fork"), ToolKind.DELEGATE),
    "ask_user_question": ToolKind.ASK,
}


def kind_of(name: str) -> ToolKind:
    return ToolKind.CONNECTOR if name.startswith("mcp__") else _TOOLS.get(name, ToolKind.OTHER)
