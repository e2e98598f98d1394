"""Everything that is particular to one agent CLI. A new vendor is one folder and one word here."""

from garrison.base.lazy import lazily, load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from garrison.vendors.registry import VENDORS as VENDORS

IDS = ("claude", "codex", "gemini", "vibe", "deepseek", "opencode")

_find = lazily(__name__, VENDORS="registry", Vendor="contract")


def __getattr__(name: str) -> object:
    return load(f"{__name__}.{name}") if name in IDS else _find(name)
