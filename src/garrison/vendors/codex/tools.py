"""What kind of work each of Codex's tools does, for its transcripts and its hooks alike."""

from garrison.world.terms import ToolKind

_TOOLS = {
    **dict.fromkeys(("exec_command", "shell", "shell_command", "write_stdin"), ToolKind.SHELL),
    **dict.fromkeys(("read_file", "list_dir", "grep_files", "view_image"), ToolKind.READ),
    **dict.fromkeys(("spawn_agent", "wait_agent", "send_input", "send_message"), ToolKind.DELEGATE),
    "apply_patch": ToolKind.EDIT,
    "update_plan": ToolKind.PLAN,
    "web__run": ToolKind.WEB,
    "request_user_input": ToolKind.ASK,
}


def kind_of(name: str) -> ToolKind:
    return ToolKind.CONNECTOR if name.startswith("mcp__") else _TOOLS.get(name, ToolKind.OTHER)
