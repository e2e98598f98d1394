"""A model's window as OpenCode itself knows it: from the user's config, else from its cached catalogue."""

from functools import cached_property

from msgspec import Struct

from garrison.vendors.contract import Site, from_variable
from garrison.vendors.reading.decoding import Count, read_document


class _Limit(Struct):
    context: Count | None = None


class _Model(Struct):
    limit: _Limit | None = None


class _Provider(Struct):
    """Its `options` can hold a key, and are not decoded."""

    models: dict[str, _Model] = {}


class _Config(Struct):
    provider: dict[str, _Provider] = {}


class Windows:
    def __init__(self, site: Site) -> None:
        self._site = site

    def of(self, provider: str, model: str) -> int | None:
        return _window(self._configured, provider, model) or _window(self._catalogue, provider, model)

    @cached_property
    def _configured(self) -> dict[str, _Provider]:
        folder = from_variable(self._site.environ, "XDG_CONFIG_HOME", self._site.user_home / ".config")
        return (read_document(folder / "opencode" / "opencode.json", _Config) or _Config()).provider

    @cached_property
    def _catalogue(self) -> dict[str, _Provider]:
        folder = from_variable(self._site.environ, "XDG_CACHE_HOME", self._site.user_home / ".cache")
        return read_document(folder / "opencode" / "models.json", dict[str, _Provider]) or {}


def _window(providers: dict[str, _Provider], provider: str, model: str) -> int | None:
    found = providers.get(provider, _Provider()).models.get(model)
    return found.limit.context if found and found.limit else None
