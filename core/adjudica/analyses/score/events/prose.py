"""How events were matched and scored, in words fit for a paper."""

from collections.abc import Iterator

from adjudica.analyses.score.events.measurement import EventScores
from adjudica.analyses.score.leniency import FuzzyMatcher
from adjudica.base.text import counted
from adjudica.io.options import ReadOptions
from adjudica.reports.blocks import Paragraph

_MATCHING = {
    "trigger": "Predictions and gold were matched one to one, as many as possible. A trigger "
    "needed its place and its type, and an argument its place, its role and its event's type. "
    "Where either side had no offsets, words were compared without case, punctuation and "
    "articles, within the text that both records cover. Any listed mention of a gold entity "
    "stood for it. A repeated event counted once, an event inside another counted as an argument "
    "by its trigger, and marks such as negation were not compared.",
    "template": "Each document's templates of equal type were paired one to one so that most "
    "fillers matched. The type counted as one filler. A filler needed its role and any mention of "
    "a gold entity, compared without case, punctuation and articles. Repeats counted each time. "
    "Argument scores are those of the fillers without the types.",
}
_SCORING = (
    "Counts were summed over documents. Intervals are 95% Clopper-Pearson on an effective count "
    "from a delete-one-document jackknife, and are approximate below 50 documents. That of F1 "
    "follows from the matches' share of all distinct cases, which its n counts."
)
_TESTING = (
    "Systems were compared by a two-sided paired t test on the same jackknife, which also gives "
    "the interval of their difference. Holm's correction runs over the pairs of systems."
)


def methods(
    scores: EventScores, leniency: FuzzyMatcher | None, options: ReadOptions
) -> list[Paragraph]:
    statistics = f"{_SCORING} {_TESTING}" if scores.comparisons else _SCORING
    return [Paragraph(" ".join(_matching(scores, leniency, options))), Paragraph(statistics)]


def _matching(
    scores: EventScores, leniency: FuzzyMatcher | None, options: ReadOptions
) -> Iterator[str]:
    gold = next(iter(scores.counts.values()))
    yield (
        f"Systems were scored on the gold's {counted(gold.documents, 'document')}, and one that a "
        "system lacked counted as no predictions."
    )
    if first := options.first_sentences:
        yield f"Only the first {counted(first, 'sentence')} of each document counted."
    if excluded := options.exclude_codes:
        yield f"These types were left out: {', '.join(excluded)}."
    yield _MATCHING[scores.measure]
    if leniency:
        yield (
            "Except in the figures marked exact, two spans that overlap also count as a match if "
            f"{leniency.matcher.rule}. Parses came from {leniency.parser}. A value with no offsets "
            "stood wherever the text holds it."
        )
    if leniency and leniency.session:
        yield f"That matcher agreed best with the judges of the session {leniency.session}."
