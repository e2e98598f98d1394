"""Show the page a World of the test's own making, for what no sensor or demo gives."""

import json

import msgspec

from garrison.monitor.demo.player import world_at
from tests.support.worlds import T0

# Stands in for the event stream, and repeats itself as the server does.
_STREAM = """
const realFetch = fetch;
let send, last;
window.stage = (json) => { last = json; send?.(json); };
window.fetch = async (path, options) => !path.startsWith("api/events") ? realFetch(path, options) : new Response(
    new ReadableStream({
        start(stream) {
            send = (json) => stream.enqueue(new TextEncoder().encode(`data: ${json}\\n\\n`));
            if (last) send(last);
            setInterval(() => last && send(last), 3000);
        },
    }),
);
"""


def demo_world(second=20):
    """As JSON, to be changed at will."""
    return json.loads(msgspec.json.encode(world_at(second, T0)))


def crowded_world(sessions=200, rooms=40):
    world = demo_world()
    roots = [session for session in world["sessions"] if not session["parent_id"]]
    originals, world["sessions"], world["alerts"], world["leases"] = world["alerts"], [], [], []
    for number in range(sessions):
        model, worktree = roots[number % len(roots)], f"/home/dev/room{number % rooms}"
        place = {"worktree": worktree, "cwd": worktree, "repository": worktree}
        world["sessions"].append({**model, **place, "id": f"s{number}", "name": f"Pawn{number}", "handoff_from": None})
        for alert in originals:
            if alert["sessions"] == [model["id"]] and not alert["subject"]:
                world["alerts"].append({**alert, "id": f"a{number}", "sessions": [f"s{number}"], "worktree": worktree})
    world["batches"] = []
    return world


class Stage:
    def __init__(self, tab, server):
        self.tab = tab
        tab.add_init_script(f"{{{_STREAM}}}")
        tab.goto(server.link)

    def show(self, world):
        self.tab.evaluate("json => void stage(json)", json.dumps(world))
