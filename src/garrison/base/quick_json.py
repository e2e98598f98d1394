"""`json.loads` and `json.dumps` for hooks, straight from the C module under them.

Importing `json` brings in `re` and compiles six patterns, which takes about half as long again as Python's start. The
C module is private, so whatever it does not do, an error included, is left to `json`.
"""

from garrison.base.lazy import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Defaults:
    strict, object_hook, object_pairs_hook = True, None, None
    parse_int, parse_float, parse_constant = int, float, float


def loads(data: str | bytes) -> "Any":
    try:
        text = data if isinstance(data, str) else data.decode()
        value, end = load("_json").make_scanner(_Defaults)(text, 0)
        if not text[end:].strip(" \t\r\n"):
            return value
    except Exception:  # noqa: BLE001 - `json` raises the proper one
        pass
    return load("json").loads(data)


def dumps(value: object, *, ensure_ascii: bool = True, separators: tuple[str, str] = (", ", ": ")) -> str:
    try:
        c = load("_json")
        quote = c.encode_basestring_ascii if ensure_ascii else c.encode_basestring
        return "".join(
            c.make_encoder({}, None, quote, None, separators[1], separators[0], False, False, True)(value, 0)
        )
    except Exception:  # noqa: BLE001 - as above
        return str(load("json").dumps(value, ensure_ascii=ensure_ascii, separators=separators))
