"""The entry point."""

import atexit
import gc


def main() -> None:
    # The interpreter's last collections free only what the exit would, and take a tenth of a short command's time.
    atexit.register(gc.freeze)
    from garrison.cli.main import run

    run()


if __name__ == "__main__":
    main()
