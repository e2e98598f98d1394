"""Real repositories with a given history, and what `git ls-tree` says is in them."""

import os
import subprocess
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

START = datetime(2025, 1, 1, 12, tzinfo=UTC)


class Special(NamedTuple):
    mode: str
    content: str


def link(target):
    return Special("120000", target)


def prose(topic, lines=20):
    """Text that git takes for the same file after a small edit, and for another with another topic."""
    return "".join(f"{topic} {number} {topic[::-1] * 4}\n" for number in range(lines))


def run(folder, *arguments, stdin=b""):
    return subprocess.run(["git", "-C", folder, *arguments], input=stdin, check=True, capture_output=True).stdout


class Story:
    """Commits, written by `git fast-import`: quick, and with any name or date. There is no checkout."""

    def __init__(self, folder, *init_options):
        self.folder = folder
        self._script = []
        self._count = 0
        folder.mkdir()
        run(folder, "init", "--initial-branch=main", "--template=", *init_options)

    def commit(self, files, *, day=None, zone="+0000", branch="main", parents=()):
        """`files` gives each changed path its content, or None to delete it. Returns a mark to name as a parent."""
        self._count += 1
        time = START + timedelta(days=self._count if day is None else day)
        self._say(f"commit refs/heads/{branch}\nmark :{self._count}")
        self._say(f"committer Test <test@example.invalid> {time.timestamp():.0f} {zone}\ndata 0")
        for word, parent in zip(("from", "merge"), parents, strict=False):
            self._say(f"{word} :{parent}")
        for path, content in files.items():
            self._change('"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(path)) + '"', content)
        return self._count

    def save(self):
        run(self.folder, "fast-import", "--quiet", "--date-format=raw-permissive", stdin=b"".join(self._script))
        return self.folder

    def _change(self, name, content):
        mode, content = content if isinstance(content, Special) else ("100644", content)
        if content is None:
            self._say(f"D {name}")
        elif mode == "160000":
            self._say(f"M {mode} {content} {name}")
        else:
            data = content if isinstance(content, bytes) else content.encode()
            self._script.append(f"M {mode} inline {name}\ndata {len(data)}\n".encode() + data + b"\n")

    def _say(self, line):
        self._script.append(f"{line}\n".encode())


def repository(folder, *commits, options=()):
    """One commit a day."""
    story = Story(folder, *options)
    for files in commits:
        story.commit(files)
    return story.save()


def tree_sizes(folder, commit):
    """The bytes of each regular file."""
    entries = (entry.partition(b"\t") for entry in run(folder, "ls-tree", "-rlz", commit).split(b"\0"))
    return {os.fsdecode(path): int(facts.split()[3]) for facts, _, path in entries if facts.startswith(b"100")}


def lives(history):
    """Each document's snapshots as (path, bytes), or as (path, "removed")."""
    return [
        [(each.path, "removed" if each.removed else each.raw_bytes) for each in document.snapshots]
        for document in history.documents
    ]


def paths(history):
    return [document.path for document in history.documents]
