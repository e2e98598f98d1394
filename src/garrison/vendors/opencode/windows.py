"""A model's window as OpenCode itself knows it: from the user's config, else from its cached catalogue."""

from functools import cached_property

from msgspec import Struct

from garrison.vendors.contract import Site, from_variable
from garrison.vendors.reading.configs import Configs, jsonc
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
        windows = (_window(providers, provider, model) for providers in self._configured)
        return next(filter(None, windows), None) or _window(self._catalogue, provider, model)

    @cached_property
    def _configured(self) -> list[dict[str, _Provider]]:
        """The first wins."""
        folder = from_variable(self._site.environ, "XDG_CONFIG_HOME", self._site.user_home / ".config")
        files = (folder / "opencode" / name for name in ("opencode.jsonc", "opencode.json"))
        return [Configs().read(file, _Config, jsonc).provider for file in files]

    @cached_property
    def _catalogue(self) -> dict[str, _Provider]:
        folder = from_variable(self._site.environ, "XDG_CACHE_HOME", self._site.user_home / ".cache")
        return read_document(folder / "opencode" / "models.json", dict[str, _Provider]) or {}


def _window(providers: dict[str, _Provider], provider: str, model: str) -> int | None:
    found = providers.get(provider, _Provider()).models.get(model)
    return found.limit.context if found and found.limit else None
