"""The text of a vendor's shim, for `garrison install` to write beside the launcher."""

import re
import shlex
import textwrap
from importlib.resources import files

from garrison.base.folders import config_folder
from garrison.guard.distilling.catalogue import telltales
from garrison.vendors.shelling import shell_of

# A longer script carries a file's content, and looking through it would delay it.
_MAX_SCRIPT_CHARACTERS = 6_000


def shim_text(vendor: str, previous: str | None = None) -> str:
    """`previous` is what the user's own value of `Shim.setting` was. The shim goes on using it."""
    shim = shell_of(vendor).shim
    if shim is None:
        raise ValueError(f"{vendor} has no shim")
    words = textwrap.wrap(" ".join(telltales()), 100, break_on_hyphens=False)
    sift = files(__package__).joinpath("sift.sh").read_text(encoding="utf-8").rstrip()
    template = files(f"garrison.vendors.{vendor}").joinpath(shim.template).read_text(encoding="utf-8")
    values = {
        "TELLTALES": "\\\n   ".join(f" {line} " for line in words),
        "MAX_SCRIPT": str(_MAX_SCRIPT_CHARACTERS),
        "SETTINGS": shlex.quote(config_folder()),
        "PREVIOUS": shlex.quote(previous or ""),
    }
    return re.sub(r"@([A-Z_]+)@", lambda name: values[name[1]], template.replace("@SIFT@", sift))
