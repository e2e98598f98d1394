"""The entry point."""

import atexit
import gc
import sys


def main() -> None:
    # The interpreter's last collections free only what the exit would, and take a tenth of a short command's time.
    atexit.register(gc.freeze)
    from garrison.cli.quick import run_quickly

    if (exit_code := run_quickly(sys.argv[1:])) is not None:
        sys.exit(exit_code)
    from garrison.cli.main import run

    run()


if __name__ == "__main__":
    main()
