"""Which commands end by themselves and print more than anyone wants to read."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Noisy whatever their arguments.
PROGRAMS = _words(
    "pytest py.test unittest tox nox mypy pyright basedpyright pylint flake8 black isort pre-commit "
    "jest vitest mocha ava tsc vue-tsc eslint stylelint oxlint "
    "ctest gcc g++ cc c++ clang clang++ clang-tidy javac rustc xcodebuild "
    "rspec rubocop phpunit phpstan prove bats shellcheck golangci-lint gotestsum"
)

_PACKAGES = "install i ci add update upgrade test t"
# Noisy when the first word that is not an option is one of these.
SUBCOMMANDS = {
    program: _words(subcommands)
    for programs, subcommands in {
        "git": "status",
        "cargo": "test t build b check c clippy fmt nextest install doc",
        "go": "test build vet install get",
        "npm pnpm yarn bun": _PACKAGES,
        "deno": "test lint check install",
        "pip pip3 pipx apt apt-get dnf brew gem conda mamba micromamba": "install",
        "uv poetry pdm pipenv hatch": "sync install add lock build test",
        "bundle composer": "install update",
        "ruff ty biome": "check lint format",
        "dotnet swift bazel bazelisk zig stack cabal dune flutter dart": "test build restore analyze",
        "mix meson": "test compile",
        "docker podman next vite playwright rails manage.py": "build test",
    }.items()
    for program in programs.split()
}
# Noisy when they are given one of these options.
OPTIONS = {"node": {"--test"}, "cmake": {"--build"}, "prettier": {"--check", "--write"}}

# Their targets are the project's own words, and are judged by those.
BUILDERS = _words("make gmake ninja mvn mvnw gradle gradlew sbt rake just task")
SCRIPT_RUNNERS = _words("npm pnpm yarn bun")
# These also start a tool by its bare name, as in `yarn jest` and `uv pip`.
DELEGATORS = _words("pnpm yarn bun uv")
BUILD_BY_DEFAULT = _words("make gmake ninja rake yarn")
FINITE_TARGETS = _words(
    "all test tests spec check checks lint typecheck types tsc build compile assemble package verify validate install "
    "clean ci unit e2e coverage"
)
ENDLESS_TARGETS = _words("watch serve server dev start run debug ui preview repl shell logs")

# These never end, wait for a person, or ask for something to read.
UNTOUCHED_OPTIONS = _words(
    "--looponfail --continuous --serve --ui --pdb --trace --inspect --inspect-brk --interactive -h --help -V --version "
    "--json --porcelain --dry-run --collect-only --co --fixtures --markers --showConfig --show-settings --show-files "
    "--diff --explain --tasks"
)
# So does any option that starts with one of these, or that asks for JSON.
UNTOUCHED_STARTS = ("--watch", "--list", "--print", "--generate-")
# These take their one-letter options in clusters, as in `git status -bs`.
CLUSTERING = _words("git make gmake")
UNTOUCHED_WITH = {
    program: _words(options)
    for programs, options in {
        "tsc vue-tsc mocha vitest ruff vite ava": "-w watch dev",
        "pytest py.test": "-f",
        "gradle gradlew": "-t",
        "make gmake ninja": "-n -p -t",
        "git": "-s --short -z -v --verbose",
        "tox nox": "-l serve dev",
        "ctest": "-N",
        "rake": "-T",
        "pre-commit": "sample-config",
        "go": "-list -json",
        "gcc g++ cc c++ clang clang++": "-E -M -MM -",
        "cargo": "list",
        "playwright": "--debug",
    }.items()
    for program in programs.split()
}

# They start the command that follows them. With each, its options that take a value.
LAUNCHERS = {
    tuple(launcher.split()): _words(options)
    for launchers, options in {
        "env": "-u -C",
        "time,exec,sudo,xvfb-run": "",
        "nice": "-n",
        "timeout": "-s -k --signal --kill-after",
        "npx,bunx,pnpx,npm exec,pnpm exec,pnpm dlx,yarn exec,yarn dlx": "-p --package",
        "uv run,uvx,uv tool run": "--with --from --python -p --extra --group --project --directory --package",
        "poetry run,pdm run,pipenv run,hatch run,pixi run,pipx run,bundle exec,coverage run": "",
        "conda run,mamba run,micromamba run": "-n --name -p --prefix",
        "python": "-W -X",
    }.items()
    for launcher in launchers.split(",")
}
# A program's own options that take a value, and may come before its subcommand or among its targets.
VALUED_OPTIONS = _words(
    "-C -c -f -F -w -x -p -pl -P --file --directory --project --prefix --cwd --dir --filter --workspace --tests"
)
# These set the scene, and print nothing that is worth reading.
SILENT = _words("cd pushd popd export unset source . true : mkdir rm cp mv touch chmod sleep exit")


def telltales() -> list[str]:
    """Each noisy command has one of these words. Git and Node run too often to be taken for a hint."""
    return sorted({*PROGRAMS, *BUILDERS, *SUBCOMMANDS}.union(SUBCOMMANDS["git"], *OPTIONS.values()) - {"git"})
