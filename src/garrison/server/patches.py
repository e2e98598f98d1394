"""Send a page only what it does not have yet.

A patch is a World in which any item of a top-level list may be a number: the place of that item in the same list of
the World before. The first patch of a stream is therefore the whole World. `static/link/patches.js` undoes it.
"""

from dataclasses import fields, replace

import msgspec

from garrison.world.model import Alert, World


class Contents:
    """The bytes by which the items of a World's lists are compared. Streams that share it encode each item once."""

    def __init__(self) -> None:
        # The items are held on to, so that no other object can take the `id` of one of them.
        self._latest: dict[str, tuple[tuple[object, ...], list[bytes]]] = {}

    def of(self, name: str, items: tuple[object, ...]) -> list[bytes]:
        before, contents = self._latest.get(name, ((), []))
        if items is not before:
            # A host that has no news hands over the very same objects, and those need no encoding.
            known = dict(zip(map(id, before), contents, strict=True))
            contents = [known.get(id(item)) or _content(item) for item in items]
            self._latest[name] = items, contents
        return contents


class Patcher:
    """For one stream, whose reader must get every patch."""

    def __init__(self, contents: Contents | None = None) -> None:
        self._contents = contents or Contents()
        self._sent: dict[str, list[bytes]] = {}

    def encode(self, world: World) -> bytes:
        patch = {field.name: getattr(world, field.name) for field in fields(world)}
        for name, items in patch.items():
            if isinstance(items, tuple):
                places = {content: place for place, content in enumerate(self._sent.get(name, ()))}
                contents = self._sent[name] = self._contents.of(name, items)
                patch[name] = [places.get(content, item) for item, content in zip(items, contents, strict=True)]
        return msgspec.json.encode(patch)


def _content(item: object) -> bytes:
    """An alert that has only aged is not news: the page counts from its `since`."""
    return msgspec.json.encode(replace(item, age_s=0) if isinstance(item, Alert) else item)
