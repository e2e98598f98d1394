"""Settings with which a user switches off all of a vendor's hooks, ours among them.

A vendor that has any lists them in its `switches.py`, as `switches(target)`.
"""

from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec
from typing import NamedTuple

from garrison.base.lazy import load
from garrison.vendors.setting import Document, Target


class Switch(NamedTuple):
    # The first that has the setting wins.
    documents: list[Document]
    keys: tuple[str, ...]
    is_off: Callable[[object], bool]


def switched_off(target: Target) -> Iterator[tuple[Document, tuple[str, ...]]]:
    module = f"garrison.vendors.{target.vendor}.switches"
    switches: Iterable[Switch] = load(module).switches(target) if find_spec(module) else ()
    for documents, keys, is_off in switches:
        values = ((document, target.read(document, keys)) for document in documents)
        if (found := next((each for each in values if each[1] is not None), None)) and is_off(found[1]):
            yield found[0], keys
