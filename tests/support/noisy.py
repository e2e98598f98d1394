"""A stand-in for a test runner, and scripts that must behave the same whether or not they are distilled."""

FAILURE = "AssertionError: the books are off by 7"
TALLY = "1 failed, 4999 passed"

_RUNNER = f"""#!/bin/sh
echo run 2>/dev/null >> "$0.runs"
case $1 in
say) shift; printf '<%s>\\n' "$@"; exit 0 ;;
do) eval "$2"; exit ;;
esac
passes() {{ seq "$1" "$2" | sed 's/.*/tests\\/test_shop.py::test_case_& PASSED/'; }}
passes 1 2500
# With a path, it waits halfway until that file exists.
while [ "$1" = until ] && [ ! -e "$2" ]; do sleep 0.05; done
passes 2501 4000
[ "$1" = green ] && echo "4000 passed in 1.00s" && exit 0
echo "tests/test_ledger.py::test_close FAILED"
echo "E   {FAILURE}" >&2
passes 4001 4997
echo "===== {TALLY} in 1.00s ====="
while [ -n "$COPIED_TO" ] && ! grep -rqs "{TALLY}" "$COPIED_TO"; do sleep 0.05; done
exit 3
"""

# Each names `./pytest`, so that it gets past a shim's first filter.
SYNTAX = (
    "./pytest | wc -l",
    "./pytest | tail -n 2",
    "./pytest > out.txt 2>&1; wc -l < out.txt",
    "./pytest say one && ./pytest say two || echo never",
    './pytest do "exit 4" && echo never; echo "code $?"',
    """./pytest say "it's" 'a "b"' "c \\"d\\" $(echo e)" \\$f 'g && eval h' é""",
    "./pytest do cat <<'END'\nit's $HOME `here`\nEND",
    "COLOUR=red ./pytest do 'echo $COLOUR'",
)


def write_runner(folder):
    path = folder / "pytest"
    path.write_text(_RUNNER)
    path.chmod(0o755)
    return path


def runs(runner):
    return len(runner.with_suffix(".runs").read_text().split())
