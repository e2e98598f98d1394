"""Each kind of project, built by its real toolchain and pushed to a bare remote."""

import subprocess
import tarfile
import zipfile
import zlib

import pytest

from tests.release.projects import PACK, checked, manifest, package

pytestmark = pytest.mark.usefixtures("toolchains")

GO_MOD = "module example.invalid/tool\n\ngo 1.22\n"
UV_BUILD = '[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n'
# A fingerprint starts with the checksum of the name.
ZON = f""".{{
    .name = .tool,
    .fingerprint = {zlib.crc32(b"tool"):#010x}00000001,
    .version = "0.1.0",
    .minimum_zig_version = "0.1.0",
    .paths = .{{""}},
}}
"""
BUILD_ZIG = """const std = @import("std");
pub fn build(b: *std.Build) void {
    _ = b.standardOptimizeOption(.{});
    b.installFile("src/version.zig", "share/version.zig");
}
"""


def output(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return (done.stdout + done.stderr).strip()


def lock(shop, name, *command):
    output(shop.root, *command)
    shop.commit("Lock", {name: shop.read(name)})


def crate(name, version='version = "0.3.0"', more=""):
    return f'[package]\nname = "{name}"\n{version}\nedition = "2021"\n{more}'


def test_go_with_a_constant(new_shop):
    main = 'package main\n\nconst Version = "v0.9.9"\n\nfunc main() { println(Version) }\n'
    shop = new_shop({"go.mod": GO_MOD, "cmd/tool/main.go": main})
    shop.release("--bump", "minor", "--push")
    shop.assert_pushed("v0.10.0", "cmd/tool/main.go")
    assert checked(shop.root / "dist") == ["tool"]
    assert output(shop.root, "dist/tool") == "v0.10.0"


def test_go_with_only_tags_gets_its_version_from_the_linker(new_shop):
    shop = new_shop({"go.mod": GO_MOD})
    shop.git("tag", "v1.4.0")
    shop.commit("Add it", {"main.go": 'package main\n\nvar version = "dev"\n\nfunc main() { println(version) }\n'})
    shop.release("--push")
    shop.assert_pushed("v1.4.1", "main.go")
    assert output(shop.root, "dist/tool") == "1.4.1"


def test_a_go_library_is_compiled_and_warned_of_its_module_path(new_shop):
    shop = new_shop({"go.mod": GO_MOD, "version.go": 'package tool\n\nvar Version = "1.0.0"\n'})
    result = shop.release("--bump", "major", "--push")
    shop.assert_pushed("v2.0.0", "version.go")
    assert result["artifacts"] == []
    assert "ends in /v2" in result["warnings"][0]


def test_zig(new_shop):
    shop = new_shop({"build.zig": BUILD_ZIG, "build.zig.zon": ZON, "src/version.zig": 'pub const version = "0.1.0";\n'})
    shop.release("--push")
    shop.assert_pushed("v0.1.1", "build.zig.zon", "src/version.zig")
    assert shop.read("build.zig.zon") == ZON.replace('.version = "0.1.0"', '.version = "0.1.1"')
    assert checked(shop.root / "dist") == ["share/version.zig"]
    assert '"0.1.1"' in shop.read("dist/share/version.zig")


def test_rust_leaves_a_dependency_of_the_same_version_alone(new_shop):
    shop = new_shop(
        {
            "Cargo.toml": crate("tool", more='[dependencies.part]\npath = "part"\nversion = "0.3.0"\n'),
            "src/main.rs": 'fn main() { println!("{}", env!("CARGO_PKG_VERSION")); }\n',
            "part/Cargo.toml": crate("part"),
            "part/src/lib.rs": "",
        }
    )
    lock(shop, "Cargo.lock", "cargo", "generate-lockfile")
    shop.release("--bump", "minor", "--push")
    shop.assert_pushed("v0.4.0", "Cargo.toml", "Cargo.lock")
    assert checked(shop.root / "dist") == ["tool"]
    assert output(shop.root, "dist/tool") == "0.4.0"
    assert "part v0.3.0" in output(shop.root, "cargo", "tree", "--locked")


def test_a_cargo_workspace_and_a_member_with_its_own_version(new_shop):
    files = {f"{name}/src/lib.rs": "" for name in "abc"}
    files |= {f"{name}/Cargo.toml": crate(name, "version.workspace = true") for name in "ab"}
    workspace = '[workspace]\nresolver = "2"\nmembers = ["a", "b", "c"]\n[workspace.package]\nversion = "0.3.0"\n'
    shop = new_shop({**files, "c/Cargo.toml": crate("c"), "Cargo.toml": workspace, ".gitignore": "target\n"})
    lock(shop, "Cargo.lock", "cargo", "generate-lockfile")
    assert "from its workspace" in shop.refusal("--tag-prefix", "a-v", at="a", code=2)
    shop.release("--push")
    shop.release("--bump", "major", "--tag-prefix", "c-v", "--push", at="c")
    shop.assert_pushed("c-v1.0.0", "c/Cargo.toml", "Cargo.lock")
    crates = output(shop.root, "cargo", "tree", "--locked").split("\n\n")
    assert [line.split()[1] for line in crates] == ["v0.3.1", "v0.3.1", "v1.0.0"]
    assert checked(shop.root / "c/dist") == ["libc.rlib"]


def test_python_spells_a_prerelease_its_own_way(new_shop):
    pyproject = f'[project]\nname = "My_Tool"\nversion = "1.0"\nrequires-python = ">=3.12"\n{UV_BUILD}'
    shop = new_shop({"pyproject.toml": pyproject, "src/my_tool/__init__.py": "__version__ = '1.0'\n"})
    lock(shop, "uv.lock", "uv", "lock")
    shop.release("--bump", "1.1.0-rc.1", "--push")
    shop.assert_pushed("v1.1.0-rc.1", "pyproject.toml", "src/my_tool/__init__.py", "uv.lock")
    assert checked(shop.root / "dist") == ["my_tool-1.1.0rc1-py3-none-any.whl", "my_tool-1.1.0rc1.tar.gz"]
    output(shop.root, "uv", "lock", "--check")
    # With no commit since, and without the candidate's files, which are still there.
    shop.release("--push")
    shop.assert_pushed("v1.1.0")
    assert checked(shop.root / "dist") == ["my_tool-1.1.0-py3-none-any.whl", "my_tool-1.1.0.tar.gz"]


def test_npm_and_a_member_of_its_workspace(new_shop):
    root = package(workspaces=["part"], scripts={"build": "mkdir -p dist && cp package.json dist"}, files=["dist"])
    shop = new_shop({"package.json": root, "part/package.json": package(name="part"), ".gitignore": "/dist\n"})
    lock(shop, "package-lock.json", "npm", "install", "--package-lock-only")
    shop.release("--push")
    assert checked(shop.root / "release") == ["shop-1.0.1.tgz"]
    with tarfile.open(shop.root / "release/shop-1.0.1.tgz") as tarball:
        assert sorted(tarball.getnames()) == ["package/dist/package.json", "package/package.json"]
    shop.release("--bump", "major", "--tag-prefix", "part@", "--push", at="part")
    output(shop.root, "npm", "install", "--package-lock-only")
    shop.assert_pushed("part@2.0.0", "part/package.json", "package-lock.json")


def test_an_extension_with_no_build_is_zipped(new_shop):
    files = {"src/manifest.json": manifest("2.1"), "src/js/popup.js": "", "src/.secret": "", "README.md": ""}
    shop = new_shop(files)
    shop.release("--push")
    shop.assert_pushed("v2.1.1", "src/manifest.json")
    assert checked(shop.root / "dist") == ["shop-2.1.1.zip"]
    with zipfile.ZipFile(shop.root / "dist/shop-2.1.1.zip") as archive:
        assert archive.namelist() == ["js/popup.js", "manifest.json"]
        assert archive.read("manifest.json").decode() == manifest("2.1.1")


def test_make_pack_runs_even_where_a_folder_has_its_name(new_shop):
    shop = new_shop({"manifest.json": manifest(), "Makefile": f"dist:\n\texit 1\n{PACK}", "pack/notes.txt": ""})
    shop.release("--push")
    shop.assert_pushed("v1.0.1", "manifest.json")
    assert checked(shop.root / "dist") == ["pack-1.0.1.zip"]


def test_an_archive_beside_the_makefile_is_an_artifact_and_does_not_block_the_next_release(new_shop):
    shop = new_shop({"manifest.json": manifest(), "Makefile": "dist:\n\tcp manifest.json out-$(VERSION).xpi\n"})
    for version in ("1.0.1", "1.0.2"):
        shop.commit("Work", {"work": version})
        shop.release()
        assert checked(shop.root / "dist") == [f"../out-{version}.xpi"]


def test_an_extension_with_a_build_script_is_built_by_it(new_shop):
    build = "mkdir -p web-ext-artifacts && cp manifest.json web-ext-artifacts/$npm_package_version.zip"
    shop = new_shop({"manifest.json": manifest(), "package.json": package(scripts={"build": build})})
    shop.release()
    assert checked(shop.root / "dist") == ["../web-ext-artifacts/1.0.1.zip"]


def test_a_makefile_that_asks_git_gets_the_new_version(new_shop):
    shop = new_shop({"Makefile": f"VERSION := $(shell git describe --tags --dirty)\n{PACK}"})
    shop.git("tag", "v1.0.0")
    shop.commit("Add it", {"manifest.json": manifest()})
    shop.release()
    assert checked(shop.root / "dist") == ["pack-1.0.1.zip"]
