"""What a tool is: a struct of arguments, whose docstring is its description, and which can run."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

import msgspec

from garrison.base.errors import UserError

PAGE_CHARS = 6_000
# Each word of a schema is paid for in every request. The limits that these state are still checked.
_NOT_WORTH_THEIR_TOKENS = ("title", "default", "maxItems", "maxProperties", "maxLength", "maximum")

T = TypeVar("T")


class Tool(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: ClassVar[str]
    read_only: ClassVar[bool] = False

    def run(self, directory: Path) -> str:
        """The answer, also when that is no. Bad input raises UserError."""
        raise NotImplementedError


class PagedTool(Tool, frozen=True, kw_only=True):
    """Its reply can be long. It is safe to run again, which is how the next page is made."""

    offset: Annotated[int, msgspec.Meta(ge=0)] = 0

    def page(self, text: str) -> str:
        if self.offset and self.offset >= len(text):
            raise UserError(f"The reply has only {len(text):,} characters now.", hint="Start again, with no offset.")
        end = self.offset + PAGE_CHARS
        if end >= len(text):
            return text[self.offset :]
        end = text.rfind("\n", end - PAGE_CHARS // 2, end) + 1 or end
        more = f"\n[{len(text) - end:,} more characters: call again with offset={end}]"
        return text[self.offset : end] + more


def needed(value: T | None, name: str, action: str) -> T:
    if value is None:
        raise UserError(f"`{action}` needs `{name}`.", hint="Call again with it.")
    return value


def parse(tool: type[Tool], arguments: dict[str, Any]) -> Tool:
    try:
        return msgspec.convert(_without_nulls(arguments), tool, strict=False)
    except msgspec.ValidationError as error:
        fields = ", ".join(tool.__struct_fields__)
        raise UserError(f"Bad arguments: {error}.", hint=f"{tool.name} takes {fields}; see its schema.") from error


def _without_nulls(value: Any) -> Any:
    """Models write null for what they leave out."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def schema(tool: type[Tool]) -> dict[str, Any]:
    """Its JSON Schema with no references or nullable unions, which several model APIs refuse."""
    whole = msgspec.json.schema(tool)

    def plain(node: dict[str, Any]) -> dict[str, Any]:
        node = {key: value for key, value in node.items() if key not in _NOT_WORTH_THEIR_TOKENS and value != []}
        if "$ref" in node:
            return plain(whole["$defs"][node["$ref"].rpartition("/")[2]])
        if "enum" in node:
            node["type"] = "string"
        if options := [plain(option) for option in node.pop("anyOf", ()) if option != {"type": "null"}]:
            node |= options[0] if len(options) == 1 else {"anyOf": options}
        if "properties" in node:
            node["properties"] = {name: plain(field) for name, field in node["properties"].items()}
        for key in ("items", "additionalProperties"):
            if isinstance(node.get(key), dict):
                node[key] = plain(node[key])
        return node

    return plain(whole)
