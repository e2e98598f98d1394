"""Habits of particular tools, as data. Each pattern is matched at the start of a line.

All profiles apply at once: a script runs several tools, and piped output does not say where it came from.
"""

from typing import NamedTuple


class Profile(NamedTuple):
    # A test that passed or was skipped.
    passes: tuple[str, ...] = ()
    # The start of a test whose result comes later. What follows the match is its name.
    openers: tuple[str, ...] = ()
    # The name of a test that failed.
    titles: tuple[str, ...] = ()
    # A failure that is complete in itself.
    errors: tuple[str, ...] = ()
    # What went wrong, within a failure.
    messages: tuple[str, ...] = ()
    # What explains a failure without being one.
    notes: tuple[str, ...] = ()
    # Lines that say nothing, however they are worded.
    chatter: tuple[str, ...] = ()


PROFILES = {
    "pytest": Profile(
        passes=(r"(?:\[gw\d+\] \[ *\d+%\] )?(?:PASSED|SKIPPED|XFAIL) \S+::", r"(?:\S+\.py )?[.sx]+ +\[ *\d+%\]$"),
        titles=(r"_+ (?!_ )\S.* _+$",),
        messages=(r"E {2,}\S",),
        chatter=(
            r"[=-]{3,} (?:FAILURES|ERRORS|short test summary info|Captured \w+ \w+) [=-]{3,}$",
            r"\S+\.py::\S+ ?$",
        ),
    ),
    "unittest": Profile(chatter=(r"test\w+ \([\w.]+\)$",)),
    "go test": Profile(
        passes=(r"\s*--- (?:PASS|SKIP):", r"\? .*\[no test files\]"),
        openers=(r"=== (?:RUN|CONT|NAME|PAUSE) +",),
        errors=(r"WARNING: DATA RACE",),
    ),
    "cargo": Profile(
        titles=(r"---- .+ stdout ----$",),
        messages=(r"\s*(?:left|right): ",),
        chatter=(r"note: run with `RUST_BACKTRACE", r"failures:$"),
    ),
    "jest": Profile(
        passes=(r"\s*[○↓] ",),
        # What tests print is reported apart from their results, under no test's name.
        openers=(r"\s*(?:● Console|console\.(?:log|info|debug|warn|error))$", r"std(?:out|err) \| .*"),
        titles=(r"\s*● ",),
    ),
    "tap": Profile(
        openers=(r"\s*# Subtest: ",),
        titles=(r"\s*not ok\b(?!.*# (?i:todo))", r"#\s+Failed test\b"),
        chatter=(r"\s*(?:duration_ms|failureType|type|operator): \S+$",),
    ),
    "googletest": Profile(openers=(r"\[ RUN +\] ",), passes=(r"\[ +(?:OK|SKIPPED) +\] \D",)),
    "ctest": Profile(
        openers=(r"\s*Start +\d+: ",),
        passes=(r"\s*\d+/\d+ Test +#\d+: .* Passed ",),
        titles=(r"\s*\d+/\d+ Test +#\d+: .*\*\*\*(?!Skipped)",),
    ),
    "compilers": Profile(
        errors=(
            r"g?make(?:\[\d+\])?: \*\*\* ",
            r".{0,300}: (?:undefined reference to|multiple definition of) ",
            r"✘ \[ERROR\] ",
            r"\S+:\d+: FAILED:$",
        ),
        notes=(r"\S+: +(?:recursively )?required (?:from|by) ",),
        chatter=(r"(?:In file included| +) from \S+:\d+[:,\d]*$", r"g?make\[\d+\]: (?:Entering|Leaving) directory"),
    ),
    "git status": Profile(
        errors=(r"\t(?:both \w+|(?:added|deleted) by (?:us|them)): ", r"(?:UU|AA|DD|[AD]U|U[AD]) \S+$", r"CONFLICT \("),
        chatter=(r'  \(use "git (?:add|restore) ',),
    ),
}
