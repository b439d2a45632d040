"""Reading the spans of a .ann file, and the text that they are on."""

import codecs
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from adjudica.io.common.offsets import BOM, place_spans
from adjudica.io.common.spans import AnnotatedDocument, RawEnd, RawLink, RawSpan, SpanContext
from adjudica.io.common.writing import find_sibling
from adjudica.io.files import File
from adjudica.model.link import SOURCE, TARGET
from adjudica.model.span import FLAG, Range

RANGES = r"\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*"
UNCUT = re.compile(rf"#\S*\tUncut (T\S*)\t({RANGES})\s*")
"""A comment that keeps a span's ranges from before they were split at line breaks."""
_ON_ONE_LINE = re.compile(r"\S(?:[^\n\v\f\r\x1c-\x1e\x85\u2028\u2029]*\S)?")

_SPAN = re.compile(rf"T\S*\t(\S+) ({RANGES})(?:\t(.*))?")
OTHER_ANNOTATION = re.compile(r"[REAMN#*]\S*\t")
NAME = "brat"
_CONFIG_FILES = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")
_DETAIL = re.compile(r"[AMN#]\S*\t(\S+) (\S+)([^\t]*)(?:\t(.*))?", re.DOTALL)
RawT = TypeVar("RawT", RawSpan, RawLink)


class Detail(NamedTuple):
    """An attribute, a normalisation or a note, with the id of what it is on."""

    target: str
    name: str
    value: str


