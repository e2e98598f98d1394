"""What kind of work each of Claude Code's tools does, for its transcripts and its hooks alike."""

from garrison.world.terms import ToolKind

_TOOLS = {
    **dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), ToolKind.EDIT),
    **dict.fromkeys(("Read", "Grep", "Glob", "LSP", "ToolSearch", "Skill"), ToolKind.READ),
    **dict.fromkeys(("Bash", "PowerShell", "Monitor"), ToolKind.SHELL),
    **dict.fromkeys(("WebFetch", "WebSearch"), ToolKind.WEB),
    **dict.fromkeys(("Agent", "Task", "SendMessage"), ToolKind.DELEGATE),
    **dict.fromkeys(("TodoWrite", "TaskCreate", "TaskUpdate", "EnterPlanMode", "ExitPlanMode"), ToolKind.PLAN),
    "AskUserQuestion": ToolKind.ASK,
}


def kind_of(name: str) -> ToolKind:
    return ToolKind.CONNECTOR if name.startswith("mcp__") else _TOOLS.get(name, ToolKind.OTHER)
