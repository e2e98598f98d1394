"""A model server that plays scripts.

A script is chosen by the cue in the latest prompt, never by the order of requests, so that several CLIs,
their subagents and their side requests can share one server.
"""

import json
import re
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from itertools import count
from typing import NamedTuple, Self

from garrison.vendors.script import Action, Dialect, Fail, Reply, Request, Response, Say

_CUE = re.compile(r"cue-\d+")
_ERROR_TYPES = {401: "authentication_error", 429: "rate_limit_error"}


class Hold(NamedTuple):
    """Keeps the agent in mid-turn, waiting for its reply, until `release` is set."""

    release: threading.Event


class Then(NamedTuple):
    """Chooses an action from the request, as a model does that reads an id from a tool's result."""

    choose: Callable[[Request], Action]


Step = Action | Fail | Hold | Then


class _Script(NamedTuple):
    steps: deque[Step]
    prompt_tokens: int


def dialect(vendor: str) -> Dialect:
    found: Dialect = import_module(f"garrison.vendors.{vendor}.dialect").DIALECT
    return found


class ScriptedModel:
    def __init__(self) -> None:
        self._scripts: dict[str, _Script] = {}
        self._holds: list[Hold] = []
        self._latest: dict[str, Request] = {}
        self._numbers = count(1)
        # Appended to, since several threads would lose updates to a sum.
        self._request_sizes: list[int] = []
        self._server = _Server(self)

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        for hold in self._holds:
            hold.release.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def request_bytes(self) -> int:
        """The bodies of all requests so far, side requests included."""
        return sum(self._request_sizes)

    def url(self, vendor: str) -> str:
        return f"http://127.0.0.1:{self._server.server_port}/{vendor}"

    def script(self, *steps: Step, prompt_tokens: int = 20_000) -> str:
        """Returns the cue to put in a prompt. When the steps run out, the model ends its turn."""
        cue = f"cue-{next(self._numbers)}"
        self._scripts[cue] = _Script(deque(steps), prompt_tokens)
        self._holds += [step for step in steps if isinstance(step, Hold)]
        return cue

    def heard(self, prompt: str) -> str:
        """Every text in the latest request for the script that this prompt cues: the whole conversation so far."""
        request = self._latest.get(_CUE.findall(prompt)[-1])
        return "\n".join(_texts(request.body)) if request else ""

    def steps_left(self, prompt: str) -> int:
        """A Hold is no longer counted once the agent waits at it."""
        return len(self._scripts[_CUE.findall(prompt)[-1]].steps)

    def answer(self, request: Request) -> tuple[int, Response]:
        self._request_sizes.append(int(request.headers.get("content-length", 0)))
        speaker = dialect(request.path.split("/")[1])
        cues = _CUE.findall(" ".join(speaker.prompts(request)))
        steps, prompt_tokens = self._scripts[cues[-1]] if cues else _Script(deque(), 100)
        if cues:
            self._latest[cues[-1]] = request
        while isinstance(step := steps.popleft() if steps else Say(), Hold):
            step.release.wait()
        if isinstance(step, Fail):
            steps.appendleft(step)
            kind = _ERROR_TYPES.get(step.status, "api_error")
            error = {"type": "error", "error": {"type": kind, "code": step.status, "message": "Scripted failure"}}
            headers = {} if step.retry_after_s is None else {"Retry-After": str(step.retry_after_s)}
            return step.status, Response("application/json", json.dumps(error), headers)
        action = step.choose(request) if isinstance(step, Then) else step
        return 200, speaker.respond(request, Reply(f"{next(self._numbers):06}", action, prompt_tokens))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


class _Server(ThreadingHTTPServer):
    def __init__(self, model: ScriptedModel) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model = model


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        status, response = self.server.model.answer(Request(self.path, headers, body))
        data = response.body.encode()
        # The agent may have been stopped while its reply was held.
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", response.content_type)
            self.send_header("Content-Length", str(len(data)))
            for name, value in response.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, format: str, *args: object) -> None:
        pass
