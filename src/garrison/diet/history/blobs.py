"""Measure blobs as one `git cat-file --batch` prints them, holding one at a time."""

from collections.abc import Collection

from garrison.diet.history.clone import Clone
from garrison.diet.history.measure import Meter, Size

CAT_FILE = ("cat-file", "--batch", "--buffer")

# By blob id. A binary file is None, and a blob that the clone lacks has no entry.
Sizes = dict[str, Size | None]


def measure_blobs(clone: Clone, blobs: Collection[str]) -> Sizes:
    sizes: Sizes = {}
    meter = Meter()
    with clone.stream(*CAT_FILE, lines=_at_hand(clone, blobs) if clone.partial else blobs) as output:
        for header in output:
            # The other answer is "ID missing".
            blob, found, length = header.partition(b" blob ")
            if found:
                sizes[blob.decode()] = meter.measure(output.read(int(length)))
                output.read(1)
    return sizes


def _at_hand(clone: Clone, blobs: Collection[str]) -> list[str]:
    """Asked for a blob that a partial clone lacks, git would fetch it or die."""
    listing = ("cat-file", "--batch-check=%(objectname)", "--batch-all-objects", "--unordered", "--buffer")
    with clone.stream(*listing, lines=[]) as output:
        return [name for line in output if (name := line.decode().rstrip()) in blobs]
