"""Run a project's test, build or publish command, and those of git's that run its hooks."""

import os
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import NoReturn

import psutil

from garrison.base.plumbing import outside_git
from garrison.release import journal
from garrison.release.model import Job, Release, ReleaseError, Step, Tool
from garrison.release.project import Project

_GRACE_S = 3
_REASON_LINES = 5
_NO_REASON = ("To ", "hint:", "error: failed to push")


def run(project: Project, release: Release, step: Step, job: Job, variables: Mapping[str, str] = {}) -> bytes:
    """Its output goes to stderr as it comes. Only Cargo's stdout, which is for us, is returned."""
    environ = {**outside_git(os.environ), **_variables(project, release, step, job.tool), **variables}
    done = subprocess.run(
        job.command,
        shell=True,
        cwd=project.folder,
        env=environ,
        # At a terminal, a publisher may ask for a one-time password.
        stdin=None if os.isatty(0) else subprocess.DEVNULL,
        stdout=subprocess.PIPE if job.tool is Tool.CARGO else sys.__stderr__,
    )
    if code := done.returncode:
        raise ReleaseError(f"The {step} command ended with {f'exit code {code}' if code > 0 else f'signal {-code}'}.")
    return done.stdout or b""


def git_aloud(project: Project, *arguments: str) -> str | None:
    """Returns why it failed, if it did. A hook may run a whole test suite, so its output goes to stderr as it comes."""
    command, last = ["git", "-C", str(project.root), *arguments], deque[str](maxlen=_REASON_LINES)
    with subprocess.Popen(
        command, env=outside_git(os.environ), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        for line in process.stdout or ():
            sys.stderr.buffer.write(line)
            sys.stderr.buffer.flush()
            if (text := " ".join(line.decode(errors="replace").split())) and not text.startswith(_NO_REASON):
                last.append(text)
    return f"{' '.join(last).rstrip('.') or 'a hook said no'}." if process.returncode else None


def stop_on_signals() -> None:
    """Ctrl-C or a plain kill ends what the release started, and is then a KeyboardInterrupt."""
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)


def _stop(*_: object) -> NoReturn:
    """No build may go on writing. It is done here, since `subprocess` would kill git outright and leave its locks."""
    running = psutil.Process().children(recursive=True)
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for each in running:
            with suppress(psutil.Error):
                end(each)
        running = psutil.wait_procs(running, timeout=_GRACE_S)[1]
    raise KeyboardInterrupt


def _variables(project: Project, release: Release, step: Step, tool: Tool) -> dict[str, str]:
    variables = {
        "GARRISON_RELEASE_VERSION": release.version,
        "GARRISON_RELEASE_TAG": release.tag,
        "GARRISON_RELEASE_PREVIOUS_TAG": release.previous_tag or "",
        "GARRISON_RELEASE_NOTES": str(journal.notes_file(project)),
        "GARRISON_RELEASE_DIST": str(project.root / release.dist),
    }
    # Each of these would otherwise ask git, which has only the last release's tag.
    if tool is Tool.MAKE:
        variables["VERSION"] = release.version
    if tool is Tool.PYTHON and release.tag_only:
        for name in ("SETUPTOOLS_SCM_PRETEND_VERSION", "PDM_BUILD_SCM_VERSION", "POETRY_DYNAMIC_VERSIONING_BYPASS"):
            variables[name] = release.version
    if tool is Tool.GORELEASER:
        variables.update(_for_goreleaser(project, release, step))
    return variables


def _for_goreleaser(project: Project, release: Release, step: Step) -> dict[str, str]:
    # It takes no prefix, but what it publishes has to be under the real tag.
    variables = {"GORELEASER_CURRENT_TAG": release.tag if step is Step.PUBLISH else f"v{release.version}"}
    if release.previous_tag:
        variables["GORELEASER_PREVIOUS_TAG"] = release.previous_tag
    # GoReleaser 2.11 will not even build without a remote, so it is shown one that is only in its environment.
    if not project.git("remote"):
        count = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        variables["GIT_CONFIG_COUNT"] = str(count + 1)
        variables[f"GIT_CONFIG_KEY_{count}"] = "remote.origin.url"
        variables[f"GIT_CONFIG_VALUE_{count}"] = f"local/{project.root.name}"
    return variables
