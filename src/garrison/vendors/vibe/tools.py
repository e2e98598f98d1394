"""What kind of work each of Vibe's tools does, for its transcripts and its hooks alike."""

from garrison.world.terms import ToolKind

_TOOLS = {
    **dict.fromkeys(("file_system.search_replace", "file_system.write_file"), ToolKind.EDIT),
    **dict.fromkeys(("file_system.read_file", "skill.read"), ToolKind.READ),
    **dict.fromkeys(("file_system.bash", "process.start", "process.output"), ToolKind.SHELL),
    **dict.fromkeys(("agents.spawn", "self.wait"), ToolKind.DELEGATE),
}
_TOOL_WORDS = {"ask_user": ToolKind.ASK, "web_": ToolKind.WEB, "todo": ToolKind.PLAN, "mcp": ToolKind.CONNECTOR}


def kind_of(name: str) -> ToolKind:
    return _TOOLS.get(name) or next((kind for word, kind in _TOOL_WORDS.items() if word in name), ToolKind.OTHER)
