"""What kind of work each of Gemini CLI's tools does, for its transcripts and its hooks alike."""

from garrison.world.terms import ToolKind

_TOOLS = {
    **dict.fromkeys(("replace", "write_file"), ToolKind.EDIT),
    **dict.fromkeys(("read_file", "read_many_files", "glob", "grep_search", "list_directory"), ToolKind.READ),
    **dict.fromkeys(("web_fetch", "google_web_search"), ToolKind.WEB),
    **dict.fromkeys(("write_todos", "enter_plan_mode", "exit_plan_mode"), ToolKind.PLAN),
    "run_shell_command": ToolKind.SHELL,
    "invoke_agent": ToolKind.DELEGATE,
    "ask_user": ToolKind.ASK,
}


def kind_of(name: str) -> ToolKind:
    return ToolKind.CONNECTOR if name.startswith("mcp_") else _TOOLS.get(name, ToolKind.OTHER)
