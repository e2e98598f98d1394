from itertools import pairwise

import pytest

from garrison.base.errors import UserError
from garrison.release.versions import Rule, bumped, parse


@pytest.mark.parametrize(
    ("current", "patch", "minor", "major"),
    [
        ("1.2.9", "1.2.10", "1.3.0", "2.0.0"),
        ("3", "3.0.1", "3.1.0", "4.0.0"),
        ("1.2.3.4", "1.2.4", "1.3.0", "2.0.0"),
        ("1.2.3+build.5", "1.2.4", "1.3.0", "2.0.0"),
        ("1.2.3.post1", "1.2.4", "1.3.0", "2.0.0"),
        ("1.2.3-rc.1", "1.2.3", "1.3.0", "2.0.0"),
        ("1.2.0.dev0", "1.2.0", "1.2.0", "2.0.0"),
        ("2.0.0-0", "2.0.0", "2.0.0", "2.0.0"),
    ],
)
def test_bumps(current, patch, minor, major):
    assert [bumped(parse(current), part).text for part in ("patch", "minor", "major")] == [patch, minor, major]


@pytest.mark.parametrize(
    "rising",
    [
        "1.0.0-1 1.0.0-alpha 1.0.0-alpha.1 1.0.0-beta.2 1.0.0-beta.11 1.0.0-rc.1 1.0.0 1.0.0.1 1.0.9 1.0.10",
        "1.0.dev1 1.0a1 1.0b1 1.0rc1.dev1 1.0rc1 1.0rc2 1.0 1.0.post1 1.0.1",
    ],
)
def test_order(rising):
    assert all(parse(low).rank() < parse(high).rank() for low, high in pairwise(rising.split()))


@pytest.mark.parametrize(
    ("text", "semver", "python", "extension"),
    [
        ("1.2.3", "1.2.3", "1.2.3", "1.2.3"),
        ("1.2", None, "1.2", "1.2"),
        ("1.2.3.65535", None, "1.2.3.65535", "1.2.3.65535"),
        ("1.65536.0", "1.65536.0", "1.65536.0", None),
        ("1.02.3", None, "1.2.3", None),
        ("0.0.0", "0.0.0", "0.0.0", None),
        ("1.2.3-beta.1", "1.2.3-beta.1", "1.2.3b1", None),
        ("1.2.3rc1", None, "1.2.3rc1", None),
        ("1.2.3-nightly", "1.2.3-nightly", None, None),
        ("1.2.3-rc.01", None, "1.2.3rc1", None),
        # Before 1.2.3 for npm, and after it for pip.
        ("1.2.3-1", "1.2.3-1", None, None),
    ],
)
def test_each_ecosystem_has_its_rules(text, semver, python, extension):
    def spelled(rule):
        try:
            return rule.spell(parse(text), "It")
        except UserError:
            return None

    assert [spelled(rule) for rule in (Rule.SEMVER, Rule.PYTHON, Rule.EXTENSION)] == [semver, python, extension]
