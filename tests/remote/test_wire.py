"""The protocol. `protocol-1.jsonl` has a line of every kind, and every later version of protocol 1 must read it."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from garrison.monitor.demo.story import story
from garrison.monitor.remote.wishes import AnyWish
from garrison.sensors.remote import wire
from garrison.world import observations as o
from tests.support.worlds import T0

RELEASED = Path(__file__).with_name("protocol-1.jsonl").read_bytes().splitlines()


def holds(new, old):
    """Whether all of `old` is in `new`, which may have gained fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) >= len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("line", RELEASED, ids=lambda line: json.loads(line)[0])
def test_released_lines_are_read_whole(line):
    message = wire.decode(line)
    if isinstance(message, wire.Ask):
        message = wire.Ask(message.id, msgspec.convert(message.wish, AnyWish))
    assert holds(json.loads(wire.encode(message)), json.loads(line))


def test_every_kind_and_wish_has_a_released_line():
    lines = [json.loads(line) for line in RELEASED]
    assert {kind for kind, _ in lines} == set(wire.KINDS)
    assert {body["wish"]["type"] for kind, body in lines if kind == "Ask"} == {w.__name__ for w in AnyWish.__args__}


def test_a_whole_story_crosses_unchanged_or_with_every_time_moved():
    def told(at):
        return [observation for beat in story(at) for observation in beat.observations]

    assert [wire.decode(wire.encode(observation)) for observation in told(T0)] == told(T0)
    hour = timedelta(hours=1)
    assert [wire.decode(wire.encode(observation), hour) for observation in told(T0)] == told(T0 + hour)


def test_a_field_that_is_not_declared_is_dropped():
    line = b'["TurnStarted", {"session": "s", "at": "2026-03-01T09:00:00Z", "prompt": "private"}]'
    assert vars(wire.decode(line)) == {"session": "s", "at": datetime(2026, 3, 1, 9, tzinfo=UTC)}
    assert type(wire.decode(line)) is o.TurnStarted


@pytest.mark.parametrize(
    "body", ['"at": "2026-03-01T09:00:00"', '"at": "9999-12-31T23:59:59Z"', '"at": 7', '"since": null']
)
def test_a_time_that_cannot_be_compared_or_moved_is_not_let_in(body):
    with pytest.raises(wire.UnknownMessageError):
        wire.decode(f'["TurnStarted", {{"session": "s", {body}}}]'.encode(), timedelta(hours=1))


@given(st.sampled_from(RELEASED), st.integers(0, 400), st.integers(0, 8), st.binary(max_size=8))
def test_damage_gives_a_message_or_one_of_two_errors(line, at, length, patch):
    try:
        message = wire.decode(line[:at] + patch + line[at + length :])
    except (wire.NoiseError, wire.UnknownMessageError):
        return
    assert wire.decode(wire.encode(message)) == message
