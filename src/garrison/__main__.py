"""The entry point."""

import atexit
import gc
import sys


def main() -> None:
    # The interpreter's last collections free only what the exit would, and take a tenth of a short command's time.
    atexit.register(gc.freeze)
    try:
        from garrison.cli.quick import run_quickly

        if (exit_code := run_quickly(sys.argv[1:])) is not None:
            sys.exit(exit_code)
        from garrison.cli.main import run

        run()
    except KeyboardInterrupt:
        # Ctrl-C before a command is there to hear it. Any code but 0 from a hook would block the agent's tool.
        sys.exit(0 if sys.argv[1:2] == ["hook"] else 130)


if __name__ == "__main__":
    main()
