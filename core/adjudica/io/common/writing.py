"""What the writers of spans share: what the gold changes in a file, file names and tokens."""

import hashlib
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, StorageError
from adjudica.base.text import shorten
from adjudica.io.common.offsets import BOM, WORD
from adjudica.io.common.spans import AnnotatedDocument, RawSpan, TokenSpan
from adjudica.io.files import File
from adjudica.model.document import Document
from adjudica.model.parse import Parse, Token
from adjudica.model.span import Range, Span

_MAX_NAME_BYTES = 200
# What some system refuses, and what would make the reader pass over the file.
_UNSAFE = re.compile(
    r'[\x00-\x1f\x7f\\/:*?"<>|]|^[.~]|^_(?=_MACOSX)|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)$).',
    re.IGNORECASE,
)


class Changes(NamedTuple):
    """What the gold does to a file's spans, each of which is known by its index in the file."""

    changed: dict[int, Span]
    merged: dict[int, int]
    """For each span that was merged away, the span that takes over its links."""
    removed: set[int]
    added: list[Span]


class LabelLayers:
    """The layers on which the annotators have their labels."""

    def __init__(self, versions: Iterable[AnnotatedDocument]) -> None:
        self.by_label: dict[str, Counter[str]] = {}
        self._by_span: dict[tuple[str, Range, str], str] = {}
        for version in versions:
            for raw_span in version.spans:
                if layer := raw_span.layer:
                    start, end = raw_span.ranges[0]
                    key = version.text[start:end], (start, end), raw_span.label
                    self._by_span.setdefault(key, layer)
                    self.by_label.setdefault(raw_span.label, Counter())[layer] += 1

    def layer_of(self, span: Span, document: Document) -> str | None:
        """Return the layer on which somebody has this very span, or else most have its label."""
        if span.label not in self.by_label:
            return None
        key = span.words(document.text), span.extent, span.label
        return self._by_span.get(key) or self.by_label[span.label].most_common(1)[0][0]

    def allows(self, label: str, layer: str | None) -> bool:
        """Say whether a label may go on a layer: it is there already, or it is on none."""
        return label not in self.by_label or layer in self.by_label[label]


def match_spans(
    old_spans: dict[int, Span],
    new_spans: Sequence[Span],
    layers: Sequence[str | None],
    label_layers: LabelLayers,
) -> Changes:
    """Pair the spans that leave a file with those that come, where one clearly replaces another."""
    candidates: dict[int, list[Span]] = defaultdict(list)
    for place, new in _overlapping_pairs(old_spans, new_spans):
        if label_layers.allows(new.label, layers[place]):
            candidates[place].append(new)
    claims: dict[Span, list[int]] = defaultdict(list)
    for place, options in sorted(candidates.items()):
        likeness = [_similarity(old_spans[place], new) for new in options]
        if likeness.count(max(likeness)) == 1:
            claims[options[likeness.index(max(likeness))]].append(place)
    changed, merged = dict[int, Span](), dict[int, int]()
    for new, places in claims.items():
        best = max(_similarity(old_spans[place], new) for place in places)
        first, *tied = (place for place in places if _similarity(old_spans[place], new) == best)
        parts = sorted(old_spans[place].extent for place in (first, *tied))
        apart = all(a[1] <= b[0] for a, b in pairwise(parts))
        one_layer = all(layers[place] == layers[first] for place in tied)
        if one_layer and (apart or all(old_spans[place] == old_spans[first] for place in tied)):
            changed[first] = new
            merged |= dict.fromkeys(tied, first)
    removed = old_spans.keys() - changed.keys() - merged.keys()
    return Changes(changed, merged, removed, sorted({*new_spans} - {*changed.values()}))


def _similarity(old: Span, new: Span) -> tuple[bool, bool, bool]:
    return old.ranges == new.ranges, old.label == new.label, old.attributes == new.attributes


def _overlapping_pairs(
    old_spans: dict[int, Span], new_spans: Sequence[Span]
) -> Iterator[tuple[int, Span]]:
    """Pair overlapping spans in one sweep, as a gold may change every span of a long document."""
    waiting = sorted(new_spans, key=lambda span: span.extent, reverse=True)
    near: list[Span] = []
    for place, old in sorted(old_spans.items(), key=lambda item: item[1].extent):
        while waiting and waiting[-1].extent[0] < old.extent[1]:
            near.append(waiting.pop())
        near = [new for new in near if new.extent[1] > old.extent[0]]
        yield from ((place, new) for new in near if old.overlaps(new))


