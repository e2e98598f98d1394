import pytest

from garrison.base.config import Settings
from garrison.usage.api import open_usage
from garrison.usage.query import Query
from tests.support.billing import KINDS, Ledger


@pytest.fixture
def ledger(home):
    return Ledger(home)


def report(settings=None, **query):
    with open_usage(settings or Settings()) as usage:
        assert usage.scan().problems == ()
        return usage.report(Query(**query))


def tokens(row=None):
    row = row or report().total
    return {kind: getattr(row, kind) for kind in KINDS}


def calls_by(by, **query):
    return {row.key: row.calls for row in report(by=by, **query).rows}
