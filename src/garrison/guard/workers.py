"""Which guards run in a sprint's worker, which is to hear of nothing but the project's rules and its brief."""

import os

# The supervisor holds it to its assignment and its budget, and it has nobody to hand off to.
RULES = ("leases", "distill", "telemetry")
RULES_WITHOUT_LEDGER = ("distill",)


def is_worker() -> bool:
    return bool(os.environ.get("GARRISON_ASSIGNMENT") and os.environ.get("GARRISON_ROLE"))


def is_read_only(path: str) -> bool:
    """By trying, since `os.access` knows nothing of Landlock. Closing a file drops its locks, so this comes first."""
    try:
        os.close(os.open(path, os.O_WRONLY))
    except FileNotFoundError:
        return False
    except OSError:
        return True
    return False
