"""Spans as a tag on each token: IOB1, IOB2, IOBES, BILOU, BMES, IO, and the bare letters."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from enum import Enum
from functools import cached_property
from itertools import accumulate, compress, count, pairwise
from operator import add
from pathlib import Path

from adjudica.base.errors import InputError, listing
from adjudica.base.text import plural
from adjudica.io.common.spans import (
    AnnotatedDocument,
    RawSpan,
    RevisedDocument,
    SpanContext,
    TokenSpan,
)
from adjudica.io.common.writing import refuse_overlap, to_token_spans, unsupported_error
from adjudica.io.files import File
from adjudica.model.corpus import Rejected
from adjudica.model.document import Document
from adjudica.model.parse import Parse
from adjudica.model.span import Span
from adjudica.text.lookalikes import name_lookalikes, skeleton

OUTSIDE = "O"
_TAG = re.compile(r"O|[BIMESLU](?:-\S.*)?")

TAG, TOKEN = "tag", "token"
"""The fields of --column."""

TAG_SYNTAX = (
    "A tag is O, or B, I, M, E, S, L or U, alone or with a hyphen and a label, as in B-PER."
)
_NAME = "tag columns"
_MOST_LISTED = 200
MISSPELT_TAG = re.compile(r"o|[BIMESLU][-_].*|[bil1]-.*")
_BARE_LABEL = re.compile(r"[^\W\d_][\w.:/-]+")
_MISTYPED_I = re.compile("^[l1](?=-)")


class TagScheme(Enum):
    """The letters of a span's first, inner and last tokens, and of its only one."""

    IOB1 = "IIII"
    IOB2 = "BIIB"
    IOBES = "BIES"
    BILOU = "BILU"
    BMES = "BMES"
    IO = ""
    """A tag is the label alone, so two spans of one label cannot touch."""


class AmbiguousTagsError(InputError):
    """A file has several sets of spans, and the user has not said which to read."""

    choices: Sequence[str] = ()


class TaggedTokens:
    """Words with their tags. Their text has a space between words, and a sentence on each line."""

    def __init__(
        self,
        words: Sequence[str],
        tags: Sequence[str],
        breaks: Sequence[int] = (),
        is_io: bool = False,
    ):
        self.words, self.tags, self._is_io = list(map(str.strip, words)), tags, is_io
        self.edges = sorted({0, *breaks, len(words)})
        self.breaks = set(self.edges)
        prefixed = [tag if tag == OUTSIDE else f"I-{tag}" for tag in tags] if is_io else tags
        self.token_spans, strays = decode_tags(prefixed, self.breaks)
        self.strays = 0 if is_io else strays

    @property
    def scheme(self) -> TagScheme | None:
        """The scheme of its tags, or None if they do not show it."""
        return TagScheme.IO if self._is_io else detect_scheme(self.tags)

    @cached_property
    def rows(self) -> Parse:
        """A parse with a token for every word, even a blank one."""
        sizes = list(map(len, self.words))
        starts = list(accumulate([size + 1 for size in sizes], initial=0))[:-1]
        sentences: list[int] = []
        for number, (start, stop) in enumerate(pairwise(self.edges)):
            sentences += [number] * (stop - start)
        return Parse(starts, list(map(add, starts, sizes)), [0] * len(sizes), sentences, False)

    def to_document(self, path: Path, line_of: Callable[[int], int | None]) -> AnnotatedDocument:
        """Return the text and its spans. `line_of` gives the line of a token."""
        words, parse = self.words, self.rows
        text = "\n".join([" ".join(words[start:stop]) for start, stop in pairwise(self.edges)])
        starts, ends = parse.starts, parse.ends
        raw_spans = [
            RawSpan([(starts[a], ends[b - 1])], label, line_of(a))
            for a, b, label in self.token_spans
        ]
        if not all(words):
            starts, ends, zeros, sentences = (list(compress(column, words)) for column in parse[:4])
            parse = Parse(starts, ends, zeros, sentences, False)
        return AnnotatedDocument(text, raw_spans, path, rebuilt=True, parse=parse)


def is_tag(cell: str) -> bool:
    """Say whether a cell is a tag in any of the schemes."""
    return _TAG.fullmatch(cell) is not None


def passes_for_tag(cell: str) -> bool:
    """Say whether a cell is a tag, or would be one but for look-alike characters."""
    return is_tag(cell) or (len(cell) < 100 and is_tag(skeleton(cell)))


