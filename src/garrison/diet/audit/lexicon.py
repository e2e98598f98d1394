"""The English of instruction files: words that say the same, the opposite, or nothing."""

import re
from functools import lru_cache

from garrison.handoff.signals.words import terms

# A line each. The first word stands for the rest.
_SYNONYMS = """
run execute invoke launch
secret credential password apikey
pr pullrequest
delete remove drop erase
edit modify change alter touch
create add write introduce
check verify validate confirm
small short brief concise terse tiny minimal
big large long huge
bug defect
error exception failure
function method
folder directory dir
dependency package library dep
documentation docs doc document
config configuration setting
database db
repository repo
environment env
production prod
manually byhand
permission approval approve consent signoff ask
hardcode hardcoded
store keep put place live belong save go
descriptive meaningful clear
lint linter
format formatter
begin start
finish complete done
whole full entire
reply respond answer response
current uptodate
silently quietly
swallow ignore suppress
git versioncontrol
javascript js
typescript ts
kubernetes k8s
character char column
parameter argument param arg
"""
_OPPOSITES = """
enable disable, include exclude, create delete, first last, above below, minimum maximum, single double, upper lower,
uppercase lowercase, public private, sync async, synchronous asynchronous, relative absolute, small big, read create,
frontend backend, client server, local remote, input output, request reply, production staging, production development,
optional required, tab space, begin finish, top bottom, least most, more fewer, more less, on off, allow deny
"""
_PHRASES = {
    r"pull[ -]requests?|merge requests?|\bprs\b": "pullrequest",
    r"api[ _-]keys?|access tokens?": "apikey",
    r"by hand": "byhand",
    r"hard[ -]cod(?:ed?|ing)": "hardcode",
    r"\bcheck(?:ed)? in\b|\bcheck(?:ed)?(?= (?:\w+ ){0,5}into\b)": "commit",
    r"(?:version|source) control": "versioncontrol",
    r"up[ -]to[ -]date": "uptodate",
    r"sign[ -]off": "signoff",
    r"type (?:hints?|annotations?)": "type annotation",
    r"test suite": "tests",
    r"prior to|ahead of": "before",
    r"instead of|rather than|in place of|in favou?r of|as opposed to": "insteadof",
    r"(?<=prefer )([^\s,]+(?: [^\s,]+){0,2}?)(?<!\bto) to\b": r"\1 insteadof",
    r"\b(?:keep|leave) ((?:\S+ ){1,5}?)out of\b": r"never \1 in",
    r"^stop(?= \w+ing\b)": "never",
    r"no (?:more|longer) than|at most|(?:not|never|n't) (?:exceed|be longer than)": "under",
    r"under no circumstances|refrain from|stay away from": "never",
    r"(?:not|never|n't) forget": "",
    r"(?<=\w)n't\b|(?<=can)not\b": " not",
}
_EMPTY = terms(
    """always ensure sure remember important critical note reminder every prefer preferred favor favour stick project
    codebase possible whenever directly straight properly correctly time times mandatory require rule anywhere
    everywhere kindly try ca wo"""
)
_NUMBERS = {word: str(n) for n, word in enumerate(("two", "three", "four", "five", "six", "seven", "eight"), 2)}
_PATTERNS = [(re.compile(pattern, re.IGNORECASE), plain) for pattern, plain in _PHRASES.items()]
_STANDS_FOR = {term: min(terms(line.split()[0])) for line in _SYNONYMS.strip().splitlines() for term in terms(line)}


def plainer(text: str) -> str:
    """With one word for each phrase that has many spellings."""
    text = text.replace("\u2019", "'")
    for pattern, plain in _PATTERNS:
        text = pattern.sub(plain, text)
    return text


@lru_cache(maxsize=1 << 14)
def term_of(word: str) -> str | None:
    """None for a word that carries no meaning of its own."""
    term = min(terms(_NUMBERS.get(word, word)), default=None)
    return None if term is None or term in _EMPTY else _STANDS_FOR.get(term, term)


OPPOSITES = [tuple(term_of(word) or word for word in pair.split()) for pair in _OPPOSITES.split(",")]
