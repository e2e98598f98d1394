"""Which files are taken to hold the version, and which build is chosen."""

import pytest

from garrison.base.errors import UserError
from garrison.release.builders import choose_build
from garrison.release.planning import plan
from garrison.release.project import Project
from tests.release.projects import ask, manifest, package
from tests.support.running import new_repository

GO = 'package main\n\nconst Version = "1.0.0"\n'
OTHER_GO = GO.replace("1.0.0", "9.9.9")
PYTHON = '__version__ = "1.0.0"\n'
YAML = "version: 1.0.0\n"


@pytest.fixture
def project(home):
    def project(files):
        root = new_repository(home / "shop")
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        ask(root, "add", ".")
        return Project.at(root)

    return project


def planned(project):
    return plan(project, bump="patch", tag_prefix=None, push=False)


@pytest.mark.parametrize(
    ("holding", "others"),
    [
        ({"spec/version.yaml": YAML, "internal/version/version.go": GO}, {"vendor/x/version.go": OTHER_GO}),
        ({"main.go": GO}, {"main_test.go": OTHER_GO, "internal/rpc/wire.go": OTHER_GO}),
        ({"main.go": GO}, {"sub/go.mod": "", "sub/version.go": OTHER_GO, "version.yaml": "tag_prefix: v\n"}),
        ({"package.json": package()}, {"manifest.json": '{"version": "7"}', "public/manifest.json": "{{ template }}"}),
        ({"public/manifest.json": manifest()}, {"package.json": '{"private": true}'}),
        (
            {"shop/__init__.py": PYTHON},
            {"tests/__init__.py": '__version__ = "9.9"\n', "shop/wire.py": 'VERSION = "2.0"'},
        ),
        ({"shop.py": PYTHON}, {".gitignore": "_version.py\n", "shop/_version.py": '__version__ = "0.9.dev3"\n'}),
        ({"a/b/c.py": PYTHON}, {"pyproject.toml": '[tool.hatch.version]\npath = "a/b/c.py"\n'}),
        ({"src/a/b.py": PYTHON}, {"pyproject.toml": '[tool.setuptools.dynamic]\nversion.attr = "a.b.__version__"\n'}),
        ({"VERSION": "1.0.0\n"}, {"pyproject.toml": '[tool.setuptools.dynamic]\nversion.file = ["VERSION"]\n'}),
        ({"setup.py": 'setup(\n    name="shop",\n    version="1.0.0",\n)\n', "shop.py": PYTHON}, {}),
        ({"version.yaml": f"{YAML}files: [deep/er/v.go]\n", "deep/er/v.go": GO}, {"package.json": package("0.0.0")}),
        ({"version.yaml": f"{YAML}files:\n- a.sh\n- VERSION\n", "a.sh": "V=v1.0.0.zip", "VERSION": "1.0.0"}, {}),
        ({"VERSION": "1.0.0\n", "setup.cfg": "[metadata]\nversion = 1.0.0\n"}, {"docs/VERSION": "9.9"}),
        ({"shop.py": PYTHON}, {"setup.cfg": "[metadata]\nversion = attr: shop.__version__\n", "VERSION": "dev"}),
        ({"manifest.json": manifest(), "src/manifest.firefox.json": manifest()}, {"manifest.old.json": manifest("9")}),
        ({"version.yaml": YAML}, {"main.go": GO.replace("1.0.0", "0.0.0-dev")}),
        ({"main.go": GO}, {"garrison.toml": 'release.files = ["main.go"]', "wire.go": OTHER_GO}),
    ],
)
def test_the_files_that_hold_the_version(project, holding, others):
    release = planned(project({**holding, **others}))
    expected = {name: text.replace("1.0.0", "1.0.1").encode() for name, text in holding.items()}
    assert {edit.path: edit.after for edit in release.edits} == expected


def test_a_lock_file_that_fell_behind_follows_and_two_spellings_agree(project):
    files = {
        "package.json": package("1.2.0-rc.1"),
        "package-lock.json": package("0.1.0"),
        "pyproject.toml": 'project.version = "1.2rc1"',
    }
    assert [edit.after.decode() for edit in planned(project(files)).edits] == [
        package("1.2.0"),
        'project.version = "1.2.0"',
        package("1.2.0"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "const version = std.SemanticVersion{ .major = %d, .minor = %d, .patch = %d };",
        "const version: std.SemanticVersion = .{\r\n .major = %d, // 7\r\n .minor = %d,\r\n .patch = %d,\r\n};",
    ],
)
def test_a_zig_version_in_fields(project, text):
    ours = project({"build.zig": text % (0, 9, 12)})
    (edit,) = plan(ours, bump="minor", tag_prefix=None, push=False).edits
    assert edit.after.decode() == text % (0, 10, 0)
    with pytest.raises(UserError, match="three numbers and no more"):
        plan(ours, bump="1.0.0-rc.1", tag_prefix=None, push=False)


