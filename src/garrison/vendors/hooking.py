"""What a hook says and what it may answer, in words that no vendor owns.

Each vendor's `hooks.py` translates to and from these. All of it is imported on every hook call, so it uses plain
classes: `typing` or `dataclasses` would each cost a third of the time that a hook may take.
"""

from enum import StrEnum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping, Sequence
    from typing import Any, Protocol

    from garrison.world.terms import ToolKind

    class Dialect(Protocol):
        """A vendor's `hooks` module."""

        # The vendor's names of the events to subscribe to. A plugin subscribes by itself.
        EVENTS: "Sequence[str]"
        # The moments at which a reply can carry a note for the agent, and one for the person.
        TELLS_AGENT: "Collection[Moment]"
        TELLS_PERSON: "Collection[Moment]"

        def parse(self, payload: "Mapping[str, Any]") -> "Event | None":
            """None for an event that is of no interest. Never raises for a field that is missing or of another type."""

        def render(self, event: "Event", reply: "Reply") -> "Mapping[str, Any] | None":
            """None to print nothing. It never allows, approves or rewrites a call."""


class Moment(StrEnum):
    SESSION_START = "session_start"
    SESSION_END = "session_end"
    PROMPT = "prompt"
    BEFORE_TOOL = "before_tool"
    AFTER_TOOL = "after_tool"
    APPROVAL_ASKED = "approval_asked"
    APPROVAL_ANSWERED = "approval_answered"
    TURN_END = "turn_end"
    SUBAGENT_START = "subagent_start"
    SUBAGENT_END = "subagent_end"


class Event:
    """A dialect sets what its payload has. Texts and arguments are for the rules' eyes, and are never stored."""

    # The subagent that acts, by the id that its transcript gives it.
    agent: str | None = None
    # The kind of subagent that it is.
    role: str | None = None
    # Where the agent is now. For a command, where it runs.
    cwd: str | None = None
    # The root session's, and the subagent's own.
    transcript: str | None = None
    agent_transcript: str | None = None
    # The vendor's id for the root session's turn.
    turn: str | None = None
    # Of a session's start: `startup`, `resume`, `clear`, `fork` or `compact`.
    source: str | None = None
    model: str | None = None
    # Of the subagent, if one acts.
    context_tokens: int | None = None
    context_window: int | None = None
    # False where a note for the person would be lost, even at one of the moments in TELLS_PERSON.
    person_sees: bool = True
    # The same for the agent and TELLS_AGENT.
    agent_hears: bool = True
    # The agent's own process, where the payload or the hook's environment names it.
    pid: int | None = None

    # Every command is SHELL, tests too. An approval that is really a question has ASK.
    tool: "ToolKind | None" = None
    # An MCP tool's name is given without its server's.
    tool_name: str | None = None
    call: str | None = None
    # The absolute paths that an edit writes, moves or deletes.
    edits: "Sequence[str]" = ()
    command: str | None = None
    # After a tool: what it returned, and whether it failed, where the vendor says. A turn can fail too.
    output: str | None = None
    failed: bool | None = None
    exit_code: int | None = None
    # `Reply.output` would take the place of this output.
    replaceable: bool = False
    duration_ms: int | None = None
    # After a delegation: the subagent that it started.
    child: str | None = None
    # After a tool: what it started is still running.
    in_background: bool = False

    # A prompt, the task given to a subagent, or a last message.
    text: str | None = None
    # The prompt is the vendor's notice that background work is done, and not a person's.
    is_notice: bool = False
    # This end follows one that a hook blocked.
    is_retry: bool = False

    def __init__(self, vendor: str, moment: Moment, session: str, payload: "Mapping[str, Any]") -> None:
        self.vendor = vendor
        self.moment = moment
        # The root session, by the id that its transcript gives it.
        self.session = session
        self.arguments: Mapping[str, Any] = {}
        # For the dialect's own use, when it renders.
        self.payload = payload


class Reply:
    def __init__(self) -> None:
        # Before a tool, the call is refused for this reason. At a subagent's end, it is sent back with it.
        self.deny: str | None = None
        # After a tool, what the agent reads in place of the output.
        self.output: str | None = None
        self.for_agent: list[str] = []
        self.for_person: list[str] = []
