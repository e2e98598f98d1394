"""Libraries that only some users install."""

from collections.abc import Iterator
from contextlib import contextmanager

from garrison.base.errors import UserError


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Goes around the imports of an extra's libraries."""
    try:
        yield
    except ImportError as error:
        raise UserError(
            f"This needs Garrison's `{extra}` extra, and {error.name or 'a part of it'} cannot be imported.",
            hint=f"In Garrison's clone, run `pipx install --force '.[{extra}]'`, or the same with `uv tool` or `pip`.",
        ) from error
