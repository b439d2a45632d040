"""How spans were paired, matched and scored, in words fit for a paper."""

from collections.abc import Iterator

from adjudica.base.text import counted
from adjudica.compare.settings import SpanSettings
from adjudica.reports.blocks import Paragraph

SCORING = Paragraph(
    "A matcher's score S is the share of judged partial pairs on which it agrees with the judge; "
    "where two judges disagree it gets half. A pair that recurs among annotators was asked once "
    "and counts each time. The full score adds identical and disjoint pairs as agreements. The "
    "cross-validated score chooses the matcher on nine tenths of the sentences and scores it on "
    "the rest, in turn. Intervals are 95% Clopper-Pearson on an effective count that allows for "
    "pairs from one sentence; sentences that a span runs across count as one. Heads and tokens "
    "are compared at their best thresholds by an exact two-sided sign test on distinct pairs."
)


def pairing(settings: SpanSettings, has_heads: bool) -> Paragraph:
    return Paragraph(" ".join(_pairing(settings, has_heads)))


def agreement(unit: str) -> Paragraph:
    return Paragraph(
        "For agreement between annotators, spans were matched one to one, as many as possible. "
        "Identical spans always match and disjoint ones never do. Intervals are 95% "
        f"Clopper-Pearson on an effective count that allows for spans from one {unit}. Those of "
        "single documents assume that the spans of a sentence stand or fall together."
    )


def _pairing(settings: SpanSettings, has_heads: bool) -> Iterator[str]:
    found = "Tokens, sentences and syntactic heads" if has_heads else "Tokens and sentences"
    if settings.tokens == "offsets":
        yield "Texts were cut into tokens at every edge of a span, and into sentences by rule."
    else:
        files = "the annotators' files" if settings.tokens else "stored parses"
        yield f"{found} came from {settings.model or files}."
    if labels := settings.labels:
        yield f"Only spans labelled {' or '.join(labels)} were read."
    yield (
        "For each two annotators, over the documents that both finished, every two spans that "
        "touch a common sentence were paired as sets of tokens,"
    )
    yield "if their labels were equal." if settings.same_label else "whatever their labels."
    if sample := settings.sample_sentences:
        yield (
            "For judging, sentences were drawn at random until they included "
            f"{counted(sample, 'sentence')} with partly overlapping pairs, or all were drawn."
        )
