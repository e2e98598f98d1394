"""Heavy sections that serve one domain, and that most turns therefore carry for nothing.

Such a section has a title that names a subject, and keeps using words that the rest of the instructions hardly use.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from garrison.base.text import encodable
from garrison.base.tokens import estimate_tokens
from garrison.diet.audit import model
from garrison.diet.audit.lexicon import term_of
from garrison.diet.baseline import Page
from garrison.diet.outline import Outline, Section
from garrison.handoff.signals.words import terms, words
from garrison.vendors.instructing import Kind

# A skill's listing and the pointer to it cost about a third of this.
MIN_TOKENS = 200
_MAX_TOPICS = 6
# A topic recurs, and has at least this share of its uses in the one section.
_MIN_USES, _MIN_OWN_SHARE = 3, 0.7
# The share of a section's lines that name its title or a topic.
_MIN_COHESION = 0.4
# Titles made only of these head advice for every task.
_GENERAL = terms(
    """about agent always architecture assistant basics behavior behaviour best code coding command common communication
    context convention core critical daily dev development essential everyday general global goal gotcha ground
    guidance guide guideline house important instruction introduction key layout learned lesson memory misc
    miscellaneous mistake note organization overview personal philosophy pitfall practice preference principle project
    purpose quality quick readme reference repo repository rule safety security stack standard start structure style
    summary task tech tip tone tool work workflow"""
)


def heavy_sections(pages: Sequence[Page]) -> tuple[model.Section, ...]:
    """The heaviest first. Of nested ones, the outer."""
    return tuple(sorted((section for page in pages for section in _heavy(page, pages)), key=lambda each: -each.tokens))


def topics(text: str, whole: Counter[str]) -> list[str]:
    """The words that `text` keeps using and the `whole` around it does not, the most frequent first."""
    spellings = Counter(word for word in words(text) if term_of(word) and len(word) > 2 and not word.isdigit())
    usual = {term_of(word): word for word, _ in reversed(spellings.most_common())}
    own = (
        usual[term]
        for term, count in uses(text).most_common()
        if term in usual
        and count >= max(_MIN_USES, _MIN_OWN_SHARE * whole[term])
        and not terms(usual[term]) <= _GENERAL
    )
    return list(own)[:_MAX_TOPICS]


def uses(text: str) -> Counter[str]:
    return Counter(filter(None, map(term_of, words(text))))


def _heavy(page: Page, pages: Sequence[Page]) -> Iterator[model.Section]:
    if page.source.kind is Kind.MEMORY:
        return
    # Only what one vendor loads beside it: another vendor's copy of the file would make every word a common one.
    whole, done = uses("\n".join(each.source.text for each in pages if page.vendors[0] in each.vendors)), 0
    for section in page.outline.sections:
        text = page.outline.text(section)
        if section.start < done or _is_title(section, page) or (tokens := estimate_tokens(text.strip())) < MIN_TOKENS:
            continue
        own = topics(text, whole)
        if terms(section.title) - _GENERAL and own and _cohesion(page.outline, section, own) >= _MIN_COHESION:
            path, done = encodable(str(page.source.path)), section.end
            yield model.Section(path, section.start + 1, section.title, tokens, tuple(own), page.vendors)


def _is_title(section: Section, page: Page) -> bool:
    """The heading of a whole instruction file names the project. That of a rule or an import names its subject."""
    spans_all = section == page.outline.sections[0] and section.end == len(page.outline.lines)
    return spans_all and section.level == 1 and page.source.kind is Kind.INSTRUCTIONS


def _cohesion(outline: Outline, section: Section, own: list[str]) -> float:
    subject = uses(" ".join([section.title, *own])).keys()
    lines = [found for line in outline.lines[section.body : section.end] if (found := uses(line))]
    return sum(not subject.isdisjoint(line) for line in lines) / max(1, len(lines))
