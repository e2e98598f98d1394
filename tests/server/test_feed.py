import asyncio

import pytest

from garrison.server.feed import Feed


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