def are_io_tags(cells: Iterable[str]) -> bool:
    """Say whether cells are O and bare labels, with none that is or is meant as a prefixed tag."""
    seen = set()
    for cell in cells:
        if cell not in seen and cell != OUTSIDE and not is_bare_label(cell):
            return False
        seen.add(cell)
    return OUTSIDE in seen and len(seen) > 1


def is_bare_label(cell: str) -> bool:
    """Say whether a cell can be a tag of the IO scheme other than O."""
    is_prefixed = passes_for_tag(cell) or MISSPELT_TAG.fullmatch(cell)
    return bool(_BARE_LABEL.fullmatch(cell)) and not is_prefixed


def describe_bad_tag(cell: str, place: str) -> str:
    """Say that a cell is no tag, and name any character in it that only looks right."""
    problem, prefix = f"{cell[:40]!r} in {place} is no tag", skeleton(cell)[:2]
    if _MISTYPED_I.match(cell):
        twin = "digit one" if cell[0] == "1" else "small letter l"
        return f"{problem}: it has the look-alike {twin} in place of I."
    # A label may well be in another script, so only the letter and its hyphen are looked at.
    twins = name_lookalikes(cell if len(prefix) < 2 else cell[:2], prefix)
    return f"{problem}: it has {twins}." if twins and passes_for_tag(cell) else f"{problem}."


def bad_tags_error(tags: Sequence[Rejected], labels: Sequence[Rejected] = ()) -> InputError:
    """Return one error that lists every bad tag, and any bad label, with its file and lines."""
    faults = [*tags, *labels]
    lines: dict[tuple[Path, str], dict[int, None]] = {}
    for path, line, reason in faults:
        lines.setdefault((path, reason), {}).update(dict.fromkeys([line] if line else []))
    rows = [
        f"{path}{', line' * bool(numbers)}{'s' * (len(numbers) > 1)} "
        f"{listing(numbers, _MOST_LISTED)}".rstrip()
        + f": {reason}"
        for (path, reason), numbers in lines.items()
    ]
    path, line, problem = faults[0]
    if (total := len(set(faults))) > 1:
        more = [f"And {len(rows) - _MOST_LISTED:,} more."] * (len(rows) > _MOST_LISTED)
        listed = [f"this is the first of {total:,} bad tags.", *rows[:_MOST_LISTED], *more]
        problem = "\n".join(listed)
    syntax = f" {TAG_SYNTAX} If tokens hold spaces, use tabs." if tags else ""
    return InputError(problem, path=path, line=line, remedy=f"Correct them in the files.{syntax}")


def decode_tags(tags: Sequence[str], breaks: Collection[int]) -> tuple[list[TokenSpan], int]:
    """Return the spans, and how many open with a tag that continues one.

    `breaks` are the positions at which sentences start.
    """
    token_spans: list[TokenSpan] = []
    parts = {tag: (tag[0] in "IMEL", tag[0] in "BIM", tag[2:]) for tag in set(tags)}
    strays, start, stop, label, is_open = 0, 0, 0, "", False
    for place in compress(count(), map(OUTSIDE.__ne__, tags)):
        continues, stays_open, tag_label = parts[tags[place]]
        if not (
            continues and is_open and place == stop and tag_label == label and place not in breaks
        ):
            if stop:
                token_spans.append(TokenSpan(start, stop, label))
            start, label = place, tag_label
            strays += continues
        stop, is_open = place + 1, stays_open
    if stop:
        token_spans.append(TokenSpan(start, stop, label))
    return token_spans, strays


def count_spans(cells: Iterable[str]) -> int:
    """Count the spans in a column that is not read, and so may hold anything."""
    cells = list(cells)
    tags = {cell: tag if is_tag(tag := cell.strip()) else OUTSIDE for cell in set(cells)}
    return len(decode_tags(list(map(tags.__getitem__, cells)), ())[0])


def detect_scheme(tags: Sequence[str]) -> TagScheme | None:
    """Return the scheme of some tags, or None if no token is in a span."""
    letters = {tag[0] for tag in set(tags)} - {OUTSIDE}
    if letters & {"L", "U"}:
        return TagScheme.BILOU
    if letters & {"M", "E", "S"}:
        return TagScheme.BMES if "M" in letters else TagScheme.IOBES
    pairs = zip([OUTSIDE, *tags], tags, strict=False)
    opening = {tag[0] for last, tag in pairs if last == OUTSIDE or last[1:] != tag[1:]}
    if "B" in opening:
        return TagScheme.IOB2
    return TagScheme.IOB1 if letters else None


