"""A file's lines as text. An encoding that the file does not declare is never guessed."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from garrison.base.errors import UserError

MAX_ITEM_CHARS = 1_000_000

# UTF-32 first, since its mark begins with that of UTF-16.
_MARKS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
    (codecs.BOM_UTF8,): "utf-8-sig",
}
_WORKBOOKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_UNDECODED = re.compile("[\udc80-\udcff]")
_DOS_END = "\x1a"


class NotTextError(UserError):
    pass


def lines_of(path: Path, encoding: str | None) -> Iterator[str]:
    """Whatever the file's line ends are, these end in a line feed."""
    try:
        chosen = _encoding_of(path, encoding)
        with path.open(encoding=chosen, errors="surrogateescape") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_ITEM_CHARS + 1), ""), 1):
                if len(line) > MAX_ITEM_CHARS:
                    raise too_long(f"{path}, line {number},")
                if _UNDECODED.search(line):
                    raise _not_in(f"{path}, line {number},", chosen)
                if line != _DOS_END:
                    yield line.removeprefix("\ufeff")
    except OSError as error:
        raise unreadable(path, error) from error
    except UnicodeError as error:
        raise _not_in(str(path), chosen) from error
    except LookupError as error:
        raise UserError(f"`{encoding}` is not a text encoding.", hint="Try cp1252, cp1251 or shift_jis.") from error


def unreadable(path: Path | str, error: OSError) -> UserError:
    return UserError(f"{path} cannot be read: {error.strerror}.", hint="Check its path and its permissions.")


def too_long(what: str) -> UserError:
    return UserError(f"{what} is over {MAX_ITEM_CHARS:,} characters long.", hint="Shorten it, or split it into items.")


def _encoding_of(path: Path, given: str | None) -> str:
    with path.open("rb") as file:
        head = file.read(256)
    for marks, name in _MARKS.items():
        if head.startswith(marks):
            return name
    if head.startswith(_WORKBOOKS):
        raise NotTextError(f"{path} is a workbook or an archive.", hint="In the spreadsheet, save it as CSV UTF-8.")
    if head.startswith(b"%PDF-"):
        raise NotTextError(f"{path} is a PDF file.", hint="Take its text out first, with pdftotext or the like.")
    if given is None and head.count(0) > 1:
        raise NotTextError(
            f"{path} is not text, or is UTF-16 without a byte order mark.",
            hint="Save it as UTF-8. For items, --encoding utf-16-le or utf-16-be will do too.",
        )
    return given or "utf-8"


def _not_in(what: str, encoding: str) -> UserError:
    return UserError(
        f"{what} is not {encoding.removesuffix('-sig').upper()} text.",
        hint="Save it as UTF-8 (in a spreadsheet, CSV UTF-8). For items and gold labels you can name its encoding "
        "instead: Excel's plain CSV in western Europe and America is --encoding cp1252.",
    )
