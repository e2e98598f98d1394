"""One script for all workers of a sprint, whose briefs share a cue: each is played the part that its brief names."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from garrison.rehearsal.model import Then, dialect
from garrison.vendors.script import Say

_MAX_REQUESTS = 500


class Part(NamedTuple):
    name: str
    worktree: Path
    brief: str


class Cast:
    """`parts` is given a `Part`, and returns its steps. A step may be a function, which is called in its turn."""

    def __init__(self, model, parts):
        self._parts, self._steps = parts, {}
        # By the worker's name: its latest request, and the size of all its requests.
        self.heard, self.request_bytes = {}, {}
        self.cue = model.script(*[Then(self._next)] * _MAX_REQUESTS)

    def _next(self, request):
        prompts = dialect(request.path.split("/")[1]).prompts(request)
        brief = next(text for text in prompts if "is your assignment, as" in text)
        assignment, name = re.search(r"(asg-\w+) is your assignment, as (\S+)", brief).groups()
        if assignment not in self._steps:
            worktree = Path(re.search(r"Scope, in (.*) \(edit", brief)[1])
            self._steps[assignment] = iter(self._parts(Part(name, worktree, brief)))
        self.heard[name] = json.dumps(request.body, ensure_ascii=False)
        self.request_bytes[name] = self.request_bytes.get(name, 0) + int(request.headers["content-length"])
        step = next(self._steps[assignment], Say())
        return step() if callable(step) else step


def report(summary, status="complete", **fields):
    return Say(json.dumps({"status": status, "summary": summary, **fields}))
