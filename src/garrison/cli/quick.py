"""Starts `hook`, `exec` and `distill` without click, whose import would cost each call more than Python's start.

Only a plain, correct command line is taken here. Help and mistakes go on to click, which runs the same functions.
"""

import os

_NUMBERS = {"--max-bytes": range(1, 1 << 62), "--exit-code": range(256)}


def run_quickly(arguments: list[str]) -> int | None:
    """The exit code, or None if this is a job for click."""
    if arguments[:1] == ["hook"] and arguments[1:] not in (["-h"], ["--help"]):
        from garrison.guard.hook import run

        run(arguments[1:])
        # Skipping the interpreter's shutdown saves time, and a stdout that is closed cannot change the exit code.
        os._exit(0)
    if arguments[:1] == ["shim"] and len(arguments) > 3:
        from garrison.guard.distilling.runner import serve_shim

        return serve_shim(*arguments[1:])
    if arguments[:1] == ["record-quota"] and len(arguments) == 2:
        from garrison.guard.recording.quota import record_quota

        return record_quota(arguments[1])
    if arguments[:1] not in (["exec"], ["distill"]):
        return None
    from garrison.distill import running
    from garrison.distill.distiller import DEFAULT_MAX_BYTES
    from garrison.distill.relay import end_as

    name, *rest = arguments
    numbers: dict[str, int] = {}
    while len(rest) > 1 and rest[0] in _NUMBERS and _is_number(rest[1]) and int(rest[1]) in _NUMBERS[rest[0]]:
        numbers[rest[0]], rest = int(rest[1]), rest[2:]
    max_bytes = numbers.get("--max-bytes", DEFAULT_MAX_BYTES)
    if name == "distill":
        if rest or not has_piped_input():
            return None
        return end_as(running.distill_stdin(exit_code=numbers.get("--exit-code"), max_bytes=max_bytes))
    if "--exit-code" in numbers or len(rest) < 2:
        return None
    if rest[0] == "--":
        return end_as(running.execute(rest[1:], max_bytes=max_bytes))
    if rest[0] == "--shell" and len(rest) == 2:
        return end_as(running.execute(running.shell_command(rest[1]), max_bytes=max_bytes))
    return None


def has_piped_input() -> bool:
    try:
        os.read(0, 0)
    except OSError:
        return False
    return not os.isatty(0)


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 20
