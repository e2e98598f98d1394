"""Other machines. To the ledger, a machine is a state folder."""

import os
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from tests.support.postgres import SECRETS


class Seat(NamedTuple):
    state: Path
    clone: Path

    @property
    def environ(self):
        return os.environ | {"GARRISON_HOME": str(self.state)}

    @contextmanager
    def at_work(self):
        with patch.dict(os.environ, self.environ):
            yield self.clone


def using(ledger):
    return patch.dict(os.environ, GARRISON_LEDGER=ledger)


def leaks(text):
    return [secret for secret in SECRETS if secret in text]
