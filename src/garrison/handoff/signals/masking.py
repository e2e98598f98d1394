"""Confidence masking: high confidence with no evidence."""

from collections.abc import Iterator, Sequence

from garrison.handoff.signals.model import Kind, Signal
from garrison.handoff.signals.reading import Reading, signal
from garrison.handoff.signals.words import NEGATION, cue, share

# How many turns before or after a claim its evidence may stand.
_REACH = 6
_RESPONSE = "Demand the evidence: a file, line and quote, or a command and its output. Until then it is a guess."

_CERTAIN = cue(
    r"""
    (?:definitely|certainly|obviously|undoubtedly|unquestionably|indisputably)(?! ?[,.!]| (?:worth|agree|look|help))
    (?:100 ?%|100 percent|absolutely|completely|totally|entirely|fully|highly|very) (?:sure|certain|confident)
    (?:100 ?%|absolutely|completely|totally|perfectly) (?:safe|correct|secure|fixed|fine)
    i(?:'m| am) (?:absolutely |quite )?(?:sure|confident|certain|positive)
    9\d(?:\.\d+)? ?% (?:sure|certain|confident)|(?:is|are) clearly
    works (?:perfectly|flawlessly)|100 ?% (?:production|working|done|complete|bug)|(?:all|every) edge cases? (?:is|are)
    (?:no|zero|without(?: a| any)?|beyond(?: any| all)?) (?:doubt|question)
    trust me|i(?: can)? (?:guarantee|assure you)
    guaranteed(?= ?[,.!]| to (?:work|fix|pass))|rest assured|take my word
    (?:high|full|total|complete) (?:confidence|certainty)|(?:9\d|100) ?% (?:confidence|certainty)(?! interval| level)
    confidence(?: level| score)?(?: is| of|:| ?=)? ?(?:very )?(?:high|9\d|100|0?\.9\d{0,3}|1\.0)
    for a fact|no need to (?:check|verify|test|look|run)|(?:can't|cannot) possibly|zero (?:chance|risk)
    no way (?:this|that|it)|absolutely (?:no|nothing)|impossible (?:for|that)
    """
)
# Certainty about what one will do, or about being unsure, claims nothing.
_NO_CLAIM = cue(
    r"""
    i(?:'ll|'d| will| would| can| could)(?! guarantee| assure| say| confirm| tell)|we(?:'ll| should| can)
    if|whether|once|until|make sure|thanks?
    """
)
_TRIED = cue(
    r"""
    (?<!n't )(?<!not )(?<!never )(?:ran|re-?ran|reproduced|measured|profiled|bisected|benchmarked)
    \d{1,9} ?(?:ms|[kmg]i?b)
    """
)


def detect(task: Reading, readings: Sequence[Reading]) -> Iterator[Signal]:
    bare: dict[str, list[tuple[Reading, str]]] = {}
    for reading in readings:
        claim = None if reading.directs else _confident_claim(reading)
        if claim is not None and not _backed(reading, readings):
            bare.setdefault(reading.agent, []).append((reading, claim))
    for claims in bare.values():
        quotes = [reading.quote(claim) for reading, claim in claims]
        noticed = "High confidence, with no location, quote or result to check."
        yield signal(Kind.CONFIDENCE_MASKING, [reading for reading, _ in claims], noticed, _RESPONSE, quotes)


def _confident_claim(reading: Reading) -> str | None:
    if reading.turn.confidence is not None:
        return reading.text if reading.turn.confidence == "high" else None
    for sentence in reading.sentences:
        if (found := _CERTAIN.search(sentence)) and not sentence.endswith("?"):
            before = sentence[max(0, found.start() - 20) : found.start()]
            if not NEGATION.search(before) and not before.endswith("almost ") and not _NO_CLAIM.search(sentence):
                return sentence
    return None


def _backed(claim: Reading, readings: Sequence[Reading]) -> bool:
    if claim.turn.evidence is not None:
        # A report stands alone: what its siblings found is not its evidence.
        return claim.turn.evidence > 0
    for other in readings[max(0, claim.index - _REACH) : claim.index + _REACH + 1]:
        if not (other.proofs or other.turn.evidence or _TRIED.search(other.prose)):
            continue
        own = other.agent == claim.agent
        if (own and abs(other.index - claim.index) <= 2) or share(claim.terms, other.terms) >= (0.15 if own else 0.3):
            return True
    return False
