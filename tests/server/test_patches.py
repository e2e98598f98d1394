import asyncio
import json
from dataclasses import replace

import msgspec

from garrison.monitor.demo.player import Demo, world_at
from garrison.server.feed import Feed
from garrison.server.patches import Patcher
from tests.support.demo import DemoServer
from tests.support.worlds import T0


def plain(world):
    return json.loads(msgspec.json.encode(world))


def patched(before, patch):
    def whole(name, items):
        return [before[name][item] if isinstance(item, int) else item for item in items]

    return {name: whole(name, value) if isinstance(value, list) else value for name, value in patch.items()}


def ageless(world):
    return world | {"alerts": [alert | {"age_s": None} for alert in world["alerts"]]}


def test_patches_add_up_to_each_world_of_the_demo():
    seconds = [0]
    demo, patcher, seen = Demo(lambda: seconds[-1], T0), Patcher(), {}
    for second in range(0, 200, 3):
        seconds.append(second)
        world = demo.world()
        seen = patched(seen, json.loads(patcher.encode(world)))
        assert ageless(seen) == ageless(plain(world))


def test_only_what_has_changed_is_sent_again():
    world, patcher = world_at(20, T0), Patcher()
    assert json.loads(patcher.encode(world)) == plain(world)

    first, second, third, *_ = world.sessions
    renamed = replace(first, name="Ada")
    aged = tuple(replace(alert, age_s=alert.age_s + 1) for alert in world.alerts)
    patch = json.loads(patcher.encode(replace(world, sessions=(third, renamed, replace(second)), alerts=aged)))
    assert patch["sessions"] == [2, plain(renamed), 1]
    assert patch["alerts"] == list(range(len(aged))) != []


def test_a_large_first_patch_does_not_hold_up_the_next(monkeypatch):
    world, rests = world_at(20, T0), []
    feed = Feed(bytes)

    async def rest(seconds):
        rests.append(seconds)
        feed.close()

    async def listen():
        return [event async for event in feed.patches(lambda: replace(world, sessions=world.sessions * 100))]

    monkeypatch.setattr(asyncio, "sleep", rest)
    assert len(asyncio.run(listen())[0]) > 1_000_000
    assert rests == [0.1]


def test_each_stream_that_asks_for_patches_begins_with_the_whole_world():
    def event(stream):
        data, _blank = stream.readline(), stream.readline()
        return json.loads(data.removeprefix(b"data: "))

    with DemoServer(20) as server, server.request("/api/events?patches=1") as early:
        whole = event(early)
        with server.request("/api/events?patches=1") as late:
            assert event(late)["sessions"] == whole["sessions"] == server.state()["sessions"]
        server.seek(21)
        assert any(isinstance(session, int) for session in event(early)["sessions"])
