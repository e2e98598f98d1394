"""Distils a noisy command's output once it has run, for the vendors whose hooks can replace it."""

from garrison.distill.distiller import DEFAULT_MAX_BYTES, MAX_UNCHANGED_BYTES, Distiller
from garrison.guard.call import Call
from garrison.vendors.shelling import shell_of

# For the vendor's own words around the output.
_MARGIN_BYTES = 500


def apply(call: Call) -> None:
    event = call.event
    is_long = len(event.output or "") > MAX_UNCHANGED_BYTES
    if not (event.command and is_long and event.replaceable and shell_of(event.vendor).by_hook):
        return
    from garrison.guard.distilling.recogniser import is_noisy

    output = (event.output or "").encode(errors="replace")
    if _is_distilled(output) or not call.setting("guard_distill"):
        return
    if is_noisy(event.command, call.setting("guard_distill_commands"), call.setting("guard_distill_except")):
        distiller = Distiller(max_bytes=DEFAULT_MAX_BYTES - _MARGIN_BYTES, command=["sh", "-c", event.command])
        distiller.feed(output)
        call.reply.output = distiller.finish(event.exit_code).decode(errors="replace")
        call.acted.append("distill")


def _is_distilled(output: bytes) -> bool:
    """As when a project's own `make test` calls `garrison exec`."""
    return len(output) <= DEFAULT_MAX_BYTES + _MARGIN_BYTES and b"\n[garrison] " in output[-_MARGIN_BYTES:]