@pytest.mark.parametrize(("tags", "tag"), [(["1.4.0"], "1.4.1"), (["1.4.0", "v1.5.0", "2024.10"], "v1.5.1")])
def test_tags_that_never_had_a_v_go_on_without(project, tags, tag):
    ours = project({})
    for name in tags:
        ask(ours.root, "tag", name)
    assert planned(ours).tag == tag


def test_a_nested_go_module_is_told_the_prefix_that_go_needs(project):
    root = project({"go.mod": "", "lib/sdk/go.mod": ""}).root
    with pytest.raises(UserError) as refused:
        planned(Project.at(root / "lib/sdk"))
    assert "--tag-prefix lib/sdk/v " in refused.value.hint


@pytest.mark.parametrize("constraint", ["//go:build mage", "//go:build tools", "// +build ignore"])
def test_a_helper_does_not_make_a_go_library_a_program(project, constraint):
    ours = project({"go.mod": "", "helper.go": f"{constraint}\n\npackage main\n"})
    assert choose_build(ours, tag_only=True).command == "go build ./..."


def test_a_number_in_yaml_is_read_as_it_is_written(project):
    assert planned(project({"version.yaml": "version: 1.10\n"})).version == "1.10.1"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"version.yaml": YAML, "package.json": package(), "manifest.json": manifest("1.0.2")},
            "disagree: version.yaml:1 has 1.0.0, package.json:3 has 1.0.0, manifest.json:4 has 1.0.2",
        ),
        ({"v.go": 'package v; const Version = "1.0.0"; var version = "2.0.0"'}, "disagree"),
        ({"package.json": '{"version": "1.0.0",}'}, "not valid JSON"),
        ({"package.json": '{"version": 1}'}, "where a version should be"),
        ({"package.json": '{"version": ""}'}, "empty"),
        ({"package.json": '{"version": "1\\u002e0.0"}'}, "not written plainly"),
        ({"package.json": package("latest")}, "not a version"),
        ({"package.json": package(), "package-lock.json": "<<<<<<< HEAD"}, "package-lock.json is not valid JSON"),
        ({"Cargo.toml": "[package\n"}, "not valid TOML"),
        ({"manifest.json": manifest("1.0.65535")}, "cannot have the version 1.0.65536"),
        ({"version.yaml": "version: [1\n"}, "not valid YAML"),
        ({"version.yaml": 'version: "\\U0011ffff"'}, "not valid YAML"),
        ({"version.yaml": "version: " + "[" * 3000}, "nested too deeply"),
        ({"Cargo.toml": "a." * 50_000 + "a = 1"}, "over 100 parts"),
        ({"version.yaml": "- 1.0.0\n"}, "not a YAML mapping"),
        ({"version.yaml": YAML * 2}, "twice"),
        ({"version.yaml": "major: 1\nminor: 0\npatch: 0\n"}, "in parts"),
        ({"version.yaml": f"{YAML}files: {{a: b}}\n"}, "files is not text"),
        ({"version.yaml": f"{YAML}files: [../outside]\n"}, "not inside"),
        ({"version.yaml": f"{YAML}files: [gone.go]\n"}, "not a file that git tracks"),
        ({"version.yaml": f"{YAML}files: [a.md]\n", "a.md": "1.0.0 and 1.0.0, not 11.0.0"}, "has the version 2 times"),
        ({"version.yaml": f"{YAML}files: [a.json]\n", "a.json": '{"a": "1.0.0"}'}, "has no version"),
        ({"garrison.toml": 'release.dist = "."'}, "not inside"),
    ],
)
def test_what_is_refused(project, files, message):
    with pytest.raises(UserError, match=message):
        planned(project(files))


BUILDS = [
    ("garrison.toml", 'release.build = "ours"', "ours"),
    ("version.yaml", "build_cmd: harnez's\n", "harnez's"),
    (".goreleaser.yml", "", "goreleaser release"),
    ("rules.mk", "check \\\n  pack: all\n", "make pack"),
    ("Makefile", "-include rules.mk\npack := 1\n# pack:\ndist::\n\techo pack: done\n", "make dist"),
    ("pyproject.toml", "[build-system]\n", "uv build"),
    ("Cargo.toml", "", "cargo build"),
    ("go.mod", "", "go build"),
    ("build.zig", "", "zig build"),
    ("package.json", package(), "npm pack"),
    ("README.md", "", "no build command"),
]


@pytest.mark.parametrize("first", range(len(BUILDS)))
def test_the_order_of_the_builds(project, first):
    files = {name: text for name, text, _ in BUILDS[first:]}
    assert choose_build(project(files), tag_only=False).command.startswith(BUILDS[first][2])


def test_a_makefile_may_include_names_that_no_file_can_have(project):
    makefile = f"-include {'x' * 300} a\0b\npack:\n"
    assert choose_build(project({"Makefile": makefile}), tag_only=False).command == "make pack"