def encode_tags(
    token_spans: Sequence[TokenSpan], size: int, scheme: TagScheme, breaks: Collection[int]
) -> list[str]:
    """Return a tag for each of `size` tokens. The spans must be sorted and disjoint."""
    tags = [OUTSIDE] * size
    for start, stop, label in token_spans:
        if scheme is TagScheme.IO:
            tags[start:stop] = [label] * (stop - start)
            continue
        first, inner, last, only = tuple(scheme.value)
        ending = f"-{label}" if label else ""
        tags[start:stop] = [inner + ending] * (stop - start)
        tags[stop - 1] = last + ending
        tags[start] = (only if stop - start == 1 else first) + ending
        if scheme is TagScheme.IOB1 and start and start not in breaks:
            tags[start] = (
                f"B{ending}" if tags[start - 1] in (f"I{ending}", f"B{ending}") else tags[start]
            )
    return tags


def ambiguous_tags_error(file: File, what: str, choices: Sequence[str]) -> AmbiguousTagsError:
    """Return the error that asks the user to choose among several sets of tags."""
    error = AmbiguousTagsError(
        f"There are several {what}: {listing(choices)}.",
        path=file.path,
        remedy=f"Say which to read, as in --column tag={choices[0]}. "
        "For one annotator alone, write --column NAME:tag=WHERE.",
    )
    error.choices = choices
    return error


def warn_of_stray_tags(count: int, where: object, context: SpanContext) -> None:
    """Warn of spans that were opened by an I- tag, if there are any."""
    if count:
        context.warn(
            "stray-inside-tags",
            f"{where}: {plural(count, 'span')} opened by an I- tag with nothing to continue, "
            "as conlleval reads it. In IOB1 that is the rule.",
        )


def retag_documents(
    corpus: Sequence[RevisedDocument], originals: Sequence[TaggedTokens]
) -> list[list[str]]:
    """Return each document's new tags, in its own scheme, or the commonest if it had no spans."""
    schemes = [tagged.scheme for tagged in originals]
    if TagScheme.BMES in schemes:  # Only a span of three tokens tells it from IOBES.
        schemes = [TagScheme.BMES if s is TagScheme.IOBES else s for s in schemes]
    [(usual, _)] = Counter(filter(None, schemes)).most_common(1) or [(TagScheme.IOB2, 0)]
    return [
        _retag(revised, tagged, scheme or usual)
        for revised, tagged, scheme in zip(corpus, originals, schemes, strict=True)
    ]


def to_flat_token_spans(
    document: Document, spans: Iterable[Span], parse: Parse
) -> dict[Span, TokenSpan]:
    """Convert spans to token positions, and refuse any that tags cannot hold."""
    token_spans = to_token_spans(document, spans, parse.starts, parse.ends, _NAME)
    refuse_overlap(document, token_spans, _NAME)
    for span in token_spans:
        if re.search(r"\s", span.label):
            other_formats = "docbin, webanno or jsonl"
            raise unsupported_error(
                document, span, "has white space in its label", _NAME, other_formats
            )
    return token_spans


def _retag(revised: RevisedDocument, tagged: TaggedTokens, scheme: TagScheme) -> list[str]:
    (original, document), parse = revised, tagged.rows
    curated = {raw_span.label for raw_span in original.spans}
    uncurated = [
        Span(((parse.starts[start], parse.ends[stop - 1]),), label)
        for start, stop, label in tagged.token_spans
        if label not in curated
    ]
    token_spans = to_flat_token_spans(document, {*document.spans, *uncurated}, parse)
    ends = {(stop, label) for _, stop, label in token_spans.values() if stop not in tagged.breaks}
    for span, token_span in token_spans.items():
        if scheme is TagScheme.IO and (token_span.start, span.label) in ends:
            raise unsupported_error(document, span, "touches one of its label", "IO tags", "bio")
        if scheme is TagScheme.IO and not is_bare_label(span.label):
            raise unsupported_error(document, span, "has no label fit for a tag", "IO tags", "bio")
        if parse.sentences[token_span.start] != parse.sentences[token_span.stop - 1]:
            other_formats = "bio, which joins the two sentences"
            raise unsupported_error(document, span, "crosses a blank line", _NAME, other_formats)
    return encode_tags(list(token_spans.values()), len(tagged.tags), scheme, tagged.breaks)
