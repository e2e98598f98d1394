"""Where a command's output goes: a file with no name.

A child that is left running cannot hold that open against us as it would a pipe, and on Linux it needs no folder
that can be written, which a sandbox may not have.
"""

import fcntl
import mmap
import os
import sys
from collections.abc import Iterator
from contextlib import suppress

_READ_BYTES = 1 << 20
_SEAM_BYTES = 256
_RELEASE_BYTES = 16 << 20
_EMPTIED = b"\n[garrison] The command reopened its output, as `> /dev/stderr` does. Lines just above may be missing.\n"


class Capture:
    def __init__(self, folder: str | None = None) -> None:
        self.fd = _nameless_file(folder)
        fcntl.fcntl(self.fd, fcntl.F_SETFL, os.O_APPEND)
        self._offset = self._released = 0
        # The end of what was read. It is read again each time, to notice a file that was emptied and has grown back.
        self._seam = b""

    def rewind(self) -> None:
        self._offset, self._seam = self._released, b""

    def news(self) -> Iterator[bytes]:
        """What was written up to this call, in pieces. A writer that never stops cannot make it endless."""
        if os.pread(self.fd, len(self._seam), self._offset - len(self._seam)) != self._seam:
            self._offset, self._released, self._seam = 0, 0, b""
            yield _EMPTIED
        size = os.fstat(self.fd).st_size
        while self._offset < size and (data := os.pread(self.fd, _READ_BYTES, self._offset)):
            self._offset += len(data)
            self._seam = (self._seam + data[-_SEAM_BYTES:])[-_SEAM_BYTES:]
            if self._offset - _READ_BYTES - _SEAM_BYTES >= self._released + _RELEASE_BYTES:
                self._release()
            yield data

    def _release(self) -> None:
        """Give back the memory of what was read."""
        if sys.platform == "linux":
            with suppress(OSError, ValueError), mmap.mmap(self.fd, _RELEASE_BYTES, offset=self._released) as part:
                part.madvise(mmap.MADV_REMOVE)
        self._released += _RELEASE_BYTES


def _nameless_file(folder: str | None) -> int:
    # Some builds of Python for Linux lack it too.
    if hasattr(os, "memfd_create"):
        with suppress(OSError):
            return os.memfd_create("garrison-output")
    import tempfile

    with tempfile.TemporaryFile(dir=folder) as file:
        return os.dup(file.fileno())
