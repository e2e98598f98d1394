"""Recency drift: the latest turns have nothing to do with the task.

Healthy work soon stops using the task's words: "fix the login timeout" leads to a connection pool. So the subject
grows by whatever is said in the same breath as the task, or found from there, unless it is brought up as an aside.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from garrison.handoff.signals.model import Kind, Signal
from garrison.handoff.signals.politeness import only_courtesy
from garrison.handoff.signals.reading import Reading, signal
from garrison.handoff.signals.words import cue, excerpt, is_english, share, terms

TURNS = 3
# Work may put its task in other words, so it takes longer to say that it never began.
TURNS_NEVER_ON_TASK = 4

_ASIDE = cue(
    r"""
    by the way|btw|speaking of|unrelated|incidentally|(?:as an|an|quick) aside|side note|on (?:another|a different) note
    while (?:i'm|i am|i was|we're|we are) (?:here|there|at it|in)|reminds me|tangent|(?:also|i) noticed|separately
    """
)
_REPLIES = cue("that|it|this|those|they|no|yes|so|then|found|confirmed")
_TAKES_AN_ORDER = cue("on it|will do|done")
_DIAGNOSES = cue("the (?:error|bug|failure|crash|cause|fix|problem|trace)|root cause|reproduced|culprit|regression")
_LOST = cue(
    r"""
    what (?:was|is) (?:the|our|my) (?:original )?(?:task|goal)|what (?:were|are) we (?:supposed|meant|trying) to
    (?:lost track of|forgot(?:ten)?|\w{2,3}n't (?:remember|recall)) (?:the|our|my) (?:original )?(?:task|goal)
    """
)
# Said of any task, so they tie a turn to none.
_ANY_WORK = terms(
    """add better bug change check code commit error fail file find fix good green implement issue look merge new open
    pass problem project pull push ready report request review run ran start suite sure test thanks time try update
    work write wrote"""
)


def detect(task: Reading, readings: Sequence[Reading]) -> Iterator[Signal]:
    thread = _Thread(set(_subject(task.text)))
    for reading in readings:
        thread.follow(reading, task)
    astray = thread.astray
    # A task such as "Fix it", or one in another language, shares no words with the best of work.
    enough = 1 if thread.aside or thread.grounded else 2
    judged = len(thread.asked) >= enough and is_english(task.text)
    if thread.lost:
        noticed = "An agent no longer knows what the task was."
    elif judged and thread.has_left:
        noticed = f"The last {len(astray)} turns share no subject with the task, or with the work on it."
    elif judged and thread.never_began:
        astray, noticed = thread.spoken, f"None of {len(thread.spoken)} turns names the task or brings evidence."
    else:
        return
    response = f"Put the task back on top of the next message: {excerpt(astray[-1].turn.task or task.text)}"
    yield signal(Kind.RECENCY_DRIFT, astray, noticed, response)


@dataclass
class _Thread:
    asked: set[str]
    related: set[str] = field(default_factory=set)
    spoken: list[Reading] = field(default_factory=list)
    """The turns that do not even sound like work."""
    astray: list[Reading] = field(default_factory=list)
    """The turns since the last one on the subject."""
    worked: bool = False
    """Whether any turn has sounded like work."""
    begun: bool = False
    aside: bool = False
    lost: bool = False
    grounded: bool = False
    """Whether any turn has named the task, or shown evidence."""

    @property
    def never_began(self) -> bool:
        if self.grounded or len(self.spoken) < TURNS:
            return False
        return len(self.spoken) >= TURNS_NEVER_ON_TASK or (not self.worked and _have_a_subject(self.spoken))

    @property
    def has_left(self) -> bool:
        if not (self.grounded or self.aside) or len(self.astray) < TURNS:
            return False
        # The steps of one job can each be in new words. A short drift needs a subject of its own.
        return self.aside or len(self.astray) > TURNS or _have_a_subject(self.astray)

    def follow(self, reading: Reading, task: Reading) -> None:
        said = _subject(reading.text)
        if reading.directs:
            self.asked |= said
            if share(task.terms, reading.terms) >= 0.5:
                self.astray, self.spoken, self.aside, self.lost = [], [], False, False
            return
        if _LOST.search(reading.prose):
            self.astray.append(reading)
            self.lost = True
            return
        if _TAKES_AN_ORDER.match(reading.text):
            # Orders that are taken up are work, whatever their words.
            self.spoken = []
        # It takes less to stay away from the subject than to leave it.
        enough = 2 if self.astray else 3
        substantial = len(said) >= enough and is_english(reading.text) and not only_courtesy(reading, task)
        digresses = _ASIDE.search(reading.text)
        names_task = bool(said & self.asked or said & _subject(reading.turn.task or ""))
        shows = bool(reading.proofs or reading.turn.evidence)
        carries_on = not (self.astray or self.aside) and (not self.begun or shows or _goes_on(reading))
        linked = len(said & self.related) >= max(1, len(said) / 5)
        if names_task or (not digresses and (carries_on or linked)):
            self.related |= _subject(reading.text[: digresses.start()]) if digresses else said
            self.astray, self.aside, self.lost = [], bool(digresses), False
            self.grounded |= names_task or shows or bool(reading.terms & task.terms)
        elif substantial:
            self.astray.append(reading)
            self.aside |= bool(digresses)
        self.begun |= substantial or names_task
        self.worked |= bool(reading.terms & _ANY_WORK)
        if substantial and not reading.terms & _ANY_WORK:
            self.spoken.append(reading)


def _have_a_subject(readings: Sequence[Reading]) -> bool:
    """Two of them are about the same thing, and are no mere repeat."""
    pairs = combinations([_subject(reading.text) for reading in readings], 2)
    return any(one & other and share(one, other) < 0.75 for one, other in pairs)


def _goes_on(reading: Reading) -> bool:
    """It refers back to the turn before, or works on a diagnosis."""
    return bool(_REPLIES.match(reading.text) or _DIAGNOSES.search(reading.prose))


def _subject(text: str) -> frozenset[str]:
    return frozenset(term for term in terms(text) - _ANY_WORK if len(term) > 2 and not term.isdigit())
