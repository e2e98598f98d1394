"""What holds for every driver without its CLI. The real ones run in tests/live."""

import pytest

from garrison.vendors import IDS
from garrison.vendors.driving import Job, Tally, driver_of
from garrison.vendors.pipelines import simple_commands

NOISE = ("", "Warning: no colour", "{", "[]", "null", "{}", '{"type": []}', '{"type": "tool_use"}', "[" * 100_000)


@pytest.fixture
def job(home):
    return Job("Fix it.", home, home, home, True, (), home, {"HOME": str(home)}, {}, 30)


@pytest.mark.parametrize("vendor", IDS)
def test_output_in_an_unknown_format_leaves_everything_unknown(vendor, job):
    listener = driver_of(vendor).listen(job)
    for line in NOISE:
        listener.hear(line, 1)

    assert listener.end(None, "", 2) == Tally()


@pytest.mark.parametrize("vendor", IDS)
def test_an_exit_before_any_request_is_an_error_without_its_colours(vendor, job):
    tally = driver_of(vendor).listen(job).end(1, "\x1b[91mError:\x1b[0m bad settings\n", 1)

    assert tally == Tally(error="Error: bad settings")


@pytest.mark.parametrize(
    ("line", "commands"),
    [
        ("pytest -q", ["pytest -q"]),
        ("(cd app && make) | tail -1; true", ["cd app", "make", "tail -1", "true"]),
        ("make > log 2>&1", ["make"]),
        ("grep 'a;b' \"c|d\" e\\&f", ["grep 'a;b' \"c|d\" e\\&f"]),
        ("make -j$(nproc)", ["make -j$(nproc)"]),
    ],
)
def test_a_line_is_split_where_the_shell_would_split_it(line, commands):
    assert simple_commands(line) == commands


@pytest.mark.parametrize(
    ("command", "refused_by"),
    [
        ("pytest --maxfail=1 > /dev/null 2>&1", []),
        ("CI=1 pytest", ["vibe"]),
        ("pytest >> log", ["vibe"]),
        ("make -j$(nproc)", ["gemini", "opencode", "vibe"]),
    ],
)
def test_a_command_that_a_cli_would_refuse_draws_a_caveat(job, command, refused_by):
    caveats = {vendor: driver_of(vendor).caveats for vendor in sorted(IDS)}

    assert [vendor for vendor, of in caveats.items() if of(job._replace(commands=(command,))) != of(job)] == refused_by
