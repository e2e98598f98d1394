"""An estimate of how many tokens a text costs. Tokenizers differ, so whatever shows it says that it is an estimate."""

import re

_CHARS_PER_TOKEN = 4
# Roughly what a byte-pair tokenizer keeps whole.
_PIECE = re.compile(
    r"""
    [A-Z]?[a-z]{1,10} | [A-Z]{1,4}(?![a-z])     # a word, or a hump of camelCase
    | [0-9]{1,3}
    | [!-/:-@\[-`{-~]{1,2}                      # punctuation
    | \n\s{0,16}                                # a line end with the next indent
    | [\u0080-\u07ff]{1,2}                      # accented Latin, Greek, Cyrillic, Hebrew, Arabic
    | \S                                        # CJK, other scripts, emoji
    """,
    re.VERBOSE,
)


def estimate_tokens(text: str) -> int:
    """Four characters a token suits English prose; code, numbers and other scripts are denser, and count by piece."""
    return max(-(-len(text) // _CHARS_PER_TOKEN), sum(1 for _ in _PIECE.finditer(text)))
