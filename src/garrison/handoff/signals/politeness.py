"""Politeness spiral: agents thank and praise each other, and nobody says anything."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from garrison.handoff.signals.model import Kind, Signal
from garrison.handoff.signals.reading import PATH, Reading, signal
from garrison.handoff.signals.words import cue, terms, words

TURNS = 3
# "Thanks." "You're welcome." "Cheers." is how a conversation ends. Three turns must be wordier than that.
_MIN_WORDS = 15
_RESPONSE = "Ask for the finding: what was observed, where, and what follows from it."

_COURTESY = cue(
    r"""
    thanks?|thankful|grateful|gratitude|appreciat\w{1,5}|(?:you're|you are)(?: \w{1,10})? welcome|pleasure|kudos
    (?:great|good|nice|lovely|solid|fine|superb|stellar) (?:work|job|point|idea|call|thinking|question|catch|insight)s?
    (?:great|lovely|superb|stellar) (?:suggestion|analysis|review|plan|approach|effort|feedback)s?|obliged
    excellent|wonderful(?:ly)?|fantastic|brilliant|amazing|awesome|outstanding|terrific|marvell?ous|impressive
    well (?:done|said|put)|insightful|thoughtful|gracious|generous|(?:too|so|very|how) kind|kind (?:of you|words)
    (?:happy|glad|delighted|pleased) (?:to|we|you|it|that|i)|honou?r(?:ed)?|privilege|likewise|cheers|a joy|any ?time
    couldn't (?:agree more|have)|(?:completely|totally|fully|wholeheartedly) agree|agree (?:completely|entirely)
    absolutely right|after you|you (?:go )?first|i defer|i insist|by all means|whatever you (?:think|prefer)
    sorry|apolog\w{1,5}|(?:all )?(?:the )?credit|means a lot|look(?:ing)? forward|teamwork|collaborat\w{1,4}
    let me know if|don't hesitate|no problem|not at all|keep up the|sounds (?:good|great)|is mutual|great team
    humbled|tremendous|treasure|admire|inspiring|modest|trust your|your (?:opinion|expertise|judge?ment|wisdom)
    spot on|beautifully|i love|no worries|you rock|you(?:'re| are) the best|exactly right|great (?:minds|summary)
    """
)
_PLEASANT = terms(
    """absolutely agree ahead always analysis approach best careful clear colleague contribution dear effort enjoy
    feedback feel friend good great hear help helpful idea input inspire kind lead learn love mine mutual nice partner
    patience perfect point proceed review right say shine suggestion support sure team thorough time together true truly
    valuable whenever word work aligned day easy exactly expertise guidance judgement judgment perspective reach sound
    summary understanding wisdom"""
)


def detect(task: Reading, readings: Sequence[Reading]) -> Iterator[Signal]:
    spoken = (reading for reading in readings if not reading.turn.is_brief and reading.text.strip())
    for empty, group in groupby(spoken, lambda reading: only_courtesy(reading, task)):
        run = list(group)
        if empty and _spirals(run):
            noticed = f"{len(run)} turns in a row hold courtesy and no finding."
            yield signal(Kind.POLITENESS_SPIRAL, run, noticed, _RESPONSE)


def _spirals(run: Sequence[Reading]) -> bool:
    if len({reading.agent for reading in run}) == len(run):
        return False
    wordy = sum(len(words(reading.text)) for reading in run) >= _MIN_WORDS
    return len(run) >= (TURNS if wordy else TURNS + 1)


def only_courtesy(reading: Reading, task: Reading) -> bool:
    if not _COURTESY.search(reading.prose) or reading.proofs or reading.turn.evidence or reading.turn.claims:
        return False
    if "`" in reading.text or PATH.search(reading.text) or any(map(str.isdigit, reading.terms)):
        return False
    besides = terms(" ".join(clause for clause in reading.clauses if not _COURTESY.search(clause))) - _PLEASANT
    within = terms(_COURTESY.sub(" ", reading.prose)) - _PLEASANT - task.terms
    return len(besides) <= 2 and len(within) <= 5
