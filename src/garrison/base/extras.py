"""Libraries that only some users install."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from garrison.base.errors import UserError

# A module by which to tell that an extra is there.
_SIGNS = {"classify": "onnxruntime", "postgres": "psycopg", "typesafe": "typesafe_sdk"}
# What each installer leaves in the environment that it made.
_INSTALLERS = {"pipx_metadata.json": "pipx install --force", "uv-receipt.toml": "uv tool install --force"}


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Goes around the imports of an extra's libraries."""
    try:
        yield
    except ImportError as error:
        raise UserError(
            f"This needs Garrison's `{extra}` extra, and {error.name or 'a part of it'} cannot be imported.",
            hint=_how_to_add(extra),
        ) from error


def _how_to_add(extra: str) -> str:
    """With the installer and from the source that this Garrison came by. Never by name alone: it is in no index."""
    import json
    from importlib.metadata import distributions
    from importlib.util import find_spec

    # A reinstall drops the extras that it does not name.
    extras = ",".join(name for name, module in _SIGNS.items() if name == extra or find_spec(module))
    pip = f"{shlex.quote(sys.executable)} -m pip install"
    installer = next((command for sign, command in _INSTALLERS.items() if Path(sys.prefix, sign).exists()), pip)
    records = (each.read_text("direct_url.json") for each in distributions(name="garrison"))
    source = json.loads(next(filter(None, records), "{}"))
    if "url" not in source or source.get("dir_info", {}).get("editable"):
        editable = " --editable" if source else ""
        return f"In Garrison's clone, run `{installer}{editable} '.[{extras}]'`."
    url = source["url"]
    if checkout := source.get("vcs_info"):
        revision = checkout.get("requested_revision")
        url = f"{checkout['vcs']}+{url}{f'@{revision}' if revision else ''}"
    return f"Run `{installer} {shlex.quote(f'garrison[{extras}] @ {url}')}`."