def describe_span(span: Span | RawSpan, text: str) -> str:
    """Return a span's words and label, for a message."""
    words = " … ".join(" ".join(text[start:end].split()) for start, end in span.ranges)
    return f"{shorten(words)!r} ({span.label or 'no label'})"


def unwritable_error(
    document: Document, span: Span, why: str, remedy: str = "", other_formats: str = "jsonl"
) -> InputError:
    """Return the error for a span that cannot be written, and name formats that can hold it."""
    name = describe_span(span, document.text)
    return InputError(
        f"Document {document.id}: the span {name} cannot be written, as {why}.",
        remedy=f"{remedy or 'Change the span'}, or export with --format {other_formats}.",
    )


def report_lost_links(document: Document, lost: Sequence[str]) -> list[Diagnostic]:
    """Return a diagnostic that names everything which was removed along with a span."""
    message = f"Document {document.id}: removed with the spans that they need: {'; '.join(lost)}."
    return [Diagnostic("removed-links", message)] if lost else []


def layer_for(
    span: Span, document: Document, label_layers: LabelLayers, layers: Iterable[str | None]
) -> str | None:
    """Choose a new span's layer: where its label is in use, or the only one, or else None."""
    names = sorted(filter(None, set(layers)))
    if layer := label_layers.layer_of(span, document):
        return layer
    if span.label in names:
        return span.label
    used = sorted({name for counts in label_layers.by_label.values() for name in counts})
    if len(names := used or names) > 1:
        why = f"it could belong to any of the layers {', '.join(names)}"
        raise unwritable_error(document, span, why, "Curate one layer at a time with --layer")
    return names[0] if names else None


def find_sibling(file: File, name: str, files: Mapping[Path, File]) -> File | None:
    """Return the file of this name in the same folder or zip, if there is one."""
    if file.in_memory:  # Its path is only a label, beside which lies the working folder.
        return None
    path = file.path.with_name(name)
    return files.get(path) or (File.at(path, file.options) if path.is_file() else None)


def output_ending(file: File, ending: str) -> str:
    """Keep a .txt before the ending, as INCEpTION knows news.txt again by the name news.txt.tsv."""
    return f".txt{ending}" if file.name.stem.endswith(".txt") else ending


def encode_like(file: File, text: str) -> bytes:
    """Encode text as the file is, with its byte-order mark, or as UTF-8 if that cannot hold it."""
    bom = BOM.encode(file.encoding, "ignore")
    try:
        return (bom if file.read().startswith(bom) else b"") + text.encode(file.encoding)
    except UnicodeEncodeError:
        return text.encode()


def write_document(folder: Path, doc_id: str, ending: str, content: str | bytes) -> Path:
    """Write a document's file into a folder, under a safe name that is made from its id.

    A slash in the id makes a sub-folder, from which the id is read again.
    """
    parts = doc_id.split("/")
    names = [
        _safe_file_name(part)
        for part in (parts if all(part.strip(".") for part in parts) else [doc_id])
    ]
    path = folder.joinpath(*names[:-1], names[-1] + ending)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
    except FileExistsError:
        raise InputError(
            f"The document {doc_id!r} would have the same file name as another.",
            remedy="Export with --format jsonl, which holds any id.",
        ) from None
    except OSError as error:
        problem = f"The document {doc_id!r} cannot be written: {error.strerror}."
        raise StorageError(problem, remedy="Check that the folder has room.") from None
    return path


def _safe_file_name(part: str) -> str:
    name = _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", part) or "%"
    data = name.encode(errors="replace")
    if len(data) <= _MAX_NAME_BYTES:
        return data.decode()
    start = data[: _MAX_NAME_BYTES - 20].decode(errors="ignore")
    return f"{start}-{hashlib.sha256(data).hexdigest()[:12]}"


