"""What `garrison release` prints at its end. The steps themselves are told on stderr as they run."""

from collections.abc import Iterator

from garrison.base.text import printable
from garrison.release.model import Result, Tool

_LISTED = 20


def render(result: Result) -> str:
    if result.status == "aborted":
        lines = [f"Gave up the release of {result.tag}."]
    else:
        lines = list(_released(result) if result.status == "released" else _plan(result))
    return "\n".join([*lines, *(f"Note: {printable(warning)}" for warning in result.warnings)])


def _plan(result: Result) -> Iterator[str]:
    yield f"Dry run of {result.tag}. Nothing is changed.\n"
    if result.diff:
        yield result.diff
    for planned in result.steps:
        yield f"{planned.step:<8}{printable(planned.description)}{' (done)' if planned.done else ''}"
    yield f"\nNotes, since {result.previous_tag or 'the first commit'}:"
    yield result.notes.rstrip("\n") or "(no commits)"


def _released(result: Result) -> Iterator[str]:
    where = "pushed and published" if result.published else "pushed" if result.pushed else "local"
    yield f"Released {result.tag} at {(result.commit or '')[:12]} ({where})."
    if result.builder is Tool.NONE:
        yield "Nothing was built: it was only tagged, and the notes are in the tag."
    paths = [artifact.path for artifact in result.artifacts]
    shown = paths if len(paths) <= _LISTED else [*paths[:_LISTED], f"and {len(paths) - _LISTED} more"]
    for path in filter(None, (*shown, result.checksums_file, result.notes_file)):
        yield f"  {printable(path.removeprefix(f'{result.directory}/'))}"
    if not result.pushed:
        yield "To push and publish it, run this again with --continue --push."
