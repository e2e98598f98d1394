"""A small project, and briefs and reports about it."""

import pytest

from garrison.handoff.api import UserError

CACHE = "def key(page):\n    return page.id\n\n\nTTL_S = 300\n"


def brief(**fields):
    return {
        "agent": "scout",
        "task": "Find why the preview cache ignores the locale.",
        "scope": ["src/cache.py"],
        "output_format": "Findings with quotes.",
        **fields,
    }


def finding(path="src/cache.py", line=2, quote="return page.id", **fields):
    location = {"path": path, "line": line, "quote": quote}
    return {"observation": "The key is only the id.", "location": location, **fields}


def report(**fields):
    return {"status": "complete", "summary": "The cache key leaves out the locale.", "findings": [finding()], **fields}


def reported(handoffs, given=None, *, wave=None, **fields):
    """The id of a new assignment that has handed in its report."""
    id = handoffs.brief(given or brief(), wave=wave).id
    handoffs.submit(id, report(**fields))
    return id


def rally(handoffs, turns=3):
    """Two agents answer each other in turn, from the same line."""
    sides = [("ann", "yes"), ("bob", "no")] * turns
    return [
        reported(handoffs, brief(agent=agent), wave="search", claims={"Is the key right?": answer})
        for agent, answer in sides[:turns]
    ]


def refusal(call, *arguments, **options):
    with pytest.raises(UserError) as raised:
        call(*arguments, **options)
    return str(raised.value)
