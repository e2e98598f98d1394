"""What the map costs with 40 rooms and 200 pawns, served by the real server while their transcripts grow.

Script time comes from Chromium's own trace. A frame is charged with all the script since the frame before it:
the drawing, and any World that was parsed, staged and put in the HUD.
"""

import json
import random
import statistics
import sys
import tempfile
import time
from bisect import bisect_left
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.harness import report, use_home
from tests.support.browser import launch
from tests.support.canvas import Canvas
from tests.support.running import Server, eventually, new_repository
from tests.support.writers import Claude

ROOMS = 40
# Each of a room's five sessions goes back and forth between two stations, and no station overflows.
HABITS = (("read", "edit"), ("shell", "read"), ("shell", "TodoWrite"), ("TodoWrite", "read"), ("shell", "ask"))
APPENDS_A_SECOND = 20
WARM_UP_S = 5
SCENE_S = 20
HIDDEN_S = 10
SCRIPT_EVENTS = {"FunctionCall", "RunMicrotasks", "FireAnimationFrame", "TimerFire", "EventDispatch"}


class Worker:
    def __init__(self, home, folder, habit, tokens):
        self.session, self.habit, self.tokens = Claude(home, folder), habit, tokens
        self.session.prompt()
        self.call = self._call()

    def moves(self):
        self.session.result(self.call)
        self.habit = self.habit[::-1]
        self.call = self._call()

    def _call(self):
        return self.session.call(self.habit[0], f"{self.session.cwd}/main.py", self.tokens)


def populate(home, chance):
    """Every burden is carried, and every tenth room is contested."""
    workers = []
    for number in range(ROOMS):
        folder = new_repository(home / f"project-{number}")
        workers += [Worker(home, folder, habit, chance.randrange(10_000, 270_000)) for habit in HABITS]
        if number % 10 == 0:
            for worker in workers[-5:-3]:
                worker.session.edit(folder / "main.py", tokens=worker.tokens)
    return workers


def work(workers, chance, seconds, meanwhile=lambda step: None):
    began = time.monotonic()
    for step in range(seconds * APPENDS_A_SECOND):
        chance.choice(workers).moves()
        meanwhile(step)
        time.sleep(max(0, began + step / APPENDS_A_SECOND - time.monotonic()))


def frame_ms(trace):
    """For each frame, all its script; and for each, its drawing alone."""
    events = [event for event in json.loads(trace)["traceEvents"] if event["name"] in SCRIPT_EVENTS and "dur" in event]
    frames = [event for event in events if event["name"] == "FireAnimationFrame"]
    ends = sorted(frame["ts"] + frame["dur"] for frame in frames)
    costs, counted_to = [0.0] * (len(ends) + 1), 0
    own = (event for event in events if (event["pid"], event["tid"]) == (frames[0]["pid"], frames[0]["tid"]))
    for event in sorted(own, key=lambda event: event["ts"]):
        # Events nest, and no moment is to count twice.
        end = event["ts"] + event["dur"]
        costs[bisect_left(ends, end)] += max(0, end - max(event["ts"], counted_to)) / 1000
        counted_to = max(counted_to, end)
    return costs[1:-1], [frame["dur"] / 1000 for frame in frames]


def measure(scratch):
    home, chance = scratch / "home", random.Random(1)
    use_home(home, scratch)
    workers = populate(home, chance)
    with Server() as server, sync_playwright() as playwright:
        browser = launch(playwright)
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        page.goto(server.link)
        eventually(lambda: page.locator("[data-session]").count() == len(workers))

        def pan(step):
            page.keyboard.press(("ArrowRight", "ArrowDown", "ArrowLeft", "ArrowUp")[step // 20 % 4])

        for scene, keys, meanwhile in (("all in view", "0", lambda step: None), ("panning at 2x", "+", pan)):
            page.locator("canvas").press(keys)
            work(workers, chance, WARM_UP_S, meanwhile)
            browser.start_tracing(page=page, categories=["devtools.timeline", "v8.execute"])
            work(workers, chance, SCENE_S, meanwhile)
            costs, drawings = frame_ms(browser.stop_tracing())
            yield f"{scene}: frames a second", len(costs) / SCENE_S, None, ""
            yield f"{scene}: script a frame, median", statistics.median(costs), None, "ms"
            yield f"{scene}: script a frame, p95", statistics.quantiles(costs, n=20)[-1], 8, "ms"
            yield f"{scene}: drawing alone, p95", statistics.quantiles(drawings, n=20)[-1], None, "ms"
            yield f"{scene}: script a frame, worst", max(costs), None, "ms"

        # Only now, since watching every call to the canvas takes time.
        canvas = Canvas(page)
        page.reload()
        canvas.word("Contested")
        if any(word.startswith("+") for word in canvas.words()):
            sys.exit("A station overflowed, so not every pawn was drawn.")
        canvas.hide()
        before = page.evaluate("spy.images")
        work(workers, chance, HIDDEN_S)
        yield f"images drawn in {HIDDEN_S} s hidden", page.evaluate("spy.images") - before, 0, ""


def main():
    with tempfile.TemporaryDirectory() as folder:
        return report(measure(Path(folder).resolve()))


if __name__ == "__main__":
    sys.exit(main())