def read(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    yield _read_document(file, file.doc_id, find_with_ending(file, ".txt", context.files), context)


def read_side_by_side(files: Sequence[File], context: SpanContext) -> list[AnnotatedDocument]:
    """Read files named DOC_ANNOTATOR.ann, if any two of them have a text in common or one is known.

    Otherwise return nothing, as doc_1 and doc_2 are one annotator's documents.
    """
    annotations = [file for file in files if file.ending == ".ann" and len(file.name.parts) == 1]
    names = [(file, _split_name(file, context)) for file in annotations]
    annotated_docs = [_read_annotator_file(file, *parts, context) for file, parts in names if parts]
    texts = Counter((s.doc_id, *s.text.removeprefix(BOM).split()) for s in annotated_docs)
    is_known = any(context.options.known.split(file.name.stem) for file in annotations)
    if max(texts.values(), default=0) < 2 and not is_known:
        return []
    for file in (file for file, parts in names if not parts):
        context.reject(file.path, None, "This file is not named DOC_ANNOTATOR.ann.")
    return annotated_docs


def parse_ranges(offsets: str) -> list[Range]:
    """Parse offsets such as "0 5;9 12"."""
    return [(int(start), int(end)) for start, end in map(str.split, offsets.split(";"))]


def format_ranges(ranges: Iterable[Range]) -> str:
    return ";".join(f"{start} {end}" for start, end in ranges)


def split_at_line_breaks(ranges: Iterable[Range], text: str) -> list[Range]:
    """Split ranges at line breaks, as a span in brat cannot hold one."""
    return [part.span() for extent in ranges for part in _ON_ONE_LINE.finditer(text, *extent)]


def restore_split_spans(spans: Sequence[RawSpan], lines: Sequence[str], text: str) -> list[RawSpan]:
    """Give spans that were split at line breaks the ranges in their Uncut comments.

    A comment no longer counts once its span has been moved in brat.
    """
    comments = {m[1]: parse_ranges(m[2]) for m in map(UNCUT.fullmatch, lines) if m}
    whole = (comments.get(lines[(span.line or 1) - 1].partition("\t")[0]) for span in spans)
    return [
        span._replace(ranges=ranges)
        if ranges and split_at_line_breaks(ranges, text) == span.ranges
        else span
        for span, ranges in zip(spans, whole, strict=True)
    ]


def _read_document(
    file: File, doc_id: str, text_file: File | None, context: SpanContext
) -> AnnotatedDocument:
    text = read_brat_text(text_file) if text_file else _look_up_text(file, doc_id, context)
    spans, links = parse_annotations(file, text)
    settings = (find_sibling(file, name, context.files) for name in _CONFIG_FILES)
    companions = list(filter(None, [text_file, *settings]))
    return AnnotatedDocument(
        text,
        spans,
        file.path,
        doc_id=doc_id,
        file=file,
        format_name=NAME,
        beside=companions,
        links=links,
    )


def standoff_text(file: File) -> str:
    """Return a .ann file's text. If only carriage returns end its lines, they become line feeds."""
    return file.text if "\n" in file.text.rstrip() else re.sub(r"\r(?!\n)", "\n", file.text)


def parse_annotations(file: File, text: str) -> tuple[list[RawSpan], list[RawLink]]:
    """Return a file's spans, placed on the text, and its links, each with attributes and notes."""
    lines = standoff_text(file).split("\n")
    spans = restore_split_spans(place_spans(text, list(_read_spans(file)), file.path), lines, text)
    attributes: dict[str, set[tuple[str, str]]] = defaultdict(set)
    notes: dict[str, list[tuple[str, str]]] = defaultdict(list)
    links = []
    for number, line in enumerate(lines, 1):
        if detail := parse_detail(line):
            if line[0] == "#":
                notes[detail.target].append((detail.name, detail.value))
            else:
                attributes[detail.target].add((detail.name, detail.value))
        elif link := _parse_link(line, number):
            links.append(link)

    def with_details(raw: RawT) -> RawT:
        if raw.key not in attributes and raw.key not in notes:
            return raw
        return raw._replace(
            attributes=tuple(sorted(attributes[raw.key])), notes=tuple(notes[raw.key])
        )

    return [*map(with_details, spans)], [*map(with_details, links)]


def parse_detail(line: str) -> Detail | None:
    """Parse a line as an attribute, a normalisation or a note, or return None if it is none."""
    if not (match := _DETAIL.fullmatch(line.rstrip("\r\n"))) or UNCUT.fullmatch(line):
        return None
    name, target, value, tail = match.groups("")
    return Detail(target, name, tail if line[0] == "#" else value.strip() or FLAG)


def _parse_link(line: str, number: int) -> RawLink | None:
    if not (OTHER_ANNOTATION.match(line) and line[0] in "RE*"):
        return None
    key, body, *_ = line.split("\t")
    label, *words = body.split() or [""]
    ends = [RawEnd(*word.rpartition(":")[::2]) for word in words]
    if line[0] == "E":
        label, _, trigger = label.rpartition(":")
        return RawLink("event", label, [RawEnd("", trigger), *ends], key=key, line=number)
    if line[0] == "*":
        return RawLink("chain", label, ends if ends[1:] else [], line=number, is_unordered=True)
    if [end.role for end in ends] == [TARGET, SOURCE]:
        ends.reverse()
    return RawLink("relation", label, ends if len(ends) == 2 else [], key=key, line=number)


def find_with_ending(file: File, ending: str, files: Mapping[Path, File]) -> File | None:
    """Return the file of the same name with another ending, if there is one."""
    return find_sibling(file, file.path.with_suffix(ending).name, files)


def read_brat_text(file: File) -> str:
    """Return a text file with any byte-order mark, which brat counts as a character."""
    text = file.read_text()
    return BOM + text if file.read().startswith(codecs.BOM_UTF8) else text


def parse_span_line(line: str, number: int) -> RawSpan | None:
    """Parse a line as a text-bound annotation, or return None if it is none."""
    if not (span := _SPAN.fullmatch(line.rstrip())):
        return None
    ranges, quote = parse_ranges(span[2]), span[3]
    size = sum(end - start + 1 for start, end in ranges) - 1
    # brat takes as much as the offsets cover, and lets a remark follow.
    has_remark = quote and quote[size : size + 1] == "\t"
    key = line.partition("\t")[0]
    return RawSpan(ranges, span[1], number, quote[:size] if has_remark else quote, key=key)


def _look_up_text(file: File, doc_id: str, context: SpanContext) -> str:
    if document := context.find_text(doc_id):
        return document[1]
    remedy = "Put it beside this file, or give its folder with --documents."
    raise file.error(f"Its text, {file.name.stem}.txt, is missing.", remedy)


def _read_spans(file: File) -> Iterator[RawSpan]:
    # Not splitlines(), which also cuts at separators that a quote may hold.
    for number, line in enumerate(standoff_text(file).split("\n"), 1):
        if span := parse_span_line(line, number):
            yield span
        elif line.strip() and not OTHER_ANNOTATION.match(line):
            remedy = "A span reads T1, a tab, LABEL START END, a tab, and its text."
            raise file.error("This line is not a brat annotation.", remedy, number)


def _split_name(file: File, context: SpanContext) -> tuple[str, str] | None:
    """Split a name into document and annotator: where a text's name says, or else at the last _."""
    stem = file.name.stem
    cuts = [(stem[:at], stem[at + 1 :]) for at in range(len(stem) - 2, 0, -1) if stem[at] == "_"]
    with_text = (cut for cut in cuts if find_sibling(file, f"{cut[0]}.txt", context.files))
    return next(with_text, context.options.known.split(stem) or next(iter(cuts), None))


def _read_annotator_file(
    file: File, doc_id: str, annotator: str, context: SpanContext
) -> AnnotatedDocument:
    text = find_with_ending(file, ".txt", context.files) or find_sibling(
        file, f"{doc_id}.txt", context.files
    )
    return _read_document(file, doc_id, text, context)._replace(annotator=annotator)
