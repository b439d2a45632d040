"""The tags that say what the gold says."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from adjudica.formats.shared.sheets import RevisedDocument, TokenSpan
from adjudica.formats.span_formats.tags.schemes import TagScheme, encoded, scheme_of
from adjudica.formats.span_formats.tags.tagged import Tagged
from adjudica.formats.span_formats.writing.token_spans import cannot_hold, refuse_overlap, runs_of
from adjudica.model.document import Document
from adjudica.model.parse import Parse
from adjudica.model.span import Span

_NAME = "tag columns"


def retagged(corpus: Sequence[RevisedDocument], given: Sequence[Tagged]) -> list[list[str]]:
    """Each document's, in its own scheme, or in the usual one if it had no spans."""
    schemes = [scheme_of(tagged.tags) for tagged in given]
    [(usual, _)] = Counter(filter(None, schemes)).most_common(1) or [(TagScheme.IOB2, 0)]
    return [
        _tags(revised, tagged, scheme or usual)
        for revised, tagged, scheme in zip(corpus, given, schemes, strict=True)
    ]


def _tags(revised: RevisedDocument, tagged: Tagged, scheme: TagScheme) -> list[str]:
    (sheet, document), parse = revised, tagged.rows
    curated = {mark.label for mark in sheet.marks}
    kept = [
        Span(((parse.starts[start], parse.ends[stop - 1]),), label)
        for start, stop, label in tagged.runs
        if label not in curated
    ]
    runs = flat_runs(document, {*document.spans, *kept}, parse)
    for span, run in runs.items():
        if parse.sentences[run.start] != parse.sentences[run.stop - 1]:
            able = "bio, which joins the two sentences"
            raise cannot_hold(document, span, "crosses a blank line", _NAME, able)
    return encoded(list(runs.values()), len(tagged.tags), scheme, tagged.breaks)


def flat_runs(document: Document, spans: Iterable[Span], parse: Parse) -> dict[Span, TokenSpan]:
    runs = runs_of(document, spans, parse.starts, parse.ends, _NAME)
    refuse_overlap(document, runs, _NAME)
    for span in runs:
        if re.search(r"\s", span.label):
            able = "docbin, webanno or jsonl"
            raise cannot_hold(document, span, "has white space in its label", _NAME, able)
    return runs
