"""Texts on which a pattern could search to the end from every position, and patterns that a Python misreads."""

import ast
import re
import time
from pathlib import Path

import pytest

import garrison
from garrison.diet.outline import Outline
from garrison.guard.leasing.shell import UNKNOWN, commands
from garrison.release.documents import Document
from garrison.release.formats.manifests import is_extension
from garrison.release.sources import spots_in
from garrison.vendors.claude import connectors as claude
from garrison.vendors.claude.instructions_prose import without_comments
from garrison.vendors.codex.calls import patch_folder
from garrison.vendors.gemini import connectors as gemini
from garrison.vendors.opencode import connectors as opencode
from garrison.vendors.pipelines import simple_commands

SIZE = 200_000


def spots(name):
    return lambda text: spots_in(Document.of(Path(name), text.encode()))


CASES = {
    "Go's comments": (spots("version.go"), "", "/* ", "", []),
    "Go's strings": (spots("version.go"), "", '"\\', "", []),
    "Zig's types": (spots("version.zig"), "", "const version:", "", []),
    "Python's long strings": (spots("version.py"), "", '\\"""', "", []),
    "Python's assignments": (spots("version.py"), "", "version=", "", []),
    "a manifest's comments": (
        lambda text: is_extension(Document.of(Path("a.json"), text.encode())),
        "{}",
        "/* ",
        "",
        False,
    ),
    "Markdown's code spans": (lambda text: Outline(text).code, "a", "`", "", []),
    "Markdown's comments": (lambda text: len(without_comments(text)), "", "<!--", "", SIZE),
    "a patch's folder": (patch_folder, '{"cmd": "cd', " ", 'a"}', ""),
    "a redirection": (lambda text: len(simple_commands(text)), "a", " ", "b", 1),
    "many redirections": (simple_commands, "a", " >b", "", ["a"]),
    "a substitution": (lambda text: len(simple_commands(text)), "a ", "$(", "", 1),
    "a shell's options": (lambda text: len(commands(text, "/")), "sh -", "c" * 90_000 + "1 ", "", 1),
    "Claude Code's variables": (claude._VARIABLE.findall, "", "${A:-", "", []),
    "Gemini's variables": (gemini._VARIABLE.findall, "", "${A:-", "", []),
    "OpenCode's variables": (opencode._VARIABLE.findall, "", "{env:{file:", "", []),
}


@pytest.mark.parametrize("case", CASES)
def test_time_follows_size(case):
    read, start, repeated, end, expected = CASES[case]
    began = time.process_time()
    assert read(start + repeated * (SIZE // len(repeated)) + end) == expected
    assert time.process_time() - began < 5


@pytest.mark.parametrize("step", ["cd $PWD$PWD; ", "cd a; "])
def test_a_folder_that_a_script_keeps_lengthening_becomes_unknown(step):
    assert commands(step * 200 + "ls", "/shop") == [(["ls"], UNKNOWN)]


def has_deep_possessive_group(pattern):
    bare = re.sub(r"\\.|\[\^?\]?(?:\\.|[^]\\])*\]", "x", pattern)
    return bool(re.search(r"\)(?:[*+?]|\{[\d,]+\})\+", re.sub(r"\(\?:[^()*+?{]*\)", "x", bare)))


def test_no_possessive_group_holds_a_repeat_or_a_lookahead():
    """Before 3.11.5, as on Debian 12, such a group keeps what its last, failed round took. `(?>(?:...)*)` does not."""
    assert all(map(has_deep_possessive_group, [r"(?:(?!a).)*+", r"(?:\.\w++){0,3}+"]))
    trees = (ast.parse(file.read_text()) for file in Path(garrison.__file__).parent.rglob("*.py"))
    texts = (node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    assert [text for text in texts if isinstance(text, str) and has_deep_possessive_group(text)] == []
