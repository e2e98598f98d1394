"""The version in a JSON, TOML or YAML file, or in setup.cfg."""

import re
from typing import Any

from garrison.base.errors import UserError
from garrison.release.documents import Document, Spot
from garrison.release.formats.trees import dig, load, locate, yaml_keys, yaml_text
from garrison.release.versions import Rule


def is_extension(document: Document) -> bool:
    """A web app has a manifest.json too."""
    return dig(load(document), "manifest_version") is not None


def in_json(document: Document) -> list[Spot]:
    rule = Rule.SEMVER if document.path.name == "package.json" else Rule.ANY
    return _at(document, Rule.EXTENSION if is_extension(document) else rule, ("version",))


def in_toml(document: Document) -> list[Spot]:
    if document.path.name == "pyproject.toml":
        # Poetry's own field is only a placeholder when a plugin takes the version from the tag.
        if dig(load(document), "tool", "poetry-dynamic-versioning", "enable"):
            return []
        return _at(document, Rule.PYTHON, ("project", "version"), ("tool", "poetry", "version"))
    if document.path.name != "Cargo.toml":
        return _at(document, Rule.ANY, ("version",))
    tree = load(document)
    if isinstance(dig(tree, "package", "version"), str):
        return _at(document, Rule.SEMVER, ("package", "version"))
    if inherits(tree) and "workspace" not in tree:
        raise UserError(
            f"{document.path} takes its version from its workspace.", hint="Release the workspace's folder instead."
        )
    return _at(document, Rule.SEMVER, ("workspace", "package", "version"))


def inherits(cargo: Any) -> bool:
    return dig(cargo, "package", "version", "workspace") is True


def in_yaml(document: Document) -> list[Spot]:
    keys = yaml_keys(document)
    if (node := keys.get("version")) is None:
        if "major" in keys:
            raise UserError(f"{document.path} gives its version in parts.", hint="Write it as `version: 1.4.0`.")
        return []
    value = yaml_text(document, node, "version").strip()
    start = document.text.rfind(value, node.start_mark.index, node.end_mark.index)
    if start < 0:
        raise UserError(f"{document.path} has a version with escapes.", hint="Write it as `version: 1.4.0`.")
    return [Spot(start, start + len(value), Rule.ANY)]


def in_setup_cfg(document: Document) -> list[Spot]:
    """Not `attr:` or `file:`, which name another file."""
    section = r"(?m)^\[metadata\].*\n(?:(?!\[).*\n)*?"
    found = re.search(rf"{section}version[ \t]*[=:][ \t]*(v?[0-9]\S*)", document.text)
    return [Spot(*found.span(1), Rule.PYTHON)] if found else []


def _at(document: Document, rule: Rule, *paths: tuple[str, ...]) -> list[Spot]:
    tree = load(document)
    values = [value for path in paths if (value := dig(tree, *path)) is not None]
    if wrong := [value for value in values if not isinstance(value, str) or " " in value]:
        raise UserError(
            f"{document.path} has {str(wrong[0])[:60]} where a version should be.",
            hint='Write one in quotes, as in "1.4.0".',
        )
    return locate(document, lambda tree: [dig(tree, *path) for path in paths], rule)