def parse_from_tokens(
    text: str, tokens: Iterable[Range], sentence_starts: Iterable[int]
) -> Parse | None:
    """Build a parse from a file's token ranges, or return None if there are none.

    White space is no part of a token, and of tokens that overlap the first is kept.
    """
    starts, accepted, reached = sorted(sentence_starts), [], 0
    for start, end in sorted(tokens, key=lambda token: (token[0], -token[1])):
        if start >= reached and (words := list(WORD.finditer(text, start, end))):
            accepted.append(Token(words[0].start(), words[-1].end(), 0))
            reached = end
    sentences = groupby(accepted, lambda token: bisect_right(starts, token.start))
    return (
        Parse.of([list(sentence) for _, sentence in sentences], has_heads=False)
        if accepted
        else None
    )


def tokenize_sentences(document: Document) -> list[list[Range]]:
    """Return the token ranges of each sentence.

    What the document's own tokens leave out is split by rule. With none, a line is a sentence.
    """
    text, parse = document.text, document.parse
    if not parse.starts:
        lines = (list(_split_tokens(text, *line.span())) for line in re.finditer(r"[^\r\n]+", text))
        return list(filter(None, lines))
    sentences: dict[int, list[Range]] = {}
    reached = 0
    for start, end, number in zip(parse.starts, parse.ends, parse.sentences, strict=True):
        sentences.setdefault(number, []).extend(
            [*_split_tokens(text, reached, start), (start, end)]
        )
        reached = end
    sentences[parse.sentences[-1]] += _split_tokens(text, reached, len(text))
    return list(sentences.values())


def _split_tokens(text: str, first: int, last: int) -> Iterator[Range]:
    """Yield words between white space, with the punctuation at their ends split off."""
    for word in WORD.finditer(text, first, last):
        start, end = word.span()
        while start < end - 1 and unicodedata.category(text[start])[0] == "P":
            yield start, (start := start + 1)
        while start < end - 1 and unicodedata.category(text[end - 1])[0] == "P":
            end -= 1
        yield start, end
        yield from ((point, point + 1) for point in range(end, word.end()))


def unsupported_error(
    document: Document, span: Span, fault: str, format_name: str, other_formats: str
) -> InputError:
    """Return the error for a span of a kind that a format cannot hold."""
    return unwritable_error(
        document, span, f"it {fault}, which {format_name} cannot hold", other_formats=other_formats
    )


def tokenize_document(document: Document) -> Parse:
    """Return a document's own tokens, or else tokens by rule that are cut at its spans' edges."""
    spans = () if document.parse.starts else document.spans
    edges = sorted({edge for span in spans for part in span.ranges for edge in part})

    def pieces(start: int, end: int) -> Iterator[Token]:
        inside = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        return (Token(*pair, 0) for pair in pairwise([start, *inside, end]))

    cut = (
        [piece for token in sentence for piece in pieces(*token)]
        for sentence in tokenize_sentences(document)
    )
    return Parse.of(cut, has_heads=False)


def to_token_spans(
    document: Document,
    spans: Iterable[Span],
    starts: Sequence[int],
    ends: Sequence[int],
    format_name: str,
) -> dict[Span, TokenSpan]:
    """Convert spans to token positions, in text order. Refuse one with a gap or a split token."""
    token_spans = {}
    for span in sorted(spans):
        if len(span.ranges) > 1:
            raise unsupported_error(document, span, "has a gap", format_name, "brat or jsonl")
        start, end = span.extent
        first, stop = bisect_right(ends, start), bisect_left(starts, end)
        if first >= stop or (starts[first], ends[stop - 1]) != (start, end):
            raise unsupported_error(
                document,
                span,
                "starts or ends inside a token",
                format_name,
                "brat, webanno or jsonl",
            )
        token_spans[span] = TokenSpan(first, stop, span.label)
    return token_spans


def find_overlap(token_spans: dict[Span, TokenSpan]) -> tuple[Span, Span] | None:
    """Return the first two of these sorted spans that share a token, if any do."""
    return next(
        ((a, b) for a, b in pairwise(token_spans) if token_spans[b].start < token_spans[a].stop),
        None,
    )


def refuse_overlap(
    document: Document, token_spans: dict[Span, TokenSpan], format_name: str
) -> None:
    """Refuse overlapping spans, for a format that cannot hold them."""
    if pair := find_overlap(token_spans):
        fault = f"overlaps {describe_span(pair[0], document.text)}"
        raise unsupported_error(
            document, pair[1], fault, format_name, "docbin, brat, webanno or jsonl"
        )
