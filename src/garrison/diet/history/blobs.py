"""Measure blobs as one `git cat-file --batch` prints them, holding one at a time."""

from collections.abc import Collection
from typing import IO

from garrison.diet.history.clone import Clone
from garrison.diet.history.measure import Meter, Size

CAT_FILE = ("cat-file", "--batch", "--buffer")

MAX_BYTES = 64 << 20

# By blob id. A binary or oversized file is None, and a blob that the clone lacks has no entry.
Sizes = dict[str, Size | None]


def measure_blobs(clone: Clone, blobs: Collection[str]) -> Sizes:
    sizes: Sizes = {}
    meter = Meter()
    with clone.stream(*CAT_FILE, lines=_at_hand(clone, blobs) if clone.partial else blobs) as output:
        for header in output:
            # The other answer is "ID missing".
            blob, found, length = header.partition(b" blob ")
            if found:
                sizes[blob.decode()] = _measure(meter, output, int(length))
                output.read(1)
    return sizes


def _measure(meter: Meter, output: IO[bytes], length: int) -> Size | None:
    if length <= MAX_BYTES:
        return meter.measure(output.read(length))
    for left in range(length, 0, -MAX_BYTES):
        output.read(min(left, MAX_BYTES))
    return None


def _at_hand(clone: Clone, blobs: Collection[str]) -> list[str]:
    """Asked for a blob that a partial clone lacks, git would fetch it or die."""
    listing = ("cat-file", "--batch-check=%(objectname)", "--batch-all-objects", "--unordered", "--buffer")
    with clone.stream(*listing, lines=[]) as output:
        return [name for line in output if (name := line.decode().rstrip()) in blobs]
