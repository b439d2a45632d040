"""What the gold changes in a file, so that all else in it can stay."""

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
from adjudica.io.common.offsets import BOM, WORD, tidy_ranges
from adjudica.io.common.spans import RawSpan, RevisedDocument, TokenSpan
from adjudica.io.files import File
from adjudica.model.document import Document
from adjudica.model.parse import Parse, Token
from adjudica.model.span import Range, Span

Homes = dict[str, Counter[str | None]]
"""How often each label is on each layer."""


class Changes(NamedTuple):
    """Marks are known by their place among those of the file."""

    changed: dict[int, Span]
    merged: dict[int, int]
    """Each that is now a part of another, which takes over what points to it."""
    removed: set[int]
    added: list[Span]


def homes_of(corpus: Iterable[RevisedDocument]) -> Homes:
    homes: Homes = defaultdict(Counter)
    for sheet, _ in corpus:
        for mark in sheet.marks:
            homes[mark.label][mark.layer] += 1
    return dict(homes)


def changes(marks: Sequence[RawSpan], revised: RevisedDocument, homes: Homes) -> Changes:
    """`marks` are the file's, those of labels that were not curated among them."""
    sheet, document = revised
    curated = {(mark.layer, mark.label) for mark in sheet.marks}
    spans = [Span(tuple(tidy_ranges(mark, sheet.text)), mark.label) for mark in marks]
    gold = set(document.spans)
    fresh = sorted(gold - set(spans))
    gone = {
        place: span
        for place, (mark, span) in enumerate(zip(marks, spans, strict=True))
        if span.ranges and span not in gold and (mark.layer, mark.label) in curated
    }
    offers: dict[int, list[Span]] = defaultdict(list)
    for place, new in _overlaps(gone, fresh):
        if new.label not in homes or marks[place].layer in homes[new.label]:
            offers[place].append(new)
    claims: dict[Span, list[int]] = defaultdict(list)
    for place, offered in sorted(offers.items()):
        likeness = [_likeness(gone[place], new) for new in offered]
        if likeness.count(max(likeness)) == 1:
            claims[offered[likeness.index(max(likeness))]].append(place)
    changed, merged = dict[int, Span](), dict[int, int]()
    for new, places in claims.items():
        best = max(_likeness(gone[place], new) for place in places)
        first, *rest = (place for place in places if _likeness(gone[place], new) == best)
        parts = sorted(gone[place].extent for place in (first, *rest))
        apart = all(a[1] <= b[0] for a, b in pairwise(parts))
        one_layer = all(marks[place].layer == marks[first].layer for place in rest)
        if one_layer and (apart or all(gone[place] == gone[first] for place in rest)):
            changed[first] = new
            merged |= dict.fromkeys(rest, first)
    removed = gone.keys() - changed.keys() - merged.keys()
    return Changes(changed, merged, removed, sorted({*fresh} - {*changed.values()}))


def _likeness(old: Span, new: Span) -> tuple[bool, bool]:
    return old.ranges == new.ranges, old.label == new.label


def _overlaps(gone: dict[int, Span], fresh: Sequence[Span]) -> Iterator[tuple[int, Span]]:
    """In one sweep, as a gold may change every span of a long document."""
    waiting = sorted(fresh, key=lambda span: span.extent, reverse=True)
    near: list[Span] = []
    for place, old in sorted(gone.items(), key=lambda entry: entry[1].extent):
        while waiting and waiting[-1].extent[0] < old.extent[1]:
            near.append(waiting.pop())
        near = [new for new in near if new.extent[1] > old.extent[0]]
        yield from ((place, new) for new in near if old.overlaps(new))


def named(span: Span | RawSpan, text: str) -> str:
    words = " … ".join(" ".join(text[start:end].split()) for start, end in span.ranges)
    return f"{shorten(words)!r} ({span.label or 'no label'})"


def refusal(
    document: Document, span: Span, why: str, remedy: str = "", able: str = "jsonl"
) -> InputError:
    """`able` names the formats that can hold the span."""
    name = named(span, document.text)
    return InputError(
        f"Document {document.id}: the span {name} cannot be written, as {why}.",
        remedy=f"{remedy or 'Change the span'}, or export with --format {able}.",
    )


def losses(document: Document, lost: Sequence[str]) -> list[Diagnostic]:
    """The notice that names everything which went with a span."""
    notice = f"Document {document.id}: removed with the spans that they need: {'; '.join(lost)}."
    return [Diagnostic("removed-links", notice)] if lost else []


def layer_for(
    span: Span, document: Document, homes: Homes, layers: Iterable[str | None]
) -> str | None:
    """That of a new span: where its label is in use, or the only one. None if there is none."""
    names = sorted(filter(None, set(layers)))
    if span.label in homes:
        return homes[span.label].most_common(1)[0][0]
    if span.label in names:
        return span.label
    used = sorted({name for home in homes.values() for name in home if name})
    if len(names := used or names) > 1:
        why = f"it could belong to any of the layers {', '.join(names)}"
        raise refusal(document, span, why, "Curate one layer at a time with --layer")
    return names[0] if names else None


def neighbour(file: File, name: str, files: Mapping[Path, File]) -> File | None:
    if file.in_memory:  # Its path is only a label, beside which lies the working folder.
        return None
    path = file.path.with_name(name)
    return files.get(path) or (File.at(path, file.options) if path.is_file() else None)


