"""The command that a missing extra names. tests/live/test_first_minutes.py runs such a command."""

import json
import sys

import pytest

from garrison.base.errors import UserError
from garrison.base.extras import needing

GIT = {"url": "https://example.invalid/garrison", "vcs_info": {"vcs": "git", "requested_revision": "v1"}}


@pytest.mark.parametrize(
    ("sign", "source", "hint"),
    [
        (
            "pipx_metadata.json",
            GIT,
            "Run `pipx install --force 'garrison[postgres,typesafe] @ git+https://example.invalid/garrison@v1'`.",
        ),
        (
            "uv-receipt.toml",
            {"url": "file:///src/garrison", "dir_info": {}},
            "Run `uv tool install --force 'garrison[postgres,typesafe] @ file:///src/garrison'`.",
        ),
        (
            "pyvenv.cfg",
            {"url": "file:///src/garrison", "dir_info": {"editable": True}},
            "In Garrison's clone, run `/venv/python -m pip install --editable '.[postgres,typesafe]'`.",
        ),
    ],
)
def test_it_keeps_the_installer_the_source_and_the_other_extras(home, monkeypatch, sign, source, hint):
    (home / sign).touch()
    (home / "garrison-1.dist-info").mkdir()
    (home / "garrison-1.dist-info/direct_url.json").write_text(json.dumps(source))
    monkeypatch.syspath_prepend(home)
    monkeypatch.setattr(sys, "prefix", str(home))
    monkeypatch.setattr(sys, "executable", "/venv/python")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(UserError) as raised, needing("postgres"):
        raise ImportError(name="psycopg")
    assert raised.value.hint == hint
