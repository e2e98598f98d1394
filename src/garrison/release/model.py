"""A release as it is planned and recorded, and as it is reported."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct


class Step(StrEnum):
    CHECK = "check"
    TEST = "test"
    BUMP = "bump"
    BUILD = "build"
    COMMIT = "commit"
    TAG = "tag"
    PUSH = "push"
    PUBLISH = "publish"


class ReleaseError(Exception):
    """A check or a step did not pass. The command exits with 1."""


class Tool(StrEnum):
    NONE = "none"
    COMMAND = "command"
    GORELEASER = "goreleaser"
    MAKE = "make"
    ZIP = "zip"
    PYTHON = "python"
    CARGO = "cargo"
    GO = "go"
    ZIG = "zig"
    NPM_SCRIPT = "npm-script"
    NPM_PACK = "npm-pack"


class Job(Struct, frozen=True):
    """How to build or publish."""

    tool: Tool
    # A shell command. For `zip`, the folder to pack, and for `none`, the reason.
    command: str


class Edit(Struct, frozen=True):
    path: str
    before: bytes
    after: bytes

    @property
    def contents(self) -> tuple[bytes, bytes]:
        return self.before, self.after


class Release(Struct, kw_only=True):
    """Paths are from the root of the repository. It is stored, so it gains only fields with defaults."""

    format: Literal[1] = 1
    previous: str | None
    version: str
    tag: str
    previous_tag: str | None
    branch: str
    # HEAD when it began.
    start: str
    message: str
    notes: str
    edits: list[Edit]
    generated: list[str]
    dist: str
    test: str | None
    build: Job
    # Whether the tag is the only place that has the version.
    tag_only: bool
    push: bool
    warnings: list[str]
    # The program of the ecosystem's own build, if it was not installed.
    lacking: str | None
    # What was there before: untracked files, and when each file that could be an artifact was written.
    untracked: list[str] = []
    stamps: dict[str, tuple[int, int, int]] = {}
    done: list[Step] = []
    # Whether it was once reported as made, after which no failure takes it back.
    kept: bool = False
    undoing: bool = False
    published: bool = False
    # The same as `start` where there was nothing to commit.
    commit: str | None = None
    # A path to its SHA-256.
    artifacts: dict[str, str] = {}

    @property
    def steps(self) -> list[Step]:
        skipped = {Step.CHECK: True, Step.TEST: not self.test, Step.PUSH: not self.push, Step.PUBLISH: not self.push}
        return [step for step in Step if not skipped.get(step)]

    @property
    def remaining(self) -> list[Step]:
        return [step for step in self.steps if step not in self.done]

    @property
    def tag_prefix(self) -> str:
        return self.tag.removesuffix(self.version)

    @property
    def branch_ref(self) -> str:
        return f"refs/heads/{self.branch}"

    @property
    def tag_ref(self) -> str:
        return f"refs/tags/{self.tag}"

    @property
    def paths(self) -> list[str]:
        return [edit.path for edit in self.edits]


class Artifact(Struct, frozen=True):
    path: str
    sha256: str


class Planned(Struct, frozen=True):
    step: Step
    description: str
    done: bool


class Failure(Struct, frozen=True):
    step: Step
    message: str


class Result(Struct, frozen=True, kw_only=True):
    """Paths are absolute."""

    status: Literal["planned", "released", "failed", "aborted"]
    directory: str
    previous: str | None
    version: str
    tag: str
    previous_tag: str | None
    commit: str | None
    files: list[str]
    diff: str
    notes: str
    builder: Tool
    steps: list[Planned]
    artifacts: list[Artifact]
    checksums_file: str | None
    notes_file: str | None
    pushed: bool
    published: bool
    warnings: list[str]
    failure: Failure | None
