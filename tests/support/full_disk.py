"""A disk with no room left, for this process and the children that it starts meanwhile."""

import resource
from contextlib import contextmanager


@contextmanager
def no_room(past_bytes=0):
    """Files can be made but not written past that size, as on a full disk. The error says "File too large"."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (past_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
