"""Spans as a tag on each token: IOB1, IOB2, IOBES, BILOU, and the bare letters."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from enum import Enum
from functools import cached_property
from itertools import accumulate, compress, count, pairwise
from operator import add
from pathlib import Path

from adjudica.base.errors import InputError, listing
from adjudica.base.text import counted
from adjudica.io.common.spans import (
    AnnotatedDocument,
    RawSpan,
    RevisedDocument,
    SpanContext,
    TokenSpan,
)
from adjudica.io.common.writing import cannot_hold, refuse_overlap, runs_of
from adjudica.io.files import File
from adjudica.model.document import Document
from adjudica.model.parse import Parse
from adjudica.model.span import Span

OUTSIDE = "O"
_TAG = re.compile(r"O|[BIESLU](?:-\S.*)?")


class TagScheme(Enum):
    """The letters of a span's first and last token, and of its only one."""

    IOB1 = "III"
    IOB2 = "BIB"
    IOBES = "BES"
    BILOU = "BLU"


def is_tag(cell: str) -> bool:
    return _TAG.fullmatch(cell) is not None


def decoded(tags: Sequence[str], breaks: Collection[int]) -> tuple[list[TokenSpan], int]:
    """The spans, and how many open with a tag that continues. `breaks` are sentences' starts."""
    runs: list[TokenSpan] = []
    parts = {tag: (tag[0] in "IEL", tag[0] in "BI", tag[2:]) for tag in set(tags)}
    strays, start, stop, label, is_open = 0, 0, 0, "", False
    for place in compress(count(), map(OUTSIDE.__ne__, tags)):
        continues, stays_open, own = parts[tags[place]]
        if not (continues and is_open and place == stop and own == label and place not in breaks):
            if stop:
                runs.append(TokenSpan(start, stop, label))
            start, label = place, own
            strays += continues
        stop, is_open = place + 1, stays_open
    if stop:
        runs.append(TokenSpan(start, stop, label))
    return runs, strays


def span_count(cells: Iterable[str]) -> int:
    """Of a column that is not read, and so may hold anything."""
    cells = list(cells)
    tags = {cell: tag if is_tag(tag := cell.strip()) else OUTSIDE for cell in set(cells)}
    return len(decoded(list(map(tags.__getitem__, cells)), ())[0])


def scheme_of(tags: Sequence[str]) -> TagScheme | None:
    """None if no token is in a span."""
    letters = {tag[0] for tag in set(tags)} - {OUTSIDE}
    if letters & {"L", "U"}:
        return TagScheme.BILOU
    if letters & {"E", "S"}:
        return TagScheme.IOBES
    pairs = zip([OUTSIDE, *tags], tags, strict=False)
    opening = {tag[0] for last, tag in pairs if last == OUTSIDE or last[1:] != tag[1:]}
    if "B" in opening:
        return TagScheme.IOB2
    return TagScheme.IOB1 if letters else None


def encoded(
    runs: Sequence[TokenSpan], size: int, scheme: TagScheme, breaks: Collection[int]
) -> list[str]:
    """The runs must be in order, and apart."""
    tags = [OUTSIDE] * size
    first, last, only = scheme.value
    for start, stop, label in runs:
        ending = f"-{label}" if label else ""
        tags[start:stop] = [f"I{ending}"] * (stop - start)
        tags[stop - 1] = last + ending
        tags[start] = (only if stop - start == 1 else first) + ending
        if scheme is TagScheme.IOB1 and start and start not in breaks:
            tags[start] = (
                f"B{ending}" if tags[start - 1] in (f"I{ending}", f"B{ending}") else tags[start]
            )
    return tags


TAG, TOKEN = "tag", "token"
"""The fields of --column."""


class WhichTagsError(InputError):
    """A file has several sets of spans, and the user has not said which to read."""

    choices: Sequence[str] = ()


def which_tags(file: File, what: str, choices: Sequence[str]) -> WhichTagsError:
    error = WhichTagsError(
        f"There are several {what}: {listing(choices)}.",
        path=file.path,
        remedy=f"Say which to read, as in --column tag={choices[0]}. "
        "For one annotator alone, write --column NAME:tag=WHERE.",
    )
    error.choices = choices
    return error


class Tagged:
    """The text has a space between words, and a sentence on each line."""

    def __init__(self, words: Sequence[str], tags: Sequence[str], breaks: Sequence[int] = ()):
        self.words, self.tags = list(map(str.strip, words)), tags
        self.edges = sorted({0, *breaks, len(words)})
        self.breaks = set(self.edges)
        self.runs, self.strays = decoded(tags, self.breaks)

    @cached_property
    def rows(self) -> Parse:
        """With a token for every word, even a blank one."""
        sizes = list(map(len, self.words))
        starts = list(accumulate([size + 1 for size in sizes], initial=0))[:-1]
        sentences: list[int] = []
        for number, (start, stop) in enumerate(pairwise(self.edges)):
            sentences += [number] * (stop - start)
        return Parse(starts, list(map(add, starts, sizes)), [0] * len(sizes), sentences, False)

    def sheet(self, path: Path, line_of: Callable[[int], int | None]) -> AnnotatedDocument:
        words, parse = self.words, self.rows
        text = "\n".join([" ".join(words[start:stop]) for start, stop in pairwise(self.edges)])
        starts, ends = parse.starts, parse.ends
        marks = [
            RawSpan([(starts[a], ends[b - 1])], label, line_of(a)) for a, b, label in self.runs
        ]
        if not all(words):
            starts, ends, zeros, sentences = (list(compress(each, words)) for each in parse[:4])
            parse = Parse(starts, ends, zeros, sentences, False)
        return AnnotatedDocument(text, marks, path, rebuilt=True, parse=parse)


def note_strays(count: int, where: object, context: SpanContext) -> None:
    if count:
        context.warn(
            "stray-inside-tags",
            f"{where}: {counted(count, 'span')} opened by an I- tag with nothing to continue, "
            "as conlleval reads it. In IOB1 that is the rule.",
        )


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
