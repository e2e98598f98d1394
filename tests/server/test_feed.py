import asyncio
from types import SimpleNamespace

import pytest

from garrison.monitor.demo.player import world_at
from garrison.server.feed import Feed
from tests.support.worlds import T0


@pytest.mark.parametrize(("size", "rest_s"), [(15_000, 0.05), (150_000, 0.5), (5_000_000, 1.0)])
def test_a_page_rests_by_the_size_of_its_world_and_then_gets_the_newest(monkeypatch, size, rest_s):
    worlds, rests = [b"x" * size], []
    feed = Feed(lambda: worlds[-1])

    async def rest(seconds):
        rests.append(seconds)
        for world in (b"skipped", b"newest"):
            worlds.append(world)
            feed.publish()

    async def second_event():
        events = feed.events()
        await anext(events)
        return await anext(events)

    monkeypatch.setattr(asyncio, "sleep", rest)
    assert asyncio.run(second_event()) == b"data: newest\n\n"
    assert rests == [rest_s]


def test_pages_share_a_world_until_there_is_news_or_it_has_aged(monkeypatch):
    feed, described, clock = Feed(bytes), [], [0.0]
    monkeypatch.setattr("garrison.server.feed.time", SimpleNamespace(monotonic=lambda: clock[0]))

    def describe():
        described.append(world_at(len(described), T0))
        return described[-1]

    async def new_page():
        return await anext(feed.patches(describe))

    assert len({asyncio.run(new_page()) for _ in range(3)}) == len(described) == 1
    feed.publish()
    asyncio.run(new_page())
    clock[0] += 1
    asyncio.run(new_page())
    assert len(described) == 3
