"""Send a page only what it does not have yet.

A patch is a World in which any item of a top-level list may be a number: the place of that item in the same list of
the World before. The first patch of a stream is therefore the whole World. `static/link/patches.js` undoes it.
"""

from dataclasses import fields, replace

import msgspec

from garrison.world.model import Alert, World


class Patcher:
    """For one stream, whose reader must get every patch."""

    def __init__(self) -> None:
        self._lists: dict[str, _SentList] = {}

    def encode(self, world: World) -> bytes:
        patch = {field.name: getattr(world, field.name) for field in fields(world)}
        for name, value in patch.items():
            if isinstance(value, tuple):
                patch[name] = self._lists.setdefault(name, _SentList()).patch(value)
        return msgspec.json.encode(patch)


class _SentList:
    def __init__(self) -> None:
        # Held on to, so that no other object can take the `id` of one of them.
        self._items: tuple[object, ...] = ()
        self._contents: list[bytes] = []

    def patch(self, items: tuple[object, ...]) -> list[object]:
        # A host that has no news hands over the very same objects, and those need no encoding.
        known = dict(zip(map(id, self._items), self._contents, strict=True))
        places = {content: place for place, content in enumerate(self._contents)}
        self._items, self._contents = items, [known.get(id(item)) or _content(item) for item in items]
        return [places.get(content, item) for item, content in zip(items, self._contents, strict=True)]


def _content(item: object) -> bytes:
    """An alert that has only aged is not news: the page counts from its `since`."""
    return msgspec.json.encode(replace(item, age_s=0) if isinstance(item, Alert) else item)
