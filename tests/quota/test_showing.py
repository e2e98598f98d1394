from dataclasses import replace
from datetime import timedelta

import pytest

from garrison.monitor.demo.player import world_at
from garrison.terminal.quota import quota_lines
from garrison.terminal.status import render
from garrison.terminal.top.sections import sections
from garrison.world.quota import Quota
from tests.support.worlds import T0

QUOTA = Quota(vendor="codex", window_minutes=300, used_percent=12.5, resets_at=T0 + timedelta(hours=2), read_at=T0)
WEEK = {"window_minutes": 10_079, "resets_at": T0 + timedelta(days=9)}


@pytest.mark.parametrize(
    ("fields", "minutes", "said"),
    [
        ({}, 3, "codex 5h ■········· 12% used resets in 1h57m as of 3m ago"),
        ({"used_percent": 0}, 119, "codex 5h ·········· 0% used resets in 1m as of 1h59m ago"),
        ({}, 120, "codex 5h unknown reset 0s ago as of 2h00m ago"),
        ({}, 7 * 1440, "codex 5h unknown reset 6d ago as of 7d ago"),
        ({}, 7 * 1440 + 1, ""),
        (WEEK | {"used_percent": 99.9}, 7 * 1440 + 1, "codex 7d ■■■■■■■■■· 99% used resets in 1d23h as of 7d ago"),
        ({"resets_at": None, "used_percent": 105}, 299, "codex 5h ■■■■■■■■■■ 105% used reset unknown as of 4h59m ago"),
        ({"resets_at": None}, 300, "codex 5h unknown has reset as of 5h00m ago"),
        (
            {"window_minutes": 90, "limit": "x", "home": "/w"},
            121,
            "codex (/w) x 90m unknown reset 1m ago as of 2h01m ago",
        ),
    ],
)
def test_a_line_says_the_use_the_reset_and_the_age(fields, minutes, said):
    lines = quota_lines([replace(QUOTA, **fields)], T0 + timedelta(minutes=minutes))
    assert " ".join(word for line in lines for word in line.plain.split()) == said


def test_the_bars_can_be_left_out():
    assert quota_lines([QUOTA], T0, bars=False)[0].plain == "codex 5h   12% used  resets in 2h00m  as of 0s ago"


def test_status_has_them_only_if_there_are_any():
    world = world_at(0, T0)
    assert "codex 5h  ■·········   12% used  resets in 2h00m" in render(replace(world, quotas=(QUOTA,)))
    assert "quota" not in render(replace(world, quotas=()))


def test_top_puts_the_fullest_first_and_keeps_the_age_when_narrow():
    world = replace(world_at(0, T0), quotas=(QUOTA, replace(QUOTA, **WEEK, used_percent=95)))
    lines = [" ".join(row.line().plain.split()) for row in sections(world, 40)[-1].rows]
    assert lines == ["codex 7d 95% used as of 0s ago", "codex 5h 12% used as of 0s ago"]
