"""The words that code, JSON, the terminal and the page share."""

from enum import StrEnum

HANDOFF_FILE = "HANDOFF.md"
LOCAL_HOST = "local"
LEASE_TERM_S = 600
# How long a guard's denial is news. `static/core/signals.js` has the same.
DENIAL_SHOWS_S = 120
SNOOZE_MINUTES = 15
MAX_SNOOZE_MINUTES = 7 * 24 * 60


class Activity(StrEnum):
    """Most urgent first."""

    AWAITING_INPUT = "awaiting_input"
    WORKING = "working"
    UNKNOWN = "unknown"
    IDLE = "idle"
    ENDED = "ended"


class Stage(StrEnum):
    NIMBLE = "nimble"
    LOADED = "loaded"
    HANDOFF = "handoff"
    CLOSEOUT = "closeout"
    ROT = "rot"
    UNKNOWN = "unknown"


class ToolKind(StrEnum):
    READ = "read"
    EDIT = "edit"
    SHELL = "shell"
    TEST = "test"
    WEB = "web"
    DELEGATE = "delegate"
    PLAN = "plan"
    ASK = "ask"
    CONNECTOR = "connector"
    OTHER = "other"


class Need(StrEnum):
    """What a waiting session wants from its person."""

    QUESTION = "question"
    APPROVAL = "approval"
    DIALOG = "dialog"


class Outcome(StrEnum):
    """How a turn ended."""

    FINISHED = "finished"
    # By Esc, or in any other way that the person needs no notice of.
    STOPPED = "stopped"
    USAGE_LIMIT = "usage_limit"
    SIGN_IN_EXPIRED = "sign_in_expired"
    API_ERROR = "api_error"


class Outfit(StrEnum):
    """What kind of work a subagent is for."""

    INQUISITOR = "inquisitor"
    ENGINEER = "engineer"
    SCOUT = "scout"
    APPRENTICE = "apprentice"


class ConnectorState(StrEnum):
    UP = "up"
    DOWN = "down"
    DEGRADED = "degraded"
    UNUSED = "unused"
    UNKNOWN = "unknown"


class Evidence(StrEnum):
    """Why a connector is said to be in its state. A server's own error could quote a key, so it is never used."""

    RUNNING = "its process is running"
    EXITED = "its process has exited"
    NOT_CONNECTED = "the agent could not connect to it"
    CALL_ANSWERED = "its last call was answered"
    CALLS_FAILING = "its calls are failing"
    NO_SESSION = "no running session has it"
    CONNECTED = "the agent connected to it"
    CLOSED = "its connection was closed"
    NEEDS_SIGN_IN = "it wants you to sign in"
    DISABLED = "it is switched off"
    NOT_APPROVED = "it has not been approved for this project"


class Contact(StrEnum):
    """What came of a session's attempt to connect to an MCP server, or to call it."""

    CONNECTED = "connected"
    NOT_CONNECTED = "not_connected"
    NEEDS_SIGN_IN = "needs_sign_in"
    # The vendor no longer lists either of those two troubles, and says no more.
    CLEARED = "cleared"
    ANSWERED = "answered"
    # An error or a timeout, which may be the call's own fault.
    ERRED = "erred"
    UNREACHABLE = "unreachable"
    CLOSED = "closed"


class BatchState(StrEnum):
    RUNNING = "running"
    PAUSED = "paused"
    FINISHED = "finished"


class WaveState(StrEnum):
    WAITING = "waiting"
    READY = "ready"
    STOPPED = "stopped"
    MERGED = "merged"
    SUPERSEDED = "superseded"


class AlertKind(StrEnum):
    WORKTREE_CONTESTED = "WorktreeContested"
    CONTEXT_ROT = "ContextRot"
    AWAITING_INPUT = "AgentAwaitingInput"
    AGENT_FAILED = "AgentFailed"
    HANDOFF_DUE = "HandoffDue"
    TURN_FINISHED = "TurnFinished"
    ORPHAN_PROCESS = "OrphanProcess"
    CONNECTOR_DOWN = "ConnectorDown"


class Severity(StrEnum):
    """Most urgent first."""

    CRITICAL = "critical"
    WARNING = "warning"
    NOTICE = "notice"


class Silence(StrEnum):
    SEEN = "seen"
    SNOOZED = "snoozed"
    MUTED = "muted"


class Health(StrEnum):
    OK = "ok"
    ABSENT = "absent"
    DEGRADED = "degraded"


class Link(StrEnum):
    """Whether a remote host is being heard."""

    CONNECTING = "connecting"
    CONNECTED = "connected"
    LOST = "lost"


class Mode(StrEnum):
    """How a remote host is read: over a connection that stays open, or by connecting for each reading."""

    STREAMING = "streaming"
    BATCH = "batch"


class Weather(StrEnum):
    CLEAR = "clear"
    SNOW = "snow"
    RAIN = "rain"
    THUNDERSTORM = "thunderstorm"
    FOG = "fog"
