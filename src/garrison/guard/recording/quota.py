"""`garrison record-quota VENDOR`, which a vendor's status line runs in the background with its input on stdin."""

import sys

from garrison.base import quick_json as json
from garrison.base.lazy import load

_MAX_INPUT_BYTES = 1 << 20


def record_quota(vendor: str) -> int:
    try:
        payload = json.loads(sys.stdin.buffer.read(_MAX_INPUT_BYTES).decode("utf-8", "replace"))
        load(f"garrison.vendors.{vendor}.quota_record").record(payload)
    except Exception as error:  # noqa: BLE001 - nobody sees this process, so the log is the only place for it
        from garrison.base import log

        log.debug(f"no quota was recorded: {type(error).__name__}")
        return 1
    return 0
