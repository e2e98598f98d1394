"""Real tools on small faulty projects, through `garrison exec`. Each must leave enough to make the fix."""

import shutil
import sys
from pathlib import Path

from tests.distill.outputs import log_id, names
from tests.support.running import TOOLS, garrison, git, require

NODE = TOOLS / "conda/bin/node"


def check(command, exit_code, needed, unwanted=(), **options):
    result = garrison("exec", "--", *command, **options)
    assert result.returncode == exit_code
    assert [text for text in needed if text not in result.stdout] == [], result.stdout
    assert [text for text in unwanted if text in result.stdout] == [], result.stdout
    whole = garrison("log", log_id(result.stdout), "--raw").stdout
    assert len(result.stdout) < len(whole) / 5, result.stdout


def write(name, *parts):
    Path(name).write_text("\n".join(parts) + "\n")


def test_pytest():
    shared = names(40, seed=1)
    write("stock.py", "import json", "def load(text):", "    return json.loads(text)")
    write(
        "test_stock.py",
        "import pytest, stock",
        "def test_totals():\n    assert {'pears': 2} == {'pears': 3}",
        f"@pytest.mark.parametrize('name', {shared})\ndef test_loads(name):\n    stock.load('{{')",
        *(f"def test_error_{name}():\n    pass" for name in names(300)),
    )
    needed = ["test_totals", "test_stock.py:3", "{'pears': 2} != {'pears': 3}", "stock.py:3", "Expecting property name"]
    needed += [*(f"test_loads[{name}]" for name in shared), "41 failed, 300 passed"]
    check([sys.executable, "-m", "pytest", "-v", "--color=yes"], 1, needed, ["\x1b", "PASSED"])


def test_unittest():
    write(
        "test_till.py",
        "import unittest\nclass Refused(Exception): pass\nclass Till(unittest.TestCase):",
        "    def test_change(self): self.assertEqual(10 - 3, 6)",
        "    def test_refund(self): raise Refused('closed on ' + 'Sundays')",
        *(f"    def test_{name}(self): pass" for name in names(300)),
    )
    needed = ["test_change", 'py", line 4', "7 != 6", "test_refund", "Refused: closed on Sundays", "Ran 302 tests"]
    check([sys.executable, "-m", "unittest", "-v"], 1, needed)


def test_nodes_runner_in_two_formats():
    write(
        "till.test.js",
        "const test = require('node:test'), assert = require('node:assert');",
        "test('gives change', () => assert.strictEqual(10 - 3, 6));",
        *(f"test('{name.replace('_', ' ')}', () => {{}});" for name in names(400)),
    )
    for reporter in ("tap", "spec"):
        command = [require(NODE), "--test", f"--test-reporter={reporter}"]
        check(command, 1, ["gives change", "till.test.js:2", "7 !== 6", "pass 400", "fail 1"], ["node:internal"])


def test_a_c_compiler():
    functions = [f"int {name}(int unused) {{ int spare; return 0; }}" for name in names(200)]
    functions[120] = "struct box { int width; }; int area(struct box b) { return b.widht; }"
    write("box.c", *functions)
    check([require(Path(shutil.which("cc") or "cc")), "-Wall", "-Wextra", "-c", "box.c"], 1, ["box.c:121", "widht"])


def test_a_linter_with_no_word_for_error():
    for name in names(90):
        write(f"{name}.py", "import os")
    write("middle.py", "print(totl)")
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select=F"]
    check(command, 1, ["middle.py:1:7", "Undefined name `totl`", "`os` imported but unused", "Found 91 errors"])


def test_git_status_in_a_merge(repo):
    files = [repo / f"{name}.txt" for name in names(600)]
    for branch, text in (("main", "base"), ("side", "theirs"), ("main", "ours")):
        git(repo, "checkout", *(["-b"] * (branch == "side")), branch)
        for file in [repo / "prices.txt", *files * (text == "base")]:
            file.write_text(text)
        git(repo, "add", ".")
        git(repo, "commit", "--message", text)
    garrison(
        "exec", "--", "git", "-c", "user.name=Test", "-c", "user.email=t@example.invalid", "merge", "side", cwd=repo
    )
    for file in files:
        file.write_text("changed")
    check(["git", "status"], 0, ["On branch main", "both modified:   prices.txt", "Changes not staged"], cwd=repo)
