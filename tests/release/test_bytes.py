"""Only the version's bytes change. In each template, `@` is the project's version and `%` is a decoy equal to it."""

import codecs
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from garrison.release.documents import Document
from garrison.release.formats import locks
from garrison.release.sources import spots_in
from garrison.release.versions import parse

# A head, parts that may come in any order, what joins them, and a tail. `~` is any indentation, `?` any words.
TEMPLATES = {
    "package.json": (
        "{\n~",
        [
            '"version"~:~"@"',
            '"dependencies": {"version": "%",\n~"left": "%"}',
            '"scripts": [{"version": "%"}, "%"]',
            r'"description": "? \"version\": \"%\" // ' "'%'" ' \\\\"',
            '"%": "http://localhost/%"',
        ],
        ",\n~",
        "\n}",
    ),
    "manifest.json": (
        '// ? "version": "%"\n{',
        ['"manifest_version": 3', '/* "version": "%",\n? */ "version":~"@"', '"version_name": "%"', '"x": "/*"'],
        ",\n~",
        "}",
    ),
    "pyproject.toml": (
        '# ? version = "%"\n',
        [
            "[project]\nreadme.text = '''\n[project]\nversion = \"%\"\n'''\n~version~=~'@'~# ? \"%\"",
            '[tool.other]\nversion = "%"',
            '[tool.poetry]\n"version" = "@"\ndependencies = { left = { version = "%" } }',
        ],
        "\n\n~",
        "",
    ),
    "Cargo.toml": (
        "",
        [
            '[package]\nrust-version = "%" # ?\n~version~=~"@"',
            '[package.metadata.deb]\nversion = "%"',
            '[dependencies.left]\nversion = "%"',
            '[workspace.package]\nversion = "%"',
        ],
        "\n",
        "",
    ),
    "version.yaml": (
        "# ? version: %\n",
        ["version: @ # ? %", "tools:\n  version: %", "about: |\n  version: %", "files: ['%']"],
        "\n",
        "",
    ),
    "version.yml": ("---\n", ['"version": "v@"', "about: '? version: %'"], "\n", ""),
    "build.zig.zon": (
        '// ? .version = "%"\n.{\n~',
        [
            '.version~=~"@"',
            '.minimum_zig_version = "%"',
            '.dependencies = .{ .left = .{ .url = "http://localhost/}", .version = "%" } }',
            '.about =\n~\\\\ ? { .version = "%"\n',
        ],
        ",\n~",
        ",\n}",
    ),
    "version.go": (
        "package main\n",
        [
            'const (\n~Version~=~"v@" // ? %\n~ProtocolVersion = "%"\n)',
            "var appVersion string = `@`",
            '/* ?\nconst Version = "%"\n*/',
            'var help = `\nconst Version = "%"\n{`',
            "func f() {\n~const version = \"%\"\n~_ = '}'\n}",
        ],
        "\n",
        "",
    ),
    "version.zig": (
        "",
        [
            'pub const version: []const u8 =~"@"; // ?',
            '// const version = "%";',
            'const Api = struct {\n~const version = "%";\n};',
            'const help =\n~\\\\const version = "%";\n;',
        ],
        "\n",
        "",
    ),
    "__init__.py": (
        '"""?\n__version__ = "%"\n"""\n',
        ["__version__: str =~'@'  # ? '%'", 'VERSION = "%"', 'class A:\n    __version__ = "%"', '# __version__ = "%"'],
        "\n",
        "",
    ),
    "setup.cfg": (
        "# ? version = %\n",
        ["[bumpversion]\nversion = %", "[metadata]\nabout =\n  version = %\n\nversion~=~@", "[tool]\nversion: %"],
        "\n",
        "",
    ),
    "build.zig": (
        "",
        ['const version = std.SemanticVersion.parse("@") catch unreachable;', 'const zig = parse("%"); // ?'],
        "\n",
        "",
    ),
    "VERSION": ("~", ["@"], "", "~"),
    "package-lock.json": (
        "{",
        [
            '"version": "@"',
            '"packages": {"": {"version": "@", "dependencies": {"a": "%"}},\n~"node_modules/a": {"version": "%"}}',
            '"dependencies": {"shop": {"version": "%"}}',
        ],
        ",\n~",
        "}",
    ),
    "Cargo.lock": (
        "version = 4 # ?\n",
        [
            '[[package]]\nname = "shop"\nversion = "@"',
            '[[package]]\nname = "shop"\nversion = "%"\nsource = "git+file:///shop"',
            '[[package]]\nname = "a"\nversion = "%"\ndependencies = [\n~"shop @", "shop % (git+file:///shop)", "b %"]',
        ],
        "\n\n",
        "",
    ),
    "uv.lock": (
        "version = 1\n",
        [
            '[[package]]\nname = "shop"\nversion = "@"\nsource = { virtual = "." }',
            '[[package]]\nname = "part"\nversion = "%"\nsource = { editable = "part" }',
        ],
        "\n\n",
        "",
    ),
}
LOCKS = {
    "package-lock.json": partial(locks.in_npm, member="."),
    "Cargo.lock": partial(locks.in_cargo, crates=["shop"]),
    "uv.lock": partial(locks.in_uv, member="."),
}
ENCODINGS = [
    (b"", "utf-8"),
    (b"", "latin-1"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
]
versions = st.tuples(st.integers(1, 200), st.integers(0, 20), st.integers(0, 20)).map("{0[0]}.{0[1]}.{0[2]}".format)


@pytest.mark.parametrize("name", TEMPLATES)
@settings(max_examples=40)
@given(data=st.data(), old=versions, new=versions, saved=st.sampled_from(ENCODINGS))
def test_only_the_versions_bytes_change(name, data, old, new, saved):
    head, parts, joint, tail = TEMPLATES[name]
    template = (
        head + joint.join(data.draw(st.permutations(parts))) + tail + data.draw(st.sampled_from(["", "\n", "\n\n"]))
    )
    fillers = {
        "~": st.text(" \t", max_size=3),
        "?": st.text("aé {}[]=#,漢😀", max_size=8),
        "\n": st.sampled_from(data.draw(st.sampled_from([["\n"], ["\r\n"], ["\n", "\r\n"]]))),
    }
    template = "".join(data.draw(fillers[letter]) if letter in fillers else letter for letter in template)

    def saved_with(version):
        return saved[0] + template.replace("%", old).replace("@", version).encode(saved[1], "replace")

    document = Document.of(Path(name), saved_with(old))
    spots = LOCKS.get(name, spots_in)(document)
    assert [parse(document.at(spot)).text for spot in spots] == [old] * template.count("@")
    assert document.with_version(spots, parse(new)) == saved_with(new)