def own_ending(file: File, ending: str) -> str:
    """INCEpTION knows the document news.txt again by the name news.txt.tsv."""
    return f".txt{ending}" if file.name.stem.endswith(".txt") else ending


def encoded_like(file: File, text: str) -> bytes:
    """In the file's encoding and with its byte-order mark, or as UTF-8 if that cannot hold it."""
    mark = BOM.encode(file.encoding, "ignore")
    try:
        return (mark if file.read().startswith(mark) else b"") + text.encode(file.encoding)
    except UnicodeEncodeError:
        return text.encode()


_LONGEST = 200
# What some system refuses, and what would make the reader pass over the file.
_UNSAFE = re.compile(
    r'[\x00-\x1f\x7f\\/:*?"<>|]|^[.~]|^_(?=_MACOSX)|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)$).',
    re.IGNORECASE,
)


def write_document(folder: Path, doc_id: str, ending: str, content: str | bytes) -> Path:
    """A slash in the id makes a sub-folder, from which the id is read again."""
    parts = doc_id.split("/")
    names = [
        _safe(part) for part in (parts if all(part.strip(".") for part in parts) else [doc_id])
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


def _safe(part: str) -> str:
    name = _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", part) or "%"
    data = name.encode(errors="replace")
    if len(data) <= _LONGEST:
        return data.decode()
    return (
        f"{data[: _LONGEST - 20].decode(errors='ignore')}-{hashlib.sha256(data).hexdigest()[:12]}"
    )


def parse_of(text: str, tokens: Iterable[Range], sentence_starts: Iterable[int]) -> Parse | None:
    """White space is no part of a token, and of tokens that overlap the first is kept."""
    starts, kept, reached = sorted(sentence_starts), [], 0
    for start, end in sorted(tokens, key=lambda token: (token[0], -token[1])):
        if start >= reached and (words := list(WORD.finditer(text, start, end))):
            kept.append(Token(words[0].start(), words[-1].end(), 0))
            reached = end
    sentences = groupby(kept, lambda token: bisect_right(starts, token.start))
    return Parse.of([list(own) for _, own in sentences], has_heads=False) if kept else None


def sentences_of(document: Document) -> list[list[Range]]:
    """Its own tokens, and plain ones for what they leave out. With none, a line is a sentence."""
    text, parse = document.text, document.parse
    if not parse.starts:
        lines = (list(_plain(text, *line.span())) for line in re.finditer(r"[^\r\n]+", text))
        return list(filter(None, lines))
    sentences: dict[int, list[Range]] = {}
    reached = 0
    for start, end, number in zip(parse.starts, parse.ends, parse.sentences, strict=True):
        sentences.setdefault(number, []).extend([*_plain(text, reached, start), (start, end)])
        reached = end
    sentences[parse.sentences[-1]] += _plain(text, reached, len(text))
    return list(sentences.values())


def _plain(text: str, first: int, last: int) -> Iterator[Range]:
    """Words between white space, with the punctuation at their ends split off."""
    for word in WORD.finditer(text, first, last):
        start, end = word.span()
        while start < end - 1 and unicodedata.category(text[start])[0] == "P":
            yield start, (start := start + 1)
        while start < end - 1 and unicodedata.category(text[end - 1])[0] == "P":
            end -= 1
        yield start, end
        yield from ((point, point + 1) for point in range(end, word.end()))


def cannot_hold(document: Document, span: Span, fault: str, form: str, able: str) -> InputError:
    return refusal(document, span, f"it {fault}, which {form} cannot hold", able=able)


def tokens_of(document: Document) -> Parse:
    """Its own. Or else plain ones, cut at the edges of its spans."""
    spans = () if document.parse.starts else document.spans
    edges = sorted({edge for span in spans for part in span.ranges for edge in part})

    def pieces(start: int, end: int) -> Iterator[Token]:
        inside = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        return (Token(*pair, 0) for pair in pairwise([start, *inside, end]))

    cut = ([piece for token in own for piece in pieces(*token)] for own in sentences_of(document))
    return Parse.of(cut, has_heads=False)


def runs_of(
    document: Document, spans: Iterable[Span], starts: Sequence[int], ends: Sequence[int], form: str
) -> dict[Span, TokenSpan]:
    """In text order."""
    runs = {}
    for span in sorted(spans):
        if len(span.ranges) > 1:
            raise cannot_hold(document, span, "has a gap", form, "brat or jsonl")
        start, end = span.extent
        first, stop = bisect_right(ends, start), bisect_left(starts, end)
        if first >= stop or (starts[first], ends[stop - 1]) != (start, end):
            raise cannot_hold(
                document, span, "starts or ends inside a token", form, "brat, webanno or jsonl"
            )
        runs[span] = TokenSpan(first, stop, span.label)
    return runs


def overlap(runs: dict[Span, TokenSpan]) -> tuple[Span, Span] | None:
    return next(((a, b) for a, b in pairwise(runs) if runs[b].start < runs[a].stop), None)


def refuse_overlap(document: Document, runs: dict[Span, TokenSpan], form: str) -> None:
    if pair := overlap(runs):
        fault = f"overlaps {named(pair[0], document.text)}"
        raise cannot_hold(document, pair[1], fault, form, "docbin, brat, webanno or jsonl")
