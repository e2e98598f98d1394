"""Text made safe to store, and fit to show."""

import codecs


def decode_saved(data: bytes) -> str:
    """Decode a hand-edited file however its editor saved it: UTF-8 or UTF-16, any line ends."""
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if utf16 else "utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")


def byte_order_mark(data: bytes) -> tuple[bytes, str]:
    """For a file that is to be written back as it was: the mark that it starts with, and the encoding of the rest."""
    marks = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
    return next((known for known in marks if data.startswith(known[0])), (b"", "utf-8"))


def without_colour(text: str) -> str:
    """A program's output without the sequences that set colours and move the cursor."""
    # A hook imports this module, and cannot afford `re`.
    import re

    return re.sub(r"\x1b\[[0-?]*[ -/]*[@-~]", "", text)


def encodable(text: str) -> str:
    """Replace the lone surrogates that stand for undecodable bytes in file names; JSON cannot hold them."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def printable(text: str) -> str:
    """Spell out control and direction characters, so that a name cannot steer a terminal."""
    import unicodedata

    def show(character: str) -> str:
        # Joiners shape emoji and several scripts, and move nothing.
        harmless = character in "\u200c\u200d" or unicodedata.category(character) == "Zs"
        return character if character.isprintable() or harmless else ascii(character)[1:-1]

    return text if text.isprintable() else "".join(map(show, text))


def folded(text: str) -> str:
    """The same for two names that differ only in case, or in how their letters are encoded."""
    if text.isascii():
        return text.lower()
    from unicodedata import normalize

    return normalize("NFKC", normalize("NFKC", text).casefold())


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def schema_problem(error: Exception) -> str:
    """msgspec's complaint about a value, without its path syntax and short enough for a message."""
    return str(error)[:300].replace("`$.", "`").replace(" - at ", " at ")
