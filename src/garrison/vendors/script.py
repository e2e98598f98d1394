"""The terms in which a scripted model is told what to do, whichever CLI it is talking to."""

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]
# Long enough for Claude Code, which remembers an approved key by its last 20 characters.
DUMMY_KEY = "dummy-key-for-the-scripted-model"


class Say(NamedTuple):
    """Ends the turn."""

    text: str = "Done."


class Write(NamedTuple):
    path: Path
    content: str = "scripted\n"


class Read(NamedTuple):
    path: Path


class Run(NamedTuple):
    command: str
    # Ask to leave the sandbox, in the CLIs that would otherwise just run it.
    escalate: bool = False


class Delegate(NamedTuple):
    prompt: str


class Ask(NamedTuple):
    question: str = "Which one?"


class Use(NamedTuple):
    """Calls a tool of an MCP server."""

    server: str
    tool: str


class Tool(NamedTuple):
    """Calls any tool, by the name and with the arguments that this CLI gives it."""

    name: str
    arguments: Json


class Fail(NamedTuple):
    """Answers this request, and every later one, with an HTTP error."""

    status: int
    retry_after_s: int | None = None


Action = Say | Write | Read | Run | Delegate | Ask | Use | Tool
CHOICES = [{"label": "First", "description": "The first"}, {"label": "Second", "description": "The second"}]


class Request(NamedTuple):
    path: str
    headers: Mapping[str, str]
    body: Json


class Reply(NamedTuple):
    id: str
    action: Action
    prompt_tokens: int


class Response(NamedTuple):
    content_type: str
    body: str
    headers: Mapping[str, str] = {}


class Scene(NamedTuple):
    """Where a rehearsal takes place."""

    home: Path
    project: Path
    model_url: str


class Dialect(NamedTuple):
    """How to run one CLI against the scripted model."""

    # Writes the CLI's settings into the scratch home, and returns its environment variables.
    prepare: Callable[[Scene], dict[str, str]]
    headless: Callable[[str], list[str]]
    interactive: Callable[[str], list[str]] | None
    # What people and parent agents said in a request. Nothing, for a side request such as a title.
    prompts: Callable[[Request], list[str]]
    respond: Callable[[Request, Reply], Response]


def event_stream(events: Iterable[Json], *, last: str = "") -> Response:
    frames = (
        (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n" for event in events
    )
    return Response("text/event-stream", "".join(frames) + last)


def texts(content: str | list[Json] | None) -> list[str]:
    """The text of a message, leaving out the tool results in it."""
    return [content] if isinstance(content, str) else [part["text"] for part in content or () if "text" in part]


def write_settings(path: Path, content: str | Json) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
