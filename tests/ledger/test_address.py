"""The setting, and what may be shown of it."""

import subprocess
import sys

import pytest

from garrison.base.config import Settings, with_repository
from garrison.ledger.address import shared_address
from garrison.ledger.naming import remote_path
from garrison.tickets import next_number
from tests.handoff.shop import refusal
from tests.ledger.team import leaks, using

pytestmark = pytest.mark.usefixtures("sqlite_only")


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("postgresql://ada:hunter2@db:5433/team", "postgresql://ada@db:5433/team"),
        ("postgres://ada:hunter2%40%2Fswordfish@[::1]/team\n", "postgresql://ada@[::1]/team"),
        ("postgresql://ada:hunter2?sword:fish#@a,b:1/team", "postgresql://ada@a,b:1/team"),
        ("postgresql://db/team?user=ada&password=hunter2", "postgresql://db/team"),
        ("postgresql:///team?host=/run/postgresql", "postgresql:///team"),
    ],
)
def test_an_address_shows_no_password(url, shown):
    with using(url):
        assert str(shared_address()) == repr(shared_address()) == shown


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ada:hunter2@swordfish@db/team",
        "postgresql://ada:hunter2/swordfish@db/team",
        "postgresql://ada:hunter2 swordfish@db/team",
        "postgresql://ada:hunter2/team",
        "postgresql://db?password=hunter2@swordfish",
        "postgresql://db/team&password=hunter2",
        "postgresql://ada:hunter2\udcff@db/team",
        "postgresql:/ada:hunter2@db",
        "mysql://ada:hunter2@db/team",
        "host=db password=hunter2",
    ],
    ids=range(10),
)
def test_a_malformed_url_is_refused_and_not_quoted(url):
    with using(url):
        message = refusal(shared_address)
    assert (message.startswith("GARRISON_LEDGER is not a valid PostgreSQL URL"), leaks(message)) == (True, [])


def test_the_variable_overrides_the_users_config_and_an_empty_one_is_not_local(config):
    assert shared_address() is None
    config.write_text('[ledger]\nurl = "postgresql://db/team"\n')
    assert str(shared_address()) == "postgresql://db/team"
    with using("local"):
        assert shared_address() is None
    with using(""):
        assert "set, but empty" in refusal(shared_address)
    config.write_text('ledger.url = ["postgresql://ada:hunter2@db"]\n')
    assert leaks(refusal(shared_address)) == []


def test_a_repository_cannot_name_a_server(repo):
    (repo / "garrison.toml").write_text('ledger.url = "postgresql://db/team"\n')
    assert "ledger.url is not a setting of this file" in refusal(with_repository, Settings(), repo)
    assert next_number(repo) == 1


def test_a_broken_config_stops_tickets_only_if_it_may_name_a_ledger(repo, config):
    config.write_text("[server")
    assert next_number(repo) == 1
    config.write_text("[ledger")
    assert "not valid TOML" in refusal(next_number, repo)


def test_one_machine_needs_no_driver_and_a_team_is_told_of_the_extra(repo):
    script = """
import os, sys
sys.modules["psycopg"] = None
from garrison.handoff.api import Handoffs, UserError
print(Handoffs().put_artifact("Text", title="Notes").title)
os.environ["GARRISON_LEDGER"] = "postgresql://127.0.0.1:1/team"
try:
    Handoffs().artifacts()
except UserError as error:
    print(error.message)
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=repo, text=True).splitlines() == [
        "Notes",
        "This needs Garrison's `postgres` extra, and psycopg cannot be imported.",
    ]


@pytest.mark.parametrize(
    ("url", "path"),
    [
        ("git@example.invalid:Acme/Shop.git", "acme/shop"),
        ("work-alias:acme/shop", "acme/shop"),
        ("https://ada:hunter2@example.invalid/scm/acme/shop.git/", "acme/shop"),
        ("ssh://git@example.invalid:2222/acme/shop", "acme/shop"),
        ("/srv/git/shop.git", None),
        ("file:///srv/git/shop", None),
        ("../shop", None),
        ("", None),
    ],
)
def test_a_remote_is_known_by_its_path_alone(url, path):
    assert remote_path(url) == path
